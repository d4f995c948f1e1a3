//! A stream, and how its arrays are kept alive.

use std::ptr::with_exposed_provenance_mut;
use std::sync::Arc;

use pyo3::prelude::*;
use upsweep::{Device, Stream};

use crate::array::Memory;
use crate::call::Call;
use crate::error::{Failure, Result};
use crate::scratch::{FrameworkAllocator, with_refusal};

/// A CPU stream gives back more scratch memory than this after each call, as NumPy would.
const MOST_IDLE_SCRATCH: usize = 256 << 20;

/// No lock of the library's is taken with the GIL held, since its holder may be waiting for the GIL.
#[pyclass(frozen, module = "upsweep._native")]
pub(crate) struct Queue {
    stream: Stream,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Cpu,
    /// The framework's stream, in whose order it reuses the memory of arrays that are dropped.
    Borrowed,
    /// A stream that the framework knows nothing of, so arrays must live until their work has run.
    Own,
}

/// Arrays that work is still using. The library drops them on a thread of its own.
struct InUse(Vec<Arc<Memory>>);

impl Drop for InUse {
    fn drop(&mut self) {
        // Once the interpreter is shutting down, their deleters cannot run.
        Python::try_attach(|_| self.0.clear());
        std::mem::forget(std::mem::take(&mut self.0));
    }
}

impl Queue {
    /// Runs `body` without the GIL, unless an earlier call has found bad data.
    pub(crate) fn run<T: Send>(
        &self,
        py: Python,
        body: impl FnOnce(&Call) -> Result<T> + Send,
    ) -> Result<T> {
        let result = py.detach(|| {
            self.report_earlier_error()?;
            let call = Call::new(&self.stream, self.kind == Kind::Own);
            let result = body(&call);
            let finished = self.finish(call.into_kept());
            result.and_then(|value| finished.map(|()| value))
        });
        with_refusal(py, result)
    }

    fn report_earlier_error(&self) -> Result {
        self.stream.take_error().map_err(|error| {
            // The call that found it may still be running, and would report it again.
            _ = self.stream.synchronize();
            Failure::delayed(error)
        })
    }

    fn finish(&self, kept: Vec<Arc<Memory>>) -> Result {
        match self.kind {
            Kind::Cpu if self.stream.scratch_bytes() > MOST_IDLE_SCRATCH => {
                self.stream.trim_scratch()?
            }
            // SAFETY: the buffer has no items. It only ties its owner to the work queued so far.
            Kind::Own => drop(unsafe { self.stream.buffer_from_owner::<u8>(0, 0, InUse(kept)) }?),
            _ => {}
        }
        Ok(())
    }
}

#[pymethods]
impl Queue {
    #[staticmethod]
    fn on_cpu() -> Result<Self> {
        Ok(Self { stream: Device::cpu().stream()?, kind: Kind::Cpu })
    }

    #[staticmethod]
    fn on_own_stream(py: Python, gpu: usize) -> Result<Self> {
        Ok(Self { stream: py.detach(|| Device::cuda(gpu)?.stream())?, kind: Kind::Own })
    }

    /// It may be used only while `handle` is the framework's current stream.
    #[staticmethod]
    fn on_current_stream(
        py: Python,
        gpu: usize,
        handle: usize,
        allocate: Py<PyAny>,
        release: Py<PyAny>,
    ) -> Result<Self> {
        py.detach(|| {
            // SAFETY: a framework keeps its current stream alive, and the package has a queue for each
            // thread's own default stream.
            let mut stream =
                unsafe { Device::cuda(gpu)?.stream_from_raw(with_exposed_provenance_mut(handle)) }?;
            stream.set_scratch_allocator(FrameworkAllocator { allocate, release })?;
            Ok(Self { stream, kind: Kind::Borrowed })
        })
    }

    #[getter]
    fn handle(&self) -> Option<usize> {
        self.stream.raw_handle().map(|handle| handle.expose_provenance())
    }

    /// Holds the stream `handle` back until the work queued here has run.
    fn hand_over(&self, py: Python, handle: usize) -> Result {
        Ok(py.detach(|| {
            let handle = with_exposed_provenance_mut(handle);
            // SAFETY: DLPack's consumer keeps the stream that it names alive while it asks for an array.
            unsafe { self.stream.device().stream_from_raw(handle) }?.wait_for(&self.stream.event()?)
        })?)
    }

    fn synchronize(&self, py: Python) -> Result {
        py.detach(|| self.stream.synchronize()).map_err(Failure::delayed)
    }

    /// Raises what the work has found so far. It does not touch the stream, which may be gone.
    fn check(&self, py: Python) -> Result {
        py.detach(|| self.stream.take_error()).map_err(Failure::delayed)
    }
}
