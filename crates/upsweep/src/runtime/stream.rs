use std::fmt;
use std::sync::Arc;

use super::Device;
use super::graph::Recording;
use super::host_call::Faults;
use crate::backend::cpu::CpuStream;
use crate::backend::cuda::{CudaStream, ScratchAllocator};
use crate::base::{Error, Result};

/// An ordered queue of work on one device, with scratch memory of its own.
///
/// On a GPU, a call whose arrays are all buffers only queues its work, and a call that involves
/// host memory returns when its work is done. On the CPU every call finishes before it returns.
/// A buffer may move freely between streams and threads: each call waits, on the device, for the
/// earlier calls that it conflicts with.
///
/// ```
/// # let stream = upsweep::Device::best().stream()?;
/// stream.reserve_scratch(1 << 20)?;
/// assert!(stream.scratch_bytes() >= 1 << 20);
/// let mut items = stream.zeros(100)?;
/// stream.fill(&mut items, 1.5)?;
/// stream.synchronize()?;
/// assert!(stream.is_done()? && stream.take_error().is_ok());
/// stream.trim_scratch()?;
/// assert_eq!(stream.scratch_bytes(), 0);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub struct Stream {
    device: Device,
    pub(super) queue: Queue,
    pub(super) faults: Arc<Faults>,
}

pub(super) enum Queue {
    Cpu(CpuStream),
    Cuda(CudaStream),
    Recording(Recording),
}

/// A queue whose work runs now, rather than with a graph.
#[derive(Clone, Copy)]
pub(super) enum Eager<'a> {
    Cpu(&'a CpuStream),
    Cuda(&'a CudaStream),
}

impl Stream {
    pub(super) fn new(device: &Device, queue: Queue) -> Result<Self> {
        if let Some(error) = &device.account().misconfigured {
            return Err(error.clone());
        }
        Ok(Self { device: device.clone(), queue, faults: Arc::default() })
    }

    /// The queue, or `None` during a capture, ours or the caller's.
    pub(super) fn eager(&self) -> Result<Option<Eager<'_>>> {
        Ok(match &self.queue {
            Queue::Cpu(cpu) => Some(Eager::Cpu(cpu)),
            Queue::Cuda(cuda) if !cuda.timeline.is_captured()? => Some(Eager::Cuda(cuda)),
            _ => None,
        })
    }

    /// The queue, for `what` cannot be captured.
    pub(super) fn eager_for(&self, what: &'static str) -> Result<Eager<'_>> {
        self.eager()?.ok_or_else(|| Error::not_capturable(what))
    }

    pub(crate) fn refuse_capture(&self, what: &'static str) -> Result<()> {
        self.eager_for(what).map(drop)
    }

    /// Whether calls are being recorded, by our capture or the caller's.
    pub(crate) fn is_capturing(&self) -> Result<bool> {
        Ok(self.eager()?.is_none())
    }

    /// The stream's device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The priority in effect: see [`Device::stream_with_priority`].
    pub fn priority(&self) -> Result<i32> {
        match &self.queue {
            Queue::Cuda(cuda) => Ok(cuda.timeline.stream.priority()?),
            _ => Ok(0),
        }
    }

    /// Waits for all work queued so far.
    ///
    /// # Errors
    /// Once each: [`Error::InvalidData`] if a call found some, and [`Error::Panicked`] if a host
    /// function did.
    pub fn synchronize(&self) -> Result<()> {
        if let Eager::Cuda(cuda) = self.eager_for("a wait for the stream")? {
            cuda.synchronize()?;
            cuda.take_fault()?;
        }
        self.faults.take()
    }

    /// Whether all work queued so far has run. It reports errors as [`Stream::synchronize`] does.
    pub fn is_done(&self) -> Result<bool> {
        let done = match self.eager_for("a query of the stream")? {
            Eager::Cpu(_) => true,
            Eager::Cuda(cuda) => {
                cuda.timeline.stream.is_done()? && cuda.take_fault().map(|()| true)?
            }
        };
        self.faults.take().map(|()| done)
    }

    /// The errors of [`Stream::synchronize`] that the work has met so far. It neither waits nor asks
    /// the driver, so it is cheap, and allowed during a capture. A call that is still running may
    /// report its bad data again.
    pub fn take_error(&self) -> Result<()> {
        if let Queue::Cuda(cuda) = &self.queue {
            cuda.take_fault()?;
        }
        self.faults.take()
    }

    /// The scratch memory that the stream holds. It grows to what the hungriest call so far
    /// needed, so that a repeated call allocates nothing.
    pub fn scratch_bytes(&self) -> usize {
        match &self.queue {
            Queue::Cpu(cpu) => cpu.scratch_bytes(),
            Queue::Cuda(cuda) => cuda.scratch_bytes(),
            Queue::Recording(_) => 0,
        }
    }

    /// Grows the scratch memory ahead of the calls that will need it.
    pub fn reserve_scratch(&self, bytes: usize) -> Result<()> {
        match self.eager_for("reserving scratch memory")? {
            Eager::Cpu(cpu) => cpu.run(|cpu| cpu.scratch([bytes]).map(drop)),
            Eager::Cuda(cuda) => cuda.reserve_scratch(bytes),
        }
    }

    /// Makes each later call take its scratch memory from `allocator`, and release it as soon as
    /// the call's work is queued. That suits allocators that reuse memory in the stream's order, as
    /// PyTorch's and CuPy's do. The allocator must not call this stream.
    ///
    /// The stream still holds the little through which blocks signal each other, and a captured
    /// call's scratch memory is still its graph's.
    ///
    /// ```
    /// # use upsweep::{Device, Error, ScratchAllocator, sort};
    /// struct Exhausted;
    ///
    /// // SAFETY: it gives no memory.
    /// unsafe impl ScratchAllocator for Exhausted {
    ///     fn allocate(&self, _bytes: usize) -> Option<u64> { None }
    ///     unsafe fn release(&self, _address: u64, _bytes: usize) {}
    /// }
    ///
    /// let Ok(gpu) = Device::cuda(0) else { return Ok(()) };
    /// let mut stream = gpu.stream()?;
    /// stream.set_scratch_allocator(Exhausted)?;
    /// let sorted = sort::keys(&stream, &mut stream.zeros::<u32>(1 << 20)?, sort::Order::Ascending);
    /// assert!(matches!(sorted, Err(Error::OutOfMemory { .. })));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Unsupported`] on the CPU.
    pub fn set_scratch_allocator(
        &mut self,
        allocator: impl ScratchAllocator + 'static,
    ) -> Result<()> {
        let Queue::Cuda(cuda) = &mut self.queue else {
            return Err(Error::not_on_cpu("a scratch allocator"));
        };
        cuda.allocator = Some(Box::new(allocator));
        Ok(())
    }

    /// Waits for the stream, and gives its scratch memory back to the system.
    pub fn trim_scratch(&self) -> Result<()> {
        match self.eager_for("trimming scratch memory")? {
            Eager::Cpu(cpu) => cpu.trim_scratch(),
            Eager::Cuda(cuda) => cuda.trim_scratch()?,
        }
        Ok(())
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Stream").field("device", &self.device).finish_non_exhaustive()
    }
}
