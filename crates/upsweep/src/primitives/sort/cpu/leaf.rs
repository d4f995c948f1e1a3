//! Sorts a bucket that fits the cache, as words.
//!
//! Keys that their images determine are sorted as those images. Otherwise each word is an image
//! above its item's index. No two such words are equal, so any sort of them is stable, and the
//! indices then say how to gather keys and values of any size.

use std::slice;

use super::columns::{Column, Columns};
use super::keys::{Bounds, Keys};
use super::words::{Progress, UnsortedWords, Word};
use super::workspace::LeafSpace;
use crate::base::element::with_item_size;

/// Sorts `len > 0` items from `input` into `output`.
///
/// # Safety
/// Both are valid for `len` items and `space` holds as many. `input` is either `space.items` or
/// apart from `space`, and each of its columns is the same as `output`'s or apart from it.
pub(super) unsafe fn sort(
    keys: Keys,
    space: LeafSpace,
    input: Columns,
    output: Columns,
    len: usize,
    progress: Progress,
) {
    // SAFETY: the caller's contract. A stable sort's space has room for 64-bit words.
    unsafe {
        if !space.stable {
            let (input, output) = (input.keys.at(0), output.keys.at(0));
            return match keys.size {
                8 => sort_images::<u64>(keys, space, input, output, len, progress),
                _ => sort_images::<u32>(keys, space, input, output, len, progress),
            };
        }
        // Gathering cannot work in place.
        input.copy_to(space.items, len);
        let bounds = keys.bounds(space.items.keys.at(0), len);
        if bounds.min == bounds.max {
            space.items.copy_to(output, len);
        } else if bounds.bits() + index_bits(len) <= u32::BITS {
            sort_indexed::<u32>(keys, space, bounds, output, len, progress);
        } else {
            sort_indexed::<u64>(keys, space, bounds, output, len, progress);
        }
    }
}

unsafe fn sort_images<W: Word>(
    keys: Keys,
    space: LeafSpace,
    input: *const u8,
    output: *mut u8,
    len: usize,
    progress: Progress,
) {
    let (words, spare) = (space.words.cast::<W>(), space.spare.cast::<W>());
    // Sorting straight into the output hides its cache misses behind the networks.
    let sorted = if keys.size == size_of::<W>() { output.cast() } else { words };
    // SAFETY: the caller's contract. `input` may be `spare`, but is read before that is written.
    unsafe {
        let bounds = keys.to_words(input, words, len);
        W::sort(keys.simd, UnsortedWords { words, spare, output: sorted, len, bounds }, progress);
        if sorted == words || !keys.is_identity() {
            keys.write_keys(sorted, output, len);
        }
    }
}

fn index_bits(len: usize) -> u32 {
    len.next_power_of_two().ilog2()
}

unsafe fn sort_indexed<W: Word>(
    keys: Keys,
    space: LeafSpace,
    bounds: Bounds,
    output: Columns,
    len: usize,
    progress: Progress,
) {
    let (words, spare) = (space.words.cast::<W>(), space.spare.cast::<W>());
    let index_bits = index_bits(len);
    let index_mask = (1 << index_bits) - 1;
    // The low bits of a 64-bit image may have to give way to the index.
    let dropped = (bounds.bits() + index_bits).saturating_sub(u64::BITS);
    let pack = move |image: u64, index: u64| (image - bounds.min) >> dropped << index_bits | index;
    let input = space.items;

    // SAFETY: the caller's contract, and every word holds an index below `len`. An image cut to
    // a word's width still gives its distance from `bounds.min`, which fits.
    unsafe {
        keys.to_words(input.keys.at(0), words, len);
        let unpacked = slice::from_raw_parts_mut(words, len);
        keys.simd.vectorize(
            #[inline(always)]
            move || {
                let min = W::narrow(bounds.min);
                for (index, word) in unpacked.iter_mut().enumerate() {
                    let top = (word.wrapping_sub(min) >> dropped).to_u64();
                    *word = W::narrow(top << index_bits | index as u64);
                }
            },
        );
        let packed = Bounds { min: 0, max: pack(bounds.max, index_mask) };
        W::sort(
            keys.simd,
            UnsortedWords { words, spare, output: words, len, bounds: packed },
            progress,
        );

        let words = slice::from_raw_parts_mut(words, len);
        if dropped > 0 {
            let tied = |a: &W, b: &W| (*a ^ *b).to_u64() <= index_mask;
            for group in words.chunk_by_mut(tied).filter(|group| group.len() > 1) {
                for word in group.iter_mut() {
                    let index = word.to_u64() & index_mask;
                    let distance = keys.image_at(input.keys.at(0), index as usize) - bounds.min;
                    *word = W::narrow((distance & ((1 << dropped) - 1)) << index_bits | index);
                }
                let (len, bounds) = (group.len(), Bounds::of(group, |word| word));
                let words = group.as_mut_ptr();
                W::sort(
                    keys.simd,
                    UnsortedWords { words, spare, output: words, len, bounds },
                    &mut |_| {},
                );
            }
        }
        for (from, to) in input.iter().zip(output.iter()) {
            with_item_size!(from.size, SIZE => gather::<W, SIZE>(words, index_mask, from, to));
        }
    }
}

unsafe fn gather<W: Word, const SIZE: usize>(
    words: &[W],
    index_mask: u64,
    from: Column,
    to: Column,
) {
    let (from, to) = (from.at(0).cast::<[u8; SIZE]>(), to.at(0).cast::<[u8; SIZE]>());
    for (place, word) in words.iter().enumerate() {
        // SAFETY: the caller's columns hold an item for each word, and the indices number those.
        unsafe {
            to.add(place)
                .copy_from_nonoverlapping(from.add((word.to_u64() & index_mask) as usize), 1)
        };
    }
}
