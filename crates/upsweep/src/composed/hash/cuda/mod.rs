//! Hash tables on a GPU, laid out as `layout.rs` describes.
//!
//! Inserting keys one by one would take atomic operations, whose order would show in the table. But
//! the table is in the order of its hashes, so a build sorts the pairs by hash, and `place.cu`
//! writes every slot once. The shapes and thresholds here were chosen on an H100.

mod lookup;

pub(super) use self::lookup::look_up;
use super::MOST_KEYS;
use super::layout::{Layout, Line, Widths};
use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::tile_fold::prepare_lookback;
use crate::backend::cuda::{Address, Gpu, KernelSpec, Signals, Source, Target, embed};
use crate::base::{Result, mirrored};
use crate::composed::runs;
use crate::primitives::sort::cuda::SortByHash;

static PLACE: Source = Source::new::<PlaceArguments>(
    c"place_entries",
    embed!["place.cu", "own_hashes.cuh", "table.cuh"],
);

const THREADS: usize = 256;
/// How far ahead of its own tile a block asks L2 for input, on cards whose L2 is large.
const PREFETCH_BYTES: usize = 4 << 20;

mirrored! {
    struct PlaceArguments {
        arrays: [Address; 4] as [keys, values, buckets, outcome],
        count: u64,
        seed: u64,
        signals: Signals,
        homes: u32,
        bucket_count: u32,
    }
}

fn spec(source: &'static Source, target: Target, widths: Widths) -> KernelSpec {
    KernelSpec::new(source, target, THREADS)
        .number("KEY_BYTES", widths.key)
        .number("VALUE_BYTES", widths.value)
}

/// The kernel, and the pairs in its tile.
fn place_spec(target: Target, widths: Widths) -> (KernelSpec, usize) {
    let is_large = target.has_large_shared_memory();
    let pair_bytes = widths.key + widths.value;
    let items = if pair_bytes == 8 { 16 } else { 8 } / if is_large { 1 } else { 2 };
    let tile_items = THREADS * items;
    // One window nearly always holds a tile's slots, even at two for each key.
    let window_buckets = (2 * tile_items + tile_items / 8) / widths.bucket_slots();
    let prefetch_bytes = if is_large { PREFETCH_BYTES } else { 0 };
    let spec = spec(&PLACE, target, widths)
        .shared_bytes(window_buckets * size_of::<Line>())
        .number("ITEMS", items)
        .number("WINDOW_BUCKETS", window_buckets)
        .number("BLOCKS_PER_SM", 3)
        .number("PREFETCH_TILES", prefetch_bytes / (tile_items * pair_bytes));
    (spec, tile_items)
}

/// # Safety
/// `arrays` are `count` keys and values of these widths, and room for as many.
pub(super) unsafe fn sort_by_hash(
    gpu: &mut Gpu,
    widths: Widths,
    arrays: [Address; 4],
    count: usize,
    seed: u64,
) -> Result<()> {
    if count == 0 {
        return Ok(());
    }
    let sort = SortByHash::new([widths.key, widths.value], seed, count);
    // This is a build's first step, and a first call should compile all the others beside it.
    let [partition, finish] = sort.specs(gpu.target);
    gpu.kernels([
        finish,
        partition,
        runs::cuda::find_spec(gpu.target, widths.key, size_of::<u32>()),
        place_spec(gpu.target, widths).0,
        lookup::direct_spec(gpu.target, widths),
    ])?;
    // SAFETY: the arrays have so many keys and values, in buffers, which are aligned.
    unsafe { sort.run(gpu, arrays) }
}

/// # Safety
/// `arrays` are `count` keys in the order of their hashes and their values, both aligned to 16,
/// the layout's buckets, and an outcome.
pub(super) unsafe fn place(
    gpu: &mut Gpu,
    layout: Layout,
    arrays: [Address; 4],
    count: usize,
) -> Result<()> {
    let (spec, tile_items) = place_spec(gpu.target, layout.widths);
    let [kernel] = gpu.kernels([spec])?;
    let count = count as u64;
    let (blocks, signals) = prepare_lookback(gpu, count, tile_items, size_of::<[u32; 2]>())?;
    let (homes, bucket_count) = (layout.homes as u32, layout.bucket_count() as u32);
    let arguments =
        PlaceArguments { arrays, count, seed: layout.seed, signals, homes, bucket_count };
    // SAFETY: the caller's contract, and the kernel leaves out slots past the last bucket.
    unsafe { gpu.launch(&kernel, blocks, &arguments) }
}

pub(crate) fn kernels(target: Target, _: Coverage) -> Vec<KernelSpec> {
    let specs = |(key, value)| {
        let widths = Widths { key, value };
        let sort = |count| SortByHash::new([key, value], 0, count).specs(target);
        let (place, lookups) = ([place_spec(target, widths).0], lookup::kernels(target, widths));
        [&sort(0)[..], &sort(MOST_KEYS), &place, &lookups].concat()
    };
    [(4, 4), (4, 8), (8, 4), (8, 8)].into_iter().flat_map(specs).collect()
}
