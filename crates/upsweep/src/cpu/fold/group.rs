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

/// A block of the tree in each lane. Every method needs the vector's instructions.
pub(crate) trait Blocks: Copy {
    type Vector: Vector;

    /// Of each two lanes `distance` apart, exchanges `a`'s upper with `b`'s lower.
    unsafe fn transpose(a: Self, b: Self, distance: usize) -> (Self, Self);

    /// For lanes `distance` apart, blocks that merge into their parent. The upper lane gets the
    /// left child first.
    unsafe fn siblings(self, distance: usize) -> (Self, Self);

    unsafe fn merge<O: Known>(left: Self, right: Self) -> Self;

    /// The prefixes at the blocks' ends, from those at their starts. A segment starts from
    /// `initial`.
    unsafe fn extend<O: Known>(self, prefix: Self::Vector, initial: Self::Vector) -> Self::Vector;
}

impl<V: Vector> Blocks for V {
    type Vector = V;

    #[inline(always)]
    unsafe fn transpose(a: V, b: V, distance: usize) -> (V, V) {
        // SAFETY: the caller has `V`'s instructions.
        unsafe {
            (a.blend(b.swap_lanes(distance), distance), a.swap_lanes(distance).blend(b, distance))
        }
    }

    #[inline(always)]
    unsafe fn siblings(self, distance: usize) -> (V, V) {
        // SAFETY: as above. Operations commute, so the lower lane may have them reversed.
        (unsafe { self.swap_lanes(distance) }, self)
    }

    #[inline(always)]
    unsafe fn merge<O: Known>(left: V, right: V) -> V {
        // SAFETY: as above.
        unsafe { O::combine(left, right) }
    }

    #[inline(always)]
    unsafe fn extend<O: Known>(self, prefix: V, _: V) -> V {
        // SAFETY: as above.
        unsafe { O::combine(prefix, self) }
    }
}

/// A group after the way up.
pub(crate) struct Swept<B> {
    /// The left children of each level that combines two vectors, where Blelloch's scan has them.
    lefts: Group<B>,
    /// For each level within the last vector, the left sibling of each lane that has one.
    siblings: [B; LANE_LEVELS],
    /// The group's total, in every lane.
    pub total: B,
}

// Every method needs `V`'s instructions, and nothing else.
impl<V: Vector, B: Blocks<Vector = V>> Swept<B> {
    #[inline(always)]
    pub unsafe fn up<O: Known>(mut blocks: Group<B>) -> Self {
        // SAFETY: the caller has `V`'s instructions.
        unsafe {
            Self::level_up::<O, 0>(&mut blocks);
            Self::level_up::<O, 1>(&mut blocks);
            Self::level_up::<O, 2>(&mut blocks);
            let mut total = blocks[V::GROUP - 1];
            let mut siblings = [total; LANE_LEVELS];
            for (level, sibling) in siblings[..V::LANES.ilog2() as usize].iter_mut().enumerate() {
                let (left, right) =
                    total.siblings(distance::<V>(V::GROUP.ilog2() as usize + level));
                (*sibling, total) = (left, B::merge::<O>(left, right));
            }
            Swept { lefts: blocks, siblings, total }
        }
    }

    /// Each item's exclusive prefix, given the group's in every lane of `prefix`.
    #[inline(always)]
    pub unsafe fn down<O: Known>(self, mut prefix: V, initial: V) -> Group<V> {
        // SAFETY: the caller has `V`'s instructions.
        unsafe {
            for level in (0..V::LANES.ilog2() as usize).rev() {
                let right = self.siblings[level].extend::<O>(prefix, initial);
                prefix = prefix.blend(right, distance::<V>(V::GROUP.ilog2() as usize + level));
            }
            let mut prefixes = [prefix; MAX_GROUP];
            self.level_down::<O, 2>(&mut prefixes, initial);
            self.level_down::<O, 1>(&mut prefixes, initial);
            self.level_down::<O, 0>(&mut prefixes, initial);
            prefixes
        }
    }

    #[inline(always)]
    unsafe fn level_up<O: Known, const LEVEL: usize>(blocks: &mut Group<B>) {
        for pair in 0..V::GROUP >> (LEVEL + 1) {
            let (a, b) = places(LEVEL, pair);
            // SAFETY: the caller has `V`'s instructions.
            unsafe {
                let (lefts, rights) = B::transpose(blocks[a], blocks[b], distance::<V>(LEVEL));
                (blocks[a], blocks[b]) = (lefts, B::merge::<O>(lefts, rights));
            }
        }
    }

    #[inline(always)]
    unsafe fn level_down<O: Known, const LEVEL: usize>(&self, prefixes: &mut Group<V>, initial: V) {
        for pair in 0..V::GROUP >> (LEVEL + 1) {
            let (a, b) = places(LEVEL, pair);
            // SAFETY: the caller has `V`'s instructions. A transposition is its own inverse.
            unsafe {
                let before_right = self.lefts[a].extend::<O>(prefixes[b], initial);
                (prefixes[a], prefixes[b]) =
                    V::transpose(prefixes[b], before_right, distance::<V>(LEVEL));
            }
        }
    }
}

/// Turns a group's exclusive prefixes into inclusive ones, given the prefix at its end.
///
/// # Safety
/// The processor has `V`'s instructions.
#[inline(always)]
pub(crate) unsafe fn make_inclusive<V: Vector>(prefixes: &mut Group<V>, after: V) {
    for index in 0..V::GROUP {
        let next = prefixes[..V::GROUP].get(index + 1).unwrap_or(&after);
        // SAFETY: the caller's contract.
        prefixes[index] = unsafe { prefixes[index].shift_in(*next) };
    }
}

/// Turns memory's order into a scan's, or back.
///
/// # Safety
/// The processor has `V`'s instructions.
#[inline(always)]
pub(crate) unsafe fn oriented<V: Vector>(vectors: Group<V>, backward: bool) -> Group<V> {
    let mut oriented = vectors;
    if backward {
        for index in 0..V::GROUP {
            // SAFETY: the caller's contract.
            oriented[index] = unsafe { vectors[V::GROUP - 1 - index].reverse() };
        }
    }
    oriented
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
