use std::ffi::c_void;
use std::fmt;

use super::Device;
use super::device::Backend;
use crate::Result;
use crate::cpu::CpuStream;
use crate::cuda::CudaStream;

/// An ordered queue of work on one device, with scratch memory of its own.
///
/// On a GPU, a call whose arrays are all buffers only queues its work, and a call that involves
/// host memory returns when its work is done. On the CPU every call finishes before it returns.
/// A buffer may move freely between streams and threads: each call waits, on the device, for the
/// earlier calls that it conflicts with.
pub struct Stream {
    device: Device,
    pub(super) queue: Queue,
}

pub(super) enum Queue {
    Cpu(CpuStream),
    Cuda(CudaStream),
}

impl Stream {
    pub(super) fn new(device: &Device) -> Result<Self> {
        let queue = match &device.0 {
            Backend::Cpu(cpu) => Queue::Cpu(CpuStream::new(cpu.clone())),
            Backend::Cuda(gpu, target) => Queue::Cuda(CudaStream::new(gpu, *target)?),
        };
        Ok(Self { device: device.clone(), queue })
    }

    /// The stream's device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Waits for all work queued so far.
    pub fn synchronize(&self) -> Result<()> {
        match &self.queue {
            Queue::Cpu(_) => Ok(()),
            Queue::Cuda(cuda) => cuda.synchronize(),
        }
    }

    /// The scratch memory that the stream holds. It grows to what the hungriest call so far
    /// needed, so that a repeated call allocates nothing.
    pub fn scratch_bytes(&self) -> usize {
        match &self.queue {
            Queue::Cpu(cpu) => cpu.scratch_bytes(),
            Queue::Cuda(cuda) => cuda.scratch_bytes(),
        }
    }

    /// Grows the scratch memory ahead of the calls that will need it.
    pub fn reserve_scratch(&self, bytes: usize) -> Result<()> {
        match &self.queue {
            Queue::Cpu(cpu) => cpu.context().scratch(bytes).map(drop),
            Queue::Cuda(cuda) => cuda.context()?.scratch(bytes).map(drop),
        }
    }

    /// Waits for the stream, and gives its scratch memory back to the system.
    pub fn trim_scratch(&self) -> Result<()> {
        match &self.queue {
            Queue::Cpu(cpu) => cpu.trim_scratch(),
            Queue::Cuda(cuda) => cuda.trim_scratch()?,
        }
        Ok(())
    }

    /// The `CUstream`, for queuing other libraries' work in order with ours; `None` on the CPU.
    /// It is valid while this stream lives.
    pub fn raw_handle(&self) -> Option<*mut c_void> {
        match &self.queue {
            Queue::Cpu(_) => None,
            Queue::Cuda(cuda) => Some(cuda.timeline.stream.raw()),
        }
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Stream").field("device", &self.device).finish_non_exhaustive()
    }
}
