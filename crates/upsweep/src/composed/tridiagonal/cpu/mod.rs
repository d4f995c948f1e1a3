//! The CPU's passes. Tiles have fixed bounds, so the result does not depend on the number of
//! threads, and every instruction set does the same arithmetic.

mod cutter;
mod determinant;
mod dominance;
mod lanes;
mod passes;
mod repairs;
mod run;
mod system;
mod thomas;
mod tile;
#[cfg(target_arch = "x86_64")]
mod x86;

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m256, __m256d, __m512, __m512d};
use std::ptr::with_exposed_provenance_mut;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use self::lanes::Float;
use self::passes::{Arrays, Levels, Pass, SOLUTION};
use self::repairs::Repairs;
use self::tile::{Outcome, Work};
use super::job::Solve;
use super::tiling::{Step, Tile};
#[cfg(target_arch = "x86_64")]
use crate::backend::cpu::Simd;
use crate::backend::cpu::{CACHE_LINE, Cpu, SharedPtr};
use crate::base::{ElementType, Result};

/// An array's part of a tile. The largest, which spares a system a second pass, still fits the L2
/// cache.
const USUAL_BYTES: usize = 16 << 10;
const LARGEST_BYTES: usize = 128 << 10;
/// The fewest equations for a worker: less is over before another thread has woken.
const WORKER_EQUATIONS: usize = 1 << 14;
/// A worker's buffer, in arrays of its runs: three for the rows, and a stand-in for each of the five.
const BUFFER_ARRAYS: usize = 8;

/// [`Work::run`] with some instruction set.
type TileFunction<T> = unsafe fn(Work<T>) -> Outcome;

/// # Safety
/// The arrays must have the job's type, and span its systems.
pub(super) unsafe fn solve(cpu: &mut Cpu, job: &Solve, arrays: [*mut u8; 5]) -> Result<()> {
    // SAFETY: the caller's contract, and `simd` names only what the processor has.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        macro_rules! using {
            ($with:ident, $register:ty, $registers:literal, $lanes:literal) => {
                solve_by(cpu, job, arrays, |work| {
                    crate::backend::cpu::$with(
                        #[inline(always)]
                        move || work.run::<$register, $registers, $lanes>(),
                    )
                })
            };
        }
        match (cpu.simd, job.real) {
            #[cfg(target_arch = "x86_64")]
            (Simd::Avx512, ElementType::F32) => using!(with_avx512, __m512, 1, 16),
            #[cfg(target_arch = "x86_64")]
            (Simd::Avx512, _) => using!(with_avx512, __m512d, 1, 8),
            #[cfg(target_arch = "x86_64")]
            (Simd::Avx2, ElementType::F32) => using!(with_avx2, __m256, 2, 16),
            #[cfg(target_arch = "x86_64")]
            (Simd::Avx2, _) => using!(with_avx2, __m256d, 2, 8),
            (_, ElementType::F32) => solve_by(cpu, job, arrays, Work::run::<f32, 16, 16>),
            _ => solve_by(cpu, job, arrays, Work::run::<f64, 8, 8>),
        }
    }
}

unsafe fn solve_by<T: Float>(
    cpu: &mut Cpu,
    job: &Solve,
    arrays: [*mut u8; 5],
    function: TileFunction<T>,
) -> Result<()> {
    let repairs = Repairs::new(job, arrays);
    // SAFETY: the arrays span the systems and have type `T`, and the job has them to itself.
    unsafe {
        match job.systems.width() * job.systems.height() {
            0 => {}
            1..=thomas::MOST_EQUATIONS => solve_few::<T>(&repairs),
            _ => solve_in_tiles(cpu, &repairs, function)?,
        }
    }
    repairs.finish()
}

unsafe fn solve_few<T: Float>(repairs: &Repairs) {
    let mut ratios = [T::zeroed(); thomas::MOST_EQUATIONS];
    for number in 0..repairs.job.systems.height() {
        // SAFETY: this thread has all the systems, and the buffer has a place for each equation.
        unsafe {
            if repairs.doubts(thomas::solve(&mut repairs.system(number), &mut ratios)) {
                let mut buffer = [[T::zeroed(); 2]; thomas::MOST_EQUATIONS];
                repairs.make(number..number + 1, buffer.as_mut_ptr());
            }
        }
    }
}

