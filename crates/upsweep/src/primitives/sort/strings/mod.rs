//! The string sort. Both back ends radix-sort keys that hold a few bytes of each string, and then
//! do the same, with the next bytes, for each *group* of strings whose keys tie. A group first
//! skips the bytes that all its strings share.

mod cpu;
pub(crate) mod cuda;
pub(crate) mod job;
#[cfg(test)]
mod tests;

use super::Order;
use crate::base::{Index, Result};
use crate::runtime::{AnyView, AnyViewMut, Stream, View, ViewMut};

/// Writes to `indices` the positions of some strings in sorted order.
///
/// String `i` is `bytes[offsets[i]..offsets[i + 1]]`, as in Apache Arrow, so `offsets` has one
/// item more than `indices`. Strings compare as `[u8]` does, which for UTF-8 is by code point, and
/// equal ones keep their order. There may be up to 2^32 - 1.
///
/// The call waits for the stream, and cannot be captured. Its scratch memory is at most 40 bytes a
/// string plus 16 MiB.
///
/// ```
/// use upsweep::Device;
/// use upsweep::sort::{self, Order};
///
/// let stream = Device::best().stream()?;
/// let mut indices = [0u32; 4];
/// sort::strings(&stream, b"pearfigpea", &[0u32, 4, 7, 7, 10], &mut indices, Order::Ascending)?;
/// assert_eq!(indices, [2, 1, 3, 0]); // "", "fig", "pea", "pear"
/// # Ok::<(), upsweep::Error>(())
/// ```
///
/// # Errors
/// [`Error::InvalidData`](crate::Error::InvalidData) if the offsets fall, or run past the end of `bytes`.
pub fn strings<'a, O: Index, I: Index>(
    stream: &Stream,
    bytes: impl Into<View<'a, u8>>,
    offsets: impl Into<View<'a, O>>,
    indices: impl Into<ViewMut<'a, I>>,
    order: Order,
) -> Result<()> {
    let (offsets, indices) = (AnyView::new(offsets), AnyViewMut::new(indices));
    job::sort_strings(stream, bytes.into(), None, offsets, indices, order)
}

/// [`strings`], where string `i` runs from `starts[i]` up to the first `terminator`, or else to
/// the end of `bytes`.
///
/// The terminator is no part of a string. `starts` has the length of `indices`; they may come in
/// any order, and strings may overlap.
///
/// ```
/// use upsweep::Device;
/// use upsweep::sort::{self, Order};
///
/// let stream = Device::best().stream()?;
/// let (text, mut indices) = (b"pear\nfig\npea", [0u32; 3]);
/// sort::terminated_strings(&stream, text, b'\n', &[0u32, 5, 9], &mut indices, Order::Descending)?;
/// assert_eq!(indices, [0, 2, 1]);
/// # Ok::<(), upsweep::Error>(())
/// ```
///
/// # Errors
/// [`Error::InvalidData`](crate::Error::InvalidData) if a start lies past the end of `bytes`.
pub fn terminated_strings<'a, O: Index, I: Index>(
    stream: &Stream,
    bytes: impl Into<View<'a, u8>>,
    terminator: u8,
    starts: impl Into<View<'a, O>>,
    indices: impl Into<ViewMut<'a, I>>,
    order: Order,
) -> Result<()> {
    let (starts, indices) = (AnyView::new(starts), AnyViewMut::new(indices));
    job::sort_strings(stream, bytes.into(), Some(terminator), starts, indices, order)
}
