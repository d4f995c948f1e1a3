//! One system by itself, for when the quick way is in doubt.

use std::slice;

use super::determinant;
use super::lanes::Float;
use crate::base::error::Fault;
use crate::composed::tridiagonal::job::{NOT_FINITE, SINGULAR};
use crate::runtime::Pitched;

/// A system of at least one equation.
pub struct System<'a, T> {
    /// The lower, main and upper diagonals, and the right-hand sides.
    pub inputs: [&'a [T]; 4],
    pub x: &'a mut [T],
}

impl<T: Float> System<'_, T> {
    /// # Safety
    /// The arrays span the systems, and the solution of this one is the caller's own.
    #[inline]
    pub unsafe fn new(arrays: [*mut T; 5], systems: Pitched, number: usize) -> Self {
        let [inputs @ .., x] = arrays.map(|array| array.wrapping_add(number * systems.pitch()));
        // SAFETY: the system lies within each array, and no other thread has its solution.
        unsafe {
            Self {
                inputs: inputs.map(|input| slice::from_raw_parts(input, systems.width())),
                x: slice::from_raw_parts_mut(x, systems.width()),
            }
        }
    }

    /// With zeros for the two items that are ignored.
    #[inline]
    pub fn equations(&self) -> impl Iterator<Item = [f64; 4]> {
        equations(self.inputs)
    }

    /// Whether every row is dominant, and no block of rows that has no ties to others is only just
    /// so throughout. Such a matrix needs no pivoting, and is not singular.
    pub fn is_plain(&self) -> bool {
        // A diagonal that is meant to be the others' sum can miss it by their roundings.
        let slack = (T::OVER_ONE.into() - 1.0) / 2.0;
        let mut is_in_tight_block = false;
        self.equations().all(|[lower, diagonal, upper, _]| {
            let (excess, slack) =
                (lower.abs() + upper.abs() - diagonal.abs(), slack * diagonal.abs());
            is_in_tight_block = (is_in_tight_block | (lower == 0.0)) & (excess >= -slack);
            (excess <= slack) & !(is_in_tight_block & (upper == 0.0))
        })
    }

    /// Keeps what the quick way left in `x` if that can be trusted, and otherwise solves again.
    /// `buffer` has a place for each equation.
    pub fn repair(&mut self, buffer: &mut [[T; 2]]) -> Result<(), Fault> {
        if self.is_plain() && self.is_finite() {
            return Ok(());
        }
        if determinant::is_zero(self) {
            return Err(SINGULAR);
        }
        self.solve_with_pivoting(buffer);
        if self.is_finite() { Ok(()) } else { Err(NOT_FINITE) }
    }

    fn is_finite(&self) -> bool {
        self.x.iter().fold(true, |all, unknown| all & unknown.is_finite())
    }

    /// Gaussian elimination with partial pivoting, on rows of like size.
    fn solve_with_pivoting(&mut self, buffer: &mut [[T; 2]]) {
        let mut rows = equations(self.inputs).map(equilibrated);
        let Some([_, diagonal, upper, right]) = rows.next() else { return };
        // Each row has its terms in the unknown that is eliminated next and in the two after it.
        let mut carried = [diagonal, upper, 0.0, right];
        for (ties, unknown) in buffer.iter_mut().zip(&mut *self.x) {
            let next = rows.next().unwrap_or([0.0; 4]);
            let both = [carried, next];
            // A row gathers a rounding each time that it is passed over, so it gets the benefit.
            let swaps = usize::from(next[0].abs() > 2.0 * carried[0].abs());
            let ([pivot, terms @ ..], other) = (both[swaps], both[1 - swaps]);
            // The matrix is not singular, so only rounding has made a pivot vanish.
            let scale = 1.0 / if pivot.abs() < f64::MIN_POSITIVE { f64::EPSILON } else { pivot };
            let [by_next, by_second, right] = terms.map(|term| term * scale);
            (*ties, *unknown) = ([by_next, by_second].map(T::rounded), T::rounded(right));
            let left = |term: usize, formula: f64| other[term] - other[0] * formula;
            carried = [left(1, by_next), left(2, by_second), 0.0, left(3, right)];
        }
        let (mut next, mut second) = (0.0, 0.0);
        for (ties, unknown) in buffer.iter().zip(&mut *self.x).rev() {
            let [right, by_next, by_second]: [f64; 3] = [*unknown, ties[0], ties[1]].map(T::into);
            (next, second) = (right - by_second * second - by_next * next, next);
            *unknown = T::rounded(next);
        }
    }
}

#[inline]
fn equations<T: Float>(inputs: [&[T]; 4]) -> impl Iterator<Item = [f64; 4]> {
    let size = inputs[0].len();
    let [lower, diagonal, upper, right] = inputs.map(|input| &input[..size]);
    (0..size).map(move |row| {
        let lower = if row > 0 { lower[row].into() } else { 0.0 };
        let upper = if row + 1 < size { upper[row].into() } else { 0.0 };
        [lower, diagonal[row].into(), upper, right[row].into()]
    })
}

/// Scales an equation by the power of two that brings its greatest coefficient near 1.
#[inline]
fn equilibrated(equation: [f64; 4]) -> [f64; 4] {
    const EXPONENT: u64 = f64::INFINITY.to_bits();
    const GREATEST: u64 = f64::MAX.to_bits() & EXPONENT;
    let [lower, diagonal, upper, _] = equation.map(|item| item.to_bits() & EXPONENT);
    let inverse = GREATEST.saturating_sub(lower.max(diagonal).max(upper));
    let scale = f64::from_bits(inverse.max(f64::MIN_POSITIVE.to_bits()));
    equation.map(|item| item * scale)
}
