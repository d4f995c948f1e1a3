//! Eliminating the inner unknowns of a run of consecutive equations, one run in each lane.

use super::lanes::{Float, Lanes};

#[derive(Clone, Copy)]
pub struct Equation<T, const N: usize> {
    pub lower: Lanes<T, N>,
    pub diagonal: Lanes<T, N>,
    pub upper: Lanes<T, N>,
    pub right: Lanes<T, N>,
}

impl<T: Float, const N: usize> Equation<T, N> {
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Equation<T, 1> {
        let of = |lanes: Lanes<T, N>| Lanes([lanes.0[lane]]);
        Equation {
            lower: of(self.lower),
            diagonal: of(self.diagonal),
            upper: of(self.upper),
            right: of(self.right),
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
pub struct Row<T, const N: usize> {
    by_first: Lanes<T, N>,
    by_next: Lanes<T, N>,
    right: Lanes<T, N>,
}

impl<T: Float, const N: usize> Row<T, N> {
    #[inline(always)]
    pub fn unknown(&self, first: Lanes<T, N>, next: Lanes<T, N>) -> Lanes<T, N> {
        self.right - self.by_first * first - self.by_next * next
    }
}

/// An elimination under way.
pub struct Run<T, const N: usize> {
    /// The first equation, whose upper term is in the latest unknown.
    first: Equation<T, N>,
    /// The same, with that one eliminated too.
    first_after: Equation<T, N>,
    latest: Row<T, N>,
}

impl<T: Float, const N: usize> Run<T, N> {
    #[inline(always)]
    pub fn new(first: Equation<T, N>) -> Self {
        let (first, zero) = (first.with_unit_diagonal(), Lanes::splat(0));
        // Row 0 says that x[0] is itself.
        let latest = Row { by_first: -Lanes::splat(1), by_next: zero, right: zero };
        Self { first, first_after: first, latest }
    }

    #[inline(always)]
    pub fn push(&mut self, next: Equation<T, N>) -> Row<T, N> {
        let (before, first) = (self.latest, self.first_after);
        let scale = Lanes::splat(1) / (next.diagonal - next.lower * before.by_next);
        let row = Row {
            by_first: (-(next.lower * scale) * before.by_first).flushed(),
            by_next: next.upper * scale,
            right: (next.right - next.lower * before.right) * scale,
        };
        let first_after = Equation {
            lower: first.lower,
            diagonal: first.diagonal - first.upper * row.by_first,
            upper: (-first.upper * row.by_next).flushed(),
            right: first.right - first.upper * row.right,
        };
        *self = Self { first, first_after, latest: row };
        row
    }

    /// The equations of the first and the last unknown, which are now each other's neighbours.
    #[inline(always)]
    pub fn ends(&self) -> [Equation<T, N>; 2] {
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
