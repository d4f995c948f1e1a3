//! One pass over one tile. Each vector lane takes a run of its equations, so a vector's divisions
//! overlap. The ends of all the runs then make one short run, which a single lane takes.

use std::mem::MaybeUninit;
use std::ptr::with_exposed_provenance_mut;

use super::lanes::{Float, Lanes, transpose};
use super::run::{Equation, Row, Run, solve_ends};
use crate::cpu::{Simd, prefetch};
use crate::tridiagonal::passes::{Pass, Step, Tile};

/// The equations in the ends of a tile's runs, for the most lanes.
const MOST_ENDS: usize = 32;

pub fn address<T>(array: u64, index: usize) -> *mut T {
    with_exposed_provenance_mut::<T>(array as usize).wrapping_add(index)
}

/// A worker's memory for a tile of `N` runs.
pub struct Room<'a, T, const N: usize> {
    /// As many as a run has equations: a multiple of `N`.
    pub rows: &'a mut [Row<T, N>],
    /// `N` for each row.
    pub unknowns: &'a mut [T],
}

/// Works on tile `number`, and prefetches the one that starts at `next`. Unless the pass reduces,
/// it leaves the unknowns in `room` and says whether all are finite.
///
/// # Safety
/// The pass's arrays must span its tiling, and no other thread may work on this tile.
#[inline(always)]
pub unsafe fn run<T: Float, const N: usize>(
    simd: Simd,
    pass: &Pass,
    number: usize,
    next: usize,
    room: &mut Room<T, N>,
) -> bool {
    // SAFETY: the caller's contract.
    let ends = unsafe { eliminate(simd, pass, pass.tiling.tile(number), next, room.rows) };
    let mut joined = Run::new(ends[0].lane(0));
    let mut rows = arrayvec::ArrayVec::<_, MOST_ENDS>::new();
    rows.extend((1..2 * N).map(|end| joined.push(ends[end % 2].lane(end / 2))));

    let reduced =
        |array: usize, end: usize| address::<Lanes<T, 1>>(pass.reduced[array], 2 * number + end);
    let [first, mut unknown] = match pass.step {
        Step::Solve => solve_ends(joined.ends()),
        // SAFETY: each tile has two equations of the reduced systems.
        Step::Finish => unsafe { [reduced(4, 0).read(), reduced(4, 1).read()] },
        Step::Reduce => {
            for (end, Equation { lower, diagonal, upper, right }) in
                joined.ends().into_iter().enumerate()
            {
                for (array, item) in [lower, diagonal, upper, right].into_iter().enumerate() {
                    // SAFETY: as above.
                    unsafe { reduced(array, end).write(item) };
                }
            }
            return true;
        }
    };
    let mut known = [Lanes([first.0[0]; N]), Lanes([unknown.0[0]; N])];
    for end in (1..2 * N - 1).rev() {
        unknown = rows[end - 1].unknown(first, unknown);
        known[end % 2].0[end / 2] = unknown.0[0];
    }
    substitute(simd, known, room)
}

/// Fills `rows`, but for the first, and gives the ends of each run.
#[inline(always)]
unsafe fn eliminate<T: Float, const N: usize>(
    simd: Simd,
    pass: &Pass,
    tile: Tile,
    next: usize,
    rows: &mut [Row<T, N>],
) -> [Equation<T, N>; 2] {
    let (run_len, span) = (rows.len(), pass.tiling.span());
    let mut cutter = Cutter::new(tile, run_len, pass.step == Step::Solve);
    let mut squares = [[Lanes::<T, N>::splat(0); N]; 4];
    let mut run = MaybeUninit::uninit();
    for (index, rows) in rows.chunks_exact_mut(N).enumerate() {
        for (square, array) in squares.iter_mut().zip(pass.arrays) {
            // SAFETY: the array has that span.
            unsafe { load(simd, array, span, tile.start + index * N, run_len, square) };
        }
        let [lower, diagonal, upper, right] = &squares;
        let equation = |at: usize| Equation {
            lower: lower[at],
            diagonal: diagonal[at],
            upper: upper[at],
            right: right[at],
        };
        if index == 0 {
            run.write(Run::new(cutter.cut(equation(0))));
        }
        // SAFETY: the first square has set it.
        let run = unsafe { run.assume_init_mut() };
        for (at, row) in rows.iter_mut().enumerate().skip(usize::from(index == 0)) {
            for &array in &pass.arrays[..4] {
                prefetch(address::<T>(array, next + (index * N + at) * N).cast());
            }
            *row = run.push(cutter.cut(equation(at)));
        }
    }
    // SAFETY: as above, for a tile is never empty.
    unsafe { run.assume_init_ref() }.ends()
}

