//! Scans consecutive items on one thread, by the tree that [`crate::scan`] defines.
//!
//! The lowest levels are those of a [`Swept`] group of vectors, and the levels above that are the
//! [`Tree`]'s. An inclusive prefix is the next item's exclusive one.

use std::mem::{self, MaybeUninit};

use crate::cpu::CACHE_LINE;
use crate::cpu::fold::{
    Encoding, Group, Kernel, Known, MAX_GROUP, Stage, Swept, Tree, Vector, Writer, load_group,
    make_inclusive, oriented, store_group,
};

/// A group of the widest vectors.
const MAX_GROUP_BYTES: usize = MAX_GROUP * CACHE_LINE;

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
    /// Whether to store past the cache.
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
        let group_len = V::GROUP * V::LANES;
        // Where `count` items lie in an array of `len`, after the scan has done `done`.
        let place = |len: usize, done: usize, count: usize| {
            if backward { len - done - count } else { done }
        };
        let mut padded = MaybeUninit::<[u8; MAX_GROUP_BYTES]>::uninit();
        let mut stage = Stage::new();
        let mut writer = Writer::new(&mut stage, stream, backward);

        // SAFETY: every access is to a whole group below `len`, to the items left over, or to the
        // padded group, which is filled first.
        unsafe {
            let mut scanner =
                Scanner { prefix: V::splat(tree.prefix), encoding, exclusive, backward };
            for done in (0..len).step_by(group_len) {
                let count = group_len.min(len - done);
                let start = place(len, done, count);
                let (input, output) = (input.add(start * V::SIZE), output.add(start * V::SIZE));
                let (mut from, mut to) = (input, output);
                let padded_items = place(group_len, 0, count) * V::SIZE;
                if count < group_len {
                    // No prefix depends on later items, so the padding can be anything.
                    to = padded.as_mut_ptr().cast();
                    from = to;
                    to.write_bytes(0, V::GROUP * V::BYTES);
                    to.add(padded_items).copy_from_nonoverlapping(input, count * V::SIZE);
                }
                let items = load_group(from, ahead.wrapping_add(start * ahead_size));
                let prefixes = scanner.scan_group::<O>(tree, items);
                if count < group_len {
                    store_group(&prefixes, to);
                    output.copy_from_nonoverlapping(to.add(padded_items), count * V::SIZE);
                } else {
                    writer.put(&prefixes, to);
                }
            }
            writer.finish::<V>();
            tree.prefix = scanner.prefix.first();
        }
    }
}

struct Scanner<V> {
    /// The prefix before the next group, in every lane.
    prefix: V,
    encoding: Encoding,
    exclusive: bool,
    backward: bool,
}

impl<V: Vector> Scanner<V> {
    /// Takes and gives vectors as they lie in memory.
    #[inline(always)]
    unsafe fn scan_group<O: Known>(&mut self, tree: &mut Tree, mut items: Group<V>) -> Group<V> {
        // SAFETY: the caller has `V`'s instructions.
        unsafe {
            for vector in &mut items {
                *vector = self.encoding.encode::<V, O>(*vector);
            }
            let swept = Swept::up::<O>(oriented(items, self.backward));
            let after = if const { O::OPERATION.is_associative() } {
                O::combine(self.prefix, swept.total)
            } else {
                tree.push(O::OPERATION, V::SIZE, V::GROUP * V::LANES, swept.total.first());
                V::splat(tree.prefix)
            };
            let before = mem::replace(&mut self.prefix, after);
            let mut prefixes = swept.down::<O>(before, before);
            if !self.exclusive {
                make_inclusive(&mut prefixes, after);
            }
            for vector in &mut prefixes {
                *vector = self.encoding.decode::<V, O>(*vector);
            }
            oriented(prefixes, self.backward)
        }
    }
}
