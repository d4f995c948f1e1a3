//! The kernel that combines a block of items into one.

use super::group::{GROUP, Group, load_group};
use super::operation::Compiled;
use super::{Encoding, Headed, Kernel, Known, Lane, Tree, Vector};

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
        // SAFETY: the processor has `V`'s instructions, and there are `len` items.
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
        let vectors = self.len / V::LANES;
        // SAFETY: the vectors and the items after them lie below `len`, which is not zero.
        unsafe {
            let item = |index| encoding.encode_item(O::OPERATION, V::SIZE, self.item::<V>(index));
            let (mut total, done) = if vectors == 0 {
                (item(0), 1)
            } else {
                // Starting from the last vector needs no identity, and keeps groups aligned.
                let mut totals = encoding.encode::<V, O>(self.vector(vectors - 1));
                let groups = (vectors - 1) / GROUP;
                for group in 0..groups {
                    let mut items = self.group::<V>(group);
                    for items in &mut items {
                        *items = encoding.encode::<V, O>(*items);
                    }
                    for half in [GROUP / 2, GROUP / 4, GROUP / 8] {
                        for index in 0..half {
                            items[index] = O::combine(items[index], items[index + half]);
                        }
                    }
                    totals = O::combine(totals, items[0]);
                }
                for vector in groups * GROUP..vectors - 1 {
                    totals = O::combine(totals, encoding.encode::<V, O>(self.vector(vector)));
                }
                (combine_lanes::<V, O>(totals, 0), vectors * V::LANES)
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
        let (op, mut tree) = (Compiled::<V::Lane, O>::NEW, Tree::new(0));
        // SAFETY: `len` is a power of two, so exactly one of these loops covers it.
        unsafe {
            for group in 0..self.len / group_len {
                tree.push(
                    &op,
                    group_len,
                    Headed::headless(combine_group::<V, O>(self.group(group))),
                );
            }
            for vector in 0..self.len % group_len / V::LANES {
                let total = combine_lanes::<V, O>(self.vector(vector), 0);
                tree.push(&op, V::LANES, Headed::headless(total));
            }
            for index in 0..self.len % V::LANES {
                tree.push(&op, 1, Headed::headless(self.item::<V>(index)));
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
    unsafe fn vector<V: Vector>(&self, vector: usize) -> V {
        // SAFETY: the caller's vector lies below `len`.
        unsafe { V::load(self.items.add(vector * V::BYTES)) }
    }

    #[inline(always)]
    unsafe fn group<V: Vector>(&self, group: usize) -> Group<V> {
        let start = self.items.wrapping_add(group * GROUP * V::BYTES);
        // SAFETY: the caller's group lies below `len`.
        unsafe { load_group(start, start.wrapping_add(PREFETCH_BYTES)) }
    }
}

/// Combines a group's items as a balanced tree.
///
/// Two vectors are transposed into one of left children and one of right children, so that each
/// operation works on full lanes and halves the number of vectors.
#[inline(always)]
unsafe fn combine_group<V: Vector, O: Known>(mut blocks: Group<V>) -> u64 {
    #[inline(always)]
    unsafe fn halve<V: Vector, O: Known, const LEVEL: usize>(blocks: &mut Group<V>) {
        let distance = distance::<V>(LEVEL);
        for pair in 0..GROUP >> (LEVEL + 1) {
            let (a, b) = (blocks[2 * pair], blocks[2 * pair + 1]);
            // SAFETY: the caller has `V`'s instructions.
            blocks[pair] = unsafe {
                let lefts = a.blend(b.swap_lanes(distance), distance);
                O::combine(lefts, a.swap_lanes(distance).blend(b, distance))
            };
        }
    }
    // SAFETY: the caller has `V`'s instructions.
    unsafe {
        halve::<V, O, 0>(&mut blocks);
        halve::<V, O, 1>(&mut blocks);
        halve::<V, O, 2>(&mut blocks);
        combine_lanes::<V, O>(blocks[0], GROUP.ilog2() as usize)
    }
}

/// Combines a vector's lanes as a balanced tree, of which they are level `first`.
#[inline(always)]
unsafe fn combine_lanes<V: Vector, O: Known>(mut totals: V, first: usize) -> u64 {
    // SAFETY: the caller has `V`'s instructions.
    unsafe {
        for level in first..first + V::LANES.ilog2() as usize {
            totals = O::combine(totals, totals.swap_lanes(distance::<V>(level)));
        }
        totals.first()
    }
}

/// How many lanes apart siblings are at a level. Each transposition reuses the bit of the lane's
/// number that it has just combined over to tell its two vectors apart, so the bits take turns.
#[inline(always)]
fn distance<V: Vector>(level: usize) -> usize {
    1 << (level % V::LANES.ilog2() as usize)
}
