//! `curandStatus_t`.

use std::ffi::c_int;

use upsweep_compat::{Failure, Result, Statuses};

pub type Status = c_int;

pub const NOT_INITIALIZED: Failure = Failure::Status(101);
pub const TYPE_ERROR: Failure = Failure::Status(103);
pub const OUT_OF_RANGE: Failure = Failure::Status(STATUSES.bad_argument);
pub const LENGTH_NOT_MULTIPLE: Failure = Failure::Status(105);
pub const PREEXISTING_FAILURE: Failure = Failure::Status(202);
pub const INTERNAL_ERROR: Failure = Failure::Status(STATUSES.panicked);

const STATUSES: Statuses =
    Statuses { bad_argument: 104, out_of_memory: 102, no_gpu: 203, gpu_failed: 201, panicked: 999 };

/// Runs the body of an exported function.
pub fn status_of(body: impl FnOnce() -> Result) -> Status {
    STATUSES.of(body)
}

/// Runs one whose result goes to `place`.
pub fn answer<T>(place: Option<&mut T>, body: impl FnOnce() -> Result<T>) -> Status {
    status_of(|| {
        let place = place.ok_or(NOT_INITIALIZED)?;
        body().map(|value| *place = value)
    })
}
