//! The first layer: what needs no device. Element types, errors, operators, orders, lengths, and
//! the count of memory.

pub(crate) mod account;
pub(crate) mod element;
pub(crate) mod error;
pub(crate) mod item;
pub(crate) mod key_map;
pub(crate) mod length;
pub(crate) mod mirror;
pub(crate) mod op;
pub(crate) mod order;
pub(crate) mod seed;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use element::{Element, ElementType, Flag, Index, Integer, Number, WidensTo};
pub use error::{Error, Result};
pub use item::ItemType;
pub(crate) use mirror::{Mirrored, mirrored};
pub use op::Op;

/// Locks a mutex whose data stays valid if its holder panics.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