unsafe fn solve_in_tiles<T: Float>(
    cpu: &mut Cpu,
    repairs: &Repairs,
    function: TileFunction<T>,
) -> Result<()> {
    let systems = repairs.job.systems;
    let [usual, largest] = [USUAL_BYTES, LARGEST_BYTES].map(|bytes| bytes / size_of::<T>());
    let capacity = |size: usize| if size <= largest { size.max(usual) } else { usual };
    let levels = Levels::new(repairs.job, capacity);
    let workers = cpu.workers(systems.span() / WORKER_EQUATIONS);
    // No tile outgrows its level's first.
    let longest = levels.tilings().iter().map(|tiling| padded_len::<T>(tiling.tile(0))).max();
    let buffer_bytes = BUFFER_ARRAYS * longest.unwrap_or(0) * size_of::<T>();
    let mut tiles = cpu.step();
    let [buffers, reduced] =
        tiles.scratch([workers * buffer_bytes, levels.scratch_bytes()])?.map(SharedPtr::from);

    let doubts_long_systems = AtomicBool::new(false);
    let exposed = |array: *mut u8| array.expose_provenance() as u64;
    let given = repairs.arrays.map(|array| exposed(array.get()));
    levels.run(given, exposed(reduced.get()), &mut |pass| {
        let team = tiles.team(workers.min(pass.tiling.span() / WORKER_EQUATIONS));
        team.for_each_looking_ahead(pass.tiling.tiles(), &|worker, number, next| {
            let buffer = buffers.get().wrapping_add(worker * buffer_bytes);
            // SAFETY: the buffer and the tile are this worker's, and a buffer holds several tiles.
            unsafe {
                let outcome =
                    run_tile(function, &pass, number, next.unwrap_or(number), buffer.cast());
                if pass.arrays == given && repairs.doubts(outcome) {
                    match pass.step {
                        Step::Solve => {
                            repairs.make::<T>(pass.tiling.systems_of(number), buffer.cast())
                        }
                        _ => doubts_long_systems.store(true, Relaxed),
                    }
                }
            }
        });
        Ok(())
    })?;

    if doubts_long_systems.into_inner() {
        let workers = workers.min(systems.height());
        let buffer_bytes =
            if repairs.job.pivots { systems.width() * size_of::<[T; 2]>() } else { 0 };
        let [buffers] = cpu.scratch([workers * buffer_bytes])?.map(SharedPtr::from);
        cpu.team(workers).for_each(systems.height(), &|worker, number| {
            let buffer = buffers.get().wrapping_add(worker * buffer_bytes);
            // SAFETY: the buffer and the system are this worker's.
            unsafe { repairs.make::<T>(number..number + 1, buffer.cast()) };
        });
    }
    Ok(())
}

fn lanes<T>() -> usize {
    CACHE_LINE / size_of::<T>()
}

/// The items in a tile's runs.
fn padded_len<T>(tile: Tile) -> usize {
    tile.len.next_multiple_of(lanes::<T>().pow(2))
}

/// Runs `function`, which reads and writes whole runs. Where those would reach past the arrays or
/// write to another's places, copies stand in.
unsafe fn run_tile<T: Float>(
    function: TileFunction<T>,
    pass: &Pass,
    number: usize,
    next: usize,
    buffer: *mut T,
) -> Outcome {
    let from = |arrays: Arrays, index: usize| {
        arrays.map(|array| with_exposed_provenance_mut::<T>(array as usize).wrapping_add(index))
    };
    let tile = pass.tiling.tile(number);
    let (given, len) = (from(pass.arrays, tile.start), padded_len::<T>(tile));
    let has_padding = tile.has_padding();
    let mut work = Work {
        step: pass.step,
        tile,
        starts_system: number.is_multiple_of(pass.tiling.tiles_per_system),
        run_len: len / lanes::<T>(),
        arrays: given,
        next: from(pass.arrays, pass.tiling.tile(next).start),
        reduced: from(pass.reduced, 2 * number),
        rows: buffer,
    };
    let stand_in = |array: usize| buffer.wrapping_add((BUFFER_ARRAYS - 1 - array) * len);

    // SAFETY: the tile lies in the arrays, and the caller vouches for the buffer.
    unsafe {
        if tile.start + len > pass.tiling.span() {
            for (array, input) in work.arrays[..SOLUTION].iter_mut().enumerate() {
                stand_in(array).copy_from_nonoverlapping(*input, tile.len);
                *input = stand_in(array);
            }
        }
        if pass.step == Step::Reduce || (len == tile.len && !has_padding) {
            return function(work);
        }
        work.arrays[SOLUTION] = stand_in(SOLUTION);
        let outcome = function(work);
        let (size, pitch) =
            if has_padding { (tile.size, tile.pitch) } else { (tile.len, tile.len) };
        for start in (0..tile.len).step_by(pitch) {
            given[SOLUTION]
                .add(start)
                .copy_from_nonoverlapping(stand_in(SOLUTION).add(start), size);
        }
        outcome
    }
}
