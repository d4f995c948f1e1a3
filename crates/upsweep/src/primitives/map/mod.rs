//! Making each item of an array from those at its index in others, or from the index itself.
//!
//! [`evaluate`] takes an [expression](crate::expr), which is safe and written once. [`unary`] and
//! [`binary`] take a [`Custom`]:
//!
//! ```
//! use upsweep::map::{self, Options};
//! use upsweep::{Custom, Device};
//!
//! const SCALE: &str = "
//!     using Item = unsigned;
//!     using Output = float;
//!     struct Function {
//!         float step;
//!         Output operator()(Item item) const { return item * step; }
//!     };";
//! // SAFETY: the snippet reads only its item and its field, which have the Rust types.
//! let scale = unsafe { Custom::new(|item: u32| item as f32 * 0.5).with_cuda(SCALE, 0.5f32) };
//!
//! let stream = Device::best().stream()?;
//! let (mut numbers, mut grid) = ([0u32; 4], [0.0; 4]);
//! map::iota(&stream, &mut numbers, 1)?;
//! map::unary(&stream, &numbers, &scale, &mut grid, Options::default())?;
//! assert_eq!(grid, [0.5, 1.0, 1.5, 2.0]);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! A snippet also defines the type `Output`, and for two arrays `Other`, the type of the second.
//! Items are any [`Pod`] type of up to 128 bytes. Snippets are compiled without fusing, so float
//! arithmetic and square roots round as in Rust, and give the same bits on every device; functions
//! such as `expf` do not. Every call only queues work, and can be captured. With a
//! [`length`](Options::length), the rest of the output stays as it is.

mod cpu;
pub(crate) mod cuda;
pub(crate) mod fused;
pub(crate) mod job;
pub(crate) mod steps;
#[cfg(test)]
mod tests;

use bytemuck::Pod;
use smallvec::SmallVec;

use crate::base::{Element, Index, Result};
use crate::parts::expr::{Fused, Item, Outputs, Sealed};
pub use crate::parts::options::Options;
use crate::parts::{Custom, Function};
use crate::runtime::{AnyView, AnyViewMut, Buffer, Stream, View, ViewMut};

/// Stores the items of an [expression](crate::expr), whose module has an example. `outputs` is an array,
/// or a tuple with one for each result. With [`InPlace`](crate::expr::InPlace) they are read too.
pub fn evaluate<'a, R>(
    stream: &Stream,
    input: Fused<'a, R>,
    outputs: impl Outputs<'a, R>,
    options: Options<'a>,
) -> Result<()> {
    let mut list = SmallVec::<[_; upsweep_expr::MOST_OUTPUTS]>::new();
    outputs.list(&mut list, Sealed(()));
    fused::evaluate(stream, &input.any, list, options)
}

/// [`evaluate`], into a new buffer.
pub fn evaluated<I: Item>(stream: &Stream, input: Fused<I>) -> Result<Buffer<I::Stored>> {
    fused::evaluated(stream, &input.any)
}

/// Writes `function(input[i])` to `output[i]`. The [module](self) has an example.
pub fn unary<'a, T: Pod, U: Pod, F: Fn(T) -> U + Send + Sync + 'static>(
    stream: &Stream,
    input: impl Into<View<'a, T>>,
    function: &Custom<F>,
    output: impl Into<ViewMut<'a, U>>,
    options: Options<'a>,
) -> Result<()> {
    let function = Function::unary::<T, U, U, F>(function);
    job::map(stream, AnyView::new(input), None, function, AnyViewMut::new(output), options)
}

/// [`unary`], into a new buffer.
///
/// ```
/// # use upsweep::{Custom, Device, map};
/// let (stream, half) = (Device::cpu().stream()?, Custom::new(|item: u8| f32::from(item) / 2.0));
/// assert_eq!(map::mapped(&stream, &[1, 4], &half)?.to_vec()?, [0.5, 2.0]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn mapped<'a, T: Pod, U: Pod, F: Fn(T) -> U + Send + Sync + 'static>(
    stream: &Stream,
    input: impl Into<View<'a, T>>,
    function: &Custom<F>,
) -> Result<Buffer<U>> {
    let input = input.into();
    stream.output(input.len(), |output| unary(stream, input, function, output, Options::default()))
}

/// Writes `function(input[i], other[i])` to `output[i]`.
///
/// ```
/// # use upsweep::{Custom, Device, map};
/// let (stream, mut costs) = (Device::cpu().stream()?, [0.0; 2]);
/// let cost = Custom::new(|count: u8, price: f32| f32::from(count) * price);
/// map::binary(&stream, &[2, 3], &[0.5, 4.0], &cost, &mut costs, map::Options::default())?;
/// assert_eq!(costs, [1.0, 12.0]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn binary<'a, T: Pod, O: Pod, U: Pod, F: Fn(T, O) -> U + Send + Sync + 'static>(
    stream: &Stream,
    input: impl Into<View<'a, T>>,
    other: impl Into<View<'a, O>>,
    function: &Custom<F>,
    output: impl Into<ViewMut<'a, U>>,
    options: Options<'a>,
) -> Result<()> {
    let (input, other) = (AnyView::new(input), Some(AnyView::new(other)));
    job::map(stream, input, other, Function::binary(function), AnyViewMut::new(output), options)
}

/// Converts each item as Rust's `as` does: integers wrap, floats round to nearest, and a float
/// becomes the nearest integer toward zero that the type has, or 0 for a NaN. `f16` and `bf16` go
/// through `f32`. Results are the same on every device, the payloads of NaNs aside.
///
/// ```
/// # use upsweep::{Device, map};
/// let (stream, mut bytes) = (Device::best().stream()?, [0u8; 3]);
/// map::cast(&stream, &[-1.0f32, 2.9, 1e9], &mut bytes, map::Options::default())?;
/// assert_eq!(bytes, [0, 2, 255]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn cast<'a, T: Element, U: Element>(
    stream: &Stream,
    input: impl Into<View<'a, T>>,
    output: impl Into<ViewMut<'a, U>>,
    options: Options<'a>,
) -> Result<()> {
    job::cast(stream, AnyView::new(input), AnyViewMut::new(output), options)
}

/// Writes `first + i` to `output[i]`. The last must fit the type. The [module](self) has an example.
pub fn iota<'a, I: Index>(
    stream: &Stream,
    output: impl Into<ViewMut<'a, I>>,
    first: I,
) -> Result<()> {
    let first = I::TYPE.integer(bytemuck::bytes_of(&first)).expect("an index is an integer");
    job::iota(stream, AnyViewMut::new(output), first)
}
