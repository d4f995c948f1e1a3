//! One pass over one tile. Each vector lane takes a run of its equations, so a vector's divisions
//! overlap. The ends of all the runs then make one short run, which a single lane takes.

use arrayvec::ArrayVec;

use super::cutter::Cutter;
use super::dominance::Dominance;
use super::lanes::{Float, Lanes, Register};
use super::passes::SOLUTION;
use super::run::{Elimination, Equation, Row, solve_ends};
use crate::backend::cpu::prefetch;
use crate::composed::tridiagonal::tiling::{Step, Tile};

/// The equations in the ends of a tile's runs, for the most lanes.
const MOST_ENDS: usize = 32;

/// `N` consecutive items of each of `N` runs, with a run in each lane.
type Square<R, const K: usize, const N: usize> = [Lanes<R, K>; N];

/// What the quick way has found out about its equations.
#[derive(Clone, Copy)]
pub struct Outcome {
    /// Whether the unknowns, if it gives any, are finite.
    pub is_finite: bool,
    /// Whether they surely need no pivoting, and are not singular.
    pub is_plain: bool,
}

/// A tile, cut into a run for each item of a cache line.
#[derive(Clone, Copy)]
pub struct Work<T> {
    pub step: Step,
    pub tile: Tile,
    pub starts_system: bool,
    /// A multiple of the number of runs, which may reach past the tile.
    pub run_len: usize,
    /// The starts of the five arrays' runs.
    pub arrays: [*mut T; 5],
    /// The same for the tile to prefetch.
    pub next: [*mut T; 5],
    /// The tile's two places in each array of the reduced systems, unless the step needs none.
    pub reduced: [*mut T; 5],
    /// Room for three items for each of the runs'.
    pub rows: *mut T,
}

impl<T: Float> Work<T> {
    /// Works with the `N` lanes of `K` registers.
    ///
    /// # Safety
    /// The fields must be as they say, and what is written the caller's own.
    #[inline(always)]
    pub unsafe fn run<R: Register<Item = T>, const K: usize, const N: usize>(self) -> Outcome {
        const { assert!(size_of::<Lanes<R, K>>() == N * size_of::<T>()) };
        // SAFETY: `rows` has three items for each of the runs', which lie in the arrays.
        let ((ends, is_plain), rows) = unsafe {
            let rows = std::slice::from_raw_parts_mut(self.rows.cast(), self.run_len);
            (self.eliminate::<R, K, N>(rows), rows)
        };
        let mut joined = Elimination::new(ends[0].lane(0));
        let mut joined_rows = ArrayVec::<_, MOST_ENDS>::new();
        for end in 1..2 * N {
            joined_rows.push(joined.push(ends[end % 2].lane(end / 2)));
        }

        let reduced = self.reduced.map(|array| array.cast::<[Lanes<T, 1>; 2]>());
        let [first, mut unknown] = match self.step {
            Step::Solve => solve_ends(joined.ends()),
            // SAFETY: a step that finishes has the tile's two places in the reduced solution.
            Step::Finish => unsafe { reduced[SOLUTION].read() },
            Step::Reduce => {
                let [first, last] =
                    joined.ends().map(|end| [end.lower, end.diagonal, end.upper, end.right]);
                for array in 0..SOLUTION {
                    // SAFETY: a step that reduces has the tile's two places in each array, and no
                    // other tile does.
                    unsafe { reduced[array].write([first[array], last[array]]) };
                }
                return Outcome { is_finite: true, is_plain };
            }
        };
        let mut known = [Lanes::of(|_| first.items()[0]), Lanes::of(|_| unknown.items()[0])];
        for end in (1..2 * N - 1).rev() {
            unknown = joined_rows[end - 1].unknown(first, unknown);
            known[end % 2].items_mut()[end / 2] = unknown.items()[0];
        }
        // SAFETY: the runs of the solution are this tile's own.
        Outcome { is_finite: unsafe { self.substitute::<R, K, N>(known, rows) }, is_plain }
    }

