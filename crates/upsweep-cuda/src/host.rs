//! Host functions, which the driver runs on a thread of its own that must not call CUDA.

use std::cell::Cell;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use crate::driver::check_not_inherited;

/// Code for the driver to run in a stream's order. A panic in it ends the process.
pub type HostFunction = Box<dyn Fn() + Send + Sync>;

thread_local! {
    static IN_HOST_FUNCTION: Cell<bool> = const { Cell::new(false) };
}

#[inline]
pub(crate) fn in_host_function() -> bool {
    IN_HOST_FUNCTION.get()
}

/// Runs a clean-up that calls CUDA: now, or from a host function on a new thread. If there can be
/// no new thread, it is leaked, and so it is in the child of a fork, which has no GPU to clean up.
#[inline]
pub fn outside_host_function(clean_up: impl FnOnce() + Send + 'static) {
    if check_not_inherited().is_err() {
        std::mem::forget(clean_up);
    } else if in_host_function() {
        let clean_up = ManuallyDrop::new(clean_up);
        let _ = std::thread::Builder::new().spawn(move || ManuallyDrop::into_inner(clean_up)());
    } else {
        clean_up();
    }
}

pub(crate) fn as_host_function(work: impl FnOnce()) {
    let outer = IN_HOST_FUNCTION.replace(true);
    work();
    IN_HOST_FUNCTION.set(outer);
}

/// # Safety
/// `function` must point to a live [`HostFunction`].
pub(crate) unsafe extern "C" fn run_borrowed(function: *mut c_void) {
    // SAFETY: the command that holds the function outlives the work that calls it.
    as_host_function(unsafe { &*function.cast::<HostFunction>() });
}

/// # Safety
/// `function` must come from `Arc::<HostFunction>::into_raw`.
pub(crate) unsafe extern "C" fn run_and_release(function: *mut c_void) {
    // SAFETY: `call_once` gave the driver this reference, and the driver calls back once.
    let function = unsafe { Arc::from_raw(function.cast::<HostFunction>()) };
    as_host_function(move || function());
}
