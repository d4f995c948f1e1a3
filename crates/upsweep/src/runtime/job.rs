//! How a call reaches a back end.
//!
//! A public function checks its arguments, then describes its work as a [`Job`], which holds no
//! types and no borrows, and its arrays as [`Operand`]s. [`Stream::submit`] does the rest once for
//! all algorithms: it checks devices, takes leases, orders streams and stages host memory.

use std::ptr::null_mut;

use bytemuck::Pod;

use super::allocation::Lease;
use super::stream::Queue;
use super::view::Region;
use super::{Stream, View, ViewMut, lock};
use crate::cpu::Cpu;
use crate::cuda::{Address, CudaStream, DeviceMemory, Gpu};
use crate::error::check_length;
use crate::{Error, Index, Result};

/// Work on `N` arrays. What it launches may depend on its own fields, never on the arrays' items.
pub(crate) trait Job<const N: usize>: Send + Sync + 'static {
    /// Whether a GPU needs copies of host operands, rather than their host addresses.
    const STAGED: bool = true;

    /// Does the work.
    ///
    /// # Safety
    /// `operands` must be the arrays that the job was made for, null for an absent one, and
    /// nothing else may use them in a conflicting way meanwhile.
    unsafe fn run_on_cpu(&self, cpu: &mut Cpu, operands: [*mut u8; N]) -> Result<()>;

    /// Queues the work.
    ///
    /// # Safety
    /// As for [`Job::run_on_cpu`], until the work has run.
    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; N]) -> Result<()>;
}

/// An array that a job uses, and how.
#[derive(Clone, Copy)]
pub(crate) struct Operand<'a> {
    name: &'static str,
    region: Region<'a>,
    /// Whether the items that are there before the job matter.
    reads: bool,
    writes: bool,
}

impl<'a> Operand<'a> {
    /// An optional array that was not given.
    pub const ABSENT: Self = Self {
        name: "",
        region: Region { start: null_mut(), bytes: 0, owner: None },
        reads: false,
        writes: false,
    };

    pub fn read<T: Pod>(name: &'static str, view: View<'a, T>) -> Self {
        Self { name, region: view.region, reads: true, writes: false }
    }

    /// An array that the job overwrites whole.
    pub fn write<T: Pod>(name: &'static str, view: ViewMut<'a, T>) -> Self {
        Self { name, region: view.region, reads: false, writes: true }
    }

    pub fn update<T: Pod>(name: &'static str, view: ViewMut<'a, T>) -> Self {
        Self { name, region: view.region, reads: true, writes: true }
    }

    /// An output that the job overwrites up to `length`, leaving the rest as it is.
    pub fn write_up_to<T: Pod>(name: &'static str, view: ViewMut<'a, T>, length: Length) -> Self {
        Self { reads: length.is_stored(), ..Self::write(name, view) }
    }

    fn is_host_slice(&self) -> bool {
        self.region.owner.is_none() && self.region.bytes > 0
    }
}

/// The options' record of where a call finds its number of items.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum LengthSource<'a> {
    #[default]
    Whole,
    Narrow(View<'a, u32>),
    Wide(View<'a, u64>),
}

impl<'a> LengthSource<'a> {
    pub fn stored<I: Index>(count: View<'a, I>) -> Self {
        if size_of::<I>() == 4 { Self::Narrow(count.retype()) } else { Self::Wide(count.retype()) }
    }

    /// The length of a call on `capacity` items, and the operand that holds it.
    #[inline]
    pub fn resolve(self, capacity: usize) -> Result<(Length, Operand<'a>)> {
        let (stored_bytes, operand) = match self {
            Self::Whole => return Ok((Length { capacity, stored_bytes: 0 }, Operand::ABSENT)),
            Self::Narrow(count) => (4, Operand::read("length", count)),
            Self::Wide(count) => (8, Operand::read("length", count)),
        };
        check_length("length", operand.region.bytes / stored_bytes, 1)?;
        Ok((Length { capacity, stored_bytes }, operand))
    }
}

/// A job's number of items: its arrays' length, or a smaller count that is stored on the device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Length {
    pub capacity: usize,
    /// The size of the stored count, or 0 if there is none.
    pub stored_bytes: usize,
}

impl Length {
    pub fn is_stored(self) -> bool {
        self.stored_bytes != 0
    }

