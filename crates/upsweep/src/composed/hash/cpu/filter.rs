//! A Bloom filter of one word for each home, which follows the buckets. It is a sixteenth of their
//! size, so a cache holds far more of it, and it turns away about nine in ten missing keys.

use super::BATCH;
use crate::backend::cpu::Simd;
use crate::composed::hash::layout::Word;

/// The three bits that `hash` sets in its home's word.
#[inline(always)]
pub(super) fn bits_of(hash: impl Word) -> u32 {
    // The hashes of one home share their leading bits, so the others are mixed in.
    let mixed = (hash.into() as u32).wrapping_mul(0x9e37_79b1);
    1 << (mixed >> 27) | 1 << (mixed >> 22 & 31) | 1 << (mixed >> 17 & 31)
}

/// Calls `step` with the index of each of up to [`BATCH`] hashes that the table may hold.
#[inline(always)]
pub(super) fn for_each_candidate<K: Word>(
    simd: Simd,
    filter: &[u32],
    hashes: &[K],
    mut step: impl FnMut(usize),
) {
    let mut words = [0; BATCH];
    simd.vectorize(
        #[inline(always)]
        || {
            let homes = hashes.iter().map(|hash| hash.scaled_to(filter.len()) as u32);
            words.iter_mut().zip(homes).for_each(|(word, home)| *word = home);
        },
    );
    // With nothing else in the loop, many loads are under way at once. Prefetches are slower.
    words[..hashes.len()].iter_mut().for_each(|word| *word = filter[*word as usize]);

    for (group, (hashes, words)) in hashes.chunks(64).zip(words.chunks(64)).enumerate() {
        let mut passed = simd.vectorize(
            #[inline(always)]
            || {
                let passes =
                    hashes.iter().zip(words).map(|(&hash, word)| bits_of(hash) & !word == 0);
                passes.enumerate().fold(0u64, |all, (bit, passes)| all | u64::from(passes) << bit)
            },
        );
        while passed != 0 {
            step(64 * group + passed.trailing_zeros() as usize);
            passed &= passed - 1;
        }
    }
}
