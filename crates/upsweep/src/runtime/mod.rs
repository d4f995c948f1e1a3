//! Devices, streams and memory, and the one path by which every algorithm reaches a back end:
//! [`Stream::submit`].

mod allocation;
mod buffer;
mod device;
mod guard;
mod job;
mod stream;
#[cfg(test)]
mod tests;
mod transfer;
mod view;

pub use buffer::Buffer;
#[cfg(test)]
pub(crate) use device::Backend;
pub use device::Device;
pub use guard::{ReadGuard, WriteGuard};
pub(crate) use job::{Job, Length, LengthSource, Operand};
pub use stream::Stream;
pub use view::{View, ViewMut};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks a mutex whose data stays valid if its holder panics.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
