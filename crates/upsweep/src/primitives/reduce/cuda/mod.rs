//! The GPU's reduction: each block totals a tile, and the totals are combined.
//!
//! `reduce.cu` needs no second launch for that, because its last block learns the other tiles'
//! total from the scan's look-back. That also makes the order the documented tree's. The shapes and
//! thresholds here were chosen on an H100.

use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::tile_fold::{TileShape, folds};
use crate::backend::cuda::{
    Address, DeviceLength, Gpu, KernelSpec, Signals, Source, Target, embed,
};
use crate::base::op::{BuiltIn, Fold};
use crate::base::{ElementType, Op, Result, mirrored};
use crate::parts::program::{BoundExpression, DeviceInputs, INPUTS};

const FILES: &[(&str, &str)] = embed!["reduce.cu", "computed.cuh"];
static SOURCE: Source = Source::new::<Arguments>(c"reduce", FILES);
static FUSED: Source = Source::new::<FusedArguments>(c"reduce", FILES);

mirrored! {
    struct Arguments {
        input: Address,
        output: Address,
        length: DeviceLength,
        signals: Signals,
        seed: u64,
        of_nothing: u64,
    }

    struct FusedArguments {
        plain: Arguments as [],
        expression: DeviceInputs,
    }
}

fn shape(fold: Fold) -> TileShape {
    TileShape { threads: 512, rows: 8, blocks_per_sm: 2, packed: fold.input }
}

fn spec(shape: TileShape, target: Target, fold: Fold) -> KernelSpec {
    shape.spec(&SOURCE, target.without_gain(), fold)
}

/// # Safety
/// `input` must hold `length.capacity` items and `output` one, of the plan's types.
pub(super) unsafe fn reduce(
    gpu: &mut Gpu,
    plan: &BuiltIn,
    input: Address,
    output: Address,
    length: DeviceLength,
) -> Result<()> {
    let shape = shape(plan.fold).fit(gpu.target, plan.fold, length.capacity);
    let [kernel] = gpu.kernels([spec(shape, gpu.target, plan.fold)])?;
    let (blocks, signals) = shape.prepare(gpu, length.capacity)?;
    let (seed, of_nothing) = (plan.seed.0, plan.of_nothing.0);
    let arguments = Arguments { input, output, length, signals, seed, of_nothing };
    // SAFETY: the kernel stays within the caller's arrays and the signals sized for its grid.
    unsafe { gpu.launch(&kernel, blocks, &arguments) }
}

fn fused_spec(target: Target, fold: Fold, expression: &BoundExpression) -> (KernelSpec, TileShape) {
    // A pack has four items, whatever their type.
    let rows = expression.items_at_once(16).div_ceil(4);
    let shape = TileShape { threads: 512, rows, blocks_per_sm: 2, packed: ElementType::U32 };
    (expression.add_to(shape.spec(&FUSED, target, fold)), shape)
}

/// # Safety
/// The expression, which comes with its operands, must have `length.capacity` items and `output` one, of
/// the plan's types.
pub(super) unsafe fn reduce_fused(
    gpu: &mut Gpu,
    plan: &BuiltIn,
    (expression, inputs): (&BoundExpression, [Address; INPUTS]),
    output: Address,
    length: DeviceLength,
) -> Result<()> {
    let (spec, shape) = fused_spec(gpu.target, plan.fold, expression);
    let [kernel] = gpu.kernels([spec])?;
    let (blocks, signals) = shape.prepare(gpu, length.capacity)?;
    let (seed, of_nothing) = (plan.seed.0, plan.of_nothing.0);
    let plain = Arguments { input: 0, output, length, signals, seed, of_nothing };
    let arguments = FusedArguments { plain, expression: expression.on_device(inputs, &[]) };
    // SAFETY: the kernel stays within the caller's arrays and the signals sized for its grid.
    unsafe { gpu.launch(&kernel, blocks, &arguments) }
}

pub(crate) fn kernels(target: Target, coverage: Coverage) -> Vec<KernelSpec> {
    let specs = |fold| shape(fold).every_fit(target, fold).map(|shape| spec(shape, target, fold));
    let fused = [(ElementType::F32, ElementType::F32), (ElementType::U8, ElementType::U64)].map(
        |(input, output)| {
            fused_spec(
                target,
                Fold { input, output, op: Op::Add },
                &BoundExpression::sample(&[input.into()]),
            )
            .0
        },
    );
    folds(coverage).into_iter().flat_map(specs).chain(fused).collect()
}
