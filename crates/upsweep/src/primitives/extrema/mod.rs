//! Where the least or the greatest key first occurs.
//!
//! ```
//! use upsweep::Device;
//! use upsweep::extrema::{self, Options};
//!
//! let (stream, keys) = (Device::best().stream()?, [f32::NAN, 7.0, -1.0, 7.0]);
//! assert_eq!(extrema::argmin(&stream, &keys, Options::default())?, Some(2));
//! assert_eq!(extrema::argmax(&stream, &keys, Options::default())?, Some(1));
//!
//! let mut index = stream.zeros::<u32>(1)?;
//! extrema::argmin_into(&stream, &keys, &mut index, Options::default())?;
//! assert_eq!(index.to_vec()?, [2]);
//! extrema::argmax_into(&stream, &keys, &mut index, Options::default())?;
//! assert_eq!(index.to_vec()?, [1]);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! That key is the one that a stable [sort](crate::sort) puts first, so -0 equals +0. By default a
//! NaN loses to any number, and [`Options::float_order`] can pass it on. Results are the same on
//! every device.

pub(crate) mod cuda;
pub(crate) mod job;
#[cfg(test)]
mod tests;

use crate::base::order::{FloatOrder, Order};
use crate::base::{Element, Index, Result};
use crate::parts::Segments;
use crate::parts::options::{LengthSource, length_option};
use crate::runtime::{AnyView, AnyViewMut, Stream, View, ViewMut};

/// Which keys to take, and how to compare floats.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    float_order: FloatOrder,
    length: LengthSource<'a>,
    segments: Option<Segments<'a>>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { float_order: FloatOrder::NanLast, length: LengthSource::default(), segments: None }
    }
}

impl<'a> Options<'a> {
    /// Sets where NaNs stand. The default is [`FloatOrder::NanLast`], like NumPy's `nanargmin`. With
    /// [`FloatOrder::NanFirst`] the first NaN wins, like its `argmin`.
    ///
    /// ```
    /// # use upsweep::{extrema, sort::FloatOrder};
    /// # let stream = upsweep::Device::best().stream()?;
    /// let or_nan = extrema::Options::default().float_order(FloatOrder::NanFirst);
    /// assert_eq!(extrema::argmin(&stream, &[1.0, f32::NAN, -1.0], or_nan)?, Some(1));
    /// assert_eq!(extrema::argmin(&stream, &[1.0, f32::NAN], or_nan.length(&[1u32]))?, Some(0));
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn float_order(self, float_order: FloatOrder) -> Self {
        Self { float_order, ..self }
    }

    length_option!("keys");

    /// Finds one in each row or segment, for [`argmin_into`] and [`argmax_into`]. Indices count from
    /// the start of each. It cannot be combined with a [`length`](Self::length), and has the limit
    /// of [`select::MOST_ITEMS`](crate::select::MOST_ITEMS).
    ///
    /// ```
    /// # use upsweep::{Segments, extrema};
    /// # let stream = upsweep::Device::best().stream()?;
    /// let each = extrema::Options::default().segments(Segments::offsets(&[0u32, 2, 2, 5]));
    /// let mut indices = [0i32; 3];
    /// extrema::argmax_into(&stream, &[1, 4, 7, 2, 7], &mut indices, each)?;
    /// assert_eq!(indices, [1, -1, 0]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn segments(self, segments: impl Into<Segments<'a>>) -> Self {
        Self { segments: Some(segments.into()), ..self }
    }
}

/// Waits, and gives the index of the first least key, if there are keys. The [module](self) has an
/// example.
pub fn argmin<'a, K: Element>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    options: Options<'a>,
) -> Result<Option<usize>> {
    wait_for(stream, AnyView::new(keys), options, Order::Ascending)
}

/// [`argmin`], for the greatest.
pub fn argmax<'a, K: Element>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    options: Options<'a>,
) -> Result<Option<usize>> {
    wait_for(stream, AnyView::new(keys), options, Order::Descending)
}

/// [`argmin`], into an array of one for each segment. Without keys, that gets all its bits set, which is -1 or the
/// type's greatest value. The call only queues work, and can be captured.
pub fn argmin_into<'a, K: Element, I: Index>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    index: impl Into<ViewMut<'a, I>>,
    options: Options<'a>,
) -> Result<()> {
    job::extremum(stream, AnyView::new(keys), AnyViewMut::new(index), Order::Ascending, options)
}

/// [`argmin_into`], for the greatest.
pub fn argmax_into<'a, K: Element, I: Index>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    index: impl Into<ViewMut<'a, I>>,
    options: Options<'a>,
) -> Result<()> {
    job::extremum(stream, AnyView::new(keys), AnyViewMut::new(index), Order::Descending, options)
}

fn wait_for(
    stream: &Stream,
    keys: AnyView,
    options: Options,
    order: Order,
) -> Result<Option<usize>> {
    let mut index = [0u64];
    job::extremum(stream, keys, AnyViewMut::new(&mut index), order, options)?;
    Ok((index != [u64::MAX]).then_some(index[0] as usize))
}
