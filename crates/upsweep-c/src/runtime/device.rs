//! Opening devices.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use rayon::ThreadPoolBuilder;
use upsweep::Device;

use crate::handle::{self, Object};
use crate::memory::{Text, answer, answer_bytes, upsweep_bytes};
use crate::status::*;

/// The CPU or one GPU. Handles to the same one share its memory.
pub struct upsweep_device(pub(crate) Device);

impl Object for upsweep_device {
    const KIND: &str = "device";
}

fn open(
    device: Option<&mut *mut upsweep_device>,
    find: impl FnOnce() -> Result<Device>,
) -> upsweep_status {
    upsweep_ptx::install();
    handle::create(device, || find().map(upsweep_device))
}

/// Opens "cpu", "cuda", "cuda:N" or "auto". The last is the device that `UPSWEEP_DEVICE` names, or
/// else the first usable GPU, or else the CPU. NULL is "auto" that never fails.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_open(
    name: Text,
    device: Option<&mut *mut upsweep_device>,
) -> upsweep_status {
    open(device, || Ok(if name.is_null() { Device::best() } else { name.get("name")?.parse()? }))
}

/// Opens the CPU with a pool of so many threads of its own.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_open_cpu(
    threads: usize,
    device: Option<&mut *mut upsweep_device>,
) -> upsweep_status {
    const MOST_THREADS: usize = 4096;
    open(device, || {
        if !(1..=MOST_THREADS).contains(&threads) {
            let problem = format!("is {threads}, but must be from 1 to {MOST_THREADS}");
            return Err(Failure::invalid("threads", problem));
        }
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        let pool =
            pool.map_err(|error| Failure::new(UPSWEEP_ERROR_UNAVAILABLE, error.to_string()))?;
        Ok(Device::cpu_with_pool(Arc::new(pool)))
    })
}

/// Opens the GPU of a `CUcontext`, which must outlive all that is made on it. No call changes which
/// context is current.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_device_from_context(
    context: *mut c_void,
    device: Option<&mut *mut upsweep_device>,
) -> upsweep_status {
    // SAFETY: the caller vouches for the context.
    open(device, || Ok(unsafe { Device::from_raw_context(context) }?))
}

/// Destroys the handle. What was made on the device lives on.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_destroy(device: *mut upsweep_device) -> upsweep_status {
    handle::destroy(device)
}

/// The number of GPUs that the driver sees, usable or not; an error if there is no driver.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_cuda_count(count: Option<&mut usize>) -> upsweep_status {
    answer(count, || Ok(Device::cuda_count()?))
}

/// The GPU's number, or -1 for the CPU.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_ordinal(
    device: *const upsweep_device,
    ordinal: Option<&mut i32>,
) -> upsweep_status {
    answer(ordinal, || Ok(handle::get(device)?.0.cuda_ordinal().map_or(-1, |it| it as i32)))
}

/// A name for people: the card's, or the CPU's thread count and instruction set.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_name(
    device: *const upsweep_device,
    name: Option<&mut upsweep_bytes>,
) -> upsweep_status {
    answer_bytes(name, || Ok(handle::get(device)?.0.name()))
}

/// The `CUcontext`, or NULL for the CPU.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_context(
    device: *const upsweep_device,
    context: Option<&mut *mut c_void>,
) -> upsweep_status {
    answer(context, || Ok(handle::get(device)?.0.raw_context().unwrap_or(ptr::null_mut())))
}

/// Waits for the work of every stream, other libraries' too.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_synchronize(device: *const upsweep_device) -> upsweep_status {
    guard(|| Ok(handle::get(device)?.0.synchronize()?))
}
