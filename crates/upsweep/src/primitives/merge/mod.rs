//! The stable merge of two sorted arrays, and their union, intersection and difference.
//!
//! ```
//! use upsweep::merge::{self, SetOperation};
//! use upsweep::{Device, sort::Order};
//!
//! let (stream, lefts, rights) = (Device::best().stream()?, [1, 4, 7], [4, 5]);
//!
//! let mut merged = [0; 5];
//! merge::keys(&stream, &lefts, &rights, &mut merged, Order::Ascending)?;
//! assert_eq!(merged, [1, 4, 4, 5, 7]);
//!
//! let only_left = merge::sets(&stream, &lefts, &rights, SetOperation::Difference, Order::Ascending)?;
//! assert_eq!(only_left.to_vec()?, [1, 7]);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! Both inputs must be sorted as the [`Options`] say, and results are then the same on every
//! device. If they are not, a merge still writes each item once, in some order, and a set operation
//! writes some of their keys.

mod cpu;
pub(crate) mod cuda;
mod cuts;
pub(crate) mod job;
#[cfg(test)]
mod tests;

use bytemuck::Pod;

use crate::base::order::{FloatOrder, Order};
use crate::base::{Element, Index, Result};
use crate::parts::options::{LengthSource, length_option};
use crate::parts::segments::Segments;
use crate::runtime::{AnyView, AnyViewMut, Buffer, Stream, View, ViewMut};

/// How the inputs are sorted, and how much of them to take. A bare [`Order`] stands for the
/// defaults.
///
/// ```
/// # use upsweep::merge::{self, Options};
/// # use upsweep::sort::{FloatOrder, Order};
/// # let (stream, mut merged) = (upsweep::Device::best().stream()?, [0.0; 5]);
/// let options = Options::new(Order::Descending).float_order(FloatOrder::NanLast);
/// let options = options.left_length(&[1u32]).right_length(&[2u32]);
/// merge::keys(&stream, &[2.0, 9.0], &[3.0, 1.0, 9.0], &mut merged, options)?;
/// assert_eq!(merged, [3.0, 2.0, 1.0, 0.0, 0.0]);
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    order: Order,
    float_order: FloatOrder,
    left_length: LengthSource<'a>,
    right_length: LengthSource<'a>,
    segments: Option<[Segments<'a>; 2]>,
}

impl<'a> Options<'a> {
    /// For whole inputs that are sorted in this order.
    pub fn new(order: Order) -> Self {
        Self { order, ..Self::default() }
    }

    /// Sets where NaNs stand, and which floats are equal.
    pub fn float_order(self, float_order: FloatOrder) -> Self {
        Self { float_order, ..self }
    }

    length_option!("left items", left_length, dynamic_left_length);
    length_option!("right items", right_length, dynamic_right_length);

    /// Treats each of the left input's rows or segments with the right one of the same number. The
    /// results lie end to end from the start of the output. Rows cannot have padding, and neither
    /// input can have a length as well.
    ///
    /// ```
    /// # use upsweep::merge::{self, Options, SetOperation::Union};
    /// # use upsweep::{Pitched, Segments};
    /// # let stream = upsweep::Device::best().stream()?;
    /// let options = Options::default().segments(Pitched::dense(2, 2)?, Segments::offsets(&[0u32, 1, 2]));
    /// let (lefts, rights, mut output, mut offsets) = ([5, 7, 1, 3], [7, 2], [0; 6], [0u32; 3]);
    /// merge::keys(&stream, &lefts, &rights, &mut output, options)?;
    /// assert_eq!(output, [5, 7, 7, 1, 2, 3]);
    /// merge::sets_into(&stream, &lefts, &rights, Union, &mut output, &mut offsets, options)?;
    /// assert_eq!((&output[..5], offsets), (&[5, 7, 1, 2, 3][..], [0, 2, 5]));
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn segments(self, left: impl Into<Segments<'a>>, right: impl Into<Segments<'a>>) -> Self {
        Self { segments: Some([left.into(), right.into()]), ..self }
    }

    /// How many counts a set operation writes.
    fn counts(self) -> usize {
        self.segments.map_or(1, |[left, _]| left.count().saturating_add(1))
    }
}

impl From<Order> for Options<'_> {
    fn from(order: Order) -> Self {
        Self::new(order)
    }
}

/// What to keep of a key that the left input has `l` times and the right `r` times. Copies pair off
/// in their order, and a pair gives its left key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SetOperation {
    /// The greater of `l` and `r`.
    Union,
    /// The lesser of `l` and `r`.
    Intersection,
    /// `l - r`, or none.
    Difference,
    /// `l - r` or `r - l`.
    SymmetricDifference,
}

