//! The CPU's side of each job.

#[cfg(target_arch = "x86_64")]
mod avx512;
mod layout;
mod product;
mod share;

pub(super) use self::layout::{measure, pack, relink};
pub(super) use self::product::multiply;

/// Loads from less of `x` than this mostly hit the L2 cache, however scattered they are.
pub(super) const CACHED_BYTES: usize = 2 << 20;
/// A strip of `x` stays in the L2 cache, and its columns fit 16 bits.
pub(super) const STRIP_BYTES: usize = 256 << 10;
