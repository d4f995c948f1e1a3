//! Stable sorts of keys, of keys with values, and of indices: of a whole array or of each of its
//! [segments](Options::segments), by the keys' own order or by [a comparison](keys_by).
//!
//! ```
//! use upsweep::Device;
//! use upsweep::sort::{self, Order};
//!
//! let stream = Device::best().stream()?;
//!
//! let mut scores = [7, -2, 7, 9];
//! let mut players = [b'a', b'b', b'c', b'd'];
//! sort::pairs(&stream, &mut scores, &mut players, Order::Descending)?;
//! assert_eq!((scores, &players), ([9, 7, 7, -2], b"dacb"));
//!
//! let mut ranking = [0u32; 3];
//! sort::indices(&stream, &[f32::NAN, 0.5, -1.0], &mut ranking, Order::Ascending)?;
//! assert_eq!(ranking, [2, 1, 0]);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! Equal keys keep their order, ascending or descending, so the result is the same on every
//! device. A sort takes scratch memory from its stream: at most 1.15 times the size of its keys
//! and values plus 16 MiB, and for [`indices`] 2.15 times that of its keys and indices.

mod cpu;
pub(crate) mod cuda;
pub(crate) mod job;
pub(crate) mod merge;
pub(crate) mod steps;
pub(crate) mod strings;
#[cfg(test)]
mod tests;

use std::ops::Range;

use bytemuck::Pod;

use self::job::{Arrays, Payload, SortPlan};
use crate::base::{Element, Index, Result};
use crate::parts::Segments;
use crate::parts::expr::{Input, Resolved};
use crate::parts::options::{LengthSource, length_option};
use crate::runtime::{AnyView, AnyViewMut, Buffer, Stream, View, ViewMut};

pub use self::merge::{keys_by, pairs_by};
pub use self::strings::{strings, terminated_strings};
pub use crate::base::order::{FloatOrder, Order};

const MOST_VALUE_BYTES: usize = 16;

/// How to sort. A bare [`Order`] stands for the defaults.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    order: Order,
    float_order: FloatOrder,
    /// The ends of a range, which is not `Copy` itself.
    bits: Option<[u32; 2]>,
    length: LengthSource<'a>,
    segments: Option<Segments<'a>>,
}

impl<'a> Options<'a> {
    /// A sort of the whole array by whole keys.
    pub fn new(order: Order) -> Self {
        Self { order, ..Self::default() }
    }

    /// Sets where NaNs go, and which floats are equal.
    pub fn float_order(self, float_order: FloatOrder) -> Self {
        Self { float_order, ..self }
    }

    /// Compares only these bits of each key, where bit 0 is the least significant. The sign bit
    /// keeps its meaning. Float keys need [`FloatOrder::Total`].
    pub fn bits(self, bits: Range<u32>) -> Self {
        Self { bits: Some([bits.start, bits.end]), ..self }
    }

    length_option!("items");

    /// Sorts each row or segment by itself, and leaves the rest of the outputs as they are.
    /// [`indices`] then counts from the start of each. It cannot be combined with a
    /// [`length`](Self::length).
    ///
    /// ```
    /// use upsweep::sort::{self, Options, Order};
    /// use upsweep::{Device, Pitched, Segments};
    ///
    /// let stream = Device::best().stream()?;
    ///
    /// let mut keys = [5, 2, 9, 7, 1, 8];
    /// let segments = Segments::offsets(&[0u32, 2, 2, 6]);
    /// sort::keys(&stream, &mut keys, Options::default().segments(segments))?;
    /// assert_eq!(keys, [2, 5, 1, 7, 8, 9]);
    ///
    /// let (logits, mut ranking) = ([0.1f32, 0.7, 0.2, 0.5, 0.5, 0.9], [0u32; 6]);
    /// let by_row = Options::new(Order::Descending).segments(Pitched::new(3, 2, 3)?);
    /// sort::indices(&stream, &logits, &mut ranking, by_row)?;
    /// assert_eq!(ranking, [1, 2, 0, 2, 0, 1]);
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

/// Sorts `keys` in place.
pub fn keys<'a, K: Element>(
    stream: &Stream,
    keys: impl Into<ViewMut<'a, K>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    job::sort(stream, AnyViewMut::new(keys), None, options.into())
}

