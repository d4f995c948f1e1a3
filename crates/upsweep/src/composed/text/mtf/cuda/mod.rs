//! Move-to-front on a GPU. The plain method keeps a list of the 256 values, and for each byte
//! writes its place in the list and moves it to the front.
//!
//! That is serial, but what a chunk does to any list can be found without knowing the list. A scan
//! of those effects gives each chunk its starting list, and then all are transformed side by side:
//! see `chunks.cuh`. The shapes and thresholds here were chosen on an H100.

use crate::backend::cuda::{Address, Gpu, KernelSpec, Source, Target, embed};
use crate::base::{Result, mirrored};
use crate::composed::text::texts::Texts;

static STAMPS: Source =
    Source::new::<Chunks>(c"mtf_stamps", embed!["stamps.cu", "chunks.cuh", "../../texts.cuh"]);
static CARRY: Source = Source::new::<CarryArguments>(
    c"mtf_carry",
    embed!["carry.cu", "chunks.cuh", "../../texts.cuh"],
);
static TRANSFORM: Source = Source::new::<Chunks>(
    c"mtf_transform",
    embed!["transform.cu", "chunks.cuh", "list.cuh", "../../texts.cuh"],
);
static RELABEL: Source =
    Source::new::<Chunks>(c"mtf_relabel", embed!["relabel.cu", "chunks.cuh", "../../texts.cuh"]);

/// Ordering a chunk's starting list takes as long as a few hundred moves.
const CHUNK_BYTES: usize = 8192;
/// Few, since a block holds its place until its slowest chunk is done.
const BLOCK_CHUNKS: usize = 2;
const EFFECT_BYTES: usize = size_of::<[u32; 256]>();

/// `Mode` of `chunks.cuh`. Only `WithinAlphabet` takes several texts.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::composed::text) enum Mode {
    Forward,
    WithinAlphabet,
    Inverse,
}

mirrored! {
    /// `Chunks` of `chunks.cuh`.
    struct Chunks {
        texts: Texts,
        arrays: [Address; 2] as [input, output],
        effects: Address,
        group_effects: Address,
        text_chunks: u32,
        group_chunks: u32,
    }

    struct CarryArguments {
        effects: Address,
        totals: Address,
        count: u32,
        group_size: u32,
    }
}

/// The kernels that find the chunks' effects, carry them, and use them.
pub(in crate::composed::text) fn specs(target: Target, mode: Mode) -> [KernelSpec; 3] {
    let spec = |source, threads| {
        KernelSpec::new(source, target, threads)
            .number("CHUNK_BYTES", CHUNK_BYTES)
            .name("MODE", ["FORWARD", "WITHIN_ALPHABET", "INVERSE"][mode as usize])
    };
    let [first, last] =
        if mode == Mode::Inverse { [&TRANSFORM, &RELABEL] } else { [&STAMPS, &TRANSFORM] };
    [spec(first, 32 * BLOCK_CHUNKS), spec(&CARRY, 256), spec(last, 32 * BLOCK_CHUNKS)]
}

pub(in crate::composed::text) fn kernels(target: Target) -> Vec<KernelSpec> {
    let modes = [Mode::Forward, Mode::WithinAlphabet, Mode::Inverse];
    modes.into_iter().flat_map(|mode| specs(target, mode)).collect()
}

/// Queues the transform. Within the alphabet, it gives the address in scratch memory of a word for
/// each text and value, which is zero if the text lacks that value.
///
/// # Safety
/// `arrays` are the texts and an output that spans as much.
pub(in crate::composed::text) unsafe fn transform(
    gpu: &mut Gpu,
    texts: Texts,
    mode: Mode,
    arrays: [Address; 2],
) -> Result<Address> {
    let [find_effects, carry, use_effects] = gpu.kernels(specs(gpu.target, mode))?;
    let text_chunks = texts.pitch.div_ceil(CHUNK_BYTES as u32);
    let count = texts.count * text_chunks;
    let groups_are_texts = mode == Mode::WithinAlphabet;
    let group_chunks = if groups_are_texts { text_chunks } else { count.isqrt() };
    let groups = count.div_ceil(group_chunks);
    let [effects, group_effects] =
        gpu.scratch([count, groups].map(|it| it as usize * EFFECT_BYTES))?;
    let chunks = Chunks { texts, arrays, effects, group_effects, text_chunks, group_chunks };
    let within_groups =
        CarryArguments { effects, totals: group_effects, count, group_size: group_chunks };
    let across_groups =
        CarryArguments { effects: group_effects, totals: 0, count: groups, group_size: groups };
    let blocks = count.div_ceil(BLOCK_CHUNKS as u32);
    // SAFETY: the caller's contract, and there is an effect for each chunk and each group.
    unsafe {
        gpu.launch(&find_effects, blocks, &chunks)?;
        gpu.launch(&carry, groups, &within_groups)?;
        if !groups_are_texts {
            gpu.launch(&carry, 1, &across_groups)?;
        }
        gpu.launch(&use_effects, blocks, &chunks)?;
    }
    Ok(group_effects)
}
