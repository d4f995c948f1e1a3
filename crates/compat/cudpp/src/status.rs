//! `CUDPPResult`.

use std::ffi::c_int;

use upsweep_compat::{Failure, Result, Statuses};

pub type Status = c_int;

pub const INVALID_HANDLE: Failure = Failure::Status(1);
pub const INVALID_PLAN: Failure = Failure::Status(3);

const UNKNOWN: Status = 9999;

/// Runs the body of an exported function.
pub fn status_of(body: impl FnOnce() -> Result) -> Status {
    const STATUSES: Statuses = Statuses {
        bad_argument: 2,
        out_of_memory: 4,
        no_gpu: UNKNOWN,
        gpu_failed: UNKNOWN,
        panicked: UNKNOWN,
    };
    STATUSES.of(body)
}

pub fn required<T>(pointer: Option<T>) -> Result<T> {
    pointer.ok_or(Failure::Argument("a pointer is null"))
}