/// [`keys_into`] a new buffer.
///
/// ```
/// # use upsweep::sort::{self, Order};
/// # let stream = upsweep::Device::best().stream()?;
/// assert_eq!(sort::sorted(&stream, &[7, -2, 9], Order::Ascending)?.to_vec()?, [-2, 7, 9]);
/// let ranking = sort::sorted_indices::<u32, _>(&stream, &[7, -2, 9], Order::Descending)?;
/// assert_eq!(ranking.to_vec()?, [2, 0, 1]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn sorted<'a, K: Element>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    options: impl Into<Options<'a>>,
) -> Result<Buffer<K>> {
    let (keys, options) = (keys.into(), options.into());
    stream.output(keys.len(), |output| keys_into(stream, keys, output, options))
}

/// Sorts `keys` into `sorted_keys`, which has the same length.
///
/// ```
/// # use upsweep::sort;
/// # let stream = upsweep::Device::best().stream()?;
/// let mut sorted = [0.0; 3];
/// let first_two = sort::Options::default().float_order(sort::FloatOrder::Total).length(&[2u32]);
/// sort::keys_into(&stream, &[1.0, -f32::NAN, -5.0], &mut sorted, first_two)?;
/// assert!(sorted[0].is_nan() && sorted[1..] == [1.0, 0.0]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn keys_into<'a, K: Element>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    sorted_keys: impl Into<ViewMut<'a, K>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    job::sort_into(stream, (AnyView::new(keys), AnyViewMut::new(sorted_keys)), None, options.into())
}

/// Sorts `keys` in place, and moves each of `values` with its key.
///
/// A value is any plain type of 1 to 16 bytes. For larger ones, use [`indices`].
pub fn pairs<'a, K: Element, V: Pod>(
    stream: &Stream,
    keys: impl Into<ViewMut<'a, K>>,
    values: impl Into<ViewMut<'a, V>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    job::sort(stream, AnyViewMut::new(keys), Some(AnyViewMut::new(values)), options.into())
}

/// [`pairs`], into other arrays of the same length.
///
/// ```
/// # use upsweep::sort;
/// # let stream = upsweep::Device::best().stream()?;
/// let (mut keys, mut names) = ([0u32; 3], [0; 3]);
/// let by_low_digit = sort::Options::default().bits(0..4);
/// sort::pairs_into(&stream, &[0x12, 0x31, 0x02], b"abc", &mut keys, &mut names, by_low_digit)?;
/// assert_eq!((keys, &names), ([0x31, 0x12, 0x02], b"bac"));
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn pairs_into<'a, K: Element, V: Pod>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    values: impl Into<View<'a, V>>,
    sorted_keys: impl Into<ViewMut<'a, K>>,
    sorted_values: impl Into<ViewMut<'a, V>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let keys = (AnyView::new(keys), AnyViewMut::new(sorted_keys));
    let values = (AnyView::new(values), AnyViewMut::new(sorted_values));
    job::sort_into(stream, keys, Some(values), options.into())
}

/// Writes to `indices` the positions of `keys` in sorted order: an argsort.
///
/// `indices` has the length of `keys`. With `u32` indices that is at most 2^32, or the width of
/// a row is.
///
/// The keys may be an [expression](crate::expr), whose items the call holds in a buffer meanwhile.
pub fn indices<'a, K: Element, I: Index>(
    stream: &Stream,
    keys: impl Input<'a, K>,
    indices: impl Into<ViewMut<'a, I>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let (indices, options) = (AnyViewMut::new(indices), options.into());
    match Resolved::new(keys) {
        Resolved::Stored(keys) => job::sort_indices(stream, AnyView::new(keys), indices, options),
        Resolved::Fused(ref keys) => job::sort_indices_fused(stream, keys, indices, options),
    }
}

/// [`indices`], into a new buffer. [`sorted`] has an example.
pub fn sorted_indices<'a, I: Index, K: Element>(
    stream: &Stream,
    keys: impl Input<'a, K>,
    options: impl Into<Options<'a>>,
) -> Result<Buffer<I>> {
    let options = options.into();
    match Resolved::new(keys) {
        Resolved::Stored(keys) => {
            stream.output(keys.len(), |output| indices(stream, keys, output, options))
        }
        Resolved::Fused(ref keys) => stream.output(keys.len_or(None)?, |output| {
            job::sort_indices_fused(stream, keys, AnyViewMut::new(output), options)
        }),
    }
}
