//! Launching `reduce.cu`, once for each level that a group of all the places would need. The numbers
//! were chosen on an H100.

use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::{Address, Gpu, KernelSpec, Source, Status, Target, embed};
use crate::base::{Error, Result, mirrored};
use crate::composed::group::job::{BAD_ORDER, Reduce};
use crate::parts::segments::BAD_OFFSETS;
use crate::primitives::reduction::ReductionPlan;
use crate::primitives::reduction::cuda::DeviceReduction;

static SOURCE: Source = Source::new::<Arguments>(
    c"reduce_groups",
    embed!["reduce.cu", "../../../primitives/reduction/cuda/reduction.cuh"],
);

const THREADS: usize = 128;
const LANES: usize = 32;
/// A team has a thread for so many rows of the average group.
const ROWS_PER_THREAD: usize = 8;
/// Sixteen-bit rows are bound by instructions unless a thread loads 16 bytes of each.
const NARROW_CELLS: usize = 8;
/// A chunk has 2^STEP_BITS steps.
const STEP_BITS: u32 = 5;

mirrored! {
    struct Arguments {
        reduction: DeviceReduction,
        arrays: [Address; 5] as [items, order, offsets, below, above],
        width: u64,
        rows: u64,
        windows: u64,
        tasks: u64,
        bands: u64,
        bad_offsets: Status,
        bad_order: Status,
        groups: u32,
        places: u32,
        lane_bits: u32,
        run_bits: u32,
        row_bits: u32,
        window_bits: u32,
        chunk_bits: u32,
        onto_output: u32,
    }
}

/// The rows that a thread loads in one step.
fn run(cells: usize) -> usize {
    (32 / cells).min(8)
}

fn most_cells(target: Target, plan: ReductionPlan) -> usize {
    let cells = plan.most_cells(target);
    if cells == 4 && plan.input.size() <= 2 { NARROW_CELLS } else { cells }
}

fn spec(target: Target, plan: ReductionPlan, cells: usize) -> KernelSpec {
    // As many as fit without spilling.
    let blocks_per_sm = match cells * plan.value_bytes() {
        ..=8 => 8,
        16 => 5,
        _ => 4,
    };
    plan.add_to(KernelSpec::new(&SOURCE, target.without_gain(), THREADS), cells)
        .number("RUN", run(cells))
        .number("STEP_BITS", STEP_BITS as usize)
        .number("BLOCKS_PER_SM", blocks_per_sm)
}

/// Groups whose rows are listed one group after another.
pub(super) struct Lists<'a> {
    pub job: &'a Reduce,
    pub items: Address,
    /// The row at each place, or null if the items are in that order.
    pub order: Address,
    pub offsets: Address,
    pub places: usize,
}

impl Lists<'_> {
    /// The items of a row that a thread takes.
    fn cells(&self, target: Target, plan: ReductionPlan, output: Address) -> usize {
        let most = most_cells(target, plan);
        let is_wide =
            self.job.width.is_multiple_of(most) && plan.is_aligned(most, [self.items, output]);
        if is_wide { most } else { 1 }
    }

    /// The kernel that gives the job's results.
    pub fn spec(&self, target: Target, output: Address) -> KernelSpec {
        let plan = self.job.plan.readable(target);
        spec(target, plan, self.cells(target, plan, output))
    }

    /// # Safety
    /// The arrays have the job's lengths and the plan's types. Any `means` lie as the output does.
    pub unsafe fn reduce(
        &self,
        gpu: &mut Gpu,
        plan: ReductionPlan,
        means: Address,
        output: Address,
    ) -> Result<()> {
        let (&Reduce { groups, rows, width, onto_output, .. }, places) = (self.job, self.places);
        if groups == 0 {
            return Ok(());
        }
        let cells = self.cells(gpu.target, plan, output);
        let [kernel] = gpu.kernels([spec(gpu.target, plan, cells)])?;
        let lanes = (width / cells).min(LANES).next_power_of_two();
        let bands = (width / cells).div_ceil(lanes);

        // A team is sized for the average group. Above, only long groups are left.
        let mut runs =
            (places / groups / ROWS_PER_THREAD).clamp(1, LANES / lanes).next_power_of_two();
        let (mut below, mut row_bits) = (0, 0);
        loop {
            let chunk_bits = (run(cells) * runs).ilog2() + STEP_BITS;
            let is_top = places <= 1 << (row_bits + chunk_bits);
            let totals = if is_top { 0 } else { 2 * (places >> (row_bits + chunk_bits)) + 3 };
            let [above] = gpu.scratch([totals * width * plan.value_bytes()])?;
            let window_bits = if row_bits == 0 { chunk_bits } else { row_bits };
            let windows = places.div_ceil(1 << window_bits);
            let tasks = windows + if row_bits == 0 { groups } else { 0 };
            let threads = tasks as u128 * (bands * lanes * runs) as u128;
            let blocks = i32::try_from(threads.div_ceil(THREADS as u128))
                .map_err(|_| Error::invalid("values", "are too many for one launch"))?;
            let arguments = Arguments {
                reduction: plan.on_device(means, output),
                arrays: [self.items, self.order, self.offsets, below, above],
                width: (width / cells) as u64,
                rows: rows as u64,
                windows: windows as u64,
                tasks: tasks as u64,
                bands: bands as u64,
                bad_offsets: gpu.status(BAD_OFFSETS)?,
                bad_order: gpu.status(BAD_ORDER)?,
                groups: groups as u32,
                places: places as u32,
                lane_bits: lanes.ilog2(),
                run_bits: runs.ilog2(),
                row_bits,
                window_bits,
                chunk_bits,
                onto_output: onto_output.into(),
            };
            // SAFETY: the kernel checks every offset and row, and a group within the places keeps its
            // totals within those of its level.
            unsafe { gpu.launch(&kernel, blocks as u32, &arguments) }?;
            if is_top {
                return Ok(());
            }
            (below, row_bits, runs) = (above, row_bits + chunk_bits, LANES / lanes);
        }
    }
}

pub(super) fn kernels(target: Target, coverage: Coverage) -> Vec<KernelSpec> {
    let forms = |(number, plan): (usize, ReductionPlan)| {
        let cells = [1, most_cells(target, plan)];
        coverage
            .pick([cells[number % 2]], cells)
            .into_iter()
            .map(move |cells| spec(target, plan, cells))
    };
    ReductionPlan::all(target, coverage).into_iter().enumerate().flat_map(forms).collect()
}
