//! The library's errors, as Python's exceptions.

use std::io;

use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use upsweep::Error;

pyo3::import_exception!(upsweep._errors, DataError);

/// An exception, which can be made without the GIL.
pub(crate) struct Failure(PyErr);

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

impl Failure {
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self(PyValueError::new_err(message.into()))
    }

    /// Bad data that an earlier call left behind.
    pub(crate) fn delayed(error: Error) -> Self {
        match error {
            Error::InvalidData { .. } => {
                Self(DataError::new_err(format!("an earlier call on the GPU found that {error}")))
            }
            _ => error.into(),
        }
    }

    pub(crate) fn is_out_of_memory(&self, py: Python) -> bool {
        self.0.is_instance_of::<PyMemoryError>(py)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        Self(match error {
            Error::InvalidData { .. } => DataError::new_err(message),
            Error::OutOfMemory { .. } => PyMemoryError::new_err(message),
            Error::InvalidArgument { .. }
            | Error::LengthMismatch { .. }
            | Error::OutOfRange { .. }
            | Error::WrongDevice { .. } => PyValueError::new_err(message),
            _ => PyRuntimeError::new_err(message),
        })
    }
}

impl From<upsweep::dynamic::expr::Error> for Failure {
    fn from(error: upsweep::dynamic::expr::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self(error.into())
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

/// The value that `name` stands for.
pub(crate) fn choice<T: Copy>(argument: &str, name: &str, known: &[(&str, T)]) -> Result<T> {
    known.iter().find(|(known, _)| *known == name).map(|&(_, value)| value).ok_or_else(|| {
        let names = Vec::from_iter(known.iter().map(|(name, _)| *name)).join(", ");
        Failure::invalid(format!("{argument} is {name:?}, but must be one of {names}"))
    })
}
