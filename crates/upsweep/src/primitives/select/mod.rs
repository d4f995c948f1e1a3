//! The first few items of a sort, the items of given ranks, and quantiles, in about one read of the
//! keys: of a whole array, or of each of its [rows or segments](Options::segments).
//!
//! ```
//! use upsweep::select::{self, QuantileOptions};
//! use upsweep::{Device, sort::Order};
//!
//! let (stream, scores) = (Device::best().stream()?, [7, -2, 9, 7, 4]);
//!
//! let (mut best, mut players) = ([0; 2], [0u32; 2]);
//! select::top_k(&stream, &scores, 2, &mut best, &mut players, Order::Descending)?;
//! assert_eq!((best, players), ([9, 7], [2, 0]));
//!
//! assert_eq!(select::nth(&stream, &scores, 1, Order::Ascending)?, (4, 4));
//! assert_eq!(select::median(&stream, &scores, QuantileOptions::default())?, 7.0);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! Items are ranked as the stable [sort](crate::sort) ranks them, so ties go to the lower index, and
//! results are the same on every device. The keys are not changed. An output holds the first
//! segment's results, then the second's, and so on, and indices count from a segment's start.
//!
//! Calls that write to arrays only queue work, and can be captured. Their scratch memory is at most
//! a quarter of the keys plus 16 MiB, except that a top-k of more than 1024 also sorts.

mod chunks;
mod cpu;
pub(crate) mod cuda;
pub(crate) mod job;
mod options;
mod sampling;
pub(crate) mod steps;
mod targets;
#[cfg(test)]
mod tests;

use bytemuck::Pod;

use self::job::Selected;
pub use self::options::{Method, Options, QuantileOptions};
use crate::backend::cpu::fallible;
use crate::base::{Element, Index, Result};
use crate::runtime::{AnyView, AnyViewMut, Stream, View, ViewMut};

/// The most items of a row, or of an array that is whole or cut by offsets.
pub const MOST_ITEMS: usize = u32::MAX as usize;

/// Writes the keys and the indices of the first `k` items in sorted order: the greatest if that is
/// descending. The [module](self) has an example.
///
/// # Errors
/// [`Error::InvalidArgument`](crate::Error::InvalidArgument) if `k` is more than the array or a row
/// has, and [`Error::InvalidData`](crate::Error::InvalidData) if it is more than offsets or a length
/// on the device give. [`Options::or_fewer`] allows both.
pub fn top_k<'a, K: Element, I: Index>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    k: usize,
    selected_keys: impl Into<ViewMut<'a, K>>,
    indices: impl Into<ViewMut<'a, I>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let selected = keys_and_indices(selected_keys.into(), indices.into());
    job::top_k(stream, AnyView::new(keys), k, selected, options.into())
}

/// [`top_k`], for the keys alone.
///
/// ```
/// # use upsweep::{select, sort::Order};
/// # let stream = upsweep::Device::best().stream()?;
/// let (mut least, mut places) = ([0.0; 2], [0u64; 2]);
/// select::top_k_keys(&stream, &[0.5, f32::NAN, -1.0], 2, &mut least, Order::Ascending)?;
/// select::top_k_indices(&stream, &[0.5, f32::NAN, -1.0], 2, &mut places, Order::Ascending)?;
/// assert_eq!((least, places), ([-1.0, 0.5], [2, 0]));
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn top_k_keys<'a, K: Element>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    k: usize,
    selected_keys: impl Into<ViewMut<'a, K>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let selected = Selected { keys: Some(AnyViewMut::new(selected_keys)), ..Selected::default() };
    job::top_k(stream, AnyView::new(keys), k, selected, options.into())
}

/// [`top_k`], for the indices alone. [`top_k_keys`] has an example.
pub fn top_k_indices<'a, K: Element, I: Index>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    k: usize,
    indices: impl Into<ViewMut<'a, I>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let selected = Selected { indices: Some(AnyViewMut::new(indices)), ..Selected::default() };
    job::top_k(stream, AnyView::new(keys), k, selected, options.into())
}

/// [`top_k`], with each key's value in place of its index. A value is any plain type of 1 to 16
/// bytes.
///
/// ```
/// # use upsweep::{select, sort::Order};
/// # let stream = upsweep::Device::best().stream()?;
/// let (mut scores, mut players) = ([0; 2], [0; 2]);
/// select::top_k_pairs(&stream, &[7, 9, 7], b"abc", 2, &mut scores, &mut players, Order::Descending)?;
/// assert_eq!((scores, &players), ([9, 7], b"ba"));
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn top_k_pairs<'a, K: Element, V: Pod>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    values: impl Into<View<'a, V>>,
    k: usize,
    selected_keys: impl Into<ViewMut<'a, K>>,
    selected_values: impl Into<ViewMut<'a, V>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let selected = Selected {
        keys: Some(AnyViewMut::new(selected_keys)),
        indices: None,
        values: Some((AnyView::new(values), AnyViewMut::new(selected_values))),
    };
    job::top_k(stream, AnyView::new(keys), k, selected, options.into())
}

