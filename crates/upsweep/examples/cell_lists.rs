//! Moves particles through a periodic box, and after each step sorts them into the cells of a grid,
//! as a search for neighbours needs. Cells are numbered along a Morton curve, which keeps near ones near
//! in memory. The step is captured once and replayed. Every device prints the same.

use std::array;

use upsweep::expr::{Expr, func};
use upsweep::random::{Engine, Generator, Uniform};
use upsweep::sort::{self, Order};
use upsweep::{Device, Op, Result, ViewMut, histogram, map, permute, scan};

const PARTICLES: usize = 1 << 20;
/// Cells along each side of the unit box.
const SIDE: u32 = 32;
const CELLS: usize = SIDE.pow(3) as usize;
const STEPS: usize = 20;
const STEP_TIME: f32 = 0.01;

/// A position, and then a velocity.
type Particle<T> = [T; 6];

fn moved(mut particle: Particle<Expr<f32>>) -> Particle<Expr<f32>> {
    for axis in 0..3 {
        let position = particle[axis] + particle[axis + 3] * STEP_TIME;
        particle[axis] = position - position.floor();
    }
    particle
}

/// Puts two zeros after each of up to eight bits.
fn spread(mut bits: Expr<u32>) -> Expr<u32> {
    for (shift, mask) in [(8, 0xf00f), (4, 0xc30c3), (2, 0x249249)] {
        bits = (bits | bits << shift) & mask;
    }
    bits
}

fn cell(particle: Particle<Expr<f32>>) -> Expr<u32> {
    let [x, y, z] =
        array::from_fn(|axis| spread((particle[axis] * SIDE as f32).cast::<u32>() & (SIDE - 1)));
    x | y << 1 | z << 2
}

/// Whether a particle lies in a cell, by taking the cell's number apart bit by bit.
fn lies_in(particle: &Particle<f32>, cell: u32) -> bool {
    let along =
        |axis| (0..SIDE.ilog2()).map(|bit| (cell >> (3 * bit + axis) & 1) << bit).sum::<u32>();
    (0..3).all(|axis| (particle[axis as usize] * SIDE as f32) as u32 % SIDE == along(axis))
}

fn main() -> Result<()> {
    let device = Device::best();
    let stream = device.stream()?;
    let mut particles = stream.zeros::<Particle<f32>>(PARTICLES)?;
    let numbers = ViewMut::from(&mut particles).cast::<f32>()?;
    Generator::new(&stream, Engine::Philox, 42)?.fill(&stream, numbers, Uniform::ClosedOpen)?;
    let (mut unsorted, mut starts) = (stream.zeros(PARTICLES)?, stream.zeros::<u32>(CELLS + 1)?);
    let (mut cells, mut order) = (stream.zeros::<u32>(PARTICLES)?, stream.zeros::<u32>(PARTICLES)?);

    let advance = func(|particle| (moved(particle), cell(moved(particle))));
    let step = device.capture()?;
    map::evaluate(&step, advance.of(&particles), (&mut unsorted, &mut cells), Default::default())?;
    histogram::count(&step, &cells, &mut starts, Default::default())?;
    scan::exclusive_in_place(&step, &mut starts, Op::Add)?;
    sort::indices(&step, &cells, &mut order, Order::Ascending)?;
    permute::gather(&step, &unsorted, &order, &mut particles, Default::default())?;
    let mut step = step.finish().instantiate()?;
    (0..STEPS).try_for_each(|_| step.replay(&stream))?;

    let (particles, starts) = (particles.to_vec()?, starts.to_vec()?);
    let lists: Vec<_> =
        starts.windows(2).map(|ends| &particles[ends[0] as usize..ends[1] as usize]).collect();
    assert!(lists.iter().zip(0..).all(|(list, cell)| list.iter().all(|own| lies_in(own, cell))));
    assert_eq!(lists.iter().map(|list| list.len()).sum::<usize>(), PARTICLES);
    for cell in [0, CELLS / 3, CELLS - 1] {
        let list = lists[cell];
        println!("cell {cell}: {} particles, the first at {:?}", list.len(), &list[0][..3]);
    }
    Ok(())
}
