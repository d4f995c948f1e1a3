//! The GPU's compaction: a scan of the flags gives each item that is kept its place.
//!
//! `compact.cu` does the scan and the moves in one pass. It closes the gaps in shared memory first,
//! so that it writes whole lines. The shapes and thresholds here were chosen on an H100.

use std::alloc::Layout;

use upsweep_expr::Type;

use super::job::{CompactPlan, Selection};
use crate::backend::cuda::coverage::{Coverage, word_layouts};
use crate::backend::cuda::tile_fold::prepare_lookback;
use crate::backend::cuda::{
    Address, DeviceLength, Gpu, KernelSpec, Signals, Source, Target, embed,
};
use crate::base::{Result, mirrored};
use crate::parts::custom::{Parameters, Snippet};
use crate::parts::program::{BoundExpression, DeviceInputs, INPUTS};

static SOURCE: Source = Source::new::<Arguments>(c"compact", embed!["compact.cu", "kept.cuh"]);
static FILTER: Source = Source::new::<FilterArguments>(c"filter", embed!["filter.cu", "kept.cuh"]);

/// Arrays up to this size are quicker in small tiles, which spread over more multiprocessors.
const SMALL_BYTES: u64 = 8 << 20;

mirrored! {
    struct Arguments {
        /// The input, the flags, the output and the count.
        arrays: [Address; 4] as [input, flags, output, count],
        length: DeviceLength,
        signals: Signals,
        parameters: Parameters,
        output_len: u64,
        count_bytes: u32,
        backward: u32,
    }

    struct FilterArguments {
        arrays: [Address; 2] as [output, count],
        length: DeviceLength,
        signals: Signals,
        output_len: u64,
        count_bytes: u32,
        backward: u32,
        expression: DeviceInputs,
    }
}

/// The kernel for items that move in words of `word_bytes`, and the items in its tile.
fn spec(
    target: Target,
    item: Layout,
    word_bytes: usize,
    selection: &Selection,
    is_small: bool,
) -> (KernelSpec, usize) {
    let flag_bytes = if let Selection::Flags { bytes } = *selection { bytes } else { 0 };
    let item_bytes = item.size() + flag_bytes;
    let is_large = target.has_large_shared_memory() && !is_small;
    // Three large tiles fill a multiprocessor's shared memory.
    let (budget, most_threads) = if is_large { (72 << 10, 512) } else { (18 << 10, 256) };
    let threads = if item_bytes <= 16 { most_threads } else { 128 };
    let rows = match (budget / (threads * item_bytes)).min(64) {
        few @ ..4 => few,
        rows => rows / 4 * 4,
    };
    let tile_items = threads * rows;
    let spec = KernelSpec::new(&SOURCE, target, threads)
        // Each warp's items and flags may lie up to 16 bytes into their buffer.
        .shared_bytes(tile_items * item_bytes + threads)
        .number("ROWS", rows)
        .number("WORD_BYTES", word_bytes)
        .number("ITEM_WORDS", item.size() / word_bytes)
        .number("FLAG_BYTES", flag_bytes)
        .number("PREFETCH_TILES", if is_large { (8 << 20) / (tile_items * item_bytes) } else { 0 });
    match selection {
        Selection::Flags { .. } => (spec, tile_items),
        Selection::Predicate(snippet) => (snippet.add_for_layout(item, spec), tile_items),
    }
}

