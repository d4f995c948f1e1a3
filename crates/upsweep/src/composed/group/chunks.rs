//! Reducing host arrays by index when they do not fit a GPU.
//!
//! A stable sort by index, itself in chunks, brings each group's items together. Whole groups then go
//! through the GPU, as many at a time as fit. A group that is too large goes in aligned blocks of its
//! tree, whose totals make its own.

use std::ops::Range;

use super::job::{self, Reduce};
use super::{Groups, Options};
use crate::backend::cpu::fallible;
use crate::base::{Error, ItemType, Result};
use crate::parts::chunks::{Chunks, Footprint, HostItems};
use crate::parts::options::LengthSource;
use crate::primitives::reduction::Reduction;
use crate::primitives::{histogram, map, sort};
use crate::runtime::{AnyView, AnyViewMut, Stream};

/// The chunks of a reduction that needs them, and whose values are on the host. They count rows.
pub(super) fn split(
    stream: &Stream,
    (indices, length): (AnyView, Option<AnyView>),
    values: AnyView,
    output: &AnyViewMut,
    job: &Reduce,
) -> Result<Option<Chunks>> {
    if job.plan.is_extremum() || values.host_bytes() == 0 {
        return Ok(None);
    }
    // A sort of the indices, with the values or their numbers.
    let scratch = job.rows * 3 * (size_of::<u32>() + values.item().size().max(size_of::<u32>()));
    let footprint =
        Footprint::of(job.rows).input(indices).input(values).output(output).scratch(scratch);
    footprint.temporaries(job.width * size_of::<u64>()).split(stream, LengthSource(length), None)
}

pub(super) fn reduce(
    stream: &Stream,
    (indices, chunks): (AnyView, Chunks),
    values: AnyView,
    mut output: AnyViewMut,
    (job, options): (&Reduce, Options),
) -> Result<()> {
    let (indices, width) = (indices.slice(0..chunks.len)?, job.width);
    let mut offsets = fallible::zeros::<u32>(job.groups + 1)?;
    histogram::job::histogram(
        stream,
        indices,
        AnyViewMut::new(&mut offsets[1..]),
        Default::default(),
    )?;
    let largest = offsets.iter().max().map_or(0, |&count| count as usize);
    if largest > chunks.step && !matches!(options.reduction, Reduction::Op(_)) {
        let (device, bytes) = (stream.device().to_string(), largest * width * values.item().size());
        return Err(Error::OutOfMemory {
            device,
            bytes,
            limit: stream.device().memory_usage().limit,
        });
    }
    (0..job.groups).for_each(|group| offsets[group + 1] += offsets[group]);

    let mut rows = GroupedRows::new(
        stream,
        indices,
        values.slice(0..chunks.len * width)?,
        width,
        chunks.step,
    )?;
    let mut first = 0;
    while first < job.groups {
        let (own, start) = (&offsets[first..=job.groups.min(first + chunks.step)], offsets[first]);
        let count = own.partition_point(|&offset| (offset - start) as usize <= chunks.step) - 1;
        let results = output.part(first * width..(first + count.max(1)) * width)?;
        if count > 0 {
            let ends = fallible::collect(own[..=count].iter().map(|offset| offset - start))?;
            reduce_runs(
                stream,
                rows.get(start as usize..own[count] as usize)?,
                &ends,
                results,
                options,
            )?;
        } else {
            let starts = (start as usize..own[1] as usize).step_by(chunks.step);
            let (blocks, mut totals) =
                (starts.len(), HostItems::zeros(job.plan.value.into(), starts.len() * width)?);
            for (number, start) in starts.enumerate() {
                let (block, mut totals) =
                    (start..(own[1] as usize).min(start + chunks.step), totals.view_mut());
                let (total, fresh) = (
                    totals.part(number * width..(number + 1) * width)?,
                    Options { onto_output: false, ..options },
                );
                reduce_runs(
                    stream,
                    rows.get(block.clone())?,
                    &[0, block.len() as u32],
                    total,
                    fresh,
                )?;
            }
            reduce_runs(stream, totals.view(), &[0, blocks as u32], results, options)?;
        }
        first += count.max(1);
    }
    Ok(())
}

/// Reduces groups whose rows lie one after another.
fn reduce_runs(
    stream: &Stream,
    rows: AnyView,
    offsets: &[u32],
    output: AnyViewMut,
    options: Options,
) -> Result<()> {
    let mut order = stream.for_overwriting::<u32>(rows.len() / options.width)?;
    map::iota(stream, &mut order, 0)?;
    job::reduce_groups(stream, Groups::arranged(&order, offsets), rows, output, options)
}

/// The rows of the values, group by group.
enum GroupedRows<'a> {
    /// Single values move with their indices.
    Sorted(HostItems),
    /// Wider rows are gathered as they are needed.
    Listed { order: Vec<u32>, values: &'a [u8], row_bytes: usize, gathered: HostItems },
}

impl<'a> GroupedRows<'a> {
    /// At most `step` rows are asked for at a time.
    fn new(
        stream: &Stream,
        indices: AnyView,
        values: AnyView<'a>,
        width: usize,
        step: usize,
    ) -> Result<Self> {
        let (item, options): (ItemType, _) = (values.item(), sort::Options::default());
        if width == 1 {
            let (mut unwanted, mut sorted) = (
                HostItems::zeros(indices.item(), indices.len())?,
                HostItems::zeros(item, values.len())?,
            );
            sort::job::sort_into(
                stream,
                (indices, unwanted.view_mut()),
                Some((values, sorted.view_mut())),
                options,
            )?;
            return Ok(Self::Sorted(sorted));
        }
        let mut order = fallible::zeros::<u32>(indices.len())?;
        sort::job::sort_indices(stream, indices, AnyViewMut::new(&mut order), options)?;
        let (values, gathered) = (values.host_slice(), HostItems::zeros(item, step * width)?);
        Ok(Self::Listed { order, values, row_bytes: width * item.size(), gathered })
    }

    fn get(&mut self, rows: Range<usize>) -> Result<AnyView<'_>> {
        match self {
            Self::Sorted(values) => values.view().slice(rows),
            Self::Listed { order, values, row_bytes, gathered } => {
                let places = gathered.bytes_mut().chunks_mut(*row_bytes);
                places.zip(&order[rows.clone()]).for_each(|(place, &row)| {
                    place.copy_from_slice(&values[row as usize * *row_bytes..][..*row_bytes])
                });
                AnyView::from_bytes(
                    &gathered.bytes()[..rows.len() * *row_bytes],
                    gathered.view().item(),
                )
            }
        }
    }
}
