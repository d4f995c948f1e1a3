//! The passes over a batch. The first over a long system leaves two equations of each tile, which
//! make a far smaller tridiagonal system. That is solved the same way, and a second pass gets the
//! other unknowns from it. All this is Gaussian elimination in another order, so it is as stable on
//! matrices that need no pivoting.

use crate::base::Result;
use crate::composed::tridiagonal::job::Solve;
use crate::composed::tridiagonal::tiling::{Step, Tiling};
use crate::runtime::Pitched;

/// The addresses of the lower, main and upper diagonals, the right-hand sides and the solution.
pub(super) type Arrays = [u64; 5];
pub(super) const SOLUTION: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub arrays: Arrays,
    pub reduced: Arrays,
    pub tiling: Tiling,
    pub step: Step,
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
