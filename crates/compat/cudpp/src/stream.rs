//! Choosing the stream of an instance, a plan, a matrix or a table.

use std::sync::atomic::Ordering;

use upsweep_compat::RawStream;

use crate::hash::TABLES;
use crate::instance::{INSTANCES, Runner};
use crate::matrix::MATRICES;
use crate::plan::PLANS;
use crate::status::{INVALID_HANDLE, Status, status_of};
use crate::types::Handle;

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppSetStream(handle: Handle, stream: RawStream) -> Status {
    let set = |runner: &mut Runner| runner.own_stream = Some(stream);
    status_of(|| {
        INSTANCES
            .with(handle, |instance| instance.store(stream.0, Ordering::Relaxed))
            .or_else(|| PLANS.with(handle, |plan| set(&mut plan.runner)))
            .or_else(|| MATRICES.with(handle, |matrix| set(&mut matrix.runner)))
            .or_else(|| TABLES.with(handle, |table| set(&mut table.runner)))
            .ok_or(INVALID_HANDLE)
    })
}
