//! The jobs that find the runs' offsets, and then make something of them.

use super::{cpu, cuda};
use crate::cpu::{Cpu, HostMemory};
use crate::cuda::{Address, DeviceLength, Gpu};
use crate::error::{check_index, check_length};
use crate::runtime::{Job, Length, LengthSource, Operand};
use crate::segmented::{Combination, RunTotals};
use crate::{Element, Index, Result, View, ViewMut};

/// Writes the count, the keys of the runs that there is room for, and their offsets: each one's
/// start, and then the last one's end. Without an array for those, it only counts.
#[derive(Clone, Copy)]
pub(super) struct Find {
    pub length: Length,
    pub key_bytes: usize,
    pub count_bytes: usize,
    pub room: usize,
}

impl Find {
    /// Also gives the operands that every job here starts with.
    pub fn new<'a, K: Element, C: Index>(
        keys: View<'a, K>,
        run_keys: ViewMut<'a, K>,
        count: ViewMut<'a, C>,
        length: LengthSource<'a>,
    ) -> Result<(Self, [Operand<'a>; 4])> {
        check_length("count", count.len(), 1)?;
        check_index::<C>("count", keys.len())?;
        let (length, stored) = length.resolve(keys.len())?;
        let room = run_keys.len().min(keys.len());
        let find = Self { length, key_bytes: size_of::<K>(), count_bytes: size_of::<C>(), room };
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

    /// Gives the keys' number, that of the runs that there is room for, and their offsets. Those are
    /// not in scratch memory, which what follows may need.
    ///
    /// # Safety
    /// The operands are those that came with `self`.
    unsafe fn on_cpu(
        &self,
        cpu: &Cpu,
        [arrays @ .., stored]: [*mut u8; 4],
    ) -> Result<(usize, usize, HostMemory)> {
        // SAFETY: the caller's contract, and the offsets have room for the runs that are listed.
        unsafe {
            let len = self.length.read(stored);
            let census = cpu::Census::take(cpu, self, arrays, len);
            let runs = census.runs().min(self.room);
            let offsets = HostMemory::zeroed((runs + 1) * self.offset_bytes())?;
            census.list(offsets.as_ptr());
            Ok((len, runs, offsets))
        }
    }

    /// Gives the offsets, in scratch memory, and the number of runs that they bound.
    ///
    /// # Safety
    /// As on the CPU.
    unsafe fn on_gpu(
        &self,
        gpu: &mut Gpu,
        operands: [Address; 4],
    ) -> Result<(Address, DeviceLength)> {
        let offsets = gpu.scratch((self.room + 1) * self.offset_bytes())?;
        // SAFETY: the caller's contract.
        unsafe { cuda::find(gpu, self, operands, offsets) }?;
        let runs = Length { capacity: self.room, stored_bytes: self.count_bytes };
        Ok((offsets, DeviceLength::new(runs, operands[2])))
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
            cpu::measure(cpu, self, [offsets.as_ptr(), lengths], runs);
        }
        Ok(())
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [operands @ .., lengths]: [Address; 5],
    ) -> Result<()> {
        // SAFETY: as above.
        unsafe {
            let (offsets, runs) = self.find.on_gpu(gpu, operands)?;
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
            let (capacity, runs, offsets) = self.find.on_cpu(cpu, operands)?;
            let length = Length { capacity, stored_bytes: 0 };
            let reduction = RunTotals { length, runs, offset_bytes: self.find.offset_bytes() };
            reduction.on_cpu(cpu, &self.combination, [values, totals, offsets.as_ptr()])
        }
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [operands @ .., values, totals]: [Address; 6],
    ) -> Result<()> {
        let Find { length, room, .. } = self.find;
        let reduction = RunTotals { length, runs: room, offset_bytes: self.find.offset_bytes() };
        // SAFETY: as above.
        unsafe {
            let (offsets, runs) = self.find.on_gpu(gpu, operands)?;
            reduction.on_gpu(gpu, &self.combination, [values, totals, offsets, operands[3]], runs)
        }
    }
}
