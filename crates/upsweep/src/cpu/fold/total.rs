//! The kernel that combines a block of items into one.

use super::{Encoding, Group, Kernel, Known, Lane, Swept, Tree, Vector, load_group};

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
        let vectors = self.len / V::LANES;
        // SAFETY: the vectors and the items after them lie below `len`, which is not zero.
        unsafe {
            let item = |index| encoding.encode_item(O::OPERATION, V::SIZE, self.item::<V>(index));
            let (mut total, done) = if vectors == 0 {
                (item(0), 1)
            } else {
                // Starting from the last vector needs no identity, and keeps groups aligned.
                let mut totals = encoding.encode::<V, O>(self.vector(vectors - 1));
                let groups = (vectors - 1) / V::GROUP;
                for group in 0..groups {
                    let mut items = self.group::<V>(group);
                    for items in &mut items {
                        *items = encoding.encode::<V, O>(*items);
                    }
                    for half in [V::GROUP / 2, V::GROUP / 4, V::GROUP / 8] {
                        for index in 0..half {
                            items[index] = O::combine(items[index], items[index + half]);
                        }
                    }
                    totals = O::combine(totals, items[0]);
                }
                for vector in groups * V::GROUP..vectors - 1 {
                    totals = O::combine(totals, encoding.encode::<V, O>(self.vector(vector)));
                }
                (combine_lanes::<V, O>(totals), vectors * V::LANES)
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
        let group_len = V::GROUP * V::LANES;
        let mut tree = Tree::new(0);
        // SAFETY: `len` is a power of two, so exactly one of these loops covers it.
        unsafe {
            for group in 0..self.len / group_len {
                let total = Swept::<V>::up::<O>(self.group(group)).total.first();
                tree.push(O::OPERATION, V::SIZE, group_len, total);
            }
            for vector in 0..self.len % group_len / V::LANES {
                let total = combine_lanes::<V, O>(self.vector(vector));
                tree.push(O::OPERATION, V::SIZE, V::LANES, total);
            }
            for index in 0..self.len % V::LANES {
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
    unsafe fn vector<V: Vector>(&self, vector: usize) -> V {
        // SAFETY: the caller's vector lies below `len`.
        unsafe { V::load(self.items.add(vector * V::BYTES)) }
    }

    #[inline(always)]
    unsafe fn group<V: Vector>(&self, group: usize) -> Group<V> {
        let start = self.items.wrapping_add(group * V::GROUP * V::BYTES);
        // SAFETY: the caller's group lies below `len`.
        unsafe { load_group(start, start.wrapping_add(PREFETCH_BYTES)) }
    }
}

/// Combines a vector's items as a balanced tree.
#[inline(always)]
unsafe fn combine_lanes<V: Vector, O: Known>(mut totals: V) -> u64 {
    // SAFETY: the caller has `V`'s instructions.
    unsafe {
        for level in 0..V::LANES.ilog2() {
            totals = O::combine(totals, totals.swap_lanes(1 << level));
        }
        totals.first()
    }
}
