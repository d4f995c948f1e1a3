//! Scans and reductions along any axis of an array with any strides, and copies from one [`Layout`] to
//! another.
//!
//! ```
//! use upsweep::axis::{self, Layout};
//! use upsweep::{Device, Op, Reduction};
//!
//! let (stream, layout) = (Device::best().stream()?, Layout::dense(&[3, 2])?);
//! let mut table = [1, 10, 2, 20, 6, 30];
//!
//! let mut means = [0.0f32; 2];
//! axis::reduce(&stream, (&table, &layout), 0, &mut means, Reduction::Mean)?;
//! assert_eq!(means, [3.0, 20.0]);
//!
//! axis::inclusive_in_place(&stream, (&mut table, &layout), 0, Op::Add)?;
//! assert_eq!(table, [1, 10, 3, 30, 9, 60]);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! The items along an axis give the bits that [they would give as a row](crate::scan#results), whatever
//! the layout and the device. [`Reduction`] says which types an output may have, for scans too. Items
//! that an output's layout leaves out stay as they are. Every call only queues work, and can be captured.

pub(crate) mod copy;
mod cpu;
pub(crate) mod cuda;
pub(crate) mod job;
mod layout;
#[cfg(test)]
mod tests;
mod walk;

use bytemuck::{Pod, bytes_of};

pub use self::layout::{Layout, MOST_AXES};
use super::reduction::Reduction;
use super::scan::Direction;
use super::scan::job::Prefix;
use crate::base::error::check_length;
use crate::base::{Element, Op, Result};
use crate::runtime::{AnyView, AnyViewMut, Stream, View, ViewMut};

/// How to scan an axis into items of type `T`. A bare [`Op`] stands for the defaults.
///
/// ```
/// # use upsweep::axis::{self, Layout, ScanOptions};
/// # use upsweep::{Op, scan::Direction};
/// # let stream = upsweep::Device::best().stream()?;
/// let (square, mut sums) = (Layout::dense(&[2, 2])?, [0u32; 4]);
/// let upwards = ScanOptions::new(Op::Add).direction(Direction::Backward).initial(100);
/// axis::inclusive(&stream, (&[1u8, 2, 3, 4], &square), 0, (&mut sums, &square), upwards)?;
/// assert_eq!(sums, [104, 106, 103, 104]);
/// axis::exclusive(&stream, (&[1u8, 2, 3, 4], &square), 0, (&mut sums, &square), upwards)?;
/// assert_eq!(sums, [103, 104, 100, 100]);
/// axis::exclusive_in_place(&stream, (&mut sums, &square), 1, Op::Add)?;
/// assert_eq!(sums, [0, 103, 0, 100]);
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ScanOptions<T> {
    op: Op,
    direction: Direction,
    initial: Option<T>,
}

impl<T> ScanOptions<T> {
    /// A forward scan.
    pub fn new(op: Op) -> Self {
        Self { op, direction: Direction::Forward, initial: None }
    }

    /// Sets the end of the axis that the scan starts from.
    pub fn direction(self, direction: Direction) -> Self {
        Self { direction, ..self }
    }

    /// As [`scan::Options::initial`](crate::scan::Options::initial).
    pub fn initial(self, value: T) -> Self {
        Self { initial: Some(value), ..self }
    }
}

impl<T> From<Op> for ScanOptions<T> {
    fn from(op: Op) -> Self {
        Self::new(op)
    }
}

/// Reduces each line along `axis` to an item of `output`, which is dense and has the other axes in
/// their order. An index counts along the axis.
pub fn reduce<'a, T: Element, U: Element>(
    stream: &Stream,
    (input, layout): (impl Into<View<'a, T>>, &Layout),
    axis: usize,
    output: impl Into<ViewMut<'a, U>>,
    reduction: impl Into<Reduction>,
) -> Result<()> {
    job::reduce_axis(
        stream,
        (AnyView::new(input), layout),
        axis,
        AnyViewMut::new(output),
        reduction.into(),
    )
}

