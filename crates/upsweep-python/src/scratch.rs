//! Scratch memory from a framework's allocator.

use std::cell::Cell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use upsweep::ScratchAllocator;

use crate::array::{Array, Memory};

thread_local! {
    /// Why the allocator refused this thread's call, in the framework's own words.
    pub(crate) static REFUSAL: Cell<Option<PyErr>> = const { Cell::new(None) };
}

pub(crate) struct FrameworkAllocator {
    /// Gives an `Array` of so many bytes.
    allocate: Py<PyAny>,
    lent: Mutex<Vec<(u64, Arc<Memory>)>>,
}

impl FrameworkAllocator {
    pub(crate) fn new(allocate: Py<PyAny>) -> Self {
        Self { allocate, lent: Mutex::default() }
    }

    fn lent(&self) -> MutexGuard<'_, Vec<(u64, Arc<Memory>)>> {
        self.lent.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

// SAFETY: the array is new, and was allocated while the queue's stream was the framework's current one.
// It is kept until its release, after which the framework reuses it only in that stream's order.
unsafe impl ScratchAllocator for FrameworkAllocator {
    fn allocate(&self, bytes: usize) -> Option<u64> {
        let allocated = Python::attach(|py| {
            let array: Py<Array> = self.allocate.call1(py, (bytes,))?.extract(py)?;
            Ok((array.get().address as u64, array.get().memory.clone()))
        });
        let (address, memory) = allocated.map_err(|error| REFUSAL.set(Some(error))).ok()?;
        self.lent().push((address, memory));
        Some(address)
    }

    unsafe fn release(&self, address: u64, _bytes: usize) {
        // Freeing may take the GIL, so it must wait until the list is unlocked.
        let released = self.lent().extract_if(.., |(lent, _)| *lent == address).next();
        drop(released);
    }
}
