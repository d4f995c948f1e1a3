//! The jobs that find the runs' offsets, and then make something of them.

use super::{Options, cpu, cuda};
use crate::backend::cpu::Cpu;
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::error::{check_index, check_length};
use crate::base::key_map::Equality;
use crate::base::length::Length;
use crate::base::{Element, Index, Result};
use crate::parts::segmented::cuda::Keyed;
use crate::parts::segmented::{self, Combination};
use crate::parts::segments::{Cuts, Segmentation};
use crate::runtime::{Job, Operand, View, ViewMut};

/// Writes the count, the keys of the runs that there is room for, and their offsets: each one's
/// start, and then the last one's end. Without an array for those, it only counts.
#[derive(Clone, Copy)]
pub(super) struct Find {
    pub length: Length,
    pub key_bytes: usize,
    pub equality: Equality,
    pub count_bytes: usize,
    pub room: usize,
}

impl Find {
    /// Also gives the operands that every job here starts with.
    pub fn new<'a, K: Element, C: Index>(
        keys: View<'a, K>,
        run_keys: ViewMut<'a, K>,
        count: ViewMut<'a, C>,
        options: Options<'a>,
    ) -> Result<(Self, [Operand<'a>; 4])> {
        check_length("count", count.len(), 1)?;
        check_index::<C>("count", keys.len())?;
        let (length, stored) = options.length.resolve(keys.len())?;
        let room = run_keys.len().min(keys.len());
        let equality = Equality::new(K::TYPE, options.float_order);
        let find =
            Self { length, key_bytes: size_of::<K>(), equality, count_bytes: size_of::<C>(), room };
        Ok((
            find,
            [
                Operand::read("keys", keys),
                Operand::update("run_keys", run_keys),
                Operand::write("count", count),
                stored,
            ],
        ))
    }

    pub fn offset_bytes(&self) -> usize {
        if u32::try_from(self.length.capacity).is_ok() { 4 } else { 8 }
    }

    /// Gives the keys' number, that of the runs that there is room for, and their offsets.
    ///
    /// # Safety
    /// The operands are those that came with `self`.
    unsafe fn on_cpu(
        &self,
        cpu: &mut Cpu,
        [arrays @ .., stored]: [*mut u8; 4],
    ) -> Result<(usize, usize, *mut u8)> {
        // SAFETY: the caller's contract, and the offsets have room for the runs that are listed.
        unsafe {
            let len = self.length.read(stored);
            let census = cpu::Census::take(cpu, self, arrays, len);
            let runs = census.runs().min(self.room);
            let [offsets] =
                cpu.scratch([(runs + 1) * self.offset_bytes()])?.map(<[u8]>::as_mut_ptr);
            census.list(offsets);
            Ok((len, runs, offsets))
        }
    }
}

impl Job<5> for Find {
    const NAME: &str = "find runs";

    unsafe fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [arrays @ .., stored, offsets]: [*mut u8; 5],
    ) -> Result<()> {
        // SAFETY: the operands are those that came with `self`, and an offset more than its room.
        unsafe { cpu::Census::take(cpu, self, arrays, self.length.read(stored)).list(offsets) };
        Ok(())
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [operands @ .., offsets]: [Address; 5],
    ) -> Result<()> {
        // SAFETY: as above.
        unsafe { cuda::find(gpu, self, operands, offsets) }
    }
}

pub(super) struct Encode {
    pub find: Find,
    pub length_bytes: usize,
}

impl Job<5> for Encode {
    const NAME: &str = "encode runs";

    unsafe fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [operands @ .., lengths]: [*mut u8; 5],
    ) -> Result<()> {
        // SAFETY: the operands are those that came with `find`, and lengths for its room.
        unsafe {
            let (_, runs, offsets) = self.find.on_cpu(cpu, operands)?;
            cpu::measure(cpu, self, [offsets, lengths], runs);
        }
        Ok(())
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [operands @ .., lengths]: [Address; 5],
    ) -> Result<()> {
        let Find { room, count_bytes, .. } = self.find;
        let [offsets] = gpu.scratch([(room + 1) * self.find.offset_bytes()])?;
        let runs =
            DeviceLength::new(Length { capacity: room, stored_bytes: count_bytes }, operands[2]);
        // SAFETY: as above.
        unsafe {
            cuda::find(gpu, &self.find, operands, offsets)?;
            cuda::measure(gpu, self, [offsets, lengths], runs)
        }
    }
}

pub(super) struct ReduceByKey<C> {
    pub find: Find,
    pub combination: C,
}

impl<C: Combination> Job<6> for ReduceByKey<C> {
    const NAME: &str = "reduce by key";

    unsafe fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [operands @ .., values, totals]: [*mut u8; 6],
    ) -> Result<()> {
        // SAFETY: the operands are those that came with `find`, a value for each key, and totals
        // for its room.
        unsafe {
            let (len, count, offsets) = self.find.on_cpu(cpu, operands)?;
            let cuts = Cuts::Offsets { bytes: self.find.offset_bytes() };
            let runs = Segmentation { count, len, longest: len, cuts };
            segmented::reduce_runs(cpu, &self.combination, runs, [values, totals, offsets])
        }
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [keys, run_keys, count, stored, values, totals]: [Address; 6],
    ) -> Result<()> {
        let Find { length, key_bytes, equality, count_bytes, room } = self.find;
        let keyed = Keyed {
            keys,
            run_keys,
            count,
            count_bytes: count_bytes as u64,
            room: room as u64,
            equality,
        };
        // SAFETY: as above.
        unsafe {
            segmented::reduce_by_key(
                gpu,
                &self.combination,
                (keyed, key_bytes),
                length,
                [values, totals, stored],
            )
        }
    }
}
