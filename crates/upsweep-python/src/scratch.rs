//! Scratch memory from a framework's allocator.

use std::cell::Cell;

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use upsweep::ScratchAllocator;

use crate::error::Result;

thread_local! {
    /// Why the allocator refused this thread's call, in the framework's own words.
    static REFUSAL: Cell<Option<PyErr>> = const { Cell::new(None) };
}

/// The `result` of this thread's call, or what its allocator raised if that is why it failed. Some calls
/// do without the memory, but none may swallow a `KeyboardInterrupt` or a `SystemExit`.
pub(crate) fn with_refusal<T>(py: Python, result: Result<T>) -> Result<T> {
    let Some(refusal) = REFUSAL.take() else { return result };
    let is_the_cause = result.as_ref().is_err_and(|failure| failure.is_out_of_memory(py));
    let is_an_exit = !refusal.is_instance_of::<PyException>(py);
    if is_the_cause || is_an_exit { Err(refusal.into()) } else { result }
}

/// It deals in bare addresses, since making an array would delay the call's first kernel.
pub(crate) struct FrameworkAllocator {
    /// Gives the address of so many bytes.
    pub allocate: Py<PyAny>,
    /// Takes such an address.
    pub release: Py<PyAny>,
}

// SAFETY: the memory is allocated while the queue's stream is the framework's current one. It is ours
// until its release, after which the framework reuses it only in that stream's order.
unsafe impl ScratchAllocator for FrameworkAllocator {
    fn allocate(&self, bytes: usize) -> Option<u64> {
        let address = Python::attach(|py| self.allocate.call1(py, (bytes,))?.extract(py));
        address.map_err(|error| REFUSAL.set(Some(error))).ok()
    }

    unsafe fn release(&self, address: u64, _bytes: usize) {
        Python::attach(|py| {
            if let Err(error) = self.release.call1(py, (address,)) {
                error.write_unraisable(py, None);
            }
        });
    }
}
