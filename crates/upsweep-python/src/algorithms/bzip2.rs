//! `.bz2` streams.

use std::io::{self, BufRead, Read, Write};
use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use upsweep::Device;
use upsweep::text::bzip2::{Decoder, Encoder};

use crate::error::{Failure, Result};

/// A binary file of Python's, whose exceptions pass through `io::Error` unchanged.
struct File(Py<PyAny>);

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = |py: Python| {
            self.0.call_method1(py, "read", (buffer.len(),))?.extract(py).map_err(PyErr::from)
        };
        let bytes: PyBackedBytes = Python::attach(read)?;
        (&*bytes).read(buffer)
    }
}

/// The output that has not been given to a file yet.
#[derive(Clone, Default)]
struct Pending(Arc<Mutex<Vec<u8>>>);

impl Write for Pending {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(&self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Each call gives the next part of the stream, which is often empty.
#[pyclass(frozen, module = "upsweep._native")]
pub(super) struct Bzip2Encoder {
    /// `None` once it is finished.
    encoder: Mutex<Option<Encoder<Pending>>>,
    pending: Pending,
}

fn finished() -> Failure {
    Failure::invalid("the .bz2 stream is finished")
}

#[pymethods]
impl Bzip2Encoder {
    #[new]
    fn new(py: Python, level: u32, device: &str) -> Result<Self> {
        let pending = Pending::default();
        let encoder = py.detach(|| Encoder::new(&device.parse()?, pending.clone(), level))?;
        Ok(Self { encoder: Some(encoder).into(), pending })
    }

    fn write(&self, py: Python, bytes: &[u8]) -> Result<Vec<u8>> {
        py.detach(|| {
            lock(&self.encoder).as_mut().ok_or_else(finished)?.write_all(bytes)?;
            Ok(mem::take(&mut *lock(&self.pending.0)))
        })
    }

    fn finish(&self, py: Python) -> Result<Vec<u8>> {
        py.detach(|| {
            lock(&self.encoder).take().ok_or_else(finished)?.finish()?;
            Ok(mem::take(&mut *lock(&self.pending.0)))
        })
    }
}

#[pyclass(frozen, module = "upsweep._native")]
pub(super) struct Bzip2Decoder(Mutex<Decoder<File>>);

#[pymethods]
impl Bzip2Decoder {
    #[new]
    fn new(file: Py<PyAny>) -> Self {
        Self(Decoder::new(&Device::cpu(), File(file)).into())
    }

    /// The next bytes: none only at the end.
    fn read(&self, py: Python, most: usize) -> Result<Vec<u8>> {
        py.detach(|| {
            let mut decoder = lock(&self.0);
            let decoded = decoder.fill_buf()?;
            let bytes = decoded[..most.min(decoded.len())].to_vec();
            decoder.consume(bytes.len());
            Ok(bytes)
        })
    }
}
