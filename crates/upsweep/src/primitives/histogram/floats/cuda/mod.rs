//! The GPU's histogram of floats: `edges.cu` makes the edges and clears the counts, and
//! `count_floats.cu` adds to them.

use super::job::{BAD_EDGES, EvenEdges, FloatHistogram};
use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::{Address, DeviceLength, Gpu, KernelSpec, Source, Status, Target, embed};
use crate::base::{ElementType, Result, mirrored};
use crate::parts::segments::DeviceSegments;

static EDGES: Source =
    Source::new::<Arguments>(c"histogram_edges", embed!["edges.cu", "arguments.cuh"]);
static COUNT: Source =
    Source::new::<Arguments>(c"count_floats", embed!["count_floats.cu", "arguments.cuh"]);

const THREADS: usize = 1024;
/// The items that a block loads at a time.
const TILE_ITEMS: u64 = THREADS as u64 * 8;
const SHARED_BYTES: usize = 48 << 10;
const MOST_COPIES: usize = 32;
/// A block counts in 32 bits.
const MOST_BLOCK_ITEMS: u64 = 1 << 31;

mirrored! {
    struct Arguments {
        arrays: [Address; 3] as [items, given_edges, counts],
        edges: Address,
        length: DeviceLength,
        segments: DeviceSegments,
        histograms: u64,
        even: EvenEdges,
        bad_edges: Status,
        bins: u32,
        given_bytes: u32,
        count_bytes: u32,
        copy_bits: u32,
    }
}

fn specs(
    target: Target,
    item: ElementType,
    is_shared: bool,
    is_segmented: bool,
) -> [KernelSpec; 2] {
    let spec =
        |source| KernelSpec::new(source, target.without_gain(), THREADS).name("ITEM", item.name());
    let count = spec(&COUNT).shared_bytes(if is_shared { SHARED_BYTES } else { size_of::<f64>() });
    [
        spec(&EDGES),
        count.number("IS_SHARED", is_shared.into()).number("SEGMENTED", is_segmented.into()),
    ]
}

/// # Safety
/// The arrays are the items, of this length, the edges and the counts of `job`, and `offsets` are
/// those of its segments.
pub(super) unsafe fn count(
    gpu: &mut Gpu,
    job: &FloatHistogram,
    arrays: [Address; 3],
    length: DeviceLength,
    offsets: Address,
) -> Result<()> {
    let edge_bytes = (job.bins + 1) * job.item.size().max(4);
    let copies = SHARED_BYTES.saturating_sub(edge_bytes) / (job.bins * size_of::<u32>());
    let [make_edges, count] =
        gpu.kernels(specs(gpu.target, job.item, copies > 0, job.segments.is_some()))?;
    let [edges] = gpu.scratch([edge_bytes])?;
    let tiles = length.capacity.div_ceil(TILE_ITEMS);
    let blocks =
        tiles.min(count.resident_blocks.into()).max(1 + length.capacity / MOST_BLOCK_ITEMS);
    let arguments = Arguments {
        arrays,
        edges,
        length,
        segments: match job.segments {
            Some(segments) => segments.on_device(gpu, offsets)?,
            None => bytemuck::Zeroable::zeroed(),
        },
        histograms: job.histograms as u64,
        even: job.even,
        bad_edges: gpu.status(BAD_EDGES)?,
        bins: job.bins as u32,
        given_bytes: job.edge.map_or(0, |edge| edge.size() as u32),
        count_bytes: job.count_bytes as u32,
        copy_bits: copies.clamp(1, MOST_COPIES).ilog2(),
    };
    let clearing_blocks =
        (job.histograms * job.bins / THREADS).min(make_edges.resident_blocks as usize);
    // SAFETY: the caller's contract, and whatever the edges are, an item gets one of the bins.
    unsafe {
        gpu.launch(&make_edges, clearing_blocks.max(job.bins / THREADS + 1) as u32, &arguments)?;
        gpu.launch(&count, blocks as u32, &arguments)
    }
}

pub(crate) fn kernels(target: Target, coverage: Coverage) -> Vec<KernelSpec> {
    use ElementType::{BF16, F16, F32, F64};
    let variants = coverage.pick(
        [(F16, true), (F64, false)],
        [F16, BF16, F32, F64].into_iter().flat_map(|item| [(item, false), (item, true)]),
    );
    let both = |(item, is_shared)| {
        [false, true].map(|is_segmented| specs(target, item, is_shared, is_segmented))
    };
    variants.into_iter().flat_map(both).flatten().collect()
}
