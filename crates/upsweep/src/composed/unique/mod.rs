//! The distinct keys of an array or rows of a table, in sorted order, and which items are among some keys.
//!
//! ```
//! use upsweep::columns::Column;
//! use upsweep::unique::{self, Options, Outputs};
//! use upsweep::{Device, Op, group};
//!
//! let stream = Device::best().stream()?;
//! let (customers, amounts) = ([9041i64, -7, 9041, 12], [5, 1, 20, 3]);
//!
//! let (mut keys, mut inverse) = ([0i64; 4], [0u32; 4]);
//! let outputs = Outputs::default().keys(&mut keys).inverse(&mut inverse);
//! let count = unique::find(&stream, &[Column::new(&customers)], outputs, Options::default())?;
//! assert_eq!((&keys[..count], inverse), (&[-7, 12, 9041][..], [2, 0, 2, 1]));
//!
//! // The inverse makes this a group-by on any keys.
//! let mut totals = vec![0; count];
//! group::reduce(&stream, &inverse, &amounts, &mut totals, Op::Add)?;
//! assert_eq!(totals, [1, 3, 25]);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! Keys are equal if they tie in their [`Column`]'s order: by default -0 equals +0, and all NaNs equal each
//! other. Results are the same on every device. Keys within a narrow range are counted in a table, and
//! others are sorted.

mod cpu;
pub(crate) mod cuda;
pub(crate) mod job;
#[cfg(test)]
mod tests;

use super::columns::Column;
use crate::base::{Element, Index, Result};
pub use crate::parts::options::Options;
use crate::runtime::{AnyView, AnyViewMut, Stream, View, ViewMut};

/// What to write about the distinct keys: by default, nothing.
///
/// All but the inverse have an item for each distinct key. They may have any length, and get as many as
/// they have room for. The rest of each stays as it is.
///
/// ```
/// # use upsweep::columns::Column;
/// # use upsweep::unique::{self, Outputs};
/// # let stream = upsweep::Device::best().stream()?;
/// let rows = [Column::new(b"baba"), Column::new(&[1.5, 2.0, 1.5, 0.5])];
/// let (mut firsts, mut counts, mut count) = ([0u32; 3], [0u64; 3], stream.zeros::<u32>(1)?);
/// let outputs = Outputs::default().firsts(&mut firsts).counts(&mut counts);
/// unique::find_into(&stream, &rows, outputs, &mut count, Default::default())?;
/// assert_eq!((firsts, counts, count.to_vec()?[0]), ([3, 1, 0], [1, 1, 2], 3));
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Outputs<'a> {
    /// Each distinct key, with the bits of its first occurrence. Only for one column of numbers: for
    /// more, [gather](crate::permute::gather) each by the `firsts`.
    pub keys: Option<AnyViewMut<'a>>,
    /// The first row that has each.
    pub firsts: Option<AnyViewMut<'a>>,
    /// How many rows have each.
    pub counts: Option<AnyViewMut<'a>>,
    /// For each row, the number of its key among the distinct ones.
    pub inverse: Option<AnyViewMut<'a>>,
}

impl<'a> Outputs<'a> {
    /// Asks for the [`keys`](Self#structfield.keys).
    pub fn keys<K: Element>(self, keys: impl Into<ViewMut<'a, K>>) -> Self {
        Self { keys: Some(AnyViewMut::new(keys)), ..self }
    }

    /// Asks for the [`firsts`](Self#structfield.firsts).
    pub fn firsts<I: Index>(self, firsts: impl Into<ViewMut<'a, I>>) -> Self {
        Self { firsts: Some(AnyViewMut::new(firsts)), ..self }
    }

    /// Asks for the [`counts`](Self#structfield.counts).
    pub fn counts<I: Index>(self, counts: impl Into<ViewMut<'a, I>>) -> Self {
        Self { counts: Some(AnyViewMut::new(counts)), ..self }
    }

    /// Asks for the [`inverse`](Self#structfield.inverse).
    pub fn inverse<I: Index>(self, inverse: impl Into<ViewMut<'a, I>>) -> Self {
        Self { inverse: Some(AnyViewMut::new(inverse)), ..self }
    }
}

/// Writes the `outputs` for the distinct rows of `columns`, waits, and gives their number.
pub fn find<'a>(
    stream: &Stream,
    columns: &[Column<'a>],
    outputs: Outputs<'a>,
    options: Options<'a>,
) -> Result<usize> {
    let mut count = [0u64];
    job::unique(stream, columns, outputs, AnyViewMut::new(&mut count), options)?;
    Ok(count[0] as usize)
}

/// [`find`], with the number written to the one item of `count`. The call only queues work and can be
/// captured, unless a column has strings.
pub fn find_into<'a, I: Index>(
    stream: &Stream,
    columns: &[Column<'a>],
    outputs: Outputs<'a>,
    count: impl Into<ViewMut<'a, I>>,
    options: Options<'a>,
) -> Result<()> {
    job::unique(stream, columns, outputs, AnyViewMut::new(count), options)
}

/// Writes 1 for each of `items` that equals one of `keys`, and 0 for the others. The keys may come in any
/// order, and repeat. A length in the options counts the items. The call only queues work, and can be captured.
///
/// ```
/// # let stream = upsweep::Device::best().stream()?;
/// let mut is_prime = [0u8; 4];
/// upsweep::unique::contains(&stream, &[7, 2, 5, 3], &[4, 5, 2, 9], &mut is_prime, Default::default())?;
/// assert_eq!(is_prime, [0, 1, 1, 0]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn contains<'a, K: Element>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    items: impl Into<View<'a, K>>,
    flags: impl Into<ViewMut<'a, u8>>,
    options: Options<'a>,
) -> Result<()> {
    job::contains(stream, AnyView::new(keys), AnyView::new(items), AnyViewMut::new(flags), options)
}
