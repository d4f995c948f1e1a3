//! Runs of equal keys: finding them, reducing their values, and making them from their lengths.
//!
//! ```
//! use upsweep::runs::{self, Options};
//! use upsweep::{Device, Op};
//!
//! let stream = Device::best().stream()?;
//! let (mut letters, mut lengths, mut sums) = ([0; 3], [0u32; 3], [0.0; 3]);
//!
//! assert_eq!(runs::encode(&stream, b"aabaaa", &mut letters, &mut lengths, Options::default())?, 3);
//! assert_eq!((&letters, lengths), (b"aba", [2, 1, 3]));
//!
//! let values = [1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0];
//! runs::reduce_by_key(&stream, b"aabaaa", &values, &mut letters, &mut sums, Op::Add)?;
//! assert_eq!(sums, [3.0, 3.0, 15.0]);
//!
//! let (mut items, mut ranks) = ([0; 6], [0; 6]);
//! assert_eq!(runs::expand(&stream, &lengths, &mut items, &mut ranks, Options::default())?, 6);
//! assert_eq!((items, ranks), ([0, 0, 1, 2, 2, 2], [0, 1, 0, 0, 1, 2]));
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! Keys are equal as in a [sort](crate::sort): by default -0 equals +0, and all NaNs each other. A
//! run's key is its first, bit for bit.
//!
//! The two outputs have any one length: they get the first results that fit, and the rest of them
//! stays as it is. The count is that of all results, whether they fit or not. Results are the same
//! on every device. The `_into` forms write the count to an array of one, which later calls can
//! take as their length; they only queue work, and can be captured.

mod cpu;
pub(crate) mod cuda;
pub(crate) mod expand;
pub(crate) mod job;
mod options;
#[cfg(test)]
mod tests;

use bytemuck::Pod;

use crate::base::{Element, Index, Result};
use crate::parts::Operator;
use crate::runtime::{AnyView, AnyViewMut, Stream, View, ViewMut};

pub use self::options::{Options, ReduceOptions};

/// Writes each run's key and length, waits, and gives the number of runs. The [module](self) has an
/// example.
pub fn encode<'a, K: Element, I: Index>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    run_keys: impl Into<ViewMut<'a, K>>,
    lengths: impl Into<ViewMut<'a, I>>,
    options: Options<'a>,
) -> Result<usize> {
    let mut count = [0u64];
    encode_into(stream, keys.into(), run_keys.into(), lengths.into(), &mut count, options)?;
    Ok(count[0] as usize)
}

/// [`encode`], with the number going to `count`.
///
/// ```
/// # use upsweep::{Device, runs};
/// let stream = Device::best().stream()?;
/// let (mut keys, mut lengths, mut count) = (stream.zeros(4)?, stream.zeros::<u32>(4)?, stream.zeros::<u32>(1)?);
/// runs::encode_into(&stream, &[5, 5, 8], &mut keys, &mut lengths, &mut count, runs::Options::default())?;
/// assert_eq!((count.to_vec()?, lengths.to_vec()?), (vec![2], vec![2, 1, 0, 0]));
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn encode_into<'a, K: Element, I: Index, C: Index>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    run_keys: impl Into<ViewMut<'a, K>>,
    lengths: impl Into<ViewMut<'a, I>>,
    count: impl Into<ViewMut<'a, C>>,
    options: Options<'a>,
) -> Result<()> {
    let keys = (AnyView::new(keys), AnyViewMut::new(run_keys));
    job::encode_runs(stream, keys, AnyViewMut::new(lengths), AnyViewMut::new(count), options)
}

/// Writes each run's key and the combination of its values, whose type may be wider, waits, and
/// gives the number of runs. The bits are those of [`reduce::each`](crate::reduce::each) with the runs as its segments.
/// The [module](self) has an example.
pub fn reduce_by_key<'a, K: Element, T: Pod, U: Pod, O: Operator<T, U>>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    values: impl Into<View<'a, T>>,
    run_keys: impl Into<ViewMut<'a, K>>,
    totals: impl Into<ViewMut<'a, U>>,
    options: impl Into<ReduceOptions<'a, U, O>>,
) -> Result<usize> {
    let mut count = [0u64];
    reduce_by_key_into(
        stream,
        keys.into(),
        values.into(),
        run_keys.into(),
        totals.into(),
        &mut count,
        options.into(),
    )?;
    Ok(count[0] as usize)
}

/// [`reduce_by_key`], with the number going to `count`.
///
/// ```
/// # use upsweep::{Device, Op, runs};
/// let stream = Device::best().stream()?;
/// let (mut keys, mut sums, mut count) = (stream.zeros(2)?, stream.zeros::<u32>(2)?, stream.zeros::<u32>(1)?);
/// runs::reduce_by_key_into(&stream, &[5, 5, 8], &[200u8, 100, 7], &mut keys, &mut sums, &mut count, Op::Add)?;
/// assert_eq!((count.to_vec()?, sums.to_vec()?), (vec![2], vec![300, 7]));
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn reduce_by_key_into<'a, K: Element, T: Pod, U: Pod, O: Operator<T, U>, C: Index>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    values: impl Into<View<'a, T>>,
    run_keys: impl Into<ViewMut<'a, K>>,
    totals: impl Into<ViewMut<'a, U>>,
    count: impl Into<ViewMut<'a, C>>,
    options: impl Into<ReduceOptions<'a, U, O>>,
) -> Result<()> {
    let keys = (AnyView::new(keys), AnyViewMut::new(run_keys));
    let values = (AnyView::new(values), AnyViewMut::new(totals));
    let ReduceOptions { reduce, float_order } = options.into();
    let options = ReduceOptions { reduce: reduce.erase(), float_order };
    job::reduce_by_key(stream, keys, values, AnyViewMut::new(count), options)
}

/// Writes `lengths[i]` pairs for each `i`: `i` to `items`, and 0, 1, 2 and so on to `ranks`. It
/// waits, and gives the number of pairs. A negative length, or a number too great for the type, gives
/// [`Error::InvalidData`](crate::Error::InvalidData). The [module](self) has an example.
pub fn expand<'a, I: Index>(
    stream: &Stream,
    lengths: impl Into<View<'a, I>>,
    items: impl Into<ViewMut<'a, I>>,
    ranks: impl Into<ViewMut<'a, I>>,
    options: Options<'a>,
) -> Result<usize> {
    let mut count = [I::zeroed()];
    expand_into(stream, lengths.into(), items.into(), ranks.into(), &mut count, options)?;
    Ok(crate::base::element::Scalar::new(count[0]).0 as usize)
}

/// [`expand`], with the number going to `count`.
///
/// ```
/// # use upsweep::{Device, runs};
/// let stream = Device::best().stream()?;
/// let (mut items, mut ranks, mut count) = (stream.zeros(2)?, stream.zeros(2)?, stream.zeros(1)?);
/// runs::expand_into(&stream, &[0u32, 3], &mut items, &mut ranks, &mut count, runs::Options::default())?;
/// assert_eq!((count.to_vec()?, items.to_vec()?), (vec![3], vec![1, 1]));
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn expand_into<'a, I: Index>(
    stream: &Stream,
    lengths: impl Into<View<'a, I>>,
    items: impl Into<ViewMut<'a, I>>,
    ranks: impl Into<ViewMut<'a, I>>,
    count: impl Into<ViewMut<'a, I>>,
    options: Options<'a>,
) -> Result<()> {
    let outputs = [AnyViewMut::new(items), AnyViewMut::new(ranks), AnyViewMut::new(count)];
    expand::expand_runs(stream, AnyView::new(lengths), outputs, options)
}
