//! Stable merge sorts, by the user's comparison.

mod cpu;
pub(crate) mod cuda;
pub(crate) mod job;
#[cfg(test)]
mod tests;

use bytemuck::Pod;

use self::job::{SortLoop, sort_loop};
use super::Options;
use crate::base::Result;
use crate::parts::{Custom, Function};
use crate::runtime::{AnyViewMut, Stream, ViewMut};

/// Sorts `keys` in place by a comparison: `less(a, b)` says whether `a` is less than `b`.
///
/// A key is any plain type of up to 256 bytes, and keys of which neither is less keep their order.
/// If `less` is no strict weak order, as `<` is none on floats with NaNs, the keys end in some
/// order, which may differ between devices. Of the options, the order and the length apply.
///
/// ```
/// use upsweep::sort::{self, Order};
/// use upsweep::{Custom, Device};
///
/// const NEARER: &str = "
///     struct Item { int x, y; };
///     struct Function {
///         int target;
///         bool operator()(Item a, Item b) const { return abs(a.x - target) < abs(b.x - target); }
///     };";
///
/// let target = 10;
/// let nearer = move |a: [i32; 2], b: [i32; 2]| (a[0] - target).abs() < (b[0] - target).abs();
/// // SAFETY: the snippet reads only its items and its field, which have the Rust types.
/// let nearer = unsafe { Custom::new(nearer).with_cuda(NEARER, target) };
///
/// let mut points = [[3, 0], [12, 1], [8, 2], [10, 3]];
/// sort::keys_by(&Device::best().stream()?, &mut points, &nearer, Order::Ascending)?;
/// assert_eq!(points, [[10, 3], [12, 1], [8, 2], [3, 0]]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn keys_by<'a, K: Pod, F: Fn(K, K) -> bool + Send + Sync + 'static>(
    stream: &Stream,
    keys: impl Into<ViewMut<'a, K>>,
    less: &Custom<F>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let less = Function::with_loops(less, const { &[&(sort_loop::<K, (), F> as SortLoop)] });
    job::sort_by(stream, AnyViewMut::new(keys), None, less, options.into())
}

/// [`keys_by`], which also moves each of `values`, of 1 to 16 bytes, with its key.
///
/// ```
/// # use upsweep::{Custom, Device, sort};
/// let (stream, is_shorter) = (Device::cpu().stream()?, Custom::new(|a: i32, b: i32| a.abs() < b.abs()));
/// let (mut keys, mut names) = ([-3, 2, 3], *b"abc");
/// sort::pairs_by(&stream, &mut keys, &mut names, &is_shorter, sort::Order::Ascending)?;
/// assert_eq!((keys, &names), ([2, -3, 3], b"bac"));
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn pairs_by<'a, K: Pod, V: Pod, F: Fn(K, K) -> bool + Send + Sync + 'static>(
    stream: &Stream,
    keys: impl Into<ViewMut<'a, K>>,
    values: impl Into<ViewMut<'a, V>>,
    less: &Custom<F>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let less = Function::with_loops(less, const { &[&(sort_loop::<K, V, F> as SortLoop)] });
    job::sort_by(stream, AnyViewMut::new(keys), Some(AnyViewMut::new(values)), less, options.into())
}
