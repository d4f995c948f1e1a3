//! Counting how often each bin occurs.

mod chunks;
mod cpu;
pub(crate) mod cuda;
pub(crate) mod floats;
pub(crate) mod fused;
pub(crate) mod job;
#[cfg(test)]
mod tests;

pub use self::floats::{Bins, count_floats};
use crate::base::{Index, Integer, Result};
use crate::parts::expr::{Input, Resolved};
pub use crate::parts::options::Options;
use crate::runtime::{AnyView, AnyViewMut, Stream, ViewMut};

/// Writes to `counts[b]` how many of `bins` are `b`. An [expression](crate::expr) makes bins of other
/// values without storing them, and [`search`](crate::search) finds those between uneven edges.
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
    bins: impl Input<'a, B>,
    counts: impl Into<ViewMut<'a, I>>,
    options: Options<'a>,
) -> Result<()> {
    let counts = AnyViewMut::new(counts);
    match Resolved::new(bins) {
        Resolved::Stored(bins) => job::histogram(stream, AnyView::new(bins), counts, options),
        Resolved::Fused(ref bins) => fused::histogram_fused(stream, bins, counts, options),
    }
}
