//! Sorting a text's suffixes or rotations, for its suffix array or its BWT.

pub(super) mod cpu;
pub(super) mod cuda;
mod job;
#[cfg(test)]
mod tests;

pub(super) use self::job::Goal;
use self::job::sort;
use super::check_lengths;
use crate::base::{Index, Result};
use crate::runtime::{AnyViewMut, Operand, Stream, View, ViewMut};

/// What a Burrows-Wheeler transform sorts. The two agree if the text's last byte is less than all
/// its others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BwtOrder {
    /// The suffixes, as in [`suffix_array`] and CUDPP 2.2.
    Suffixes,
    /// The rotations, as in bzip2 and CUDPP 2.1.
    Rotations,
}

/// Writes to `suffixes` where each suffix of `text` starts, in their ascending order. A suffix that
/// another begins with comes before it. The call waits.
///
/// It takes time O(n log n) at worst, and scratch memory of 30 bytes a byte on a GPU.
pub fn suffix_array<'a, I: Index>(
    stream: &Stream,
    text: impl Into<View<'a, u8>>,
    suffixes: impl Into<ViewMut<'a, I>>,
) -> Result<()> {
    any_suffix_array(stream, text.into(), AnyViewMut::new(suffixes))
}

/// [`text::suffix_array`](suffix_array).
pub fn any_suffix_array(stream: &Stream, text: View<u8>, suffixes: AnyViewMut) -> Result<()> {
    check_lengths(("text", text.len()), ("suffixes", suffixes.len()))?;
    let goal = Goal::Suffixes { bytes: suffixes.item().index("suffixes")?.size() };
    sort(stream, text, suffixes.into_write("suffixes"), goal).map(drop)
}

/// Writes to `transformed` the byte before each suffix or rotation of `text`, in their ascending
/// order, where the last byte comes before the first. There is no end marker. The call waits, and
/// gives the whole text's index in that order: of equal rotations the first, and 0 if it is empty.
pub fn bwt<'a>(
    stream: &Stream,
    text: impl Into<View<'a, u8>>,
    transformed: impl Into<ViewMut<'a, u8>>,
    order: BwtOrder,
) -> Result<usize> {
    let (text, transformed) = (text.into(), transformed.into());
    check_lengths(("text", text.len()), ("transformed", transformed.len()))?;
    sort(stream, text, Operand::write("transformed", transformed), Goal::Bwt(order))
}
