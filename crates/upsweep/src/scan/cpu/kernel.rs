//! Scans consecutive items on one thread, by the tree that [`crate::scan`] defines.
//!
//! Within a vector, lanes combine with their partners 1, 2, 4, ... lanes away, and remember what
//! each partner held: the total of the sibling block at that level. A lane's exclusive prefix is
//! then the vector's own, combined with the siblings that lie to its left, largest first. An
//! inclusive prefix is the next lane's exclusive one. Four vectors form a group, and the levels
//! above that are the [`Tree`]'s.

use crate::cpu::fold::{Encoding, Kernel, Known, Tree, Vector};
use crate::cpu::{CACHE_LINE, prefetch_range};

const GROUP: usize = 4;

/// A group of the widest vectors.
const MAX_GROUP_BYTES: usize = GROUP * CACHE_LINE;

/// The distances between partners in a vector of up to 64 lanes.
const DISTANCES: [usize; 6] = [1, 2, 4, 8, 16, 32];

/// One run of a scan.
///
/// `input` and `output` are valid for `len` items of the output type, and are the same or apart.
/// The tree holds whole chunks, and can take no more after a run that ends within one.
pub(super) struct Run<'a> {
    pub tree: &'a mut Tree,
    pub input: *const u8,
    pub output: *mut u8,
    pub len: usize,
    pub exclusive: bool,
    pub backward: bool,
    /// Whether to store past the cache. The end of `output` where the scan starts is then aligned
    /// to 16 bytes.
    pub stream: bool,
    /// Memory to fetch meanwhile: `len` items of `ahead_size` bytes, in the scan's direction.
    pub ahead: *const u8,
    pub ahead_size: usize,
}

impl Kernel for Run<'_> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<V: Vector, O: Known>(self, encoding: Encoding) {
        let Run { tree, input, output, len, exclusive, backward, stream, ahead, ahead_size } = self;
        let group_len = GROUP * V::LANES;
        // Where `count` items lie in an array of `len`, after the scan has done `done`.
        let place = |len: usize, done: usize, count: usize| {
            if backward { len - done - count } else { done }
        };

        // SAFETY: every access is to a whole group below `len`, to the items left over, or to the
        // padded group.
        unsafe {
            let mut scanner =
                Scanner { prefix: V::splat(tree.prefix), encoding, exclusive, backward, stream };
            for group in 0..len / group_len {
                let start = place(len, group * group_len, group_len);
                prefetch_range(ahead.wrapping_add(start * ahead_size), GROUP * V::BYTES);
                scanner.scan_group::<O>(
                    tree,
                    input.add(start * V::SIZE),
                    output.add(start * V::SIZE),
                );
            }

            // No prefix depends on later items, so the last group can be padded with anything.
            let left = len % group_len;
            if left > 0 {
                let mut padded = [0u8; MAX_GROUP_BYTES];
                let group = padded.as_mut_ptr();
                let items = group.add(place(group_len, 0, left) * V::SIZE);
                let start = place(len, len - left, left) * V::SIZE;
                items.copy_from_nonoverlapping(input.add(start), left * V::SIZE);
                scanner.stream = false;
                scanner.scan_group::<O>(tree, group, group);
                output.add(start).copy_from_nonoverlapping(items, left * V::SIZE);
            }
            tree.prefix = scanner.prefix.first();
        }
    }
}

struct Scanner<V> {
    /// The prefix before the next vector, in every lane.
    prefix: V,
    encoding: Encoding,
    exclusive: bool,
    backward: bool,
    stream: bool,
}

/// A vector after the way up.
struct Swept<V> {
    /// For each distance, the total of each lane's sibling block.
    siblings: [V; DISTANCES.len()],
    /// The vector's total, in every lane.
    total: V,
}

impl<V: Vector> Scanner<V> {
    #[inline(always)]
    unsafe fn scan_group<O: Known>(&mut self, tree: &mut Tree, input: *const u8, output: *mut u8) {
        let backward = self.backward;
        let offset = |vector: usize| V::BYTES * if backward { GROUP - 1 - vector } else { vector };
        // SAFETY: the caller has a group at each address, and `V`'s instructions.
        unsafe {
            let before = self.prefix;
            let a = self.sweep_up::<O>(input.add(offset(0)));
            self.sweep_down::<O>(&a, O::combine(before, a.total), output.add(offset(0)));

            let b = self.sweep_up::<O>(input.add(offset(1)));
            let first_half = O::combine(a.total, b.total);
            self.sweep_down::<O>(&b, O::combine(before, first_half), output.add(offset(1)));

            let c = self.sweep_up::<O>(input.add(offset(2)));
            self.sweep_down::<O>(&c, O::combine(self.prefix, c.total), output.add(offset(2)));

            let d = self.sweep_up::<O>(input.add(offset(3)));
            let total = O::combine(first_half, O::combine(c.total, d.total));
            let after = if const { O::OPERATION.is_associative() } {
                O::combine(before, total)
            } else {
                tree.push(O::OPERATION, V::SIZE, GROUP * V::LANES, total.first());
                V::splat(tree.prefix)
            };
            self.sweep_down::<O>(&d, after, output.add(offset(3)));
        }
    }

    /// Operations commute, so both partners of a pair get the same total.
    #[inline(always)]
    unsafe fn sweep_up<O: Known>(&self, input: *const u8) -> Swept<V> {
        // SAFETY: as `scan_group`.
        unsafe {
            let items = self.encoding.encode::<V, O>(V::load(input));
            let mut total = if self.backward { items.reverse() } else { items };
            let mut siblings = [total; DISTANCES.len()];
            for level in 0..V::LANES.ilog2() as usize {
                siblings[level] = total.swap_lanes(DISTANCES[level]);
                total = O::combine(total, siblings[level]);
            }
            Swept { siblings, total }
        }
    }

    /// Stores a vector's prefixes, and moves on to `after`, the prefix that follows it.
    #[inline(always)]
    unsafe fn sweep_down<O: Known>(&mut self, swept: &Swept<V>, after: V, output: *mut u8) {
        // SAFETY: as `scan_group`.
        unsafe {
            let mut prefixes = std::mem::replace(&mut self.prefix, after);
            for level in (0..V::LANES.ilog2() as usize).rev() {
                prefixes =
                    prefixes.blend(O::combine(prefixes, swept.siblings[level]), DISTANCES[level]);
            }
            if !self.exclusive {
                prefixes = prefixes.shift_in(after);
            }
            if self.backward {
                prefixes = prefixes.reverse();
            }
            let items = self.encoding.decode::<V, O>(prefixes);
            if self.stream { items.stream(output) } else { items.store(output) }
        }
    }
}
