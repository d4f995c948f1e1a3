//! Prefix sums, products, minima, maxima and [the user's own](Op::custom), of a whole array or of
//! each of its [rows or segments](Options::segments).
//!
//! ```
//! use upsweep::scan::{self, Direction, Options};
//! use upsweep::{Device, Op};
//!
//! let stream = Device::best().stream()?;
//!
//! // Sizes to offsets, in a type wide enough for them.
//! let mut offsets = [0u32; 4];
//! scan::exclusive(&stream, &[200u8, 100, 0, 7], &mut offsets, Op::Add)?;
//! assert_eq!(offsets, [0, 200, 300, 300]);
//!
//! // The lowest price still to come.
//! let mut prices = [4.0, 2.0, 9.0, 5.0];
//! let options = Options::new(Op::Min).direction(Direction::Backward);
//! scan::inclusive_in_place(&stream, &mut prices, options)?;
//! assert_eq!(prices, [2.0, 2.0, 5.0, 5.0]);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! The input may be an [expression](crate::expr), which gives the bits that an array of its items would.
//!
//! # Results
//!
//! Every result has the same bits on every device, thread count, instruction set, alignment, run
//! and release, the payloads of NaNs aside. Integers wrap. Floats are bracketed by a tree over
//! their indices, which count from the scan's first item (the array's last, for a backward scan):
//!
//! ```text
//! prefix(i) = initial + the balanced tree over the first i items, padded with -0
//! prefix(7) = initial + (((x0 + x1) + (x2 + x3)) + ((x4 + x5) + x6))
//! ```
//!
//! An exclusive scan writes `prefix(i)` at `i`, an inclusive scan `prefix(i + 1)`, and a
//! [reduction](crate::reduce) of `n` items is `prefix(n)`. **A non-negative item never lowers a sum,
//! and a zero never moves it**, so a scan of weights can be searched. No item passes through more
//! than `log2(n) + 2` roundings, where a plain loop's first item passes through `n`.
//!
//! Each row has a tree of its own, so it has the bits that it would have alone. A segment that flags
//! or offsets cut has the whole array's tree, without the items before its head, so its rounding
//! depends on where it lies.
//!
//! A [custom operator](Op::custom) may be costly, so it joins the same blocks in the order that calls
//! it least, largest first: `((initial ⊕ x0..x3) ⊕ x4..x5) ⊕ x6`.

mod cpu;
pub(crate) mod cuda;
pub(crate) mod job;
pub(crate) mod pieces;
#[cfg(test)]
mod tests;

use bytemuck::{Pod, bytes_of};

use self::job::{Prefix, ScanPlan};
use crate::base::{Flag, Op, Result};
use crate::parts::expr::{FuncOp, Input, Resolved};
use crate::parts::options::{LengthSource, length_option};
use crate::parts::segmented::Parts;
use crate::parts::{CustomOp, Operator, Segments};
use crate::runtime::{AnyView, AnyViewMut, Stream, View, ViewMut};

/// Which end of the array a scan starts from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    /// From the first item.
    #[default]
    Forward,
    /// From the last item.
    Backward,
}

/// How to scan into items of type `T`. A bare [`Operator`] stands for the defaults.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a, T, O = Op> {
    op: O,
    direction: Direction,
    initial: Option<T>,
    length: LengthSource<'a>,
    parts: Parts<'a>,
}

impl<'a, T, O> Options<'a, T, O> {
    /// A forward scan of the whole array.
    pub fn new(op: O) -> Self {
        Self {
            op,
            direction: Direction::Forward,
            initial: None,
            length: LengthSource::default(),
            parts: Parts::Whole,
        }
    }

    /// Sets the end that the scan starts from.
    pub fn direction(self, direction: Direction) -> Self {
        Self { direction, ..self }
    }

    /// Sets the value that comes before the first item, or before that of each segment.
    ///
    /// Without one, an inclusive scan starts with its first item, and an exclusive scan from 0 for
    /// a sum, 1 for a product, and the type's greatest or least value (an infinity, for floats)
    /// for a minimum or maximum.
    pub fn initial(self, value: T) -> Self {
        Self { initial: Some(value), ..self }
    }

    length_option!("items");

