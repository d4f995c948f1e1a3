//! Launching the inverse BWT's kernels.

use super::Links;
use crate::backend::cuda::{Address, Gpu, KernelSpec, Source, Target, embed};
use crate::base::{Result, mirrored};
use crate::composed::text::BwtOrder;

static REPEATS: Source = Source::new::<RepeatsArguments>(c"find_repeats", embed!["repeats.cu"]);
static LINK: Source = Source::new::<LinkArguments>(c"link_rows", embed!["link.cu"]);

const THREADS: usize = 256;

mirrored! {
    struct RepeatsArguments {
        arrays: [Address; 2] as [bytes, repeats],
        count: u64,
    }

    struct LinkArguments {
        arrays: [Address; 4] as [bytes, sources, successors, firsts],
        rows: u32,
        repeats: u32,
        index: u32,
        are_rotations: u32,
    }
}

/// # Safety
/// The arrays are `len` bytes, and a `u32` that holds `len`.
pub(super) unsafe fn find_repeats(gpu: &Gpu, arrays: [Address; 2], len: usize) -> Result<()> {
    let [kernel] = gpu.kernels([KernelSpec::new(&REPEATS, gpu.target, THREADS)])?;
    let blocks = kernel.resident_blocks.min(len.div_ceil(THREADS) as u32);
    // SAFETY: the kernel reads `len` bytes, and changes only the one word.
    unsafe { gpu.launch(&kernel, blocks, &RepeatsArguments { arrays, count: len as u64 }) }
}

/// # Safety
/// The arrays are the operands of `links`.
pub(super) unsafe fn link(gpu: &Gpu, links: Links, arrays: [Address; 4]) -> Result<()> {
    let Links { rows, repeats, index, order } = links;
    let [kernel] = gpu.kernels([KernelSpec::new(&LINK, gpu.target, THREADS)])?;
    let are_rotations = (order == BwtOrder::Rotations).into();
    let arguments = LinkArguments { arrays, rows, repeats, index, are_rotations };
    // SAFETY: a thread for each row writes that row, and the sources are indices of the bytes.
    unsafe { gpu.launch(&kernel, rows.div_ceil(THREADS as u32), &arguments) }
}

pub(in crate::composed::text) fn kernels(target: Target) -> Vec<KernelSpec> {
    [&REPEATS, &LINK].map(|source| KernelSpec::new(source, target, THREADS)).into()
}
