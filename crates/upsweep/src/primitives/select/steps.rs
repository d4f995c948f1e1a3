//! What other algorithms' jobs use of the selections.

use super::MOST_ITEMS;
pub(crate) use super::cpu::least::first_of_least;
use crate::base::length::Length;
use crate::base::{Error, Result};
use crate::parts::Segments;
use crate::parts::options::LengthSource;
use crate::parts::segments::Segmentation;
use crate::runtime::{Operand, Pitched};

/// The length and the segments of a call on `len` items, which a message calls `name`, and the
/// operand that holds either. Without segments the array is one row, and rows without items count.
pub(crate) fn resolve_segments<'a>(
    (name, len): (&'static str, usize),
    length: LengthSource<'a>,
    segments: Option<Segments<'a>>,
) -> Result<(Length, Segmentation, Operand<'a>)> {
    let (length, stored) = length.resolve(len)?;
    if length.is_stored() && segments.is_some() {
        return Err(Error::invalid("length", "cannot be combined with segments"));
    }
    let segments = segments.map_or_else(|| Pitched::dense(len, 1).map(Segments::from), Ok)?;
    let (resolved, offsets) = segments.resolve(len)?;
    if resolved.longest > MOST_ITEMS {
        let problem =
            format!("has up to {} items to a segment; the most is {MOST_ITEMS}", resolved.longest);
        return Err(Error::invalid(name, problem));
    }
    let resolved = Segmentation { count: segments.count(), ..resolved };
    Ok((length, resolved, if length.is_stored() { stored } else { offsets }))
}
