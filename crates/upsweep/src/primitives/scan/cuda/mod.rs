//! Launching `scan.cu`, and for the piece of a carry `join_earlier.cu`.

use super::ScanPlan;
use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::elementwise::Elementwise;
use crate::backend::cuda::tile_fold::{TileShape, folds, with_fold};
use crate::backend::cuda::{
    Address, DeviceLength, Gpu, KernelSpec, Signals, Source, Target, embed,
};
use crate::base::element::Scalar;
use crate::base::length::Length;
use crate::base::op::Fold;
use crate::base::{ElementType, Op, Result, mirrored};
use crate::parts::carry::Block;

static SOURCE: Source = Source::new::<Arguments>(c"scan", embed!["scan.cu"]);
static JOIN: Source = Source::new::<JoinArguments>(c"join_earlier", embed!["join_earlier.cu"]);

mirrored! {
    struct JoinArguments {
        prefixes: Address,
        length: u64,
        count: u64,
        blocks: [u64; 64],
    }

    struct Arguments {
        input: Address,
        output: Address,
        length: DeviceLength,
        signals: Signals,
        seed: u64,
        exclusive: u32,
        backward: u32,
    }
}

/// How far ahead of its own tile a block asks L2 for input, on cards whose L2 is large.
const PREFETCH_BYTES: usize = 6 << 20;

fn shape(target: Target, fold: Fold) -> TileShape {
    // Chosen on an H100, but for sums of `f32`: on an H200, more and smaller blocks hide their many
    // additions best.
    let sums_f32 = fold.input == ElementType::F32 && matches!(fold.op, Op::Add | Op::Mul);
    let (threads, rows, blocks_per_sm) = match fold.output.size() {
        _ if !target.has_large_shared_memory() => (128, 8, 3),
        8 => (256, 16, 3),
        _ if sums_f32 => (128, 16, 6),
        _ => (512, 8, 3),
    };
    TileShape { threads, rows, blocks_per_sm, packed: fold.output }
}

fn spec(shape: TileShape, target: Target, fold: Fold) -> KernelSpec {
    let prefetch_bytes = if target.has_large_shared_memory() { PREFETCH_BYTES } else { 0 };
    shape
        .spec(&SOURCE, target, fold)
        .shared_bytes(shape.items() * fold.input.size())
        .number("PREFETCH_TILES", prefetch_bytes / (shape.items() * fold.output.size()))
}

/// # Safety
/// `input` and `output` must hold `length.capacity` items of the plan's types, and be the same
/// array or not overlap.
pub(super) unsafe fn scan(
    gpu: &mut Gpu,
    plan: &ScanPlan,
    input: Address,
    output: Address,
    length: DeviceLength,
) -> Result<()> {
    if length.capacity == 0 {
        return Ok(());
    }
    let shape = shape(gpu.target, plan.fold).fit(gpu.target, plan.fold, length.capacity);
    let [kernel] = gpu.kernels([spec(shape, gpu.target, plan.fold)])?;
    let (blocks, signals) = shape.prepare(gpu, length.capacity)?;
    let (exclusive, backward) = (plan.exclusive.into(), plan.backward.into());
    let arguments =
        Arguments { input, output, length, signals, seed: plan.seed.0, exclusive, backward };
    // SAFETY: the kernel stays within the caller's arrays and the signals sized for its grid.
    unsafe { gpu.launch(&kernel, blocks, &arguments) }
}

/// [`scan`] of `len` items after the `earlier` blocks, the last of which has at least as many.
///
/// # Safety
/// As for [`scan`].
pub(super) unsafe fn scan_after(
    gpu: &mut Gpu,
    plan: &ScanPlan,
    earlier: &[Block],
    [input, output]: [Address; 2],
    len: usize,
) -> Result<()> {
    let length = DeviceLength::new(Length { capacity: len, stored_bytes: 0 }, 0);
    let seed = if earlier.is_empty() { plan.seed } else { plan.fold.op.identity(plan.fold.output) };
    let mut totals = earlier.iter().rev().map(|block| block.total.0).chain([plan.seed.0]);
    let (count, blocks) =
        (earlier.len() as u64 + 1, std::array::from_fn(|_| totals.next().unwrap_or(0)));
    let arguments = JoinArguments { prefixes: output, length: len as u64, count, blocks };
    // SAFETY: the caller's contract, and an index of 62 bits has fewer blocks before it than there is room for.
    unsafe {
        scan(gpu, &ScanPlan { seed, ..*plan }, input, output, length)?;
        if earlier.is_empty() {
            return Ok(());
        }
        joining(gpu.target, plan.fold.output, plan.fold.op).launch(gpu, len as u64, &arguments)
    }
}

fn joining(target: Target, output: ElementType, op: Op) -> Elementwise {
    Elementwise::new(&JOIN, target, output.size(), |spec| {
        with_fold(spec, Fold { input: output, output, op })
    })
}

/// An inclusive sum of unsigned items, as a step of another job.
///
/// # Safety
/// As for [`scan`].
pub(crate) unsafe fn running_sums(
    gpu: &mut Gpu,
    element: ElementType,
    [input, output]: [Address; 2],
    length: DeviceLength,
) -> Result<()> {
    let fold = Fold { input: element, output: element, op: Op::Add };
    let plan = ScanPlan { fold, seed: Scalar(0), exclusive: false, backward: false };
    // SAFETY: both arrays have this length, and the plan has their type.
    unsafe { scan(gpu, &plan, input, output, length) }
}

pub(crate) fn kernels(target: Target, coverage: Coverage) -> Vec<KernelSpec> {
    let specs =
        |fold| shape(target, fold).every_fit(target, fold).map(|shape| spec(shape, target, fold));
    let joins = [ElementType::F32, ElementType::F64]
        .map(|output| [Op::Add, Op::Mul].map(|op| joining(target, output, op).spec));
    folds(coverage).into_iter().flat_map(specs).chain(joins.into_iter().flatten()).collect()
}
