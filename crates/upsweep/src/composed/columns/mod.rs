//! Sorting the rows of a table by several of its columns, each of its own type and direction.
//!
//! ```
//! use upsweep::columns::{self, Column, Options};
//! use upsweep::{Device, sort::Order};
//!
//! let stream = Device::best().stream()?;
//! let (teams, scores) = (Column::strings(b"redbluered", &[0u32, 3, 7, 10]), [1.5f32, 0.5, 2.0]);
//! let by = [teams, Column::new(&scores).order(Order::Descending)];
//!
//! let mut rows = [0u32; 3];
//! columns::sort_indices(&stream, &by, &mut rows, Options::default())?;
//! assert_eq!(rows, [1, 2, 0]);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! Each key is cut to the bits that its column's range needs, and a row's keys are packed into words. So
//! columns whose ranges fit 64 bits together take one radix sort, whatever their types.
//! [`unique`](crate::unique) takes the same columns.

mod column;
mod cpu;
pub(crate) mod cuda;
pub(crate) mod job;
pub(crate) mod steps;
mod strings;
#[cfg(test)]
mod tests;

pub use self::column::Column;
use crate::base::{Index, Result};
pub use crate::parts::options::Options;
use crate::runtime::{AnyViewMut, Stream, ViewMut};

/// The most columns of a call.
pub const MOST_COLUMNS: usize = 16;
/// The most rows of a call.
pub const MOST_ROWS: usize = u32::MAX as usize;

/// Writes to `indices` the numbers of the rows in sorted order. The first column decides, the next breaks
/// its ties, and rows that tie in all keep their order.
///
/// With fewer `indices` than rows, those are the top ones. The call only queues work and can be captured,
/// unless a column has strings: then it waits.
pub fn sort_indices<'a, I: Index>(
    stream: &Stream,
    columns: &[Column<'a>],
    indices: impl Into<ViewMut<'a, I>>,
    options: Options<'a>,
) -> Result<()> {
    job::sort_by_columns(stream, columns, AnyViewMut::new(indices), options)
}
