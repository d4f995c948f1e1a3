//! The prefixes of a group's items, in registers.
//!
//! This is Sklansky's scan: at each level of the tree, every prefix in a right child is joined by
//! the total of the left one. The levels run through the lanes, the group's vectors, and then the
//! blocks of the [`Tree`], so a prefix folds its blocks smallest first.

use super::group::{GROUP, Group, for_each_vector};
use super::operation::Compiled;
use super::{Headed, Known, Operation, Tree, Vector};

/// Prefixes on their way up. With `HEADS`, they stop growing once they reach back to a head.
///
/// Every method needs `V`'s instructions, and nothing else.
pub(super) struct Sweep<V, const HEADS: bool> {
    pub prefixes: Group<V>,
    /// With `HEADS`, every bit is set in the lanes whose prefix has met no head yet.
    pub open: Group<V>,
}

impl<V: Vector, const HEADS: bool> Sweep<V, HEADS> {
    /// Turns items into their inclusive prefixes. `before` is the prefix before the group, in every
    /// lane: all that an associative operation needs. Any other uses `tree`, and adds the group.
    #[inline(always)]
    pub unsafe fn scan<O: Known>(mut self, tree: &mut Tree, mut before: V) -> Group<V> {
        // SAFETY: the caller has `V`'s instructions.
        unsafe {
            let initial = V::splat(tree.initial);
            if const { HEADS && O::OPERATION.is_associative() } {
                // Any brackets will do, and a vector at a time needs no masks between them.
                for_each_vector(
                    #[inline(always)]
                    |index| {
                        let (prefix, open) = (&mut self.prefixes[index], &mut self.open[index]);
                        Self::join_lanes::<O>(prefix, open);
                        *prefix = O::combine(open.select(before, initial), *prefix);
                        before = prefix.spread(V::LANES);
                    },
                );
                return self.prefixes;
            }
            for_each_vector(
                #[inline(always)]
                |index| Self::join_lanes::<O>(&mut self.prefixes[index], &mut self.open[index]),
            );
            self.join_vectors::<O, 1>();
            self.join_vectors::<O, 2>();
            self.join_vectors::<O, 4>();
            if const { O::OPERATION.is_associative() } {
                for prefix in &mut self.prefixes {
                    *prefix = O::combine(before, *prefix);
                }
            } else {
                let total = self.prefixes[GROUP - 1].spread(V::LANES).first();
                self.join_blocks::<O>(tree);
                let op = Compiled::<V::Lane, O>::NEW;
                tree.push(&op, GROUP * V::LANES, Headed { value: total, has_head: HEADS });
                for prefix in &mut self.prefixes {
                    *prefix = O::combine(initial, *prefix);
                }
            }
        }
        self.prefixes
    }

    #[inline(always)]
    unsafe fn where_open(open: V, joined: V, unjoined: V) -> V {
        // SAFETY: the caller has `V`'s instructions.
        if HEADS { unsafe { open.select(joined, unjoined) } } else { joined }
    }

    /// The levels within a vector.
    #[inline(always)]
    unsafe fn join_lanes<O: Known>(prefix: &mut V, open: &mut V) {
        // Written out, so that every distance is a constant however the compiler unrolls.
        macro_rules! levels {
            ($($size:literal)*) => {$(
                if const { $size < V::LANES } {
                    // SAFETY: the caller has `V`'s instructions.
                    unsafe {
                        let left = prefix.spread($size);
                        let joined = O::combine(left, *prefix);
                        if HEADS {
                            let joins = V::splat(0).blend(*open, $size);
                            *prefix = joins.select(joined, *prefix);
                            *open = joins.select(open.spread($size), *open);
                        } else if const { matches!(O::OPERATION, Operation::Add) } {
                            // This blend folds into the shuffle, so a sum has fewer instructions.
                            *prefix = prefix.add(V::splat(0).blend(left, $size));
                        } else {
                            *prefix = prefix.blend(joined, $size);
                        }
                    }
                }
            )*};
        }
        levels!(1 2 4 8 16 32);
    }

    /// The level whose children are `SIZE` vectors.
    #[inline(always)]
    unsafe fn join_vectors<O: Known, const SIZE: usize>(&mut self) {
        for index in 0..GROUP {
            if index & SIZE == 0 {
                continue;
            }
            let (left, prefix) = (index / SIZE * SIZE - 1, self.prefixes[index]);
            // SAFETY: the caller has `V`'s instructions.
            unsafe {
                let joined = O::combine(self.prefixes[left].spread(V::LANES), prefix);
                self.prefixes[index] = Self::where_open(self.open[index], joined, prefix);
                if HEADS {
                    self.open[index] = self.open[index].and(self.open[left].spread(V::LANES));
                }
            }
        }
    }

    /// The levels above the group.
    #[inline(always)]
    unsafe fn join_blocks<O: Known>(&mut self, tree: &Tree) {
        // SAFETY: the caller has `V`'s instructions.
        unsafe {
            if HEADS && self.open[0].first() & 1 == 0 {
                return;
            }
            let mut joined = self.prefixes;
            tree.for_each_block(
                #[inline(always)]
                |block| {
                    let block = V::splat(block);
                    for prefix in &mut joined {
                        *prefix = O::combine(block, *prefix);
                    }
                },
            );
            for (index, prefix) in self.prefixes.iter_mut().enumerate() {
                *prefix = Self::where_open(self.open[index], joined[index], *prefix);
            }
        }
    }
}
