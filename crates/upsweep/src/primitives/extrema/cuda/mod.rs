//! The GPU's search for an extremum: a reduction of keys with their indices, in which ties go to
//! the lower index. `extremum.cu` does it in one launch. The shapes and thresholds here were chosen
//! on an H100.

use super::job::Extremum;
use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::tile_fold::prepare_lookback;
use crate::backend::cuda::{
    Address, DeviceLength, Gpu, KernelSpec, Signals, Source, Target, embed,
};
use crate::base::key_map::KeyMap;
use crate::base::{Result, mirrored};

static SOURCE: Source = Source::new::<Arguments>(c"find_extremum", embed!["extremum.cu"]);

const THREADS: usize = 256;
/// The packs of a thread.
const ROWS: usize = 32;
const PACK_BYTES: usize = 16;

mirrored! {
    struct Arguments {
        arrays: [Address; 2] as [keys, index],
        length: DeviceLength,
        map: KeyMap,
        index_bytes: u64,
        signals: Signals,
    }
}

fn spec(target: Target, key_bytes: usize) -> KernelSpec {
    KernelSpec::new(&SOURCE, target, THREADS).number("KEY_BYTES", key_bytes).number("ROWS", ROWS)
}

/// # Safety
/// The arrays are the keys, of this length, and the index of `job`.
pub(super) unsafe fn find(
    gpu: &mut Gpu,
    job: &Extremum,
    arrays: [Address; 2],
    length: DeviceLength,
) -> Result<()> {
    let [kernel] = gpu.kernels([spec(gpu.target, job.key_bytes)])?;
    let tile_items = THREADS * ROWS * PACK_BYTES / job.key_bytes;
    let (blocks, signals) =
        prepare_lookback(gpu, length.capacity, tile_items, size_of::<[u64; 2]>())?;
    let arguments =
        Arguments { arrays, length, map: job.map, index_bytes: job.index_bytes as u64, signals };
    // SAFETY: the kernel reads keys up to the length, and writes one index.
    unsafe { gpu.launch(&kernel, blocks, &arguments) }
}

pub(crate) fn kernels(target: Target, _: Coverage) -> Vec<KernelSpec> {
    [1, 2, 4, 8].map(|key_bytes| spec(target, key_bytes)).into()
}
