//! Multisplit: groups items by bucket, stably, and gives the offset of each bucket.
//!
//! ```
//! use upsweep::{Device, split};
//!
//! let stream = Device::best().stream()?;
//!
//! // The two low bits choose among four buckets.
//! let (mut grouped, mut offsets) = ([0u32; 6], [0u32; 5]);
//! split::keys(&stream, &[7u32, 4, 3, 9, 8, 1], &mut grouped, &mut offsets, 0..2)?;
//! assert_eq!((grouped, offsets), ([4, 8, 9, 1, 7, 3], [0, 2, 4, 4, 6]));
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! A split into at most 256 buckets moves each item once. More buckets take a pass for each digit
//! of their numbers, and scratch memory of the size of the keys and values.

mod cpu;
pub(crate) mod cuda;
pub(crate) mod job;
#[doc(hidden)]
pub mod quotient;
#[cfg(test)]
mod tests;

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;

use self::job::AnyBuckets;
use crate::base::{Element, Index, Result};
use crate::parts::custom::Code;
use crate::parts::expr::{Expr, Func, Item};
use crate::parts::function::InnerLoops;
use crate::parts::{Custom, Function};
use crate::runtime::{AnyView, AnyViewMut, Stream, View, ViewMut};

/// How a key gives its bucket. Functions take `impl Into<Buckets<K>>`, which is one of:
///
/// - a `Range<u32>` of at most 32 bits of an [`Element`], where bit 0 is the least significant. The
///   bits are taken as they are stored, so a sign bit is like any other. `n` bits make 2^`n` buckets.
/// - a [`&Custom<F>`](Custom) with `F: Fn(K) -> u32`, for keys of any plain type of 1 to 16 bytes.
///   Its snippet's `Function` has `unsigned operator()(Item) const`. It is asked several times for
///   each key: if its answers differ, the outputs hold unspecified items.
///
/// ```
/// use upsweep::{Custom, Device, split};
///
/// const REMAINDER: &str = "
///     using Item = unsigned;
///     struct Function {
///         unsigned divisor;
///         unsigned operator()(Item key) const { return key % divisor; }
///     };";
///
/// // SAFETY: the snippet reads only its item and its field, which have the Rust types.
/// let remainder = unsafe { Custom::new(|key: u32| key % 3).with_cuda(REMAINDER, 3u32) };
/// let (mut grouped, mut offsets) = ([0u32; 4], [0u64; 4]);
/// split::keys(&Device::best().stream()?, &[5u32, 6, 2, 3], &mut grouped, &mut offsets, &remainder)?;
/// assert_eq!((grouped, offsets), ([6, 3, 5, 2], [0, 2, 2, 4]));
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Clone)]
pub struct Buckets<K> {
    bits: Range<u32>,
    /// If there is one, the bits do not count.
    function: Option<(Code, InnerLoops)>,
    key: PhantomData<fn(K)>,
}

impl<K> Buckets<K> {
    fn erase(&self) -> AnyBuckets<'_> {
        match self.function {
            Some((ref code, inner_loops)) => AnyBuckets::Function(Function { code, inner_loops }),
            None => AnyBuckets::Bits(self.bits.clone()),
        }
    }
}

impl<K: Element> From<Range<u32>> for Buckets<K> {
    fn from(bits: Range<u32>) -> Self {
        Self { bits, function: None, key: PhantomData }
    }
}

impl<K: Pod, F: Fn(K) -> u32 + Send + Sync + 'static> From<&Custom<F>> for Buckets<K> {
    fn from(custom: &Custom<F>) -> Self {
        let Function { code, inner_loops } = Function::unary::<K, u32, u32, F>(custom);
        Self { bits: 0..0, function: Some((code.clone(), inner_loops)), key: PhantomData }
    }
}

impl<K: Item> From<&Func<K, Expr<u32>>> for Buckets<K::Stored> {
    fn from(function: &Func<K, Expr<u32>>) -> Self {
        let Function { code, inner_loops } = (&function.any).into();
        Self { bits: 0..0, function: Some((code.clone(), inner_loops)), key: PhantomData }
    }
}

impl<K> fmt::Debug for Buckets<K> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.erase().fmt(formatter)
    }
}

/// Writes `keys` to `split_keys`, which has the same length, bucket by bucket. The keys of a bucket
/// keep their order.
///
/// `offsets` has one item more than there are buckets, of which there may be 1 to 2^32. Bucket `b`
/// ends up at `offsets[b]..offsets[b + 1]`.
///
/// # Errors
/// [`Error::InvalidData`](crate::Error::InvalidData) if a function gives a number that is not below the bucket count.
pub fn keys<'a, K: Pod, I: Index>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    split_keys: impl Into<ViewMut<'a, K>>,
    offsets: impl Into<ViewMut<'a, I>>,
    buckets: impl Into<Buckets<K>>,
) -> Result<()> {
    let keys = (AnyView::new(keys), AnyViewMut::new(split_keys));
    job::split(stream, keys, None, AnyViewMut::new(offsets), buckets.into().erase())
}

/// [`keys`], which also moves each of `values` with its key. A value is any plain type of 1 to 16
/// bytes.
///
/// ```
/// # use upsweep::split;
/// # let stream = upsweep::Device::best().stream()?;
/// let (mut keys, mut names, mut offsets) = ([0u32; 3], [0; 3], [0u32; 3]);
/// split::pairs(&stream, &[5, 2, 1], b"abc", &mut keys, &mut names, &mut offsets, 0..1)?;
/// assert_eq!((keys, &names, offsets), ([2, 5, 1], b"bac", [0, 1, 3]));
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn pairs<'a, K: Pod, V: Pod, I: Index>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    values: impl Into<View<'a, V>>,
    split_keys: impl Into<ViewMut<'a, K>>,
    split_values: impl Into<ViewMut<'a, V>>,
    offsets: impl Into<ViewMut<'a, I>>,
    buckets: impl Into<Buckets<K>>,
) -> Result<()> {
    let keys = (AnyView::new(keys), AnyViewMut::new(split_keys));
    let values = (AnyView::new(values), AnyViewMut::new(split_values));
    job::split(stream, keys, Some(values), AnyViewMut::new(offsets), buckets.into().erase())
}
