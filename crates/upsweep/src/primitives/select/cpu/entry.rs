//! Entries: a key's image above its index, in one integer. No two are equal, and their order is
//! that of the stable sort.

use bytemuck::Pod;

use crate::base::element::Word;
use crate::base::key_map::KeyMap;

pub(super) trait Entry: Pod + Ord + Send + Sync {
    const FIRST: Self;
    const LAST: Self;

    fn new(image: u64, index: usize) -> Self;
    fn image(self) -> u64;
    fn index(self) -> usize;
}

macro_rules! entries {
    ($($type:ty)*) => {$(
        impl Entry for $type {
            const FIRST: Self = 0;
            const LAST: Self = Self::MAX;

            #[inline(always)]
            fn new(image: u64, index: usize) -> Self {
                Self::from(image) << u32::BITS | index as Self
            }

            #[inline(always)]
            fn image(self) -> u64 {
                (self >> u32::BITS) as u64
            }

            #[inline(always)]
            fn index(self) -> usize {
                self as u32 as usize
            }
        }
    )*};
}
entries!(u64 u128);

/// The bits of a key.
pub(super) trait Key: Word {
    type Entry: Entry;

    #[inline(always)]
    fn entry(self, map: &KeyMap, index: usize) -> Self::Entry {
        Entry::new(map.image(self).into(), index)
    }
}

impl Key for u8 {
    type Entry = u64;
}
impl Key for u16 {
    type Entry = u64;
}
impl Key for u32 {
    type Entry = u64;
}
impl Key for u64 {
    type Entry = u128;
}

/// Puts the entry of each of `ranks` where a sort would.
pub(super) fn place_ranks<E: Entry>(entries: &mut [E], ranks: &mut [usize]) {
    fn place<E: Entry>(entries: &mut [E], first: usize, ranks: &[usize]) {
        let Some(&rank) = ranks.get(ranks.len() / 2) else { return };
        let (before, _, after) = entries.select_nth_unstable(rank - first);
        place(before, first, &ranks[..ranks.partition_point(|&other| other < rank)]);
        place(after, rank + 1, &ranks[ranks.partition_point(|&other| other <= rank)..]);
    }
    ranks.sort_unstable();
    place(entries, 0, ranks);
}

/// The entry of `rank`, by a read for each byte of a key and one more. It needs no memory, and is
/// for when a sample has misled.
pub(super) fn search<K: Key>(map: &KeyMap, keys: &[K], mut rank: usize) -> K::Entry {
    let images = || keys.iter().map(|&key| map.image(key).into());
    let mut prefix = 0u64;
    for shift in (0..size_of::<K>()).rev().map(|byte| 8 * byte) {
        let mut counts = [0; 256];
        for image in images().filter(|image| image >> shift >> 8 == prefix) {
            counts[usize::from((image >> shift) as u8)] += 1;
        }
        let mut digit = 0;
        while rank >= counts[digit] {
            rank -= counts[digit];
            digit += 1;
        }
        prefix = prefix << 8 | digit as u64;
    }
    let mut ties = images().enumerate().filter(|&(_, image)| image == prefix);
    Entry::new(prefix, ties.nth(rank).expect("they have just been counted").0)
}
