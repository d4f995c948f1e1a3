//! The sum, product, minimum, maximum or [the user's own](Op::custom) combination of an array, or
//! of [`each`] of its rows or segments.
//!
//! ```
//! use upsweep::{Device, Op, reduce};
//!
//! let stream = Device::best().stream()?;
//! let bytes = [200u8, 100, 7];
//! assert_eq!(reduce::all(&stream, &bytes, Op::Max)?, 200);
//!
//! let total: u64 = reduce::all_widened(&stream, &bytes, Op::Add)?;
//! assert_eq!(total, 307);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! The result has the bits of the last item of an inclusive [scan](crate::scan#results), and like
//! it is the same on every device. The input may be an [expression](crate::expr), which gives the bits
//! that an array of its items would.

mod cpu;
pub(crate) mod cuda;
pub(crate) mod fused;
pub(crate) mod job;
pub(crate) mod pieces;
#[cfg(test)]
mod tests;

use bytemuck::{Pod, bytes_of};

use crate::base::{Number, Op, Result, WidensTo};
use crate::parts::expr::{FuncOp, Input, Resolved};
use crate::parts::operator::Erase;
use crate::parts::options::{LengthSource, length_option};
use crate::parts::{AnyOp, CustomOp, Operator, Segments};
use crate::runtime::{AnyView, AnyViewMut, Stream, ViewMut};

/// How to reduce to a value of type `T`. A bare [`Operator`] stands for the defaults.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a, T, O = Op> {
    pub(crate) op: O,
    pub(crate) initial: Option<T>,
    pub(crate) length: LengthSource<'a>,
}

impl<'a, T, O> Options<'a, T, O> {
    /// A reduction of the whole array.
    pub fn new(op: O) -> Self {
        Self { op, initial: None, length: LengthSource::default() }
    }

    /// Sets the value that comes before the first item, or before that of each segment.
    ///
    /// Without one, no items give 0 for a sum, 1 for a product, and the type's greatest or least
    /// value (an infinity, for floats) for a minimum or maximum.
    pub fn initial(self, value: T) -> Self {
        Self { initial: Some(value), ..self }
    }

    length_option!("items");

    /// The same options, for a dynamic call.
    #[inline]
    pub(crate) fn erase(&self) -> Options<'_, &[u8], AnyOp<'_>>
    where
        T: Pod,
        O: Erase,
    {
        Options {
            op: self.op.erase(),
            initial: self.initial.as_ref().map(bytes_of),
            length: self.length,
        }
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

/// Combines the items of `input`, and waits for the result.
pub fn all<'a, T: Pod, O: Operator<T>>(
    stream: &Stream,
    input: impl Input<'a, T>,
    options: impl Into<Options<'a, T, O>>,
) -> Result<T> {
    wait_for(stream, input, options.into())
}

/// [`all`], computed in a wider type. This is also how `f16` and `bf16` are reduced.
pub fn all_widened<'a, T: WidensTo<U>, U: Number>(
    stream: &Stream,
    input: impl Input<'a, T>,
    options: impl Into<Options<'a, U>>,
) -> Result<U> {
    wait_for(stream, input, options.into())
}

#[inline]
fn wait_for<'a, T: Pod, U: Pod, O: Operator<T, U>>(
    stream: &Stream,
    input: impl Input<'a, T>,
    options: Options<'a, U, O>,
) -> Result<U> {
    let mut result = [U::zeroed()];
    reduce(stream, Resolved::new(input), None, AnyViewMut::new(&mut result), options.erase())?;
    Ok(result[0])
}

/// Combines the items of `input` into the one item of `output`, whose type may be wider. If both
/// are on a GPU, this does not wait.
///
/// ```
/// # use upsweep::{Op, reduce};
/// # let stream = upsweep::Device::best().stream()?;
/// let mut sum = stream.zeros::<u32>(1)?;
/// let first_two = reduce::Options::new(Op::Add).initial(1000).length(&[2u32]);
/// reduce::all_into(&stream, &[200u8, 100, 7], &mut sum, first_two)?;
/// assert_eq!(sum.to_vec()?, [1300]);
/// # Ok::<(), upsweep::Error>(())
/// ```
#[inline]
pub fn all_into<'a, T: Pod, U: Pod, O: Operator<T, U>>(
    stream: &Stream,
    input: impl Input<'a, T>,
    output: impl Into<ViewMut<'a, U>>,
    options: impl Into<Options<'a, U, O>>,
) -> Result<()> {
    reduce(stream, Resolved::new(input), None, AnyViewMut::new(output), options.into().erase())
}

/// Combines the items of each row or segment into an item of `output`, whose type may be wider.
/// The options cannot have a [`length`](Options::length).
///
/// ```
/// use upsweep::{Device, Op, Segments, reduce};
///
/// let (stream, mut sums) = (Device::best().stream()?, [0u32; 3]);
/// let segments = Segments::offsets(&[0u32, 2, 2, 5]);
/// reduce::each(&stream, &[200u8, 100, 1, 2, 3], segments, &mut sums, Op::Add)?;
/// assert_eq!(sums, [300, 0, 6]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn each<'a, T: Pod, U: Pod, O: Operator<T, U>>(
    stream: &Stream,
    input: impl Input<'a, T>,
    segments: impl Into<Segments<'a>>,
    output: impl Into<ViewMut<'a, U>>,
    options: impl Into<Options<'a, U, O>>,
) -> Result<()> {
    let (input, output) = (Resolved::new(input), AnyViewMut::new(output));
    reduce(stream, input, Some(segments.into()), output, options.into().erase())
}

#[inline]
fn reduce<T: Pod>(
    stream: &Stream,
    input: Resolved<T>,
    segments: Option<Segments>,
    output: AnyViewMut,
    options: Options<&[u8], AnyOp>,
) -> Result<()> {
    match input {
        Resolved::Stored(input) => {
            job::reduce(stream, AnyView::new(input), segments, output, options)
        }
        Resolved::Fused(ref input) => fused::reduce_fused(stream, input, segments, output, options),
    }
}
