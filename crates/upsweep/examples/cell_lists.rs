//! Moves particles through a periodic box, and after each step sorts them into the cells of a grid,
//! as a search for neighbours needs. The step is captured once and replayed. Every device prints the
//! same.

use bytemuck::{Pod, Zeroable};
use upsweep::random::{Engine, Generator, Uniform};
use upsweep::sort::{self, Order};
use upsweep::{Custom, Device, Result, ViewMut, map, permute, search};

const PARTICLES: usize = 1 << 20;
/// Cells along each side of the unit box.
const SIDE: u32 = 32;
const CELLS: usize = SIDE.pow(3) as usize;
const STEPS: usize = 20;
const STEP_TIME: f32 = 0.01;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Particle {
    position: [f32; 3],
    velocity: [f32; 3],
}

const PARTICLE: &str = "struct Item { float position[3], velocity[3]; };";

fn moved(mut particle: Particle) -> Particle {
    for (position, velocity) in particle.position.iter_mut().zip(particle.velocity) {
        *position += velocity * STEP_TIME;
        *position -= position.floor();
    }
    particle
}

const MOVED: &str = "
    using Output = Item;
    struct Function {
        float time;
        Output operator()(Item particle) const {
            for (int axis = 0; axis < 3; ++axis) {
                particle.position[axis] += particle.velocity[axis] * time;
                particle.position[axis] -= floorf(particle.position[axis]);
            }
            return particle;
        }
    };";

fn cell(particle: Particle) -> u32 {
    particle
        .position
        .iter()
        .fold(0, |cell, position| cell * SIDE + (position * SIDE as f32) as u32 % SIDE)
}

const CELL: &str = "
    using Output = unsigned;
    struct Function {
        unsigned side;
        Output operator()(Item particle) const {
            unsigned cell = 0;
            for (float position : particle.position) cell = cell * side + unsigned(position * side) % side;
            return cell;
        }
    };";

fn main() -> Result<()> {
    let device = Device::best();
    let stream = device.stream()?;
    // SAFETY: the snippets read only their items and their fields, which have the Rust types.
    let (move_on, cell_of) = unsafe {
        (
            Custom::new(moved).with_cuda(&format!("{PARTICLE}{MOVED}"), STEP_TIME),
            Custom::new(cell).with_cuda(&format!("{PARTICLE}{CELL}"), SIDE),
        )
    };

    let (mut particles, mut unsorted) =
        (stream.zeros::<Particle>(PARTICLES)?, stream.zeros(PARTICLES)?);
    let numbers = ViewMut::from(&mut particles).cast::<f32>()?;
    Generator::new(&stream, Engine::Philox, 42)?.fill(&stream, numbers, Uniform::ClosedOpen)?;
    let (mut cells, mut order) = (stream.zeros::<u32>(PARTICLES)?, stream.zeros::<u32>(PARTICLES)?);
    let (mut every_cell, mut starts) = (stream.zeros(CELLS + 1)?, stream.zeros::<u32>(CELLS + 1)?);
    map::iota(&stream, &mut every_cell, 0)?;

    let step = device.capture()?;
    map::unary(&step, &particles, &move_on, &mut unsorted, Default::default())?;
    map::unary(&step, &unsorted, &cell_of, &mut cells, Default::default())?;
    map::iota(&step, &mut order, 0)?;
    sort::pairs(&step, &mut cells, &mut order, Order::Ascending)?;
    search::lower_bound(&step, &cells, &every_cell, &mut starts, Order::Ascending)?;
    permute::gather(&step, &unsorted, &order, &mut particles, Default::default())?;
    let mut step = step.finish().instantiate()?;
    (0..STEPS).try_for_each(|_| step.replay(&stream))?;

    let (particles, starts) = (particles.to_vec()?, starts.to_vec()?);
    let lists: Vec<_> =
        starts.windows(2).map(|ends| &particles[ends[0] as usize..ends[1] as usize]).collect();
    assert!(
        lists.iter().zip(0..).all(|(list, number)| list.iter().all(|&own| cell(own) == number))
    );
    assert_eq!(lists.iter().map(|list| list.len()).sum::<usize>(), PARTICLES);
    for number in [0, CELLS / 3, CELLS - 1] {
        println!(
            "cell {number}: {} particles, the first at {:?}",
            lists[number].len(),
            lists[number][0].position
        );
    }
    Ok(())
}
