//! The fifth layer: the algorithms that others are built from.

pub mod axis;
pub(crate) mod carry;
pub mod compact;
pub mod extrema;
pub mod histogram;
pub mod list;
pub mod map;
pub mod merge;
pub mod permute;
pub mod reduce;
pub(crate) mod reduction;
pub mod scan;
pub mod search;
pub mod select;
pub mod sort;
pub mod split;