/// Writes the key and the index of the item that a sort would put at each of `ranks`, which count
/// from 0 and may come in any order. Up to eight share a read of a long array. The errors are those
/// of [`top_k`].
///
/// ```
/// # use upsweep::{select, sort::Order};
/// # let stream = upsweep::Device::best().stream()?;
/// let (mut keys, mut indices) = ([0; 2], [0u32; 2]);
/// select::ranks(&stream, &[7, -2, 9, 7], &[2, 0], &mut keys, &mut indices, Order::Ascending)?;
/// assert_eq!((keys, indices), ([7, -2], [3, 1]));
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn ranks<'a, K: Element, I: Index>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    ranks: &[usize],
    selected_keys: impl Into<ViewMut<'a, K>>,
    indices: impl Into<ViewMut<'a, I>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let selected = keys_and_indices(selected_keys.into(), indices.into());
    job::select_ranks(stream, AnyView::new(keys), ranks, selected, options.into())
}

/// Waits, and gives the key and the index of one of the [`ranks`] of a whole array. The
/// [module](self) has an example.
pub fn nth<'a, K: Element>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    rank: usize,
    options: impl Into<Options<'a>>,
) -> Result<(K, usize)> {
    let (mut key, mut index) = ([K::zeroed()], [0u64]);
    let selected = keys_and_indices((&mut key).into(), (&mut index).into());
    job::select_ranks(stream, AnyView::new(keys), &[rank], selected, options.into())?;
    Ok((key[0], index[0] as usize))
}

/// Waits, and gives the [`quantiles_into`] of a whole array or of each segment.
///
/// ```
/// # use upsweep::select::{self, QuantileOptions};
/// # let stream = upsweep::Device::best().stream()?;
/// let quartiles = select::quantiles(&stream, &[4, 1, 3, 2], &[0.25, 0.75], QuantileOptions::default())?;
/// assert_eq!(quartiles, [1.75, 3.25]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn quantiles<'a, K: Element>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    quantiles: &[f64],
    options: impl Into<QuantileOptions<'a>>,
) -> Result<Vec<f64>> {
    let options = options.into();
    let segments = options.segments.map_or(1, |segments| segments.count());
    let mut results = fallible::zeros(segments.saturating_mul(quantiles.len()))?;
    job::quantiles(stream, AnyView::new(keys), quantiles, AnyViewMut::new(&mut results), options)?;
    Ok(results)
}

/// Writes each of `quantiles`, which lie from 0 to 1, as NumPy's `quantile` gives them for the keys
/// as `f64`. `R` is `f32` or `f64`. [`QuantileOptions`] has an example.
///
/// Without keys a quantile is NaN. Between an infinity and a number it is that infinity.
pub fn quantiles_into<'a, K: Element, R: Element>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    quantiles: &[f64],
    results: impl Into<ViewMut<'a, R>>,
    options: impl Into<QuantileOptions<'a>>,
) -> Result<()> {
    job::quantiles(stream, AnyView::new(keys), quantiles, AnyViewMut::new(results), options.into())
}

/// Waits, and gives the [`median_into`] of a whole array. The [module](self) has an example.
pub fn median<'a, K: Element>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    options: impl Into<QuantileOptions<'a>>,
) -> Result<f64> {
    let mut result = [0.0];
    job::median(stream, AnyView::new(keys), AnyViewMut::new(&mut result), options.into())?;
    Ok(result[0])
}

/// [`quantiles_into`] for one half. By default, that of an even number of keys is the mean of the
/// middle two, as in NumPy's `median`. [`QuantileOptions`] has an example.
pub fn median_into<'a, K: Element, R: Element>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    results: impl Into<ViewMut<'a, R>>,
    options: impl Into<QuantileOptions<'a>>,
) -> Result<()> {
    job::median(stream, AnyView::new(keys), AnyViewMut::new(results), options.into())
}

fn keys_and_indices<'a, K: Element, I: Index>(
    keys: ViewMut<'a, K>,
    indices: ViewMut<'a, I>,
) -> Selected<'a> {
    Selected {
        keys: Some(AnyViewMut::new(keys)),
        indices: Some(AnyViewMut::new(indices)),
        values: None,
    }
}
