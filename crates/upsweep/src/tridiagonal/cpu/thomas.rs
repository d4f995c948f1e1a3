//! The Thomas algorithm, for calls so small that a tile would be mostly padding.

use super::lanes::Float;
use crate::Pitched;

pub const MOST_EQUATIONS: usize = 128;

/// Says whether all unknowns are finite.
///
/// # Safety
/// The arrays must span the systems.
pub unsafe fn solve<T: Float>(systems: Pitched, arrays: [*mut T; 5]) -> bool {
    let (size, mut ratios) = (systems.width(), [T::zeroed(); MOST_EQUATIONS]);
    (0..systems.span()).step_by(systems.pitch().max(1)).all(|start| {
        let [inputs @ .., x] = arrays.map(|array| array.wrapping_add(start));
        // SAFETY: the system lies in each array.
        let ([lower, diagonal, upper, right], x) = unsafe {
            (
                inputs.map(|input| std::slice::from_raw_parts(input, size)),
                std::slice::from_raw_parts_mut(x, size),
            )
        };
        let (mut pivot, mut unknown) = (diagonal[0], right[0].div(diagonal[0]));
        for row in 1..size {
            (ratios[row - 1], x[row - 1]) = (upper[row - 1].div(pivot), unknown);
            pivot = diagonal[row].sub(lower[row].mul(ratios[row - 1]));
            unknown = right[row].sub(lower[row].mul(unknown)).div(pivot);
        }
        x[size - 1] = unknown;
        for row in (0..size - 1).rev() {
            unknown = x[row].sub(ratios[row].mul(unknown));
            x[row] = unknown;
        }
        unknown.is_finite()
    })
}
