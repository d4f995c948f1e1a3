//! Counting how often each bin occurs.

mod cpu;
pub(crate) mod cuda;
pub(crate) mod floats;
pub(crate) mod job;
#[cfg(test)]
mod tests;

pub use self::floats::{Bins, count_floats};
use crate::base::{Index, Integer, Result};
pub use crate::parts::options::Options;
use crate::runtime::{AnyView, AnyViewMut, Stream, View, ViewMut};

/// Writes to `counts[b]` how many of `bins` are `b`. [`map`](crate::map) or
/// [`search`](crate::search) makes bins of other values.
///
/// A bin that has no count gives [`Error::InvalidData`](crate::Error::InvalidData). Results are
/// the same on every device. The call only queues work, and can be captured.
///
/// ```
/// use upsweep::{Device, histogram};
///
/// let (stream, mut counts) = (Device::best().stream()?, [0u32; 4]);
/// histogram::count(&stream, &[3u8, 0, 3, 1], &mut counts, histogram::Options::default())?;
/// assert_eq!(counts, [1, 1, 0, 2]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn count<'a, B: Integer, I: Index>(
    stream: &Stream,
    bins: impl Into<View<'a, B>>,
    counts: impl Into<ViewMut<'a, I>>,
    options: Options<'a>,
) -> Result<()> {
    job::histogram(stream, AnyView::new(bins), AnyViewMut::new(counts), options)
}
