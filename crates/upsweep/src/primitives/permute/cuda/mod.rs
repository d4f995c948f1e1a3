//! Gather and scatter on a GPU, with a move for each index.
//!
//! A scatter's indices may repeat, and the last must win. So they first compete for each place by
//! an atomic maximum. The places then pull their winners' items, or, if the indices are few, the
//! winners push them. Many indices into a large array may go by [`regions`] instead. The shapes and
//! thresholds here were chosen on an H100.

mod regions;

use std::alloc::Layout;

use super::job::{BAD_INDEX, Permute};
use crate::backend::cuda::coverage::{Coverage, word_layouts};
use crate::backend::cuda::elementwise::{Elementwise, word_bytes};
use crate::backend::cuda::{Address, DeviceLength, Gpu, KernelSpec, Source, Status, Target, embed};
use crate::base::{Result, mirrored};
use crate::parts::regions::Regions;
use crate::parts::segments::DeviceQueries;

static SOURCE: Source = Source::new::<Arguments>(c"permute", embed!["permute.cu"]);

/// Two more scattered accesses for each index cost as much as a pass over so many places.
const PLACES_PER_INDEX: usize = 32;

mirrored! {
    struct Arguments {
        /// The input, the indices, the output and the winners.
        arrays: [Address; 4] as [input, indices, output, winners],
        dealt_items: Address,
        length: DeviceLength,
        queries: DeviceQueries,
        bad_index: Status,
    }
}

/// The bytes of an item, of the words that it moves in, of an index, and of a winner.
fn kernel(
    target: Target,
    step: &'static str,
    [item, word, index, winner]: [usize; 4],
) -> Elementwise {
    // A step shares one instantiation among the sizes that it does not use.
    let (item, word) = if matches!(step, "CLEAR" | "COMPETE") { (8, 8) } else { (item, word) };
    let index = if step == "PULL" { 4 } else { index };
    let winner = if step == "GATHER" { 4 } else { winner };
    Elementwise::new(&SOURCE, target, item.max(8), |spec| {
        spec.name("STEP", step)
            .number("ITEM_BYTES", item)
            .number("WORD_BYTES", word)
            .number("INDEX_BYTES", index)
            .number("WINNER_BYTES", winner)
    })
}

/// # Safety
/// The arrays are those of `job`, with so many indices.
pub(super) unsafe fn permute(
    gpu: &mut Gpu,
    job: &Permute,
    [input, indices, output, offsets]: [Address; 4],
    length: DeviceLength,
) -> Result<()> {
    let (count, places) = (length.capacity, job.queries.segmentation.len);
    let winner_bytes = if job.scatters && u32::try_from(count).is_err() { 8 } else { 4 };
    let word_bytes = word_bytes(job.item_bytes, &[input, output]);
    let sizes = [job.item_bytes, word_bytes, job.index_bytes, winner_bytes];
    let is_sparse = places / PLACES_PER_INDEX > count as usize;
    let steps: &[_] = match (job.scatters, is_sparse) {
        (false, _) => &[("GATHER", count)],
        (true, true) => &[("CLEAR", count), ("COMPETE", count), ("PUSH", count)],
        (true, false) => &[("COMPETE", count), ("PULL", places as u64)],
    };
    let regions = regions::prepare(gpu, job, word_bytes, [input, indices], length)?;
    let winners = match &regions {
        Some(regions) => regions.own_scratch,
        None if job.scatters => gpu.scratch([places * winner_bytes])?[0],
        None => 0,
    };
    let arguments = Arguments {
        arrays: [input, indices, output, winners],
        dealt_items: regions.as_ref().map_or(0, Regions::dealt_items),
        length: regions.as_ref().map_or(length, Regions::direct_length),
        queries: job.queries.on_device(gpu, offsets)?,
        bad_index: gpu.status(BAD_INDEX)?,
    };
    // SAFETY: the caller's contract, and the kernel leaves out indices that are out of range.
    unsafe {
        if job.scatters && !is_sparse {
            gpu.clear(winners, places * winner_bytes / 4)?;
        }
        if let Some(regions) = regions {
            regions::queue(gpu, job, &regions, [input, output])?;
        }
        steps.iter().try_for_each(|&(step, capacity)| {
            kernel(gpu.target, step, sizes).launch(gpu, capacity, &arguments)
        })
    }
}

pub(crate) fn kernels(target: Target, coverage: Coverage) -> Vec<KernelSpec> {
    let specs = |sizes| {
        ["GATHER", "CLEAR", "COMPETE", "PUSH", "PULL"].map(|step| kernel(target, step, sizes).spec)
    };
    let every_width = |item: Layout| {
        [(4, 4), (4, 8), (8, 4), (8, 8)]
            .map(|(index, winner)| [item.size(), item.align(), index, winner])
    };
    let sizes = coverage.pick([[4; 4], [48, 16, 8, 8]], word_layouts().flat_map(every_width));
    sizes.into_iter().flat_map(specs).chain(regions::kernels(target, coverage)).collect()
}