    /// Scans each row or segment by itself, and leaves the rest of the output as it is. It replaces
    /// any [`heads`](Self::heads), and cannot be combined with a [`length`](Self::length).
    ///
    /// ```
    /// use upsweep::scan::{self, Options};
    /// use upsweep::{Device, Op, Pitched};
    ///
    /// // Two rows of three, with an item of padding between them.
    /// let mut image = [1, 2, 3, -1, 4, 5, 6];
    /// let by_row = Options::new(Op::Add).segments(Pitched::new(3, 2, 4)?);
    /// scan::inclusive_in_place(&Device::best().stream()?, &mut image, by_row)?;
    /// assert_eq!(image, [1, 3, 6, -1, 4, 9, 15]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn segments(self, segments: impl Into<Segments<'a>>) -> Self {
        Self { parts: Parts::Segments(segments.into()), ..self }
    }

    /// Starts a segment at the first item, and at each whose flag is not zero. A backward scan has
    /// the same segments. It replaces any [`segments`](Self::segments).
    ///
    /// ```
    /// use upsweep::scan::{self, Direction, Options};
    /// use upsweep::{Device, Op};
    ///
    /// let mut items = [1, 2, 3, 4, 5];
    /// let options = Options::new(Op::Add).heads(&[0u8, 0, 0, 1, 0]).direction(Direction::Backward);
    /// scan::inclusive_in_place(&Device::best().stream()?, &mut items, options)?;
    /// assert_eq!(items, [6, 5, 3, 9, 5]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn heads<F: Flag>(self, flags: impl Into<View<'a, F>>) -> Self {
        self.dynamic_heads(AnyView::new(flags))
    }

    /// [`Self::heads`] for a [dynamic](crate::dynamic) call.
    pub fn dynamic_heads(self, flags: AnyView<'a>) -> Self {
        Self { parts: Parts::Heads(flags), ..self }
    }
}

impl<'a, T, F> From<CustomOp<'a, T, F>> for Options<'_, T, CustomOp<'a, T, F>> {
    fn from(op: CustomOp<'a, T, F>) -> Self {
        Self::new(op)
    }
}

impl<'a, T> From<FuncOp<'a, T>> for Options<'_, T, FuncOp<'a, T>> {
    fn from(op: FuncOp<'a, T>) -> Self {
        Self::new(op)
    }
}

impl<T> From<Op> for Options<'_, T> {
    fn from(op: Op) -> Self {
        Self::new(op)
    }
}

/// Writes to `output[i]` the combination of the items up to and including `input[i]`.
///
/// `output` has the length of `input`. Its type may be wider, and is the one computed in.
///
/// ```
/// # use upsweep::{Op, scan};
/// # let stream = upsweep::Device::best().stream()?;
/// let mut sums = [0u32; 3];
/// let first_two = scan::Options::new(Op::Add).initial(1000).length(&[2u32]);
/// scan::inclusive(&stream, &[200u8, 100, 7], &mut sums, first_two)?;
/// assert_eq!(sums, [1200, 1300, 0]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn inclusive<'a, T: Pod, U: Pod, O: Operator<T, U>>(
    stream: &Stream,
    input: impl Input<'a, T>,
    output: impl Into<ViewMut<'a, U>>,
    options: impl Into<Options<'a, U, O>>,
) -> Result<()> {
    scan(stream, Some(Resolved::new(input)), output.into(), options.into(), Prefix::Inclusive)
}

/// Writes to `output[i]` the combination of the items before `input[i]`.
///
/// `output` has the length of `input`. Its type may be wider, and is the one computed in.
pub fn exclusive<'a, T: Pod, U: Pod, O: Operator<T, U>>(
    stream: &Stream,
    input: impl Input<'a, T>,
    output: impl Into<ViewMut<'a, U>>,
    options: impl Into<Options<'a, U, O>>,
) -> Result<()> {
    scan(stream, Some(Resolved::new(input)), output.into(), options.into(), Prefix::Exclusive)
}

/// [`inclusive`], with the results replacing the items.
pub fn inclusive_in_place<'a, T: Pod, O: Operator<T>>(
    stream: &Stream,
    items: impl Into<ViewMut<'a, T>>,
    options: impl Into<Options<'a, T, O>>,
) -> Result<()> {
    scan::<T, T, O>(stream, None, items.into(), options.into(), Prefix::Inclusive)
}

/// [`exclusive`], with the results replacing the items.
///
/// ```
/// # use upsweep::{Op, scan};
/// # let stream = upsweep::Device::best().stream()?;
/// let mut sizes = [3u32, 1, 4];
/// scan::exclusive_in_place(&stream, &mut sizes, Op::Add)?;
/// assert_eq!(sizes, [0, 3, 4]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn exclusive_in_place<'a, T: Pod, O: Operator<T>>(
    stream: &Stream,
    items: impl Into<ViewMut<'a, T>>,
    options: impl Into<Options<'a, T, O>>,
) -> Result<()> {
    scan::<T, T, O>(stream, None, items.into(), options.into(), Prefix::Exclusive)
}

#[inline]
fn scan<T: Pod, U: Pod, O: Operator<T, U>>(
    stream: &Stream,
    input: Option<Resolved<T>>,
    output: ViewMut<U>,
    options: Options<U, O>,
    prefix: Prefix,
) -> Result<()> {
    let Options { ref op, direction, ref initial, length, parts } = options;
    let options = Options {
        op: op.erase(),
        direction,
        initial: initial.as_ref().map(bytes_of),
        length,
        parts,
    };
    let output = AnyViewMut::new(output);
    match input {
        None => job::scan(stream, None, output, prefix, options),
        Some(Resolved::Stored(input)) => {
            job::scan(stream, Some(AnyView::new(input)), output, prefix, options)
        }
        Some(Resolved::Fused(ref input)) => job::scan_fused(stream, input, output, prefix, options),
    }
}
