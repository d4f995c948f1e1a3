//! The untyped entries and jobs that find the runs' offsets, and then make something of them.

use super::{Options, ReduceOptions, cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::Result;
use crate::base::element::write_index;
use crate::base::error::check_length;
use crate::base::key_map::Equality;
use crate::base::length::Length;
use crate::parts::AnyOp;
use crate::parts::segmented::cuda::Keyed;
use crate::parts::segmented::{self, BoundOp};
use crate::parts::segments::{Cuts, Segmentation};
use crate::primitives::reduce;
use crate::runtime::{AnyBuffer, AnyView, AnyViewMut, Buffer, Job, Operand, Stream};

/// [`runs::encode_into`](super::encode_into). The keys come with the output for the runs' keys, and
/// may be plain items with the layout of a number.
pub fn encode_runs(
    stream: &Stream,
    keys: (AnyView, AnyViewMut),
    lengths: AnyViewMut,
    count: AnyViewMut,
    options: Options,
) -> Result<()> {
    check_length("lengths", lengths.len(), keys.1.len())?;
    let length_bytes = lengths.item().index_up_to("lengths", keys.0.len())?;
    let (find, [keys, run_keys, count, stored]) = Find::new(keys, count, options)?;
    let operands = [keys, run_keys, count, stored, lengths.into_update("lengths")];
    stream.submit(Encode { find, length_bytes }, operands)
}

/// [`runs::reduce_by_key_into`](super::reduce_by_key_into). Each input comes with its output.
pub fn reduce_by_key(
    stream: &Stream,
    keys: (AnyView, AnyViewMut),
    (values, totals): (AnyView, AnyViewMut),
    count: AnyViewMut,
    options: ReduceOptions<&[u8], AnyOp>,
) -> Result<()> {
    let ReduceOptions { reduce: reduce::Options { op, initial, length }, float_order } = options;
    check_length("values", values.len(), keys.0.len())?;
    check_length("totals", totals.len(), keys.1.len())?;
    let op =
        op.bind(stream, [("values", values.item()), ("totals", totals.item())], initial, false)?;
    let (find, [keys, run_keys, count, stored]) =
        Find::new(keys, count, Options { float_order, length })?;
    let (values, totals) = (values.to_read("values"), totals.into_update("totals"));
    stream.submit(ReduceByKey { find, op }, [keys, run_keys, count, stored, values, totals])
}

/// Waits, and gives the number of runs.
pub(crate) fn count(stream: &Stream, keys: AnyView) -> Result<usize> {
    let (run_keys, mut count) = (AnyViewMut::from_bytes(&mut [], keys.item())?, [0u64]);
    let (find, [keys, run_keys, counted, stored]) =
        Find::new((keys, run_keys), AnyViewMut::new(&mut count), Options::default())?;
    stream.submit(find, [keys, run_keys, counted, stored, Operand::ABSENT])?;
    Ok(count[0] as usize)
}

/// Waits, and gives each run's key, and each one's start and then the last one's end. There are
/// fewer than 2^32 keys, and nothing else can write them.
pub(crate) fn keys_and_offsets(stream: &Stream, keys: AnyView) -> Result<(AnyBuffer, Buffer<u32>)> {
    let runs = count(stream, keys)?;
    let mut run_keys = AnyBuffer::for_overwriting(stream, keys.item(), runs)?;
    let (mut offsets, mut count) =
        (stream.for_overwriting(runs + 1)?, stream.for_overwriting::<u32>(1)?);
    let (find, [keys, found_keys, count, stored]) =
        Find::new((keys, run_keys.view_mut()), AnyViewMut::new(&mut count), Options::default())?;
    stream.submit(
        find,
        [keys, found_keys, count, stored, Operand::update("offsets", (&mut offsets).into())],
    )?;
    Ok((run_keys, offsets))
}

/// Writes the count, the keys of the first `most_runs` runs, and their offsets: each one's
/// start, and then the last one's end. Without an array for those, it only counts.
#[derive(Clone, Copy)]
pub(super) struct Find {
    pub length: Length,
    pub key_bytes: usize,
    pub equality: Equality,
    pub count_bytes: usize,
    /// How many runs the outputs take.
    pub most_runs: usize,
}

impl Find {
    /// Also gives the operands that every job here starts with.
    fn new<'a>(
        (keys, run_keys): (AnyView<'a>, AnyViewMut<'a>),
        count: AnyViewMut<'a>,
        options: Options<'a>,
    ) -> Result<(Self, [Operand<'a>; 4])> {
        let key = keys.item().word("keys")?;
        run_keys.item().like("run_keys", "keys", keys.item())?;
        check_length("count", count.len(), 1)?;
        let (length, stored) = options.length.resolve(keys.len())?;
        let find = Self {
            length,
            key_bytes: key.size(),
            equality: Equality::new(key, options.float_order),
            count_bytes: count.item().index_up_to("count", keys.len())?,
            most_runs: run_keys.len().min(keys.len()),
        };
        let (run_keys, count) = (run_keys.into_update("run_keys"), count.into_write("count"));
        Ok((find, [keys.to_read("keys"), run_keys, count, stored]))
    }

    pub fn offset_bytes(&self) -> usize {
        if u32::try_from(self.length.capacity).is_ok() { 4 } else { 8 }
    }

    /// Gives the keys' number, that of the runs that the outputs take, and their offsets.
    fn on_cpu<'a>(
        &self,
        cpu: &mut Cpu<'a>,
        [keys, run_keys, count, stored]: [HostArray; 4],
    ) -> Result<(usize, usize, &'a [u8])> {
        let len = self.length.read(stored.read());
        let census = cpu::Census::take(cpu, self, keys.read(), len);
        let runs = census.runs().min(self.most_runs);
        let [offsets] = cpu.scratch([(runs + 1) * self.offset_bytes()])?;
        write_index(count.write(), self.count_bytes, 0, census.runs());
        census.list(run_keys.write(), offsets);
        Ok((len, runs, offsets))
    }
}