/// Loads `N` items of each run, from `start` on for the first. Those past `span` are arbitrary.
#[inline(always)]
unsafe fn load<T: Float, const N: usize>(
    simd: Simd,
    array: u64,
    span: usize,
    start: usize,
    run_len: usize,
    square: &mut [Lanes<T, N>; N],
) {
    if start + (N - 1) * run_len + N <= span {
        let to = square.as_mut_ptr().cast();
        // SAFETY: the last item lies in the array.
        return unsafe { transpose::<T, N>(simd, (address(array, start), run_len), (to, N)) };
    }
    for lane in 0..N {
        for (row, index) in square.iter_mut().zip(start + lane * run_len..span) {
            // SAFETY: the index lies in the array.
            row.0[lane] = unsafe { address::<T>(array, index).read() };
        }
    }
}

/// Cuts each system from its neighbours, and puts `x = 0` wherever there is no equation. It counts
/// in floats, whose comparisons give masks of the right width.
struct Cutter<T, const N: usize> {
    /// The items of the tile from each lane's next one on.
    left: Lanes<T, N>,
    /// The place of that one in its system.
    position: Lanes<T, N>,
    size: Lanes<T, N>,
    pitch: Lanes<T, N>,
    /// Equations after this position have a lower term. A part of a long system keeps its tie to
    /// the part before.
    untied: Lanes<T, N>,
}

impl<T: Float, const N: usize> Cutter<T, N> {
    #[inline(always)]
    fn new(tile: Tile, run_len: usize, cuts_start: bool) -> Self {
        Self {
            left: Lanes::of(|lane| (tile.len.saturating_sub(lane * run_len) as u16).into()),
            position: Lanes::of(|lane| ((lane * run_len) as u16 % tile.pitch as u16).into()),
            size: Lanes::splat(tile.size as u16),
            pitch: Lanes::splat(tile.pitch as u16),
            untied: -Lanes::splat((!cuts_start).into()),
        }
    }

    #[inline(always)]
    fn cut(&mut self, given: Equation<T, N>) -> Equation<T, N> {
        let (zero, one, position) = (Lanes::splat(0), Lanes::splat(1), self.position);
        let (size, after) = (self.size.if_less(zero, self.left, zero), position + one);
        (self.left, self.position) = (self.left - one, after.if_less(after, self.pitch, zero));
        Equation {
            lower: given.lower.if_less(self.untied, position, zero).if_less(position, size, zero),
            diagonal: given.diagonal.if_less(position, size, one),
            upper: given.upper.if_less(after, size, zero),
            right: given.right.if_less(position, size, zero),
        }
    }
}

/// Gets each run's unknowns from its first and last, and says whether all are finite.
#[inline(always)]
fn substitute<T: Float, const N: usize>(
    simd: Simd,
    [first, last]: [Lanes<T, N>; 2],
    Room { rows, unknowns }: &mut Room<T, N>,
) -> bool {
    let run_len = rows.len();
    assert_eq!(unknowns.len(), N * run_len);
    let (mut square, mut unknown) = ([last; N], last);
    for start in (0..run_len).step_by(N).rev() {
        for at in (usize::from(start == 0)..N.min(run_len - 1 - start)).rev() {
            unknown = rows[start + at].unknown(first, unknown);
            square[at] = unknown;
        }
        if start == 0 {
            square[0] = first;
        }
        let (from, to) = (square.as_mut_ptr().cast(), unknowns[start..].as_mut_ptr());
        // SAFETY: each run has `N` unknowns from `start` on.
        unsafe { transpose::<T, N>(simd, (from, N), (to, run_len)) };
    }
    // Whatever is not finite has spread to the last one computed.
    unknown.0.iter().all(|unknown| unknown.is_finite())
}
