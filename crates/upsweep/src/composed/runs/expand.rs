//! From the lengths of runs to their items.

use super::{Options, cuda};
use crate::backend::cpu::{Cpu, HostArray, fallible};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::Result;
use crate::base::element::Word;
use crate::base::error::{Fault, check_length};
use crate::base::length::Length;
use crate::runtime::{AnyView, AnyViewMut, Job, Stream};

pub(super) const BAD_TOTAL: Fault =
    Fault::new("a length is negative, or the lengths add up to more than their type holds");

const ITEMS_PER_WORKER: usize = 1 << 15;
/// The CPU sums so many lengths at a time, to find where each worker starts.
const CHUNK: usize = 1 << 12;

/// [`runs::expand_into`](super::expand_into). All four arrays have one type.
pub fn expand_runs(
    stream: &Stream,
    lengths: AnyView,
    [items, ranks, count]: [AnyViewMut; 3],
    options: Options,
) -> Result<()> {
    for (name, output) in [("items", &items), ("ranks", &ranks), ("count", &count)] {
        output.item().like(name, "lengths", lengths.item())?;
    }
    check_length("ranks", ranks.len(), items.len())?;
    check_length("count", count.len(), 1)?;
    let most_total = lengths.item().index("lengths")?.greatest();
    let index_bytes = items.item().index_up_to("items", lengths.len())?;
    let (length, stored) = options.length.resolve(lengths.len())?;
    let job = Expand { length, output_len: items.len(), index_bytes, most_total };
    let (items, ranks) = (items.into_update("items"), ranks.into_update("ranks"));
    stream
        .submit(job, [lengths.to_read("lengths"), items, ranks, count.into_write("count"), stored])
}

pub(super) struct Expand {
    length: Length,
    pub output_len: usize,
    pub index_bytes: usize,
    /// What the type holds. Read as unsigned, a negative length is greater by itself.
    pub most_total: u64,
}

impl Expand {
    fn on_cpu<I: Word>(
        &self,
        cpu: &Cpu,
        lengths: &[I],
        [items, ranks, count]: [&mut [I]; 3],
    ) -> Result<()> {
        let mut ends = Vec::new();
        fallible::reserve(&mut ends, lengths.len().div_ceil(CHUNK))?;
        let total = lengths.chunks(CHUNK).fold(0, |before, chunk| {
            ends.push(before + chunk.iter().map(|&length| u128::from(length.into())).sum::<u128>());
            ends[ends.len() - 1]
        });
        if total > self.most_total.into() {
            return Err(BAD_TOTAL.into());
        }
        count[0] = I::from_low_bits(total as u64);

        let pairs = self.output_len.min(total as usize);
        let team = cpu.team(cpu.workers(pairs / ITEMS_PER_WORKER));
        team.fill_stripes(pairs, [(items, 1), (ranks, 1)], |stripe, [items, ranks]| {
            let chunk = ends.partition_point(|&end| end <= stripe.start as u128);
            let mut start = ends[..chunk].last().map_or(0, |&end| end as usize);
            for (item, &length) in lengths.iter().enumerate().skip(chunk * CHUNK) {
                let end = start + length.into() as usize;
                for place in start.max(stripe.start)..end.min(stripe.end) {
                    items[place - stripe.start] = I::from_low_bits(item as u64);
                    ranks[place - stripe.start] = I::from_low_bits((place - start) as u64);
                }
                if end >= stripe.end {
                    break;
                }
                start = end;
            }
        });
        Ok(())
    }
}

impl Job<5> for Expand {
    const NAME: &str = "expand";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [lengths, outputs @ .., stored]: [HostArray; 5],
    ) -> Result<()> {
        let len = self.length.read(stored.read());
        match self.index_bytes {
            4 => self.on_cpu::<u32>(cpu, &lengths.read()[..len], outputs.map(HostArray::write)),
            _ => self.on_cpu::<u64>(cpu, &lengths.read()[..len], outputs.map(HostArray::write)),
        }
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, [arrays @ .., stored]: [Address; 5]) -> Result<()> {
        // SAFETY: all the arrays have the width and lengths that the job records.
        unsafe { cuda::expand(gpu, self, arrays, DeviceLength::new(self.length, stored)) }
    }
}
