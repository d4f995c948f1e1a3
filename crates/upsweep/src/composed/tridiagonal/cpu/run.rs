//! Eliminating the inner unknowns of a run of consecutive equations, one run in each lane.

use super::lanes::{Float, Lanes, Register};

#[derive(Clone, Copy)]
pub struct Equation<R, const K: usize> {
    pub lower: Lanes<R, K>,
    pub diagonal: Lanes<R, K>,
    pub upper: Lanes<R, K>,
    pub right: Lanes<R, K>,
}

impl<R: Register, const K: usize> Equation<R, K> {
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Equation<R::Item, 1> {
        Equation {
            lower: self.lower.lane(lane),
            diagonal: self.diagonal.lane(lane),
            upper: self.upper.lane(lane),
            right: self.right.lane(lane),
        }
    }

    #[inline(always)]
    fn with_unit_diagonal(self) -> Self {
        let (diagonal, scale) = (Lanes::splat(1), Lanes::splat(1) / self.diagonal);
        Self {
            lower: self.lower * scale,
            diagonal,
            upper: self.upper * scale,
            right: self.right * scale,
        }
    }
}

/// Row `i` of a run says: `x[i] + by_first x[0] + by_next x[i + 1] = right`.
#[derive(Clone, Copy)]
pub struct Row<R, const K: usize> {
    by_first: Lanes<R, K>,
    by_next: Lanes<R, K>,
    right: Lanes<R, K>,
}

impl<R: Register, const K: usize> Row<R, K> {
    #[inline(always)]
    pub fn known(unknown: Lanes<R, K>) -> Self {
        Self { by_first: Lanes::splat(0), by_next: Lanes::splat(0), right: unknown }
    }

    #[inline(always)]
    pub fn unknown(&self, first: Lanes<R, K>, next: Lanes<R, K>) -> Lanes<R, K> {
        self.right - self.by_first * first - self.by_next * next
    }
}

/// An elimination under way.
pub struct Elimination<R, const K: usize> {
    /// The first equation, whose upper term is in the latest unknown.
    first: Equation<R, K>,
    /// The same, with that one eliminated too.
    first_after: Equation<R, K>,
    latest: Row<R, K>,
    /// Whether any lane may still have a tie between its first unknown and its latest.
    is_tied: bool,
}

impl<R: Register, const K: usize> Elimination<R, K> {
    #[inline(always)]
    pub fn new(first: Equation<R, K>) -> Self {
        let (first, zero) = (first.with_unit_diagonal(), Lanes::splat(0));
        // Row 0 says that x[0] is itself.
        let latest = Row { by_first: zero - Lanes::splat(1), by_next: zero, right: zero };
        Self { first, first_after: first, latest, is_tied: true }
    }

    #[inline(always)]
    pub fn push(&mut self, next: Equation<R, K>) -> Row<R, K> {
        let (before, zero) = (self.latest, Lanes::splat(0));
        let scale = Lanes::splat(1) / (next.diagonal - next.lower * before.by_next);
        self.latest.by_next = next.upper * scale;
        self.latest.right = (next.right - next.lower * before.right) * scale;
        if self.is_tied {
            self.latest.by_first = (next.lower * scale * (zero - before.by_first)).flushed();
            let (first, row) = (self.first_after, self.latest);
            self.first = first;
            self.first_after = Equation {
                lower: first.lower,
                diagonal: first.diagonal - first.upper * row.by_first,
                upper: ((zero - first.upper) * row.by_next).flushed(),
                right: first.right - first.upper * row.right,
            };
        }
        self.latest
    }

    /// The ties end with a system, or fade if it is strictly dominant. Rows then cost half as much.
    #[inline(always)]
    pub fn check_ties(&mut self) {
        self.is_tied =
            self.is_tied && !(self.latest.by_first.is_zero() && self.first.upper.is_zero());
    }

    /// The equations of the first and the last unknown, which are now each other's neighbours.
    #[inline(always)]
    pub fn ends(&self) -> [Equation<R, K>; 2] {
        let Row { by_first: lower, by_next: upper, right } = self.latest;
        [self.first, Equation { lower, diagonal: Lanes::splat(1), upper, right }]
    }
}

/// Solves two equations that have no other neighbours.
pub fn solve_ends<T: Float>([first, last]: [Equation<T, 1>; 2]) -> [Lanes<T, 1>; 2] {
    let first = first.with_unit_diagonal();
    let end = (last.right - last.lower * first.right) / (last.diagonal - last.lower * first.upper);
    [first.right - first.upper * end, end]
}
