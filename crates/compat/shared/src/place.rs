//! Which device a call runs on, and what becomes of its objects when the caller resets that device.

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};

use upsweep::Device;
use upsweep_cuda::{context_id, current_context, locate};

use crate::failure::Result;

/// Whether `pointer` is to host memory that is neither pinned nor managed.
pub fn is_ordinary(pointer: *const c_void) -> Result<bool> {
    Ok(locate(pointer)?.is_none())
}

/// The GPU of the first pointer to device, managed or pinned memory, if there is one.
pub fn gpu_of(pointers: &[*const c_void]) -> Result<Option<Device>> {
    let first = pointers.iter().find_map(|&pointer| locate(pointer).transpose());
    let Some(location) = first.transpose()? else {
        return Ok(None);
    };
    upsweep_ptx::install();
    let context = match location.is_shared {
        true => current_context()?.or(location.context),
        false => location.context.or(current_context()?),
    };
    // SAFETY: `Tied` keeps whatever outlives a call from being used once its context has gone.
    let gpu = context.map(|context| unsafe { Device::from_raw_context(context) }).transpose()?;
    // A pool's memory belongs to a GPU but to no context, and the current one may be another GPU's.
    match gpu.filter(|gpu| location.is_shared || gpu.cuda_ordinal() == Some(location.ordinal)) {
        Some(gpu) => Ok(Some(gpu)),
        None => Ok(Some(Device::cuda(location.ordinal)?)),
    }
}

/// The GPU that CUDA's runtime would use on this thread.
pub fn current_gpu() -> Result<Device> {
    upsweep_ptx::install();
    Ok(match current_context()? {
        // SAFETY: as in `gpu_of`.
        Some(context) => unsafe { Device::from_raw_context(context) }?,
        None => Device::cuda(0)?,
    })
}

/// A value that lives on a device. Programs reset a GPU, or destroy a context, before they destroy
/// their plans: the value's memory is then gone already, so it is forgotten rather than dropped.
pub struct Tied<T> {
    contents: ManuallyDrop<(Device, T)>,
    context_id: Option<u64>,
}

impl<T> Tied<T> {
    /// Ties `value` to the device that it was just made on.
    pub fn new(device: &Device, value: T) -> Self {
        Self { context_id: id_of(device), contents: ManuallyDrop::new((device.clone(), value)) }
    }

    /// Its device, or `None` if that has been reset or destroyed, so that it must not be used.
    pub fn live_device(&self) -> Option<&Device> {
        Some(&self.contents.0).filter(|device| id_of(device) == self.context_id)
    }
}

fn id_of(device: &Device) -> Option<u64> {
    // SAFETY: the context came from the driver.
    device.raw_context().and_then(|context| unsafe { context_id(context) })
}

impl<T> Deref for Tied<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.contents.1
    }
}

impl<T> DerefMut for Tied<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.contents.1
    }
}

impl<T> Drop for Tied<T> {
    fn drop(&mut self) {
        if self.live_device().is_some() {
            // SAFETY: nothing uses the contents after this.
            unsafe { ManuallyDrop::drop(&mut self.contents) }
        }
    }
}