impl SetOperation {
    fn longest_result(self, left_len: usize, right_len: usize) -> usize {
        match self {
            Self::Union | Self::SymmetricDifference => left_len + right_len,
            Self::Intersection => left_len.min(right_len),
            Self::Difference => left_len,
        }
    }
}

/// Merges the inputs into `merged_keys`, which is as long as both. Of equal keys the left ones come
/// first. The call only queues work, and can be captured. The [module](self) has an example.
pub fn keys<'a, K: Element>(
    stream: &Stream,
    left_keys: impl Into<View<'a, K>>,
    right_keys: impl Into<View<'a, K>>,
    merged_keys: impl Into<ViewMut<'a, K>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let keys = [AnyView::new(left_keys), AnyView::new(right_keys)];
    job::merge(stream, (keys, AnyViewMut::new(merged_keys)), None, options.into())
}

/// [`keys`], with values that move with them. Each input and the output is its keys and its values.
/// A value is any plain type of 1 to 16 bytes.
///
/// ```
/// # use upsweep::{merge, sort::Order};
/// # let stream = upsweep::Device::best().stream()?;
/// let (mut keys, mut names) = ([0; 4], [0; 4]);
/// merge::pairs(&stream, (&[1, 4], b"ab"), (&[2, 4], b"xy"), (&mut keys, &mut names), Order::Ascending)?;
/// assert_eq!((keys, &names), ([1, 2, 4, 4], b"axby"));
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn pairs<'a, K: Element, V: Pod>(
    stream: &Stream,
    left: (impl Into<View<'a, K>>, impl Into<View<'a, V>>),
    right: (impl Into<View<'a, K>>, impl Into<View<'a, V>>),
    merged: (impl Into<ViewMut<'a, K>>, impl Into<ViewMut<'a, V>>),
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let keys = ([AnyView::new(left.0), AnyView::new(right.0)], AnyViewMut::new(merged.0));
    let values = ([AnyView::new(left.1), AnyView::new(right.1)], AnyViewMut::new(merged.1));
    job::merge(stream, keys, Some(values), options.into())
}

/// Waits, and gives the result of [`sets_into`] in a buffer of its length. The [module](self) has
/// an example.
pub fn sets<'a, K: Element>(
    stream: &Stream,
    left_keys: impl Into<View<'a, K>>,
    right_keys: impl Into<View<'a, K>>,
    operation: SetOperation,
    options: impl Into<Options<'a>>,
) -> Result<Buffer<K>> {
    let (lefts, rights, options) = (left_keys.into(), right_keys.into(), options.into());
    let mut all = stream.for_overwriting(operation.longest_result(lefts.len(), rights.len()))?;
    let (mut counts, mut count) = (stream.for_overwriting::<u64>(options.counts())?, [0]);
    sets_into(stream, lefts, rights, operation, &mut all, &mut counts, options)?;
    stream.copy(counts.slice(counts.len() - 1..)?, &mut count)?;
    let count = all.len().min(count[0] as usize);
    stream.output(count, |output| stream.copy(all.slice(..count)?, output))
}

/// Writes the sorted result of a set operation to the start of `output`, as far as it fits, and its
/// whole length to `count`, an array of one. With [segments](Options::segments), `count` gets the
/// offsets of their results instead. The rest of `output` stays as it is. The call only queues work,
/// and can be captured.
///
/// ```
/// # use upsweep::merge::{self, SetOperation::Intersection};
/// # use upsweep::sort::Order;
/// # let stream = upsweep::Device::best().stream()?;
/// let (mut common, mut count) = ([0; 3], [0u32]);
/// merge::sets_into(&stream, &[1, 4, 4, 7], &[4, 5, 7], Intersection, &mut common, &mut count, Order::Ascending)?;
/// assert_eq!((common, count), ([4, 7, 0], [2]));
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn sets_into<'a, K: Element, I: Index>(
    stream: &Stream,
    left_keys: impl Into<View<'a, K>>,
    right_keys: impl Into<View<'a, K>>,
    operation: SetOperation,
    output: impl Into<ViewMut<'a, K>>,
    count: impl Into<ViewMut<'a, I>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let keys = [AnyView::new(left_keys), AnyView::new(right_keys)];
    let (output, count) = (AnyViewMut::new(output), AnyViewMut::new(count));
    job::combine_sets(stream, keys, operation, output, count, options.into())
}
