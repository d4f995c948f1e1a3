//! The CPU's side of each job.

mod layout;
mod product;

pub(super) use self::layout::{measure, pack, relink};
pub(super) use self::product::multiply;

/// A strip of `x` stays in the L2 cache, and its columns fit 16 bits.
pub(super) const STRIP_BYTES: usize = 256 << 10;
