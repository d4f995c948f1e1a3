//! Sorts particles into cells, a thousand times, by replaying one captured graph: a memset, a
//! kernel of our own, a sort and a scan. On the CPU a host function stands in for the kernel.

use upsweep::module::{Arguments, Launch, Module, Program};
use upsweep::sort::{self, Order};
use upsweep::{Device, Op, Result, Stream, ViewMut, scan};

const PARTICLES: usize = 50_000;
const CELL_BITS: u32 = 10;
const CELLS: usize = 1 << CELL_BITS;
const STEPS: u64 = 1000;

const SOURCE: &str = r#"
extern "C" __global__ void count_cells(const unsigned *positions, unsigned particles, unsigned *counts) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < particles) atomicAdd(&counts[positions[i] >> (32 - CELL_BITS)], 1);
}"#;

fn cell_of(position: u32) -> usize {
    (position >> (32 - CELL_BITS)) as usize
}

/// `state` holds the positions, then a count for each cell.
fn count_cells(stream: &Stream, state: ViewMut<u32>) -> Result<()> {
    if stream.device().cuda_ordinal().is_none() {
        return stream.on_host_with(state, |state| {
            let (positions, counts) = state.split_at_mut(PARTICLES);
            positions.iter().for_each(|&position| counts[cell_of(position)] += 1);
        });
    }
    let program = Program::new("cells.cu", SOURCE).option(format!("-DCELL_BITS={CELL_BITS}"));
    let kernel = Module::compile(stream.device(), &program)?.function("count_cells")?;
    let (positions, counts) = state.split_at(PARTICLES)?;
    let arguments = Arguments::new().input(&positions).value(PARTICLES as u32).output(counts);
    // SAFETY: the kernel reads that many positions, and every position lies in a cell.
    unsafe { stream.launch(&kernel, Launch::covering(PARTICLES, 256), arguments) }
}

fn main() -> Result<()> {
    let device: Device = "auto".parse()?;
    let stream = device.stream()?;
    let mut state = stream.zeros::<u32>(PARTICLES + CELLS)?;
    let mut on_host = stream.pinned::<u32>(state.len())?;

    let capture = device.capture()?;
    capture.copy(&on_host, &mut state)?;
    capture.fill(state.slice_mut(PARTICLES..)?, 0)?;
    count_cells(&capture, (&mut state).into())?;
    sort::keys(&capture, state.slice_mut(..PARTICLES)?, Order::Ascending)?;
    scan::exclusive_in_place(&capture, state.slice_mut(PARTICLES..)?, Op::Add)?;
    capture.copy(&state, &mut on_host)?;
    let graph = capture.finish();
    print!("{}", graph.to_dot());
    let mut executable = graph.instantiate()?;

    let mut after_first = None;
    for step in 0..STEPS {
        // The particles crowd together more or less from step to step.
        let mut rng = fastrand::Rng::with_seed(step);
        let mut positions: Vec<u32> = (0..PARTICLES).map(|_| rng.u32(..) >> (step % 32)).collect();
        on_host.write()?[..PARTICLES].copy_from_slice(&positions);

        executable.replay(&stream)?;

        positions.sort_unstable();
        let starts = (0..CELLS)
            .map(|cell| positions.partition_point(|&position| cell_of(position) < cell) as u32);
        assert!(on_host.read()?.iter().copied().eq(positions.iter().copied().chain(starts)));
        assert_eq!(*after_first.get_or_insert(device.memory_usage()), device.memory_usage());
    }
    let held = device.memory_usage().live;
    println!("{STEPS} replays on {}: all right, holding {held} bytes throughout", device.name());
    Ok(())
}
