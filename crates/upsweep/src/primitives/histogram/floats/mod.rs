//! Histograms of floats, whose bins lie between edges.
//!
//! Both back ends first bring the edges to the type that they compare in, `f64` for `f64` items and
//! otherwise `f32`. Each item then tries the bin that it would have between even edges, and
//! searches only if that is wrong.

mod cpu;
pub(crate) mod cuda;
pub(crate) mod job;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use crate::base::{Element, Index, Result};
use crate::parts::options::Options;
use crate::parts::segments::Segments;
use crate::runtime::{AnyView, AnyViewMut, Stream, View, ViewMut};

/// Where the bins of a [histogram of floats](count_floats) begin and end.
#[derive(Clone, Copy, Debug)]
pub struct Bins<'a> {
    edges: Edges<'a>,
    segments: Option<Segments<'a>>,
}

#[derive(Clone, Copy, Debug)]
enum Edges<'a> {
    Even([f64; 2]),
    Given(AnyView<'a>),
}

impl<'a> Bins<'a> {
    /// Bins of one width, as many as there are counts. As in NumPy, each edge is rounded to the
    /// items' type, and a range of one point is widened by a half on each side.
    pub fn even(range: RangeInclusive<f64>) -> Self {
        Self { edges: Edges::Even([*range.start(), *range.end()]), segments: None }
    }

    /// Bins between these edges, which number one more than the counts. They are `f64` or of the
    /// items' type. If they fall or one is NaN, the call gives
    /// [`Error::InvalidData`](crate::Error::InvalidData).
    pub fn edges<E: Element>(edges: impl Into<View<'a, E>>) -> Self {
        Self::dynamic_edges(AnyView::new(edges))
    }

    /// [`Self::edges`] for a [dynamic](crate::dynamic) call.
    pub fn dynamic_edges(edges: AnyView<'a>) -> Self {
        Self { edges: Edges::Given(edges), segments: None }
    }

    /// The same bins for each row or segment, whose counts then follow one another. The call cannot
    /// have a length as well.
    ///
    /// ```
    /// # use upsweep::histogram::{self, Bins};
    /// # let (stream, mut counts) = (upsweep::Device::best().stream()?, [0u32; 4]);
    /// let bins = Bins::even(0.0..=1.0).in_each(upsweep::Pitched::dense(2, 2)?);
    /// histogram::count_floats(&stream, &[0.1, 0.2, 0.3, 0.9], bins, &mut counts, Default::default())?;
    /// assert_eq!(counts, [2, 0, 1, 1]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn in_each(self, segments: impl Into<Segments<'a>>) -> Self {
        Self { segments: Some(segments.into()), ..self }
    }
}

/// Writes how many of `items`, which are floats, lie in each bin, as `numpy.histogram` counts them:
/// a bin includes its lower edge, and the last one its upper edge too. NaNs and items outside the
/// bins are left out.
///
/// Results are the same on every device. The call only queues work, and can be captured.
///
/// ```
/// use upsweep::Device;
/// use upsweep::histogram::{self, Bins, Options};
///
/// let (stream, mut counts) = (Device::best().stream()?, [0u32; 2]);
/// let items = [0.0, 0.5, 1.0, 0.1, 7.0, f32::NAN];
/// histogram::count_floats(&stream, &items, Bins::even(0.0..=1.0), &mut counts, Options::default())?;
/// assert_eq!(counts, [2, 2]);
/// histogram::count_floats(&stream, &items, Bins::edges(&[0.0, 0.1, 9.0]), &mut counts, Options::default())?;
/// assert_eq!(counts, [1, 4]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn count_floats<'a, F: Element, I: Index>(
    stream: &Stream,
    items: impl Into<View<'a, F>>,
    bins: Bins<'a>,
    counts: impl Into<ViewMut<'a, I>>,
    options: Options<'a>,
) -> Result<()> {
    job::float_histogram(stream, AnyView::new(items), bins, AnyViewMut::new(counts), options)
}