impl Job<5> for Find {
    const NAME: &str = "find runs";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [keys, run_keys, count, stored, offsets]: [HostArray; 5],
    ) -> Result<()> {
        let census = cpu::Census::take(cpu, self, keys.read(), self.length.read(stored.read()));
        write_index(count.write(), self.count_bytes, 0, census.runs());
        if !offsets.is_absent() {
            census.list(run_keys.write(), offsets.write());
        }
        Ok(())
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [operands @ .., offsets]: [Address; 5],
    ) -> Result<()> {
        // SAFETY: the operands have the job's widths, and the outputs take `most_runs`.
        unsafe { cuda::find(gpu, self, operands, offsets) }
    }
}

pub(super) struct Encode {
    pub find: Find,
    pub length_bytes: usize,
}

impl Job<5> for Encode {
    const NAME: &str = "encode runs";

    fn run_on_cpu(&self, cpu: &mut Cpu, [operands @ .., lengths]: [HostArray; 5]) -> Result<()> {
        let (_, runs, offsets) = self.find.on_cpu(cpu, operands)?;
        cpu::measure(cpu, self, offsets, lengths.write(), runs);
        Ok(())
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [operands @ .., lengths]: [Address; 5],
    ) -> Result<()> {
        let Find { most_runs, count_bytes, .. } = self.find;
        let [offsets] = gpu.scratch([(most_runs + 1) * self.find.offset_bytes()])?;
        let runs = DeviceLength::new(
            Length { capacity: most_runs, stored_bytes: count_bytes },
            operands[2],
        );
        // SAFETY: the operands have the job's widths, and the outputs take `most_runs`.
        unsafe {
            cuda::find(gpu, &self.find, operands, offsets)?;
            cuda::measure(gpu, self, [offsets, lengths], runs)
        }
    }
}

struct ReduceByKey {
    find: Find,
    op: BoundOp,
}

impl Job<6> for ReduceByKey {
    const NAME: &str = "reduce by key";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [operands @ .., values, totals]: [HostArray; 6],
    ) -> Result<()> {
        let (len, count, offsets) = self.find.on_cpu(cpu, operands)?;
        let cuts = Cuts::Offsets { bytes: self.find.offset_bytes() };
        let runs = Segmentation { count, len, longest: len, cuts };
        let arrays = [values, totals].map(|array| array.address(0));
        // SAFETY: the entry checked that there is a value for each key, and `most_runs` totals.
        unsafe { segmented::reduce_runs(cpu, &self.op, runs, arrays, offsets) }
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [keys, run_keys, count, stored, values, totals]: [Address; 6],
    ) -> Result<()> {
        let Find { length, key_bytes, equality, count_bytes, most_runs } = self.find;
        let keyed = Keyed {
            keys,
            run_keys,
            count,
            count_bytes: count_bytes as u64,
            most_runs: most_runs as u64,
            equality,
        };
        // SAFETY: the operands have the job's widths, and the outputs take `most_runs`.
        unsafe {
            segmented::reduce_by_key(
                gpu,
                &self.op,
                (keyed, key_bytes),
                length,
                [values, totals, stored],
            )
        }
    }
}
