//! Library instances, and the stream on which the work of their plans, matrices and tables goes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use upsweep::Device;
use upsweep_compat::{Arrays, Failure, Handles, Queue, RawStream, Result, Tied, gpu_of};

use crate::status::{INVALID_HANDLE, Status, required, status_of};
use crate::types::{Handle, In};

/// An instance is no more than its stream.
pub static INSTANCES: Handles<Arc<AtomicUsize>> = Handles::none();

/// Where the calls on one plan, matrix or table run.
#[derive(Default)]
pub struct Runner {
    instance_stream: Arc<AtomicUsize>,
    pub own_stream: Option<RawStream>,
    queue: Queue,
}

impl Runner {
    pub fn of(instance: Handle) -> Result<Self> {
        let instance_stream = INSTANCES.with(instance, |it| it.clone()).ok_or(INVALID_HANDLE)?;
        Ok(Self { instance_stream, ..Self::default() })
    }

    /// Starts a call where its pointers are.
    ///
    /// # Safety
    /// As for [`Arrays::new`].
    pub unsafe fn near(&mut self, pointers: &[In]) -> Result<Arrays<'_>> {
        // SAFETY: the arrays that it is given are those that this function's caller vouches for.
        unsafe { self.on(&gpu_of(pointers)?.unwrap_or_else(Device::cpu)) }
    }

    /// Starts a call where `contents` are. A GPU stages host memory, but the CPU could not keep
    /// the order of a stream.
    ///
    /// # Safety
    /// As for [`Arrays::new`].
    pub unsafe fn beside<T>(&mut self, contents: &Tied<T>, pointers: &[In]) -> Result<Arrays<'_>> {
        let device = contents.live_device().ok_or(INVALID_HANDLE)?;
        if device.cuda_ordinal().is_none() && gpu_of(pointers)?.is_some() {
            return Err(Failure::Argument("what was first used on the CPU cannot run on a GPU"));
        }
        // SAFETY: the arrays that it is given are those that this function's caller vouches for.
        unsafe { self.on(device) }
    }

    /// # Safety
    /// As for [`Arrays::new`].
    unsafe fn on(&mut self, device: &Device) -> Result<Arrays<'_>> {
        let inherited = RawStream(self.instance_stream.load(Ordering::Relaxed));
        // SAFETY: the caller of `cudppSetStream` vouches for the stream, and ours for the arrays.
        unsafe { Ok(Arrays::new(self.queue.stream(device, self.own_stream.unwrap_or(inherited))?)) }
    }
}

#[unsafe(no_mangle)]
extern "C" fn cudppCreate(instance: Option<&mut Handle>) -> Status {
    status_of(|| required(instance).map(|instance| *instance = INSTANCES.insert(Arc::default())))
}

#[unsafe(no_mangle)]
extern "C" fn cudppDestroy(instance: Handle) -> Status {
    status_of(|| (instance == 0 || INSTANCES.remove(instance)).then_some(()).ok_or(INVALID_HANDLE))
}
