//! The kernel that scans consecutive items on one thread, a group of vectors at a time.

use std::mem::MaybeUninit;

use super::group::{GROUP, Group, load_group, oriented, store_group};
use super::operation::Compiled;
use super::sweep::Sweep;
use super::writer::{Stage, Writer};
use super::{Encoding, Kernel, Known, Tree, Vector};
use crate::backend::cpu::{CACHE_LINE, prefetch_range};

/// Room for a group of the widest vectors.
type Padded = MaybeUninit<[u8; GROUP * CACHE_LINE]>;

/// Consecutive items of a scan.
///
/// `input`, `output` and any `heads` are valid for `len` items, the first two of the output type,
/// and those are the same or apart. The tree holds whole chunks, and can take no more after a run
/// that ends within one.
pub(crate) struct ScanPiece<'a, T = u64> {
    pub tree: &'a mut Tree<T>,
    pub input: *const u8,
    pub output: *mut u8,
    /// A byte for each item: not zero where the scan enters a segment.
    pub heads: Option<*const u8>,
    pub len: usize,
    pub exclusive: bool,
    pub backward: bool,
    /// Whether stores may go past the cache. The thread then calls `finish_streaming` when its work ends.
    pub stream: bool,
    /// Items to fetch meanwhile, and with heads their flags, as addresses and sizes: `len` of each.
    pub ahead: [(*const u8, usize); 2],
}

impl Kernel for ScanPiece<'_> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<V: Vector, O: Known>(self, encoding: Encoding) {
        let ScanPiece { tree, input, output, heads, len, exclusive, backward, stream, ahead } =
            self;
        let group_len = GROUP * V::LANES;
        // Where `count` items lie in an array of `len`, after the scan has done `done`.
        let place = |len: usize, done: usize, count: usize| {
            if backward { len - done - count } else { done }
        };
        let (mut padded_items, mut padded_heads) = (Padded::uninit(), Padded::uninit());
        let mut stage = Stage::new();
        let mut writer = Writer::new(&mut stage, stream, backward);

        // SAFETY: every access is to a whole group below `len`, to the items left over, or to a
        // padded group, which is filled first.
        unsafe {
            let prefix = V::splat(tree.prefix(&Compiled::<V::Lane, O>::NEW));
            let mut scanner = Scanner { tree, prefix, encoding, exclusive, backward };
            for done in (0..len).step_by(group_len) {
                let count = group_len.min(len - done);
                let (start, indent) = (place(len, done, count), place(group_len, 0, count));
                let (mut from, output) = (input.add(start * V::SIZE), output.add(start * V::SIZE));
                let mut heads = heads.map(|heads| heads.add(start));
                if count < group_len {
                    from = pad::<V>(&mut padded_items, from, V::SIZE, indent, count);
                    heads = heads.map(|heads| pad::<V>(&mut padded_heads, heads, 1, indent, count));
                }
                let [items_ahead, flags_ahead] =
                    ahead.map(|(first, size)| first.wrapping_add(start * size));
                if heads.is_some() {
                    prefetch_range(flags_ahead, group_len * ahead[1].1);
                }
                let prefixes = scanner.scan_group::<O>(load_group(from, items_ahead), heads);
                if count < group_len {
                    let padded = padded_items.as_mut_ptr().cast::<u8>();
                    store_group(&prefixes, padded);
                    output.copy_from_nonoverlapping(padded.add(indent * V::SIZE), count * V::SIZE);
                } else {
                    writer.put(&prefixes, output);
                }
            }
            writer.finish::<V>();
            scanner.tree.running = scanner.prefix.first();
        }
    }
}

/// Makes a whole group of `count` things of `size` bytes, which start at place `indent`. No prefix
/// depends on later items, so zeros serve for the rest.
///
/// # Safety
/// `from` is valid for that many, and they fit the group.
#[inline(always)]
unsafe fn pad<V: Vector>(
    padded: &mut Padded,
    from: *const u8,
    size: usize,
    indent: usize,
    count: usize,
) -> *const u8 {
    let padded = padded.as_mut_ptr().cast::<u8>();
    // SAFETY: the caller's contract, and no group is larger than `Padded`.
    unsafe {
        padded.write_bytes(0, GROUP * V::LANES * size);
        padded.add(indent * size).copy_from_nonoverlapping(from, count * size);
    }
    padded
}

struct Scanner<'a, V> {
    tree: &'a mut Tree,
    /// The prefix before the next group, in every lane.
    prefix: V,
    encoding: Encoding,
    exclusive: bool,
    backward: bool,
}

impl<V: Vector> Scanner<'_, V> {
    /// Takes and gives vectors as they lie in memory.
    ///
    /// # Safety
    /// The processor has `V`'s instructions, and any `heads` has a byte for each item.
    #[inline(always)]
    unsafe fn scan_group<O: Known>(
        &mut self,
        mut items: Group<V>,
        heads: Option<*const u8>,
    ) -> Group<V> {
        // SAFETY: the processor has `V`'s instructions, and any heads cover the group.
        unsafe {
            for vector in &mut items {
                *vector = self.encoding.encode::<V, O>(*vector);
            }
            let items = oriented(items, self.backward);
            let mut prefixes = match heads {
                Some(heads) if has_any::<V>(heads) => {
                    let mut continues = items;
                    for (index, vector) in continues.iter_mut().enumerate() {
                        *vector = V::where_zero(heads.add(index * V::LANES));
                    }
                    self.sweep::<O, true>(items, oriented(continues, self.backward))
                }
                _ => self.sweep::<O, false>(items, items),
            };
            for vector in &mut prefixes {
                *vector = self.encoding.decode::<V, O>(*vector);
            }
            oriented(prefixes, self.backward)
        }
    }

    /// With `HEADS`, `continues` has every bit set in the lanes without one.
    #[inline(always)]
    unsafe fn sweep<O: Known, const HEADS: bool>(
        &mut self,
        items: Group<V>,
        continues: Group<V>,
    ) -> Group<V> {
        // SAFETY: the caller has `V`'s instructions.
        unsafe {
            let sweep = Sweep::<V, HEADS> { prefixes: items, open: continues };
            let mut prefixes = sweep.scan::<O>(self.tree, self.prefix);
            let mut previous = self.prefix;
            self.prefix = prefixes[GROUP - 1].spread(V::LANES);
            if self.exclusive {
                let initial = V::splat(self.tree.initial);
                for (prefix, continues) in prefixes.iter_mut().zip(continues) {
                    let before = prefix.shifted_after(previous);
                    previous = *prefix;
                    *prefix = if HEADS { continues.select(before, initial) } else { before };
                }
            }
            prefixes
        }
    }
}

/// Whether a group has a head.
///
/// # Safety
/// `heads` has a byte for each item of a group.
#[inline(always)]
unsafe fn has_any<V: Vector>(heads: *const u8) -> bool {
    let mut any = 0;
    for word in 0..GROUP * V::LANES / size_of::<u64>() {
        // SAFETY: the word lies among the group's heads.
        any |= unsafe { heads.cast::<u64>().add(word).read_unaligned() };
    }
    any != 0
}
