//! How both back ends cut systems into tiles, which they solve in fast memory.
//!
//! Short systems share a tile, which is solved as one system with no ties between them, in one
//! pass. A long system has several tiles. A first pass eliminates all but each tile's first and
//! last unknown, which leaves a far smaller tridiagonal system. That is solved the same way, and a
//! second pass gets the other unknowns from it. All this is Gaussian elimination in another order,
//! so it is as stable on matrices that need no pivoting.

use bytemuck::NoUninit;

use super::Solve;
use crate::{Pitched, Result};

/// The addresses of the lower, main and upper diagonals, the right-hand sides and the solution.
pub(super) type Arrays = [u64; 5];
pub(super) const SOLUTION: usize = 4;

#[derive(Clone, Copy, PartialEq, NoUninit)]
#[repr(u64)]
pub(super) enum Step {
    /// Solves tiles of whole systems.
    Solve,
    /// Writes each tile's two equations of the reduced systems.
    Reduce,
    /// Solves each tile, given the solution of those.
    Finish,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub(super) struct Pass {
    pub arrays: Arrays,
    pub reduced: Arrays,
    pub tiling: Tiling,
    pub step: Step,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub(super) struct Tiling {
    pub size: usize,
    count: usize,
    pitch: usize,
    /// The most items in a tile.
    pub capacity: usize,
    systems_per_tile: usize,
    tiles_per_system: usize,
}

/// A range of the arrays. Its item `i` is an equation if `i % pitch < size`, and the last of its
/// system if that is `size - 1`.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    pub start: usize,
    pub len: usize,
    pub size: usize,
    pub pitch: usize,
}

impl Tiling {
    fn new(size: usize, count: usize, pitch: usize, capacity: usize) -> Self {
        let systems_per_tile = capacity.saturating_sub(size) / pitch + 1;
        Self {
            size,
            count,
            pitch,
            capacity,
            systems_per_tile,
            tiles_per_system: size.div_ceil(capacity),
        }
    }

    pub fn tiles(self) -> usize {
        self.count.div_ceil(self.systems_per_tile) * self.tiles_per_system
    }

    /// The length that the arrays have at least.
    pub fn span(self) -> usize {
        (self.count - 1) * self.pitch + self.size
    }

    pub fn tile(self, number: usize) -> Tile {
        let Self { size, count, pitch, capacity, systems_per_tile, tiles_per_system } = self;
        let system = number / tiles_per_system * systems_per_tile;
        let skipped = number % tiles_per_system * capacity;
        let len = (systems_per_tile.min(count - system) - 1) * pitch + size - skipped;
        Tile {
            start: system * pitch + skipped,
            len: len.min(capacity),
            size: (size - skipped).min(capacity + 1),
            pitch: pitch.min(capacity + 1),
        }
    }
}

/// The tilings of the caller's systems and of each reduction.
pub(super) struct Levels {
    tilings: arrayvec::ArrayVec<Tiling, 8>,
    item_bytes: usize,
}

impl Levels {
    /// `capacity` gives that of the tiles for systems of a size. It is at least 512, so each level
    /// is smaller by 8 bits.
    pub fn new(job: &Solve, capacity: impl Fn(usize) -> usize) -> Self {
        let tiling = |size, pitch| Tiling::new(size, job.systems.height(), pitch, capacity(size));
        let given = Some(job.systems).filter(|systems| systems.span() > 0);
        let first = given.map(|systems: Pitched| tiling(systems.width(), systems.pitch()));
        let reduced = |above: &Tiling| {
            let size = 2 * above.tiles_per_system;
            (size > 2).then(|| tiling(size, size))
        };
        Self {
            tilings: std::iter::successors(first, reduced).collect(),
            item_bytes: job.real.size(),
        }
    }

    pub fn tilings(&self) -> &[Tiling] {
        &self.tilings
    }

    fn array_bytes(&self, tiling: &Tiling) -> usize {
        (tiling.span() * self.item_bytes).next_multiple_of(256)
    }

    /// The memory for the reduced systems.
    pub fn scratch_bytes(&self) -> usize {
        self.tilings.iter().skip(1).map(|tiling| 5 * self.array_bytes(tiling)).sum()
    }

    /// Calls `run` for each pass, in order.
    pub fn run(
        &self,
        arrays: Arrays,
        scratch: u64,
        run: &mut dyn FnMut(Pass) -> Result<()>,
    ) -> Result<()> {
        self.run_from(&self.tilings, arrays, scratch, run)
    }

    fn run_from(
        &self,
        tilings: &[Tiling],
        arrays: Arrays,
        scratch: u64,
        run: &mut dyn FnMut(Pass) -> Result<()>,
    ) -> Result<()> {
        match *tilings {
            [] => Ok(()),
            [tiling] => run(Pass { arrays, reduced: [0; 5], tiling, step: Step::Solve }),
            [tiling, next, ..] => {
                let array = |index: usize| scratch + (index * self.array_bytes(&next)) as u64;
                let reduced = std::array::from_fn(array);
                run(Pass { arrays, reduced, tiling, step: Step::Reduce })?;
                self.run_from(&tilings[1..], reduced, array(5), run)?;
                run(Pass { arrays, reduced, tiling, step: Step::Finish })
            }
        }
    }
}
