//! The CPU's passes. Tiles have fixed bounds, so the result does not depend on the number of
//! threads, and every instruction set does the same arithmetic.

mod lanes;
mod run;
mod tile;

use std::slice;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use self::lanes::Float;
use self::tile::{Room, address};
use super::Solve;
use super::passes::{Levels, Pass, Step, Tile};
use crate::cpu::{self, Cpu, SharedPtr, Simd};
use crate::error::Fault;
use crate::{ElementType, Result};

/// An array's part of a tile. The usual one keeps its rows in the L1 cache, and the largest, which
/// spares a system a second pass, in L2.
const USUAL_BYTES: usize = 16 << 10;
const LARGEST_BYTES: usize = 128 << 10;
/// The fewest equations for a worker: less is over before another thread has woken.
const WORKER_EQUATIONS: usize = 1 << 14;
/// With arrays this large, the solution would not stay in the last-level cache.
const STREAMING_BYTES: usize = 8 << 20;

/// # Safety
/// The arrays must have the job's type, and span its systems.
pub(super) unsafe fn solve(cpu: &mut Cpu, job: &Solve, arrays: [*mut u8; 5]) -> Result<()> {
    // SAFETY: the caller's contract. The lanes fill a cache line.
    unsafe {
        match job.real {
            ElementType::F32 => solve_as::<f32, 16>(cpu, job, arrays),
            _ => solve_as::<f64, 8>(cpu, job, arrays),
        }
    }
}

unsafe fn solve_as<T: Float, const N: usize>(
    cpu: &mut Cpu,
    job: &Solve,
    arrays: [*mut u8; 5],
) -> Result<()> {
    let [usual, largest] = [USUAL_BYTES, LARGEST_BYTES].map(|bytes| bytes / size_of::<T>());
    let levels = Levels::new(job, |size| if size <= largest { size.max(usual) } else { usual });
    let workers = |equations: usize| cpu.workers(equations / WORKER_EQUATIONS);
    let most_workers = workers(job.systems.span());
    let longest_tile = levels.tilings().iter().map(|tiling| tiling.tile(0).len).max().unwrap_or(0);
    // Three items of a row, and an unknown, for each equation.
    let room_bytes = 4 * longest_tile.next_multiple_of(N * N) * size_of::<T>();
    let rooms = SharedPtr::new(cpu.scratch(most_workers * room_bytes + levels.scratch_bytes())?);
    let reduced = rooms.get().wrapping_add(most_workers * room_bytes);

    let (simd, broke_down) = (cpu.simd, AtomicBool::new(false));
    let exposed = |array: *mut u8| array.expose_provenance() as u64;
    levels.run(arrays.map(exposed), exposed(reduced), &mut |pass| {
        let team = cpu.team(cpu.workers(pass.tiling.span() / WORKER_EQUATIONS));
        team.for_each_looking_ahead(pass.tiling.tiles(), &|worker, number, next| {
            let room = rooms.get().wrapping_add(worker * room_bytes);
            // SAFETY: the room is this worker's, and so is the tile.
            if !unsafe { run_tile::<T, N>(simd, &pass, number, next, room) } {
                broke_down.store(true, Relaxed);
            }
        });
        Ok(())
    })?;
    if broke_down.into_inner() { Err(Fault::Breakdown.into()) } else { Ok(()) }
}

/// Says whether the unknowns, if the pass gives any, are finite.
unsafe fn run_tile<T: Float, const N: usize>(
    simd: Simd,
    pass: &Pass,
    number: usize,
    next: Option<usize>,
    room: *mut u8,
) -> bool {
    let tile = pass.tiling.tile(number);
    let next = next.map_or(tile, |next| pass.tiling.tile(next)).start;
    let items = tile.len.next_multiple_of(N * N);
    // SAFETY: the caller vouches for the room and the tile.
    unsafe {
        let mut room = Room::<T, N> {
            rows: slice::from_raw_parts_mut(room.cast::<T>().add(items).cast(), items / N),
            unknowns: slice::from_raw_parts_mut(room.cast(), items),
        };
        let is_finite = simd.vectorize(
            #[inline(always)]
            || tile::run(simd, pass, number, next, &mut room),
        );
        if pass.step != Step::Reduce {
            store(simd, pass, tile, &room.unknowns[..tile.len]);
        }
        is_finite
    }
}

/// Copies a tile's unknowns to the solution, leaving out the padding.
unsafe fn store<T>(simd: Simd, pass: &Pass, tile: Tile, unknowns: &[T]) {
    let (size, pitch) =
        if tile.size == tile.pitch { (tile.len, tile.len) } else { (tile.size, tile.pitch) };
    let is_streamed = pass.tiling.span() * size_of::<T>() >= STREAMING_BYTES;
    for (index, system) in unknowns.chunks(pitch).enumerate() {
        let to = address::<T>(pass.arrays[4], tile.start + index * pitch).cast::<u8>();
        let (from, bytes) = (system.as_ptr().cast(), size.min(system.len()) * size_of::<T>());
        // SAFETY: the tile lies in the solution, and is the caller's own.
        unsafe {
            match is_streamed {
                true => cpu::stream_bytes(simd, from, to, bytes),
                false => to.copy_from_nonoverlapping(from, bytes),
            }
        }
    }
    cpu::finish_streaming();
}
