//! Questions about other code's memory and contexts. None of them initialises the driver: where
//! nothing else has, there is no such memory or context.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use crate::abi::Handle;
use crate::driver::Driver;
use crate::{DeviceAddress, Result};

/// Asks the driver, and says whether there is one at work. Any other failure is an error, not a "no":
/// after a kernel has failed, a driver may answer every question with that kernel's error.
fn ask(call: &'static str, question: impl FnOnce(&Driver) -> c_int) -> Result<bool> {
    /// `NOT_INITIALIZED`, `STUB_LIBRARY` and `NO_DEVICE`.
    const NOT_AT_WORK: [c_int; 3] = [3, 34, 100];
    let Ok(driver) = Driver::unstarted() else { return Ok(false) };
    match question(driver) {
        status if NOT_AT_WORK.contains(&status) => Ok(false),
        status => driver.check(call, status).map(|()| true),
    }
}

/// Where a GPU finds some device, managed or pinned memory.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    /// The address for kernels.
    pub address: DeviceAddress,
    /// The GPU for which it was allocated.
    pub ordinal: usize,
    /// The context in which it was. Memory from a pool has none.
    pub context: Option<Handle>,
    /// Whether it is managed or pinned, so that the host and other GPUs reach it too.
    pub is_shared: bool,
}

/// What `pointer` points into, or `None` for ordinary host memory.
pub fn locate(pointer: *const c_void) -> Result<Option<Location>> {
    /// `CONTEXT`, `MEMORY_TYPE`, `DEVICE_POINTER`, `IS_MANAGED` and `DEVICE_ORDINAL`.
    const ATTRIBUTES: [c_int; 5] = [1, 2, 3, 8, 9];
    const ON_DEVICE: u32 = 2;

    if pointer.is_null() {
        return Ok(None);
    }
    let pointer = pointer.addr() as DeviceAddress;
    let mut context: Handle = null_mut();
    let (mut kind, mut address, mut is_managed, mut ordinal) = (0u32, 0u64, 0u32, 0u32);
    let answers: [*mut c_void; 5] = [
        (&raw mut context).cast(),
        (&raw mut kind).cast(),
        (&raw mut address).cast(),
        (&raw mut is_managed).cast(),
        (&raw mut ordinal).cast(),
    ];
    // SAFETY: each answer has its attribute's type, and the driver takes any address.
    let has_answers = ask("cuPointerGetAttributes", |driver| unsafe {
        (driver.cuPointerGetAttributes)(5, ATTRIBUTES.as_ptr(), answers.as_ptr(), pointer)
    })?;
    Ok((has_answers && kind != 0).then_some(Location {
        // Only the current context's address is given, and it is nearly always the same.
        address: if address == 0 { pointer } else { address },
        ordinal: ordinal as usize,
        context: (!context.is_null()).then_some(context),
        is_shared: kind != ON_DEVICE || is_managed != 0,
    }))
}

/// The calling thread's `CUcontext`.
pub fn current_context() -> Result<Option<Handle>> {
    let mut context = null_mut();
    // SAFETY: `context` is writable.
    let has_answer =
        ask("cuCtxGetCurrent", |driver| unsafe { (driver.cuCtxGetCurrent)(&mut context) })?;
    Ok((has_answer && !context.is_null()).then_some(context))
}

/// A number that no other context of the process has had, or `None` if the context is destroyed.
/// A primary context keeps its handle through a reset, but not its number.
///
/// # Safety
/// `context` must have come from the driver.
pub unsafe fn context_id(context: Handle) -> Option<u64> {
    let (driver, mut id) = (Driver::unstarted().as_ref().ok()?, 0);
    // SAFETY: `id` is writable, and the driver knows its destroyed contexts.
    (unsafe { (driver.cuCtxGetId)(context, &mut id) } == 0).then_some(id)
}
