//! Launching `tridiagonal.cu`.

use bytemuck::NoUninit;

use super::Solve;
use super::passes::{Levels, Pass};
use crate::cuda::{Address, Gpu, KernelSpec, Source, Status, Target, embed};
use crate::error::Fault;
use crate::kernels::Coverage;
use crate::{ElementType, Result};

static SOURCE: Source = Source {
    entry: c"tridiagonal",
    files: embed!["tridiagonal.cu", "runs.cuh"],
    cooperative: false,
};

/// How far ahead of its own tile a block asks for another in L2.
const PREFETCH_BYTES: usize = 8 << 20;

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Arguments {
    pass: Pass,
    breakdown: Status,
}

#[derive(Clone, Copy)]
struct Shape {
    threads: usize,
    /// The equations of a thread.
    rows: usize,
    resident_blocks: usize,
}

impl Shape {
    /// The quickest on an H100. A tile that fills a multiprocessor is a little slower than small
    /// ones, unless they would be half empty or need a second pass.
    fn of(target: Target, real: ElementType, size: usize) -> Self {
        let shape = |threads, rows, resident_blocks| Self { threads, rows, resident_blocks };
        let [small, large] = match real {
            ElementType::F32 => [shape(256, 9, 4), shape(512, 17, 1)],
            _ => [shape(128, 9, 4), shape(512, 9, 1)],
        };
        let suits_large = (small.capacity() / 3..=large.capacity()).contains(&size);
        if suits_large && target.has_large_shared_memory() { large } else { small }
    }

    fn capacity(self) -> usize {
        self.threads * self.rows
    }

    fn spec(self, target: Target, real: ElementType) -> KernelSpec {
        // Each warp's part of each array may lie up to 16 bytes into its room.
        let bytes = 4 * (self.capacity() * real.size() + self.threads / 2);
        let ahead = if target.has_large_shared_memory() { PREFETCH_BYTES / bytes } else { 0 };
        KernelSpec::new(&SOURCE, target, self.threads)
            .shared_bytes(bytes)
            .name("REAL", real.name())
            .number("ROWS", self.rows)
            .number("RESIDENT_BLOCKS", self.resident_blocks)
            .number("PREFETCH_TILES", ahead)
    }
}

/// # Safety
/// The arrays must have the job's type, and span its systems.
pub(super) unsafe fn solve(gpu: &mut Gpu, job: &Solve, arrays: [Address; 5]) -> Result<()> {
    let target = gpu.target;
    let shape = |size| Shape::of(target, job.real, size);
    let kernel = |gpu: &Gpu, size| gpu.kernels([shape(size).spec(target, job.real)]);
    let levels = Levels::new(job, |size| shape(size).capacity());
    // Whatever can fail comes before the first launch.
    levels.tilings().iter().skip(1).try_for_each(|tiling| kernel(gpu, tiling.size).map(drop))?;
    let (scratch, breakdown) =
        (gpu.scratch(levels.scratch_bytes())?, gpu.status(Fault::Breakdown)?);
    levels.run(arrays, scratch, &mut |pass| {
        let [kernel] = kernel(gpu, pass.tiling.size)?;
        // SAFETY: the tiles lie in the pass's arrays, and no item is used as an index.
        unsafe { gpu.launch(&kernel, pass.tiling.tiles() as u32, &Arguments { pass, breakdown }) }
    })
}

pub(crate) fn kernels(target: Target, _: Coverage) -> Vec<KernelSpec> {
    let both_shapes = |real| [1, 4096].map(|size| Shape::of(target, real, size).spec(target, real));
    [ElementType::F32, ElementType::F64].into_iter().flat_map(both_shapes).collect()
}
