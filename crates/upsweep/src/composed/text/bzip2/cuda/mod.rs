//! A batch on a GPU: the block sort and move-to-front of all its blocks at once, and then the
//! entropy coding's three kernels. The shapes and thresholds here were chosen on an H100.

use super::batch::EncodeBlocks;
use super::block::{GROUP_SYMBOLS, MOST_SYMBOLS, most_groups};
use crate::backend::cuda::{Address, Arena, Gpu, KernelSpec, Source, Target, embed};
use crate::base::{Result, mirrored};
use crate::composed::text::suffix::{self, Goal};
use crate::composed::text::texts::Texts;
use crate::composed::text::{BwtOrder, mtf};

static SYMBOLS: Source = Source::new::<Arguments>(
    c"bzip2_symbols",
    embed!["symbols.cu", "batch.cuh", "../../texts.cuh"],
);
static TABLES: Source = Source::new::<Arguments>(
    c"bzip2_tables",
    embed!["tables.cu", "batch.cuh", "huffman.cuh", "../../texts.cuh"],
);
static CODES: Source = Source::new::<Arguments>(
    c"bzip2_codes",
    embed!["codes.cu", "batch.cuh", "../../bits.cuh", "../../texts.cuh"],
);

const THREADS: usize = 1024;

mirrored! {
    /// `Batch` of `batch.cuh`.
    struct Arguments {
        texts: Texts,
        indices: Address,
        positions: Address,
        occurrences: Address,
        blocks: Address,
        symbol_counts: Address,
        groups: Address as [all_groups],
        selectors: Address as [all_selectors],
        words: Address,
        claimed_words: Address,
        most_groups: u64,
    }
}

fn specs(target: Target) -> [KernelSpec; 3] {
    [&SYMBOLS, &TABLES, &CODES].map(|source| KernelSpec::new(source, target, THREADS))
}

pub(in crate::composed::text) fn kernels(target: Target) -> Vec<KernelSpec> {
    specs(target).into()
}

/// # Safety
/// The operands are those that `job` was made for.
pub(super) unsafe fn encode(
    gpu: &mut Gpu,
    job: EncodeBlocks,
    [bytes, offsets, blocks, selectors, words]: [Address; 5],
) -> Result<()> {
    let (goal, mode) = (Goal::Bwt(BwtOrder::Rotations), mtf::cuda::Mode::WithinAlphabet);
    // Those of the earlier stages too, so that a first call compiles them all side by side.
    let kernels = gpu.kernels::<19>(KernelSpec::joined(&[
        &specs(gpu.target),
        &suffix::cuda::every_spec(gpu.target, goal)?,
        &mtf::cuda::specs(gpu.target, mode),
    ]))?;

    let texts = Texts::batch(offsets, job.count, job.block_bytes);
    let most_groups = most_groups(job.block_bytes);
    // What each block has of each array.
    let sizes = [
        job.block_bytes,
        job.block_bytes,
        most_groups * size_of::<[u16; GROUP_SYMBOLS]>(),
        size_of::<u32>(),
        size_of::<[u32; MOST_SYMBOLS]>(),
        size_of::<u32>(),
    ]
    .map(|bytes| job.count * bytes);
    // SAFETY: a rehearsal runs nothing.
    let mtf_bytes =
        gpu.rehearse(|gpu| unsafe { mtf::cuda::transform(gpu, texts, mode, [0; 2]) })?;
    let sort_bytes = suffix::cuda::scratch_bytes(gpu.target, texts)?;
    gpu.reserve(Arena::bytes(sizes) + sort_bytes.max(mtf_bytes))?;
    let [transformed, positions, groups, indices, symbol_counts, claimed_words] =
        gpu.scratch(sizes)?;

    // SAFETY: the operands are the job's, and the arrays hold the longest blocks, which start at
    // multiples of 16.
    unsafe {
        suffix::cuda::sort(gpu, texts, job.total_bytes, goal, [bytes, transformed, indices])?;
        let occurrences = mtf::cuda::transform(gpu, texts, mode, [transformed, positions])?;
        let arguments = Arguments {
            texts,
            indices,
            positions,
            occurrences,
            blocks,
            symbol_counts,
            groups,
            selectors,
            words,
            claimed_words,
            most_groups: most_groups as u64,
        };
        kernels[..3].iter().try_for_each(|kernel| gpu.launch(kernel, texts.count, &arguments))
    }
}