    /// The number of items, on the CPU.
    ///
    /// # Safety
    /// `stored` must be the operand that came with this length.
    #[inline]
    pub unsafe fn read(self, stored: *const u8) -> usize {
        // SAFETY: the operand is one aligned count of the recorded size.
        let count = unsafe {
            match self.stored_bytes {
                0 => return self.capacity,
                4 => stored.cast::<u32>().read().into(),
                _ => stored.cast::<u64>().read(),
            }
        };
        count.min(self.capacity as u64) as usize
    }
}

impl Stream {
    /// Runs or queues `job`, which must have been made for these `operands`.
    #[inline]
    pub(crate) fn submit<const N: usize, J: Job<N>>(
        &self,
        job: J,
        operands: [Operand; N],
    ) -> Result<()> {
        let mut leases = [const { None }; N];
        for (operand, lease) in operands.iter().zip(&mut leases) {
            if operand.region.owner.is_some() {
                *lease = self.admit(operand)?;
            }
        }
        match &self.queue {
            Queue::Cpu(cpu) => {
                let pointers = operands.map(|operand| operand.region.start);
                // SAFETY: borrows and leases keep the operands ours until this returns.
                unsafe { job.run_on_cpu(&mut cpu.context(), pointers) }
            }
            Queue::Cuda(cuda) => {
                submit_to_cuda(cuda, &operands, J::STAGED, &mut |gpu, addresses| {
                    // SAFETY: the work is ordered with all other use of these addresses.
                    unsafe { job.run_on_cuda(gpu, std::array::from_fn(|index| addresses[index])) }
                })
            }
        }
    }

    fn admit<'a>(&self, operand: &Operand<'a>) -> Result<Option<Lease<'a>>> {
        if let Some(owner) = operand.region.owner.filter(|owner| owner.device != *self.device()) {
            return Err(Error::WrongDevice {
                argument: operand.name,
                owner: owner.device.to_string(),
                device: self.device().to_string(),
            });
        }
        operand.region.lease(operand.name, operand.writes)
    }
}

const MOST_OPERANDS: usize = 8;

type Enqueue<'a> = dyn FnMut(&mut Gpu, &[Address]) -> Result<()> + 'a;

fn submit_to_cuda(
    cuda: &CudaStream,
    operands: &[Operand],
    staged: bool,
    enqueue: &mut Enqueue,
) -> Result<()> {
    let mut gpu = cuda.context()?;
    for operand in operands {
        if let Some(owner) = operand.region.owner {
            lock(&owner.history).hold_back(&cuda.timeline, operand.writes)?;
        }
    }
    let result = run_staged(&mut gpu, operands, staged, enqueue);
    // A job that failed may have queued part of its work.
    let sequence = cuda.timeline.advance();
    for operand in operands {
        if let Some(owner) = operand.region.owner {
            lock(&owner.history).record(&cuda.timeline, sequence, operand.writes);
        }
    }
    drop(gpu);
    if operands.iter().any(Operand::is_host_slice) {
        // The borrows of host slices end when this returns.
        return result.and(cuda.synchronize());
    }
    result
}

/// Queues a job, with a copy on the GPU standing in for each host slice.
fn run_staged(
    gpu: &mut Gpu,
    operands: &[Operand],
    staged: bool,
    enqueue: &mut Enqueue,
) -> Result<()> {
    let mut addresses = [0; MOST_OPERANDS];
    let mut copies: Vec<(&Operand, DeviceMemory)> = Vec::new();
    for (operand, address) in operands.iter().zip(&mut addresses) {
        *address = operand.region.address();
        if staged && operand.is_host_slice() {
            let copy = gpu.stream.allocate(operand.region.bytes)?;
            *address = copy.address;
            copies.push((operand, copy));
        }
    }
    for (Operand { region, .. }, copy) in copies.iter().filter(|(operand, _)| operand.reads) {
        // SAFETY: both arrays have this size, and the caller waits before the borrow ends.
        unsafe { gpu.upload(region.address(), copy.address, region.bytes) }?;
    }
    enqueue(gpu, &addresses)?;
    for (Operand { region, .. }, copy) in copies.iter().filter(|(operand, _)| operand.writes) {
        // SAFETY: as above, and a written operand is borrowed mutably.
        unsafe { gpu.download(copy.address, region.address(), region.bytes) }?;
    }
    Ok(())
}