/// An [inclusive scan](crate::scan::inclusive) of each line along `axis`. The layouts have one shape.
pub fn inclusive<'a, T: Element, U: Element>(
    stream: &Stream,
    (input, layout): (impl Into<View<'a, T>>, &Layout),
    axis: usize,
    output: (impl Into<ViewMut<'a, U>>, &Layout),
    options: impl Into<ScanOptions<U>>,
) -> Result<()> {
    scan(
        stream,
        Some((AnyView::new(input), layout)),
        axis,
        output,
        Prefix::Inclusive,
        options.into(),
    )
}

/// An [exclusive scan](crate::scan::exclusive) of each line along `axis`. The layouts have one shape.
pub fn exclusive<'a, T: Element, U: Element>(
    stream: &Stream,
    (input, layout): (impl Into<View<'a, T>>, &Layout),
    axis: usize,
    output: (impl Into<ViewMut<'a, U>>, &Layout),
    options: impl Into<ScanOptions<U>>,
) -> Result<()> {
    scan(
        stream,
        Some((AnyView::new(input), layout)),
        axis,
        output,
        Prefix::Exclusive,
        options.into(),
    )
}

/// [`inclusive`], with the results replacing the items.
pub fn inclusive_in_place<'a, T: Element>(
    stream: &Stream,
    items: (impl Into<ViewMut<'a, T>>, &Layout),
    axis: usize,
    options: impl Into<ScanOptions<T>>,
) -> Result<()> {
    scan(stream, None, axis, items, Prefix::Inclusive, options.into())
}

/// [`exclusive`], with the results replacing the items.
pub fn exclusive_in_place<'a, T: Element>(
    stream: &Stream,
    items: (impl Into<ViewMut<'a, T>>, &Layout),
    axis: usize,
    options: impl Into<ScanOptions<T>>,
) -> Result<()> {
    scan(stream, None, axis, items, Prefix::Exclusive, options.into())
}

fn scan<'a, U: Element>(
    stream: &Stream,
    input: Option<(AnyView, &Layout)>,
    axis: usize,
    (output, layout): (impl Into<ViewMut<'a, U>>, &Layout),
    prefix: Prefix,
    ScanOptions { op, direction, initial }: ScanOptions<U>,
) -> Result<()> {
    let options = ScanOptions { op, direction, initial: initial.as_ref().map(bytes_of) };
    job::scan_axis(stream, input, axis, (AnyViewMut::new(output), layout), prefix, options)
}

/// Copies each item to the same indices of `output`. The layouts have one shape.
///
/// This is how a sort or a selection takes another axis than the last: copy so that it becomes the rows.
///
/// ```
/// use upsweep::axis::{self, Layout};
/// use upsweep::{Device, Pitched, sort};
///
/// let (stream, mut table) = (Device::best().stream()?, [5, 1, 3, 9, 4, 2]);
/// let (by_rows, by_columns) = (Layout::dense(&[3, 2])?, Layout::dense(&[2, 3])?.transposed());
/// let mut columns = stream.zeros(6)?;
/// axis::copy(&stream, (&table, &by_rows), (&mut columns, &by_columns))?;
/// sort::keys(&stream, &mut columns, sort::Options::default().segments(Pitched::dense(3, 2)?))?;
/// axis::copy(&stream, (&columns, &by_columns), (&mut table, &by_rows))?;
/// assert_eq!(table, [3, 1, 4, 2, 5, 9]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn copy<'a, T: Pod>(
    stream: &Stream,
    (input, from): (impl Into<View<'a, T>>, &Layout),
    (output, to): (impl Into<ViewMut<'a, T>>, &Layout),
) -> Result<()> {
    copy::copy_strided(stream, (AnyView::new(input), from), (AnyViewMut::new(output), to))
}

/// Makes the columns of a dense matrix of `[rows, columns]` the rows of `output`.
///
/// ```
/// # let stream = upsweep::Device::best().stream()?;
/// let mut columns = [0; 6];
/// upsweep::axis::transpose(&stream, b"abcdef", [2, 3], &mut columns)?;
/// assert_eq!(&columns, b"adbecf");
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn transpose<'a, T: Pod>(
    stream: &Stream,
    input: impl Into<View<'a, T>>,
    [rows, columns]: [usize; 2],
    output: impl Into<ViewMut<'a, T>>,
) -> Result<()> {
    let (input, output, from) = (input.into(), output.into(), Layout::dense(&[rows, columns])?);
    check_length("input", input.len(), from.len())?;
    check_length("output", output.len(), from.len())?;
    copy(stream, (input, &from.transposed()), (output, &Layout::dense(&[columns, rows])?))
}
