//! Making one system of a tile's equations.

use super::lanes::{Lanes, Register};
use super::run::Equation;
use crate::tridiagonal::passes::Tile;

/// Cuts each system from its neighbours, and puts `x = 0` wherever there is no equation. It counts
/// in floats, whose comparisons give masks of the right width.
pub struct Cutter<R, const K: usize> {
    /// The items of the tile from each lane's next one on.
    left: Lanes<R, K>,
    /// The place of that one in its system.
    position: Lanes<R, K>,
    size: Lanes<R, K>,
    pitch: Lanes<R, K>,
    /// Equations after this position have a lower term. A part of a long system keeps its tie to
    /// the part before.
    untied: Lanes<R, K>,
}

impl<R: Register, const K: usize> Cutter<R, K> {
    #[inline(always)]
    pub fn new(tile: Tile, run_len: usize, cuts_start: bool) -> Self {
        Self {
            left: Lanes::of(|lane| (tile.len.saturating_sub(lane * run_len) as u16).into()),
            position: Lanes::of(|lane| ((lane * run_len) as u16 % tile.pitch as u16).into()),
            size: Lanes::splat(tile.size as u16),
            pitch: Lanes::splat(tile.pitch as u16),
            untied: Lanes::splat(0) - Lanes::splat((!cuts_start).into()),
        }
    }

    #[inline(always)]
    pub fn cut(&mut self, given: Equation<R, K>) -> Equation<R, K> {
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
