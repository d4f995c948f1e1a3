//! The sixth layer: the algorithms that no primitive needs.

pub mod columns;
pub mod group;
pub mod hash;
pub mod random;
pub mod runs;
pub mod sparse;
#[cfg(feature = "text")]
pub mod text;
pub mod tridiagonal;
pub mod unique;
