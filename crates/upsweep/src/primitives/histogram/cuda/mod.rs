//! The GPU's histogram: clear the counts, and add one to a count for each item, atomically.
//!
//! Additions to one word take turns. So where the bins fit, `histogram.cu` counts in several copies
//! in shared memory, and adds those to the counts at the end. Where they do not, it does that for the
//! bins of a sample. The shapes and thresholds here were
//! chosen on an H100.

use super::job::{BAD_BIN, Histogram};
use crate::backend::cuda::coverage::{Coverage, key_and_index_sizes};
use crate::backend::cuda::{Address, DeviceLength, Gpu, KernelSpec, Source, Status, Target, embed};
use crate::base::{Result, mirrored};
use crate::parts::program::{BoundExpression, DeviceInputs, INPUTS};

static SOURCE: Source = Source::new::<Arguments>(c"histogram", embed!["histogram.cu"]);
static FUSED: Source = Source::new::<FusedArguments>(c"histogram", embed!["histogram.cu"]);

const THREADS: usize = 1024;
/// The bins that a block loads at a time.
const TILE_BYTES: u64 = THREADS as u64 * 64;
const SLOTS: usize = 12 << 10;
const MOST_COPIES: usize = 32;
/// A block counts in 32 bits.
const MOST_BLOCK_ITEMS: u64 = 1 << 31;

mirrored! {
    struct Arguments {
        arrays: [Address; 2] as [bins, counts],
        length: DeviceLength,
        reachable: u64,
        copy_bits: u64,
        bad_bin: Status,
    }

    struct FusedArguments {
        plain: Arguments as [],
        expression: DeviceInputs,
    }
}

fn spec(
    target: Target,
    bin_bytes: usize,
    count_bytes: usize,
    is_shared: bool,
    expression: Option<&BoundExpression>,
) -> KernelSpec {
    let spec = match expression {
        None => KernelSpec::new(&SOURCE, target, THREADS),
        Some(it) => it
            .add_to(KernelSpec::new(&FUSED, target, THREADS))
            .number("FUSED_BATCH", it.items_at_once(8)),
    };
    spec.shared_bytes(size_of::<u32>() * if is_shared { SLOTS } else { 1 })
        .number("BIN_BYTES", bin_bytes)
        .number("COUNT_BYTES", count_bytes)
        .number("IS_SHARED", is_shared.into())
}

/// # Safety
/// The arrays are the bins, of this length, and the counts of `job`. An expression, which comes with its
/// operands, stands for the bins.
pub(super) unsafe fn count(
    gpu: &Gpu,
    job: &Histogram,
    arrays: [Address; 2],
    expression: Option<(&BoundExpression, [Address; INPUTS])>,
    length: DeviceLength,
) -> Result<()> {
    let copies = (SLOTS / (job.reachable + 1)).min(MOST_COPIES);
    let spec =
        spec(gpu.target, job.bin_bytes, job.count_bytes, copies > 0, expression.map(|it| it.0));
    let [kernel] = gpu.kernels([spec])?;
    let tiles = (length.capacity * job.bin_bytes as u64).div_ceil(TILE_BYTES);
    let blocks =
        tiles.min(kernel.resident_blocks.into()).max(1 + length.capacity / MOST_BLOCK_ITEMS);
    let arguments = Arguments {
        arrays,
        length,
        reachable: job.reachable as u64,
        copy_bits: copies.max(1).ilog2().into(),
        bad_bin: gpu.status(BAD_BIN)?,
    };
    // SAFETY: the caller's contract, and the kernel leaves out bins that have no count.
    unsafe {
        gpu.clear(arrays[1], job.counts * job.count_bytes / 4)?;
        let Some((expression, inputs)) = expression else {
            return gpu.launch(&kernel, blocks as u32, &arguments);
        };
        let expression = expression.on_device(inputs, &[]);
        gpu.launch(&kernel, blocks as u32, &FusedArguments { plain: arguments, expression })
    }
}

pub(crate) fn kernels(target: Target, coverage: Coverage) -> Vec<KernelSpec> {
    let variants = coverage.pick(
        [(1, 4, true), (2, 8, false), (4, 4, true), (8, 8, true)],
        key_and_index_sizes().flat_map(|(bin, count)| [(bin, count, false), (bin, count, true)]),
    );
    let fused =
        spec(target, 2, 4, true, Some(&BoundExpression::sample(&[upsweep_expr::Type::I16])));
    variants
        .into_iter()
        .map(|(bin, count, is_shared)| spec(target, bin, count, is_shared, None))
        .chain([fused])
        .collect()
}
