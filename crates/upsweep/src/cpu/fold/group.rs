//! Sweeps up and down the tree over a few vectors, in registers.
//!
//! On the way up, two vectors are transposed into one of left children and one of right children,
//! so that each operation works on full lanes and halves the number of vectors. In the one that
//! remains, lanes combine with their partners and remember what those held. The way down retraces
//! these steps.

use super::{Known, Vector};
use crate::cpu::prefetch_range;

pub(crate) const MAX_GROUP: usize = 8;

/// Consecutive vectors, of which the first [`Vector::GROUP`] count.
pub(crate) type Group<V> = [V; MAX_GROUP];

/// The most levels within one vector, which has up to 64 lanes.
const LANE_LEVELS: usize = 6;

/// A group after the way up.
pub(crate) struct Swept<V> {
    /// The left children of each level that combines two vectors, where Blelloch's scan has them.
    lefts: Group<V>,
    /// For each level within the last vector, the total of each lane's sibling.
    siblings: [V; LANE_LEVELS],
    /// The group's total, in every lane.
    pub total: V,
}

// Every method needs `V`'s instructions, and nothing else.
impl<V: Vector> Swept<V> {
    #[inline(always)]
    pub unsafe fn up<O: Known>(mut vectors: Group<V>) -> Self {
        // SAFETY: the caller has `V`'s instructions.
        unsafe {
            level_up::<V, O, 0>(&mut vectors);
            level_up::<V, O, 1>(&mut vectors);
            level_up::<V, O, 2>(&mut vectors);
            let mut total = vectors[V::GROUP - 1];
            let mut siblings = [total; LANE_LEVELS];
            for (level, sibling) in siblings[..V::LANES.ilog2() as usize].iter_mut().enumerate() {
                // Operations commute, so both partners get the same total.
                *sibling = total.swap_lanes(distance::<V>(V::GROUP.ilog2() as usize + level));
                total = O::combine(total, *sibling);
            }
            Swept { lefts: vectors, siblings, total }
        }
    }

    /// Each item's exclusive prefix, given the group's in every lane of `prefix`.
    #[inline(always)]
    pub unsafe fn down<O: Known>(self, mut prefix: V) -> Group<V> {
        // SAFETY: the caller has `V`'s instructions.
        unsafe {
            for level in (0..V::LANES.ilog2() as usize).rev() {
                let right = O::combine(prefix, self.siblings[level]);
                prefix = prefix.blend(right, distance::<V>(V::GROUP.ilog2() as usize + level));
            }
            let mut vectors = self.lefts;
            vectors[V::GROUP - 1] = prefix;
            level_down::<V, O, 2>(&mut vectors);
            level_down::<V, O, 1>(&mut vectors);
            level_down::<V, O, 0>(&mut vectors);
            vectors
        }
    }
}

/// Loads a group, and asks for as many bytes at `ahead`, which need not be valid.
///
/// # Safety
/// `from` is valid for a group, and the processor has `V`'s instructions.
#[inline(always)]
pub(crate) unsafe fn load_group<V: Vector>(from: *const u8, ahead: *const u8) -> Group<V> {
    prefetch_range(ahead, V::GROUP * V::BYTES);
    // SAFETY: the caller's contract.
    unsafe {
        let mut vectors = [V::splat(0); MAX_GROUP];
        for (index, vector) in vectors[..V::GROUP].iter_mut().enumerate() {
            *vector = V::load(from.add(index * V::BYTES));
        }
        vectors
    }
}

/// How many lanes apart siblings are at a level. Each transposition reuses the bit of the lane's
/// number that it has just combined over to tell its two vectors apart, so the bits take turns.
#[inline(always)]
fn distance<V: Vector>(level: usize) -> usize {
    1 << (level % V::LANES.ilog2() as usize)
}

/// The places of the two vectors that make a level's `pair`th pair.
#[inline(always)]
fn places(level: usize, pair: usize) -> (usize, usize) {
    (((2 * pair + 1) << level) - 1, ((2 * pair + 2) << level) - 1)
}

#[inline(always)]
unsafe fn level_up<V: Vector, O: Known, const LEVEL: usize>(vectors: &mut Group<V>) {
    for pair in 0..V::GROUP >> (LEVEL + 1) {
        let (a, b) = places(LEVEL, pair);
        // SAFETY: the caller has `V`'s instructions.
        unsafe {
            let (lefts, rights) = transpose(vectors[a], vectors[b], distance::<V>(LEVEL));
            (vectors[a], vectors[b]) = (lefts, O::combine(lefts, rights));
        }
    }
}

#[inline(always)]
unsafe fn level_down<V: Vector, O: Known, const LEVEL: usize>(vectors: &mut Group<V>) {
    for pair in 0..V::GROUP >> (LEVEL + 1) {
        let (a, b) = places(LEVEL, pair);
        // SAFETY: the caller has `V`'s instructions.
        unsafe {
            let (before_left, before_right) = (vectors[b], O::combine(vectors[b], vectors[a]));
            (vectors[a], vectors[b]) = transpose(before_left, before_right, distance::<V>(LEVEL));
        }
    }
}

/// Of each two lanes `distance` apart, exchanges `a`'s upper with `b`'s lower. Its own inverse.
#[inline(always)]
unsafe fn transpose<V: Vector>(a: V, b: V, distance: usize) -> (V, V) {
    // SAFETY: the caller has `V`'s instructions.
    unsafe {
        (a.blend(b.swap_lanes(distance), distance), a.swap_lanes(distance).blend(b, distance))
    }
}
