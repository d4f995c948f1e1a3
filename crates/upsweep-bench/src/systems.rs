//! The tridiagonal systems of both devices' cases, and the check of a solution.

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::matrices::signed_floats;

/// Random systems of one size that are dominant by rows.
pub struct Systems {
    pub size: usize,
    /// The lower, main and upper diagonals, and the right-hand sides.
    pub arrays: [Vec<f32>; 4],
}

impl Systems {
    /// As many as fit in `equations`.
    pub fn new(size: usize, equations: usize) -> Self {
        let [mut lower, mut diagonal, mut upper, right] =
            [1, 2, 3, 4].map(|seed| signed_floats(equations / size * size, seed));
        lower.iter_mut().step_by(size).for_each(|first| *first = 0.0);
        upper.iter_mut().rev().step_by(size).for_each(|last| *last = 0.0);
        (&mut diagonal, &lower, &upper).into_par_iter().for_each(|(diagonal, lower, upper)| {
            *diagonal += lower.abs() + upper.abs() + 1.5;
        });
        Self { size, arrays: [lower, diagonal, upper, right] }
    }

    pub fn equations(&self) -> usize {
        self.arrays[0].len()
    }

    /// Requires small residuals in `f64`. No item is over 4.5, and no unknown over 2.
    pub fn check(&self, whose: &str, x: &[f32]) -> Result<()> {
        const BOUND: f64 = 1e-5;
        let is_right = |&row: &usize| {
            let item = |array: usize| f64::from(self.arrays[array][row]);
            let x = |at: usize| f64::from(x.get(at).copied().unwrap_or(0.0));
            let sum = item(0) * x(row.wrapping_sub(1)) + item(1) * x(row) + item(2) * x(row + 1);
            (sum - item(3)).abs() <= BOUND
        };
        let faults = x.len() - (0..self.equations()).into_par_iter().filter(is_right).count();
        ensure!(faults == 0, "{faults} of {whose}'s residuals are over {BOUND:e}");
        Ok(())
    }
}
