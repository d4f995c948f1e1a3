//! What a GPU job runs with: a stream, kernels and scratch memory.

use std::sync::{Arc, Mutex, MutexGuard};

use bytemuck::NoUninit;
use upsweep_cuda::{Current, Launch};

use super::kernel::Kernel;
use super::staging::Direction;
use super::timeline::Timeline;
use super::{Address, CudaDevice, DeviceMemory, KernelSpec, Signals, Target};
use crate::Result;
use crate::runtime::lock;

pub(crate) struct CudaStream {
    pub timeline: Arc<Timeline>,
    device: Arc<CudaDevice>,
    target: Target,
    workspace: Mutex<Workspace>,
}

/// The memory that a stream's calls use in turn.
#[derive(Default)]
struct Workspace {
    scratch: Option<DeviceMemory>,
    signals: Option<DeviceMemory>,
}

impl CudaStream {
    pub fn new(device: &Arc<CudaDevice>, target: Target) -> Result<Self> {
        let timeline = Timeline::new(&device.context)?;
        Ok(Self { timeline, device: device.clone(), target, workspace: Mutex::default() })
    }

    /// Takes the stream for one job, so that no other thread's launches come between its own.
    pub fn context(&self) -> Result<Gpu<'_>> {
        let workspace = lock(&self.workspace);
        let current = self.device.context.enter()?;
        Ok(Gpu { stream: self, target: self.target, workspace, _current: current })
    }

    pub fn synchronize(&self) -> Result<()> {
        Ok(self.timeline.stream.synchronize()?)
    }

    pub fn allocate(&self, bytes: usize) -> Result<DeviceMemory> {
        DeviceMemory::new(&self.device, &self.timeline, bytes)
    }

    pub fn allocate_zeroed(&self, bytes: usize) -> Result<DeviceMemory> {
        let memory = self.allocate(bytes)?;
        // SAFETY: the memory is new, and its free is queued on the same stream.
        unsafe { self.timeline.stream.zero(memory.address, bytes) }?;
        Ok(memory)
    }

    pub fn scratch_bytes(&self) -> usize {
        let workspace = lock(&self.workspace);
        workspace.scratch.iter().chain(&workspace.signals).map(|memory| memory.bytes).sum()
    }

    pub fn trim_scratch(&self) -> Result<()> {
        *lock(&self.workspace) = Workspace::default();
        self.synchronize()?;
        Ok(self.device.pool.trim()?)
    }
}

/// One job's hold on a GPU stream.
pub(crate) struct Gpu<'a> {
    pub stream: &'a CudaStream,
    pub target: Target,
    workspace: MutexGuard<'a, Workspace>,
    _current: Current,
}

impl Gpu<'_> {
    /// At least `bytes` of uninitialised memory, aligned to 256, for the launches queued before
    /// the next call of this function.
    pub fn scratch(&mut self, bytes: usize) -> Result<Address> {
        Ok(grow(&mut self.workspace.scratch, bytes, || self.stream.allocate(bytes))?.address)
    }

    /// The memory through which blocks signal each other, with room for `slot_words`. It starts as
    /// zeros and keeps its state from call to call, so no call has to clear it.
    pub fn signals(&mut self, slot_words: usize) -> Result<Signals> {
        let bytes = Signals::bytes(slot_words);
        let allocate = || self.stream.allocate_zeroed(bytes);
        grow(&mut self.workspace.signals, bytes, allocate).map(Signals::within)
    }

    /// The kernels that `specs` describe. Those not yet loaded are compiled side by side.
    pub fn kernels<const N: usize>(&self, specs: [KernelSpec; N]) -> Result<[Arc<Kernel>; N]> {
        self.stream.device.kernels.get(&self.stream.device, specs)
    }

    /// Queues `blocks` blocks of a kernel whose one parameter is `arguments`.
    ///
    /// # Safety
    /// `A` must have the layout of that parameter, and the kernel must be sound for its value.
    pub unsafe fn launch<A: NoUninit>(
        &self,
        kernel: &Kernel,
        blocks: u32,
        arguments: &A,
    ) -> Result<()> {
        let launch = Launch { grid: [blocks, 1, 1], ..kernel.shape };
        let arguments = [std::ptr::from_ref(arguments).cast()];
        // SAFETY: the caller vouches for the arguments.
        Ok(unsafe { kernel.function.launch(&self.stream.timeline.stream, launch, &arguments) }?)
    }

    /// Queues a copy.
    ///
    /// # Safety
    /// Both ranges must stay valid, and free of conflicting use, until the copy has run.
    pub unsafe fn copy(&self, from: Address, to: Address, bytes: usize) -> Result<()> {
        if bytes > 0 {
            // SAFETY: the caller vouches for the ranges.
            unsafe { self.stream.timeline.stream.copy(from, to, bytes) }?;
        }
        Ok(())
    }

    /// Copies from host memory.
    ///
    /// # Safety
    /// As for [`Gpu::copy`].
    pub unsafe fn upload(&self, from: Address, to: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the ranges.
        unsafe { self.stage(Direction::ToDevice, from, to, bytes) }
    }

    /// Copies to host memory.
    ///
    /// # Safety
    /// As for [`Gpu::copy`].
    pub unsafe fn download(&self, from: Address, to: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the ranges.
        unsafe { self.stage(Direction::ToHost, from, to, bytes) }
    }

    unsafe fn stage(
        &self,
        direction: Direction,
        from: Address,
        to: Address,
        bytes: usize,
    ) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        let CudaStream { device, timeline, .. } = self.stream;
        // SAFETY: the caller vouches for the ranges.
        unsafe { device.staging.copy(&timeline.stream, direction, from, to, bytes) }
    }
}

/// Replaces `held` if it is too small. The old memory goes first, to make room for the new.
fn grow(
    held: &mut Option<DeviceMemory>,
    bytes: usize,
    allocate: impl FnOnce() -> Result<DeviceMemory>,
) -> Result<&DeviceMemory> {
    let memory = held.take().filter(|memory| memory.bytes >= bytes).map_or_else(allocate, Ok)?;
    Ok(held.insert(memory))
}
