//! List ranking: each node's distance from the head of a linked list.
//!
//! ```
//! use upsweep::{Device, list};
//!
//! let stream = Device::best().stream()?;
//! let successors = [2, 0, u32::MAX];
//!
//! let mut ranks = [0u32; 3];
//! list::ranks(&stream, &successors, 1, &mut ranks)?;
//! assert_eq!(ranks, [1, 0, 2]);
//!
//! let mut letters = [0; 3];
//! list::values_in_order(&stream, &successors, 1, b"xyz", &mut letters)?;
//! assert_eq!(&letters, b"yxz");
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! A list is the index of each node's successor, with all bits set at the tail: -1, or an
//! unsigned type's greatest value. It has up to [`MOST_NODES`] nodes. An empty list has no head, and
//! takes any. A successor out of range, a cycle, or a node that the head does not reach gives
//! [`Error::InvalidData`](crate::Error::InvalidData). Results are the same on every device. Both calls can be captured, and
//! take up to 9.2 bytes of scratch memory a node.

mod cpu;
pub(crate) mod cuda;
pub(crate) mod job;
mod splitters;
#[cfg(test)]
mod tests;

use bytemuck::Pod;

use crate::base::{Index, Result};
use crate::runtime::{AnyView, AnyViewMut, Stream, View, ViewMut};

/// The most nodes in a list. The top bit of a 32-bit link marks the nodes that have been passed.
pub const MOST_NODES: usize = (1 << 31) - 1;

/// Writes to `ranks` the number of steps from `head` to each node.
pub fn ranks<'a, I: Index>(
    stream: &Stream,
    successors: impl Into<View<'a, I>>,
    head: usize,
    ranks: impl Into<ViewMut<'a, I>>,
) -> Result<()> {
    job::list_ranks(stream, AnyView::new(successors), head, AnyViewMut::new(ranks))
}

/// Writes the nodes' `values` to `ordered` in the order of the list, starting with that of `head`.
pub fn values_in_order<'a, I: Index, T: Pod>(
    stream: &Stream,
    successors: impl Into<View<'a, I>>,
    head: usize,
    values: impl Into<View<'a, T>>,
    ordered: impl Into<ViewMut<'a, T>>,
) -> Result<()> {
    let (successors, values) = (AnyView::new(successors), AnyView::new(values));
    job::list_values(stream, successors, head, values, AnyViewMut::new(ordered))
}