/// # Safety
/// The arrays must have the plan's types and lengths.
pub(super) unsafe fn compact(
    gpu: &mut Gpu,
    plan: &CompactPlan,
    selection: Selection,
    arrays: [Address; 4],
    length: DeviceLength,
) -> Result<()> {
    let size = plan.item.size() as u64;
    let word_bytes = 1 << (arrays[0] | arrays[2] | size | 16).trailing_zeros();
    let is_small = length.capacity * size <= SMALL_BYTES;
    let (spec, tile_items) = spec(gpu.target, plan.item, word_bytes, &selection, is_small);
    let [kernel] = gpu.kernels([spec])?;
    let (blocks, signals) = prepare_lookback(gpu, length.capacity, tile_items, size_of::<u64>())?;
    let arguments = Arguments {
        arrays,
        length,
        signals,
        parameters: if let Selection::Predicate(snippet) = selection {
            snippet.parameters
        } else {
            [0; 16]
        },
        output_len: plan.output_len as u64,
        count_bytes: plan.count_bytes as u32,
        backward: plan.backward.into(),
    };
    // SAFETY: the kernel stays within the arrays, whatever the flags or the predicate say.
    unsafe { gpu.launch(&kernel, blocks, &arguments) }
}

/// The kernel for an expression, and the items in its tile.
fn filter_spec(
    target: Target,
    item: Layout,
    expression: &BoundExpression,
    is_small: bool,
) -> (KernelSpec, usize) {
    let is_large = target.has_large_shared_memory() && !is_small;
    // The loads pass through the L1 cache, so the tiles leave it much of the multiprocessor's memory.
    let budget = if is_large { 32 << 10 } else { 16 << 10 };
    let threads = if item.size() <= 16 { 256 } else { 128 };
    let rows: usize = 1 << (budget / (threads * item.size())).min(32).ilog2();
    let spec = KernelSpec::new(&FILTER, target, threads)
        .shared_bytes(threads * rows * item.size())
        .number("ROWS", rows)
        .number("BATCH", expression.items_at_once(8).min(rows))
        .number("WORD_BYTES", item.align())
        .number("ITEM_WORDS", item.size() / item.align());
    (expression.add_to(spec), threads * rows)
}

/// # Safety
/// The expression, which comes with its operands, and the output and the count must be the plan's.
pub(super) unsafe fn filter(
    gpu: &mut Gpu,
    plan: &CompactPlan,
    (expression, inputs): (&BoundExpression, [Address; INPUTS]),
    arrays: [Address; 2],
    length: DeviceLength,
) -> Result<()> {
    let is_small = length.capacity <= SMALL_BYTES / plan.item.size() as u64;
    let (spec, tile_items) = filter_spec(gpu.target, plan.item, expression, is_small);
    let [kernel] = gpu.kernels([spec])?;
    let (blocks, signals) = prepare_lookback(gpu, length.capacity, tile_items, size_of::<u64>())?;
    let arguments = FilterArguments {
        arrays,
        length,
        signals,
        output_len: plan.output_len as u64,
        count_bytes: plan.count_bytes as u32,
        backward: plan.backward.into(),
        expression: expression.on_device(inputs, &[]),
    };
    // SAFETY: the kernel stays within the arrays, whatever the expression says.
    unsafe { gpu.launch(&kernel, blocks, &arguments) }
}

pub(crate) fn kernels(target: Target, coverage: Coverage) -> Vec<KernelSpec> {
    let positive = Snippet::sample(
        "using Item = float; struct Function { bool operator()(Item x) const { return x > 0; } };",
    );
    let mut variants = vec![
        (Layout::new::<u32>(), Selection::Flags { bytes: 1 }),
        (Layout::new::<u8>(), Selection::Flags { bytes: 4 }),
        (Layout::new::<[u64; 16]>(), Selection::Flags { bytes: 4 }),
        (Layout::new::<f32>(), Selection::Predicate(&positive)),
    ];
    if coverage == Coverage::Full {
        let flagged = |item| [1, 4].map(|bytes| (item, Selection::Flags { bytes }));
        variants.extend(word_layouts().flat_map(flagged));
    }
    let both_sizes = |(item, selection): &(Layout, Selection)| {
        [false, true].map(|is_small| spec(target, *item, item.align(), selection, is_small).0)
    };
    let fused = BoundExpression::sample(&[Type::F32, Type::Bool]);
    let fused = filter_spec(target, Layout::new::<f32>(), &fused, false).0;
    variants.iter().flat_map(both_sizes).chain([fused]).collect()
}
