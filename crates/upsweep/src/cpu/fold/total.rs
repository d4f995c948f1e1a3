//! The kernel that combines a block of items into one.

use super::{Encoding, Kernel, Known, Lane, Tree, Vector};
use crate::cpu::prefetch_range;

/// Vectors taken at a time: enough independent work to hide an operation's latency.
const GROUP: usize = 4;

/// How far ahead to fetch. The processor's own prefetcher stops at the end of each page.
const PREFETCH_BYTES: usize = 2048;

/// See [`Folder::total`](super::Folder::total) for the conditions.
pub(super) struct Total {
    pub items: *const u8,
    pub len: usize,
}

impl Kernel for Total {
    type Output = u64;

    #[inline(always)]
    unsafe fn run<V: Vector, O: Known>(self, encoding: Encoding) -> u64 {
        // SAFETY: the caller's contract.
        unsafe {
            if const { O::OPERATION.is_associative() } {
                self.in_any_order::<V, O>(encoding)
            } else {
                self.balanced::<V, O>()
            }
        }
    }
}

impl Total {
    #[inline(always)]
    unsafe fn in_any_order<V: Vector, O: Known>(self, encoding: Encoding) -> u64 {
        let groups = self.len / (GROUP * V::LANES);
        // SAFETY: the groups and the items after them lie below `len`, which is not zero.
        unsafe {
            let item = |index| encoding.encode_item(O::OPERATION, V::SIZE, self.item::<V>(index));
            let (mut total, done) = if groups == 0 {
                (item(0), 1)
            } else {
                let mut totals = self.group::<V>(0);
                for total in &mut totals {
                    *total = encoding.encode::<V, O>(*total);
                }
                for group in 1..groups {
                    for (total, items) in totals.iter_mut().zip(self.group::<V>(group)) {
                        *total = O::combine(*total, encoding.encode::<V, O>(items));
                    }
                }
                (combine_group::<V, O>(totals), groups * GROUP * V::LANES)
            };
            for index in done..self.len {
                let next = O::OPERATION.combine(V::SIZE, total, item(index));
                // Narrowing at each step lets the compiler vectorise this loop as well.
                total = V::Lane::from_bits(next).to_bits();
            }
            total
        }
    }

    /// Floats need no encoding for a sum or a product.
    #[inline(always)]
    unsafe fn balanced<V: Vector, O: Known>(self) -> u64 {
        let group_len = GROUP * V::LANES;
        let mut tree = Tree::new(0);
        // SAFETY: `len` is a power of two, so it is either whole groups or less than one.
        unsafe {
            for group in 0..self.len / group_len {
                tree.push(
                    O::OPERATION,
                    V::SIZE,
                    group_len,
                    combine_group::<V, O>(self.group(group)),
                );
            }
            for index in 0..self.len % group_len {
                tree.push(O::OPERATION, V::SIZE, 1, self.item::<V>(index));
            }
        }
        tree.total()
    }

    #[inline(always)]
    unsafe fn item<V: Vector>(&self, index: usize) -> u64 {
        // SAFETY: the caller's index is below `len`.
        unsafe { self.items.cast::<V::Lane>().add(index).read().to_bits() }
    }

    #[inline(always)]
    unsafe fn group<V: Vector>(&self, group: usize) -> [V; GROUP] {
        let at = |vector: usize| self.items.wrapping_add((group * GROUP + vector) * V::BYTES);
        prefetch_range(at(0).wrapping_add(PREFETCH_BYTES), GROUP * V::BYTES);
        // SAFETY: the caller's group lies below `len`.
        unsafe { [V::load(at(0)), V::load(at(1)), V::load(at(2)), V::load(at(3))] }
    }
}

/// Combines the items of four vectors as a balanced tree. Operations commute, so it does not
/// matter which of a pair is on the left.
#[inline(always)]
unsafe fn combine_group<V: Vector, O: Known>([a, b, c, d]: [V; GROUP]) -> u64 {
    // SAFETY: the caller has `V`'s instructions.
    unsafe {
        // Lane `i` gets four neighbours from vector `i % 4`. The two lowest bits of a lane's
        // number now choose the vector, so they are the last to be combined.
        let mut totals = halve::<V, O>(halve::<V, O>(a, b, 1), halve::<V, O>(c, d, 1), 2);
        for distance in [4, 8, 16, 32, 1, 2] {
            if distance < V::LANES {
                totals = O::combine(totals, totals.swap_lanes(distance));
            }
        }
        totals.first()
    }
}

/// Combines lanes `distance` apart: `a`'s into the lower lane of each pair, `b`'s into the upper.
#[inline(always)]
unsafe fn halve<V: Vector, O: Known>(a: V, b: V, distance: usize) -> V {
    // SAFETY: the caller has `V`'s instructions.
    unsafe { O::combine(a.blend(b, distance), b.blend(a, distance).swap_lanes(distance)) }
}
