//! Launching the generators' kernels. A fill is one launch, whose grid covers the most that its
//! length can touch from any position, because only the device knows the position. Another goes
//! before it if the offset may still be owed.

mod kernels;

pub(crate) use self::kernels::kernels;
use self::kernels::{MOST_PIECES, SEED_LANES_THREADS, THREADS, WARP};
use super::header::Header;
use super::lanes::{self, Jump, Recurrence};
use super::options::Layout;
use super::sampler::Parameters;
use super::work::{DrawValues, Md5, SeedLanes};
use super::{mt19937, mtgp32, philox, sobol};
use crate::backend::cuda::{Address, Gpu, KernelSpec, Status};
use crate::base::{Mirrored, Result, mirrored};

mirrored! {
    struct SeedLanesArguments {
        header: Header,
        shared: Address,
        planes: Address,
        jumps: Address,
        seed_step: u64,
        offset: Jump,
    }

    struct StartArguments {
        header: Header,
        shared: Address,
        counters: Address,
        lanes: u64,
    }

    struct SpreadArguments {
        lanes: Address,
        jump: Address,
    }

    struct SkipArguments {
        shared: Address,
        lanes: Address,
        item_values: u32,
        draw_values: u32,
        value_words: u32,
        draw_code: u32,
        keeps_spare: u64,
    }

    /// `FillArguments` of `fill.cuh`.
    struct FillArguments {
        output: Address,
        len: u64,
        items: u64,
        cursor_step: u32,
        period: u32,
        shared: Address,
        lanes: Address,
        constants: Address,
        table: Address,
        parameters: Parameters,
    }

    struct PhiloxArguments {
        fill: FillArguments,
        across: u32,
        down: u32,
        group_ends: u64,
    }

    struct LanesArguments {
        fill: FillArguments,
        piece_draws: u64,
        walks: u64,
        jumps: [Jump; MOST_PIECES],
    }

    struct SobolArguments {
        fill: FillArguments,
        tiles: u32,
        first_dimension: u32,
        dimensions: u32,
        has_last_point: u32,
        exhausted: Status,
    }

    struct Md5Arguments {
        md5: Md5,
        output: Address,
    }
}

/// # Safety
/// As for [`Gpu::launch`].
unsafe fn launch(
    gpu: &Gpu,
    spec: KernelSpec,
    blocks: usize,
    arguments: &impl Mirrored,
) -> Result<()> {
    let [kernel] = gpu.kernels([spec])?;
    // SAFETY: this is the kernel that `spec` names, for which the arguments are sound.
    unsafe { gpu.launch(&kernel, blocks as u32, arguments) }
}

/// # Safety
/// The operands must be the buffers of a generator with the job's layout.
pub(super) unsafe fn seed(gpu: &Gpu, job: &SeedLanes, operands: [Address; 3]) -> Result<()> {
    let [shared, lanes, constants] = operands;
    if let Layout::Lanes(shape) = job.layout {
        let arguments = SeedLanesArguments {
            header: job.header,
            shared,
            planes: lanes,
            jumps: constants,
            seed_step: shape.seed_step,
            offset: shape.offset_jump(job.header.position),
        };
        let spec = kernels::seed_lanes(gpu.target, shape);
        // SAFETY: there is a thread for each lane, and a jump for each digit of its number.
        return unsafe { launch(gpu, spec, shape.lanes / SEED_LANES_THREADS, &arguments) };
    }

    let counters = if matches!(job.layout, Layout::Philox) { philox::LANES } else { 0 };
    let arguments =
        StartArguments { header: job.header, shared, counters: lanes, lanes: counters as u64 };
    // SAFETY: the kernel writes the header and that many counters.
    unsafe { launch(gpu, kernels::start(gpu.target), (counters / THREADS).max(1), &arguments) }?;

    if matches!(job.layout, Layout::Mt19937) {
        for level in 0..mt19937::JUMPS.len() {
            let jump = constants + (level * mt19937::STATE_WORDS * size_of::<u32>()) as Address;
            // SAFETY: a level doubles the known lanes, and the last one reaches all of them.
            unsafe {
                launch(
                    gpu,
                    kernels::spread_mt19937(gpu.target),
                    1 << level,
                    &SpreadArguments { lanes, jump },
                )
            }?;
        }
    }
    Ok(())
}

/// # Safety
/// The addresses must be those of a generator with the job's layout.
unsafe fn skip_offset(gpu: &Gpu, job: &DrawValues, shared: Address, lanes: Address) -> Result<()> {
    let (spec, blocks) = match job.layout {
        Layout::Philox => (kernels::skip_philox(gpu.target), philox::LANES / THREADS),
        Layout::Lanes(shape) => {
            (kernels::skip_lanes(gpu.target, shape), shape.lanes / SEED_LANES_THREADS)
        }
        _ => return Ok(()),
    };
    let draw = job.sampler.draw();
    let arguments = SkipArguments {
        shared,
        lanes,
        item_values: job.item_values as u32,
        draw_values: draw.values as u32,
        value_words: draw.value_words as u32,
        draw_code: draw.code(),
        keeps_spare: lanes::keeps_spare(&job.sampler).into(),
    };
    // SAFETY: there is a thread for each lane.
    unsafe { launch(gpu, spec, blocks, &arguments) }
}

