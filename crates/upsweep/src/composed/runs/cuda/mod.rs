//! Runs on a GPU. A key that differs from the one before starts a run, so finding them is a
//! compaction of those keys' places, which `find.cu` does in one pass. Lengths are the differences
//! of the places.
//!
//! Expanding goes back: a scan of the lengths gives the runs' ends, among which each output
//! searches for its run. The shapes and thresholds here were chosen on an H100.

use super::expand::{BAD_TOTAL, Expand};
use super::job::{Encode, Find};
use crate::backend::cuda::coverage::{Coverage, key_and_index_sizes};
use crate::backend::cuda::elementwise::Elementwise;
use crate::backend::cuda::tile_fold::prepare_lookback;
use crate::backend::cuda::{
    Address, DeviceLength, Gpu, KernelSpec, Signals, Source, Status, Target, embed,
};
use crate::base::key_map::Equality;
use crate::base::{ElementType, Result, mirrored};
use crate::primitives::scan;

static FIND: Source = Source::new::<FindArguments>(c"find_runs", embed!["find.cu"]);
static MEASURE: Source = Source::new::<MeasureArguments>(c"measure_runs", embed!["measure.cu"]);
static EXPAND: Source = Source::new::<ExpandArguments>(c"expand_runs", embed!["expand.cu"]);

const FIND_THREADS: usize = 256;
const FIND_TILE_ITEMS: usize = FIND_THREADS * 32;
/// How far ahead of its own tile a block asks L2 for keys, on cards whose L2 is large.
const PREFETCH_BYTES: usize = 2 << 20;

mirrored! {
    struct FindArguments {
        arrays: [Address; 4] as [keys, run_keys, count, offsets],
        length: DeviceLength,
        most_runs: u64,
        count_bytes: u64,
        equality: Equality,
        signals: Signals,
    }

    struct MeasureArguments {
        arrays: [Address; 2] as [offsets, lengths],
        runs: DeviceLength,
    }

    struct ExpandArguments {
        arrays: [Address; 4] as [ends, items, ranks, count],
        length: DeviceLength,
        output_len: u64,
        most_total: u64,
        wraps: Status,
    }
}

pub(crate) fn find_spec(target: Target, key_bytes: usize, offset_bytes: usize) -> KernelSpec {
    let prefetch_bytes = if target.has_large_shared_memory() { PREFETCH_BYTES } else { 0 };
    KernelSpec::new(&FIND, target, FIND_THREADS)
        .number("KEY_BYTES", key_bytes)
        .number("OFFSET_BYTES", offset_bytes)
        .number("BLOCKS_PER_SM", if target.has_large_shared_memory() { 6 } else { 3 })
        .number("PREFETCH_TILES", prefetch_bytes / (FIND_TILE_ITEMS * key_bytes))
}

fn measure_kernel(target: Target, offset_bytes: usize, length_bytes: usize) -> Elementwise {
    Elementwise::new(&MEASURE, target, offset_bytes, |spec| {
        spec.number("OFFSET_BYTES", offset_bytes).number("LENGTH_BYTES", length_bytes)
    })
}

fn expand_kernel(target: Target, index_bytes: usize) -> Elementwise {
    Elementwise::new(&EXPAND, target, index_bytes, |spec| spec.number("INDEX_BYTES", index_bytes))
}

/// # Safety
/// The operands are those that came with `job`, and `offsets` is null or has one more than `most_runs`.
pub(super) unsafe fn find(
    gpu: &mut Gpu,
    job: &Find,
    [keys, run_keys, count, stored]: [Address; 4],
    offsets: Address,
) -> Result<()> {
    let [kernel] = gpu.kernels([find_spec(gpu.target, job.key_bytes, job.offset_bytes())])?;
    let length = DeviceLength::new(job.length, stored);
    let (blocks, signals) =
        prepare_lookback(gpu, length.capacity, FIND_TILE_ITEMS, job.offset_bytes())?;
    let arguments = FindArguments {
        arrays: [keys, run_keys, count, offsets],
        length,
        most_runs: job.most_runs as u64,
        count_bytes: job.count_bytes as u64,
        equality: job.equality,
        signals,
    };
    // SAFETY: the kernel reads keys up to the length, and lists no more than `most_runs`.
    unsafe { gpu.launch(&kernel, blocks, &arguments) }
}

/// # Safety
/// The arrays are the offsets of so many runs, and room for their lengths.
pub(super) unsafe fn measure(
    gpu: &Gpu,
    job: &Encode,
    arrays: [Address; 2],
    runs: DeviceLength,
) -> Result<()> {
    let kernel = measure_kernel(gpu.target, job.find.offset_bytes(), job.length_bytes);
    // SAFETY: the kernel reads an offset more than the runs, and writes a length for each.
    unsafe { kernel.launch(gpu, runs.capacity, &MeasureArguments { arrays, runs }) }
}

/// # Safety
/// The arrays are the lengths, so many, and the items, ranks and count of `job`.
pub(super) unsafe fn expand(
    gpu: &mut Gpu,
    job: &Expand,
    [lengths, items, ranks, count]: [Address; 4],
    length: DeviceLength,
) -> Result<()> {
    let (output_len, wraps) = (job.output_len as u64, gpu.status(BAD_TOTAL)?);
    let index = if job.index_bytes == 4 { ElementType::U32 } else { ElementType::U64 };
    gpu.compose(|gpu| {
        let [ends] = gpu.scratch([length.capacity as usize * job.index_bytes])?;
        let arguments = ExpandArguments {
            arrays: [ends, items, ranks, count],
            length,
            output_len,
            most_total: job.most_total,
            wraps,
        };
        let kernel = expand_kernel(gpu.target, job.index_bytes);
        // SAFETY: there is an end for each length, and a search stays among them even if they fall.
        unsafe {
            scan::cuda::running_sums(gpu, index, [lengths, ends], length)?;
            kernel.launch(gpu, output_len.max(length.capacity), &arguments)
        }
    })
}

pub(crate) fn kernels(target: Target, coverage: Coverage) -> Vec<KernelSpec> {
    let finds = coverage.pick([(1, 8), (2, 4), (4, 4), (8, 4)], key_and_index_sizes());
    let measures = coverage.pick([(4, 4)], [(4, 4), (4, 8), (8, 4), (8, 8)]);
    let finds = finds.into_iter().map(|(key, offset)| find_spec(target, key, offset));
    let measures =
        measures.into_iter().map(|(offset, length)| measure_kernel(target, offset, length).spec);
    finds.chain(measures).chain([4, 8].map(|index| expand_kernel(target, index).spec)).collect()
}
