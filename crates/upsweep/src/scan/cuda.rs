//! Launching `scan.cu`.

use bytemuck::NoUninit;

use super::Plan;
use crate::Result;
use crate::cuda::tile_fold::{TileShape, folds};
use crate::cuda::{Address, DeviceLength, Gpu, KernelSpec, Signals, Source, Target, embed, tune};
use crate::kernels::Coverage;
use crate::op::Fold;

static SOURCE: Source = Source { entry: c"scan", files: embed!["scan.cu"], cooperative: false };

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Arguments {
    input: Address,
    output: Address,
    length: DeviceLength,
    signals: Signals,
    seed: u64,
    exclusive: u32,
    backward: u32,
}

fn shape(fold: Fold) -> TileShape {
    TileShape {
        threads: tune("T", 256),
        rows: tune("R", 8),
        blocks_per_sm: tune("B", if fold.output.size() == 8 { 3 } else { 4 }),
        prefetch_bytes: tune("P", 4096) << 10,
        packed: fold.output,
    }
}

/// # Safety
/// `input` and `output` must hold `length.capacity` items of the plan's types, and be the same
/// array or not overlap.
pub(super) unsafe fn scan(
    gpu: &mut Gpu,
    plan: &Plan,
    input: Address,
    output: Address,
    length: DeviceLength,
) -> Result<()> {
    if length.capacity == 0 {
        return Ok(());
    }
    let shape = shape(plan.fold);
    let [kernel] = gpu.kernels([shape.spec(&SOURCE, gpu.target, plan.fold)])?;
    let (blocks, signals) = shape.prepare(gpu, length.capacity)?;
    let (exclusive, backward) = (plan.exclusive.into(), plan.backward.into());
    let arguments =
        Arguments { input, output, length, signals, seed: plan.seed.0, exclusive, backward };
    // SAFETY: the kernel stays within the caller's arrays and the signals sized for its grid.
    unsafe { gpu.launch(&kernel, blocks, &arguments) }
}

pub(crate) fn kernels(target: Target, coverage: Coverage) -> Vec<KernelSpec> {
    folds(coverage).into_iter().map(|fold| shape(fold).spec(&SOURCE, target, fold)).collect()
}