/// # Safety
/// The operands must be the buffers of a generator with the job's layout, the table that its
/// sampler describes, and room for its values.
pub(super) unsafe fn fill(gpu: &Gpu, job: &DrawValues, operands: [Address; 5]) -> Result<()> {
    let [shared, lanes, constants, table, output] = operands;
    if job.may_owe_offset {
        // SAFETY: these are the header and the lanes of a generator with the job's layout.
        unsafe { skip_offset(gpu, job, shared, lanes) }?;
    }
    if job.len == 0 {
        return Ok(());
    }
    let (items, period) = (job.items(false), job.layout.period());
    let fill = FillArguments {
        output,
        len: job.len as u64,
        items: items as u64,
        cursor_step: (items % period) as u32,
        period: period as u32,
        shared,
        lanes,
        constants,
        table,
        parameters: job.sampler.parameters,
    };
    let spec = kernels::fill(gpu.target, job.layout, &job.sampler);
    // SAFETY: each kernel stays within the operands, for any cursor below the period.
    unsafe {
        match job.layout {
            Layout::Philox => {
                let (blocks, arguments) = plan_philox(job, fill);
                launch(gpu, spec, blocks, &arguments)
            }
            Layout::Lanes(shape) => {
                let (blocks, arguments) = plan_lanes(job, shape, fill);
                launch(gpu, spec, blocks, &arguments)
            }
            Layout::Mtgp32 { lanes } => {
                launch(gpu, spec, most_touched(job.len, mtgp32::CHUNK).min(lanes), &fill)
            }
            Layout::Mt19937 => {
                launch(gpu, spec, mt19937::LANES * mt19937::TURN / kernels::MT19937_THREADS, &fill)
            }
            Layout::Sobol(shape) => {
                let (blocks, arguments) =
                    plan_sobol(job, shape, fill, gpu.status_of_part(sobol::EXHAUSTED)?);
                launch(gpu, spec, blocks, &arguments)
            }
        }
    }
}

/// The most aligned runs of `run` items that `len` consecutive ones can reach into.
fn most_touched(len: usize, run: usize) -> usize {
    (len + run - 1).div_ceil(run)
}

fn plan_philox(job: &DrawValues, fill: FillArguments) -> (usize, PhiloxArguments) {
    let groups = most_touched(job.len, philox::GROUP_VALUES);
    let tile_lanes = THREADS / philox::blocks_per_group(&job.sampler);
    let across = groups.min(philox::LANES).div_ceil(tile_lanes);
    let down = groups.div_ceil(philox::LANES * kernels::philox_rows(&job.sampler));
    let arguments = PhiloxArguments {
        fill,
        across: across as u32,
        down: down as u32,
        group_ends: job.group_ends.0,
    };
    (across * down, arguments)
}

fn plan_lanes(
    job: &DrawValues,
    shape: lanes::Shape,
    fill: FillArguments,
) -> (usize, LanesArguments) {
    let (columns, pieces) = kernels::lanes_tile(shape);
    let rows_per_draw = if lanes::keeps_spare(&job.sampler) { 2 } else { 1 };
    let most_items = job.items(job.may_owe_offset && job.sampler.values() == 2);
    let draws = most_items.div_ceil(shape.lanes * rows_per_draw);
    let walks = draws <= kernels::LEAST_PIECE_DRAWS && shape.recurrence == Recurrence::Xorwow;
    let piece_draws = match walks {
        true => draws.div_ceil(kernels::WALKING_PIECES),
        false => draws.div_ceil(pieces).max(kernels::LEAST_PIECE_DRAWS),
    };
    let mut jumps = [Jump::default(); MOST_PIECES];
    if !walks && draws > piece_draws {
        let multiples = shape.recurrence.multiples((piece_draws * job.sampler.words()) as u128);
        let needed = jumps[..draws.div_ceil(piece_draws)].iter_mut();
        needed.zip(multiples).for_each(|(jump, multiple)| *jump = multiple);
    }
    let arguments =
        LanesArguments { fill, piece_draws: piece_draws as u64, walks: walks.into(), jumps };
    (most_items.min(shape.lanes).div_ceil(columns), arguments)
}

fn plan_sobol(
    job: &DrawValues,
    shape: sobol::Shape,
    fill: FillArguments,
    exhausted: Status,
) -> (usize, SobolArguments) {
    let row_points = WARP * 16 / job.sampler.value_bytes();
    let tiles = most_touched(job.items(false), row_points).div_ceil(kernels::SOBOL_ROWS);
    let arguments = SobolArguments {
        fill,
        tiles: tiles as u32,
        first_dimension: shape.first_dimension as u32,
        dimensions: shape.dimensions as u32,
        has_last_point: job.has_last_point.into(),
        exhausted,
    };
    ((tiles * shape.dimensions).div_ceil(THREADS / WARP), arguments)
}

/// # Safety
/// `output` must have room for the job's words.
pub(super) unsafe fn md5(gpu: &Gpu, job: Md5, output: Address) -> Result<()> {
    if job.len == 0 {
        return Ok(());
    }
    let arguments = Md5Arguments { md5: job, output };
    let blocks = (job.len as usize).div_ceil(4 * THREADS);
    // SAFETY: the kernel drops the words that lie beyond the output.
    unsafe { launch(gpu, kernels::md5(gpu.target), blocks, &arguments) }
}
