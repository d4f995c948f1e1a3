//! Histograms of host arrays that do not fit a GPU.

use crate::backend::cpu::fallible;
use crate::base::Result;
use crate::parts::chunks::{Chunks, write_indices};
use crate::parts::options::Options;
use crate::parts::segments::Segments;
use crate::primitives::map::steps::Items;
use crate::runtime::{AnyView, AnyViewMut, Stream};

/// The chunks of a histogram that needs them.
#[inline]
pub(super) fn split(
    stream: &Stream,
    input: Items,
    counts: usize,
    segments: Option<Segments>,
    options: Options,
) -> Result<Option<Chunks>> {
    let (footprint, bytes) = (input.footprint()?, counts.saturating_mul(size_of::<u64>()));
    let has_rows = segments.is_some_and(|segments| segments.count() > 1);
    let footprint = if has_rows { footprint.scratch(bytes) } else { footprint.fixed(bytes) };
    footprint.split(stream, options.length, segments)
}

/// Adds up what `count` makes of each chunk.
pub(super) fn add_up(
    stream: &Stream,
    (input, chunks): (Items, Chunks),
    counts: AnyViewMut,
    count: &dyn Fn(AnyView, AnyViewMut) -> Result<()>,
) -> Result<()> {
    let (mut totals, mut own) =
        (fallible::zeros::<u64>(counts.len())?, fallible::zeros::<u64>(counts.len())?);
    input.for_each_chunk(stream, chunks, &mut |_, items| {
        count(items, AnyViewMut::new(&mut own))?;
        totals.iter_mut().zip(&own).for_each(|(total, own)| *total += own);
        Ok(())
    })?;
    write_indices(stream, &totals, ("counts", counts))
}
