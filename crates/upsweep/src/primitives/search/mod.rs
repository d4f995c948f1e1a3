//! Where many needles belong among sorted keys.
//!
//! ```
//! use upsweep::sort::Order;
//! use upsweep::{Device, search};
//!
//! let (stream, keys, mut places) = (Device::best().stream()?, [10, 20, 20, 30], [0u32; 3]);
//! search::lower_bound(&stream, &keys, &[20, 5, 99], &mut places, Order::Ascending)?;
//! assert_eq!(places, [1, 0, 4]);
//! search::upper_bound(&stream, &keys, &[20, 5, 99], &mut places, Order::Ascending)?;
//! assert_eq!(places, [3, 0, 4]);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! The keys are in the order that a [sort](crate::sort) with the same options leaves, so by
//! default -0 equals +0. Results are then the same on every device; among other keys they are some
//! places within them.
//!
//! Both calls only queue work, and can be captured.

mod cpu;
pub(crate) mod cuda;
pub(crate) mod job;
#[cfg(test)]
mod tests;

use self::job::Bound;
use crate::base::order::{FloatOrder, Order};
use crate::base::{Element, Index, Result};
use crate::parts::Segments;
use crate::parts::options::{LengthSource, length_option};
use crate::runtime::{AnyView, AnyViewMut, Stream, View, ViewMut};

/// How the keys are sorted, and how many there are. A bare [`Order`] stands for the defaults.
///
/// ```
/// # use upsweep::{search, sort::FloatOrder};
/// # let stream = upsweep::Device::best().stream()?;
/// let options = search::Options::default().float_order(FloatOrder::Total);
/// let (mut places, options) = ([9u32; 2], options.key_length(&[2u32]).length(&[1u32]));
/// search::lower_bound(&stream, &[-f32::NAN, 1.0, 0.0], &[5.0, 5.0], &mut places, options)?;
/// assert_eq!(places, [2, 9]);
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    order: Order,
    float_order: FloatOrder,
    length: LengthSource<'a>,
    key_length: LengthSource<'a>,
    segments: Option<Segments<'a>>,
}

impl<'a> Options<'a> {
    /// A search for every needle among all keys.
    pub fn new(order: Order) -> Self {
        Self { order, ..Self::default() }
    }

    /// Sets where NaNs stand, and which floats are equal.
    pub fn float_order(self, float_order: FloatOrder) -> Self {
        Self { float_order, ..self }
    }

    length_option!("needles");

    length_option!("keys", key_length, dynamic_key_length);

    /// Cuts the keys into rows or segments, each sorted by itself. Each takes equally many of the
    /// needles, in their order, whose places count from its start. It cannot be combined with a
    /// [`key_length`](Self::key_length).
    ///
    /// ```
    /// # use upsweep::{Device, Pitched, search};
    /// let (stream, mut places) = (Device::best().stream()?, [0u32; 2]);
    /// let by_row = search::Options::default().segments(Pitched::new(3, 2, 3)?);
    /// search::lower_bound(&stream, &[0.2, 0.7, 1.0, 0.6, 0.9, 1.0], &[0.5, 0.5], &mut places, by_row)?;
    /// assert_eq!(places, [1, 0]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn segments(self, segments: impl Into<Segments<'a>>) -> Self {
        Self { segments: Some(segments.into()), ..self }
    }
}

impl From<Order> for Options<'_> {
    fn from(order: Order) -> Self {
        Self::new(order)
    }
}

/// Writes to `places[i]` how many keys come before `needles[i]`. The [module](self) has an example.
pub fn lower_bound<'a, K: Element, I: Index>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    needles: impl Into<View<'a, K>>,
    places: impl Into<ViewMut<'a, I>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let (keys, needles) = (AnyView::new(keys), AnyView::new(needles));
    job::search(stream, keys, needles, AnyViewMut::new(places), Bound::Lower, options.into())
}

/// Writes to `places[i]` how many keys come before `needles[i]` or are equal to it. The
/// [module](self) has an example.
pub fn upper_bound<'a, K: Element, I: Index>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    needles: impl Into<View<'a, K>>,
    places: impl Into<ViewMut<'a, I>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let (keys, needles) = (AnyView::new(keys), AnyView::new(needles));
    job::search(stream, keys, needles, AnyViewMut::new(places), Bound::Upper, options.into())
}