    /// Fills `rows`, but for the first, and gives the ends of each run and whether all are plain.
    #[inline(always)]
    unsafe fn eliminate<R: Register<Item = T>, const K: usize, const N: usize>(
        self,
        rows: &mut [Row<R, K>],
    ) -> ([Equation<R, K>; 2], bool) {
        let equation =
            |[lower, diagonal, upper, right]: &[Square<R, K, N>; 4], at: usize| Equation {
                lower: lower[at],
                diagonal: diagonal[at],
                upper: upper[at],
                right: right[at],
            };
        let mut both = [[[Lanes::splat(0); N]; 4]; 2];
        let [mut squares, mut coming] = both.each_mut();
        for eighth in 0..8 {
            // SAFETY: the first square lies within the runs.
            unsafe { self.load_eighth(0, eighth, squares) };
        }
        let mut cutter = Cutter::new(self.tile, self.run_len, self.starts_system);
        let mut dominance = Dominance::new();
        let mut run = Elimination::new(dominance.include(cutter.cut(equation(squares, 0))));

        // Each division waits for the one before. The next squares are loaded meanwhile.
        for (rows, start) in rows.as_chunks_mut::<N>().0.iter_mut().zip((0..).step_by(N)) {
            for eighth in 0..8 {
                if start + N < self.run_len {
                    // SAFETY: this square, too, starts within the runs.
                    unsafe { self.load_eighth(start + N, eighth, coming) };
                }
                for offset in 0..N / 8 {
                    let at = eighth * N / 8 + offset;
                    for array in &self.next[..SOLUTION] {
                        prefetch(array.wrapping_add((start + at) * N).cast());
                    }
                    if start + at > 0 {
                        rows[at] = run.push(dominance.include(cutter.cut(equation(squares, at))));
                    }
                }
            }
            run.check_ties();
            (squares, coming) = (coming, squares);
        }
        (run.ends(), dominance.is_plain())
    }

    /// Loads half of one of the four squares that begin `start` items into the runs.
    #[inline(always)]
    unsafe fn load_eighth<R: Register<Item = T>, const K: usize, const N: usize>(
        &self,
        start: usize,
        eighth: usize,
        squares: &mut [Square<R, K, N>; 4],
    ) {
        let (array, at) = (eighth / 2, eighth % 2 * N / 2);
        // SAFETY: the half square lies within the runs, and has the shape of its destination.
        unsafe {
            let from = self.arrays[array].add(start + at);
            let to = squares[array][at..].as_mut_ptr().cast();
            R::transpose_half((from, self.run_len), (to, N), N);
        }
    }

    /// Writes each run's unknowns, given its first and last, and says whether all are finite.
    #[inline(always)]
    unsafe fn substitute<R: Register<Item = T>, const K: usize, const N: usize>(
        self,
        [first, last]: [Lanes<R, K>; 2],
        rows: &mut [Row<R, K>],
    ) -> bool {
        (rows[0], rows[self.run_len - 1]) = (Row::known(first), Row::known(last));
        let (mut square, mut unknown) = ([last; N], last);
        let mut ahead = self.next[SOLUTION];
        for (index, rows) in rows.as_chunks::<N>().0.iter().enumerate().rev() {
            for at in (0..N).rev() {
                prefetch(ahead.cast());
                ahead = ahead.wrapping_add(N);
                unknown = rows[at].unknown(first, unknown);
                square[at] = unknown;
            }
            for at in [0, N / 2] {
                // SAFETY: the half square lies within the runs of the solution, which are this
                // tile's own.
                unsafe {
                    let from = square.as_mut_ptr().cast::<T>().add(at);
                    let to = self.arrays[SOLUTION].add(at * self.run_len + index * N);
                    R::transpose_half((from, N), (to, self.run_len), N);
                }
            }
        }
        // Whatever is not finite has spread to the last one computed, as a NaN at least.
        unknown.items().iter().all(|unknown| unknown.is_finite())
    }
}
