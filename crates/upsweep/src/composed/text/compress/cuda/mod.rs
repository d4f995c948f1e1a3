//! Launching the kernels that pack and unpack blocks of codes. The shapes and thresholds here were
//! chosen on an H100.

use std::ops::Range;

use super::BLOCK_SYMBOLS;
use super::DAMAGED_CODES;
use crate::backend::cuda::{Address, Gpu, KernelSpec, Source, Status, Target, embed};
use crate::base::{Result, mirrored};

static PACK: Source =
    Source::new::<PackArguments>(c"pack_codes", embed!["pack.cu", "../../bits.cuh"]);
static UNPACK: Source = Source::new::<UnpackArguments>(c"unpack_codes", embed!["unpack.cu"]);

const PACK_THREADS: usize = 256;
/// There are few blocks of codes, which should spread over every multiprocessor.
const UNPACK_THREADS: usize = 32;

mirrored! {
    struct PackArguments {
        arrays: [Address; 4] as [symbols, codes, offsets, words],
        count: u64,
    }

    struct UnpackArguments {
        arrays: [Address; 4] as [tree, offsets, words, symbols],
        count: u64,
        first_word: u64,
        word_count: u64,
        damaged: Status,
    }
}

fn specs(target: Target) -> [KernelSpec; 2] {
    [(&PACK, PACK_THREADS), (&UNPACK, UNPACK_THREADS)].map(|(source, threads)| {
        KernelSpec::new(source, target, threads).number("BLOCK_SYMBOLS", BLOCK_SYMBOLS)
    })
}

pub(in crate::composed::text) fn kernels(target: Target) -> Vec<KernelSpec> {
    specs(target).into()
}

/// # Safety
/// The arrays are the operands of a `Pack` of `len` symbols, which is not zero.
pub(super) unsafe fn pack(gpu: &Gpu, arrays: [Address; 4], len: usize) -> Result<()> {
    let [spec, _] = specs(gpu.target);
    let [kernel] = gpu.kernels([spec])?;
    let blocks = len.div_ceil(BLOCK_SYMBOLS) as u32;
    // SAFETY: a block of threads stays within its symbols, and the words that were measured for
    // them.
    unsafe { gpu.launch(&kernel, blocks, &PackArguments { arrays, count: len as u64 }) }
}

/// # Safety
/// The arrays are the operands of an `Unpack` of these sizes, and `len` is not zero.
pub(super) unsafe fn unpack(
    gpu: &Gpu,
    arrays: [Address; 4],
    len: usize,
    blocks: &Range<usize>,
) -> Result<()> {
    let [_, spec] = specs(gpu.target);
    let [kernel] = gpu.kernels([spec])?;
    let damaged = gpu.status(DAMAGED_CODES)?;
    let arguments = UnpackArguments {
        arrays,
        count: len as u64,
        first_word: blocks.start as u64,
        word_count: blocks.end as u64,
        damaged,
    };
    // SAFETY: the caller's contract, and the kernel reads no block whose offsets are out of range.
    unsafe { gpu.launch(&kernel, len.div_ceil(BLOCK_SYMBOLS * UNPACK_THREADS) as u32, &arguments) }
}
