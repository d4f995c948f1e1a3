//! Launching `copy_words.cu` and `transpose.cu`. Their shapes were chosen on an H100.

use super::walk::{DeviceAxis, DeviceWalk, at_origins, blocks};
use crate::backend::cuda::coverage::WORD_SIZES;
use crate::backend::cuda::elementwise::Elementwise;
use crate::backend::cuda::{Address, Gpu, KernelSpec, Source, Target, embed};
use crate::base::{Result, mirrored};
use crate::primitives::axis::copy::Words;
use crate::primitives::axis::walk::Axis;

static COPY: Source =
    Source::new::<CopyArguments>(c"copy_words", embed!["copy_words.cu", "walk.cuh"]);
static TRANSPOSE: Source =
    Source::new::<TransposeArguments>(c"transpose", embed!["transpose.cu", "walk.cuh"]);

const THREADS: usize = 256;
/// What a thread of a transpose moves.
const TRANSPOSED_BYTES: usize = 32;

mirrored! {
    struct CopyArguments {
        arrays: [Address; 2] as [input, output],
        walk: DeviceWalk,
        count: u64,
    }

    struct TransposeArguments {
        arrays: [Address; 2] as [input, output],
        tiles: DeviceWalk,
        read: DeviceAxis,
        written: DeviceAxis,
        read_bits: u64,
    }
}

fn copy_kernel(target: Target, bytes: usize) -> Elementwise {
    Elementwise::with_rows(&COPY, target, (64 / bytes).min(8), |spec| {
        spec.number("WORD_BYTES", bytes)
    })
}

/// The words of a thread.
fn rows(bytes: usize) -> usize {
    (TRANSPOSED_BYTES / bytes.max(2)).max(4)
}

fn transpose_spec(target: Target, bytes: usize) -> KernelSpec {
    KernelSpec::new(&TRANSPOSE, target.without_gain(), THREADS)
        .number("WORD_BYTES", bytes)
        .number("ROWS", rows(bytes))
}

/// # Safety
/// The walk lies within the arrays, which are apart, and meets no word of the output twice.
pub(in crate::primitives::axis) unsafe fn copy(
    gpu: &Gpu,
    words: Words,
    arrays: [Address; 2],
) -> Result<()> {
    let (transposed, Words { bytes, mut walk }) = (words.transposed_axis(), words);
    let (arrays, tile_words) =
        (at_origins(arrays, walk.origins, [bytes; 2]), THREADS * rows(bytes));
    // Small matrices would leave a tile nearly empty, and lie in the cache anyway.
    let Some(axis) =
        transposed.filter(|&it| walk.axes[it].len * walk.axes[0].len >= tile_words / 4)
    else {
        let arguments = CopyArguments {
            arrays,
            count: walk.len() as u64,
            walk: walk.axes.into_iter().collect(),
        };
        // SAFETY: the kernel copies just the walk's words.
        return unsafe { copy_kernel(gpu.target, bytes).launch(gpu, arguments.count, &arguments) };
    };
    let (read, written) = (walk.take(axis), walk.take(0));
    let square = 1 << (tile_words.ilog2() / 2);
    let width = (tile_words / written.len.next_power_of_two())
        .max(square)
        .min(read.len.next_power_of_two());
    let in_tiles = |axis: Axis, side: usize| Axis {
        len: axis.len.div_ceil(side),
        strides: axis.strides.map(|it| it.wrapping_mul(side as isize)),
    };
    let tiles = [in_tiles(read, width), in_tiles(written, tile_words / width)];
    let blocks = blocks(tiles[0].len * tiles[1].len * walk.len())?;
    let arguments = TransposeArguments {
        arrays,
        tiles: tiles.into_iter().chain(walk.axes).collect(),
        read: read.into(),
        written: written.into(),
        read_bits: width.ilog2().into(),
    };
    let [kernel] = gpu.kernels([transpose_spec(gpu.target, bytes)])?;
    // SAFETY: the tiles cover the walk, and the kernel leaves out what lies beyond its two axes.
    unsafe { gpu.launch(&kernel, blocks, &arguments) }
}

pub(super) fn kernels(target: Target) -> impl Iterator<Item = KernelSpec> {
    WORD_SIZES
        .into_iter()
        .flat_map(move |bytes| [copy_kernel(target, bytes).spec, transpose_spec(target, bytes)])
}
