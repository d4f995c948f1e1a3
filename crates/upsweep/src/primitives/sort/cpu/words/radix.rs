//! Sorts words in cache without vector instructions.
//!
//! Two counting passes, low digit first, order the words by a prefix a few bits longer than it
//! takes to number them. Few words then share a prefix, and each group that does is sorted by
//! the bits that remain, so the work hardly depends on the width of the word.

use std::slice;

use super::super::keys::{Bounds, Unsigned};
use super::UnsortedWords;

/// The widest digit. Its write positions, a cache line each, just fit the L1 cache.
const MAX_DIGIT_BITS: u32 = 10;

/// Up to this many words, comparing costs less than clearing and summing the counters.
const COMPARISON_LIMIT: usize = 96;

/// Prefix bits beyond those that number the words: about one word in sixteen then ties.
const EXTRA_BITS: u32 = 4;

/// # Safety
/// As [`Word::sort`](super::Word::sort), and `run.len` fits 32 bits.
pub(super) unsafe fn sort<W: Unsigned>(run: UnsortedWords<W>) {
    // SAFETY: the caller's contract. The slices end before `output`, which may be either, is used.
    unsafe {
        let words = slice::from_raw_parts_mut(run.words, run.len);
        sort_in_place(words, slice::from_raw_parts_mut(run.spare, run.len), run.bounds);
        if run.output != run.words {
            run.output.copy_from_nonoverlapping(run.words, run.len);
        }
    }
}

/// Whether a few of the words show that many share their prefixes, which takes several rounds.
///
/// # Safety
/// `run.words` is valid for `run.len` words.
#[cfg(target_arch = "x86_64")]
pub(super) unsafe fn is_lumpy(run: &UnsortedWords<u64>) -> bool {
    const SAMPLES: usize = 64;
    if run.len < 2 * SAMPLES {
        return true;
    }
    let shift = run.bounds.bits().saturating_sub(14);
    let (mut seen, mut repeats) = ([0u64; 1 << (14 - 6)], 0);
    for number in 0..SAMPLES {
        // SAFETY: the index is below `run.len`.
        let word = unsafe { *run.words.add(number * (run.len / SAMPLES)) };
        let prefix = ((word - run.bounds.min) >> shift) as usize;
        repeats += seen[prefix / 64] >> (prefix % 64) & 1;
        seen[prefix / 64] |= 1 << (prefix % 64);
    }
    repeats > 3
}

fn sort_in_place<W: Unsigned>(words: &mut [W], spare: &mut [W], bounds: Bounds) {
    if words.len() <= COMPARISON_LIMIT {
        return words.sort_unstable();
    }
    if bounds.min == bounds.max {
        return;
    }
    let prefix_bits = (words.len().ilog2() + EXTRA_BITS).min(bounds.bits());
    let digit_bits = prefix_bits.div_ceil(2).min(MAX_DIGIT_BITS);
    let shift = bounds.bits().saturating_sub(2 * digit_bits);
    let prefix = |word: W| ((word.to_u64() - bounds.min) >> shift) as usize;
    sort_by_prefix(words, spare, digit_bits, prefix);
    if shift == 0 {
        return;
    }

    let mut start = 0;
    let tied = |pair: &[W]| prefix(pair[0]) == prefix(pair[1]);
    while let Some(skipped) = words[start..].windows(2).position(tied) {
        start += skipped;
        let len = 2 + words[start + 1..].windows(2).take_while(|pair| tied(pair)).count();
        match &mut words[start..start + len] {
            [a, b] => (*a, *b) = ((*a).min(*b), (*a).max(*b)),
            group => sort_in_place(group, &mut spare[..len], Bounds::of(group, |word| word)),
        }
        start += len;
    }
}

/// Orders `words` by a prefix of two digits.
#[inline(never)] // Keeps the counters out of the recursion's frames.
fn sort_by_prefix<W: Unsigned>(
    words: &mut [W],
    spare: &mut [W],
    digit_bits: u32,
    prefix: impl Fn(W) -> usize,
) {
    const MAX_DIGITS: usize = 1 << MAX_DIGIT_BITS;
    let mask = ((1 << digit_bits) - 1) % MAX_DIGITS;
    let low = |word: W| prefix(word) & mask;
    let high = |word: W| (prefix(word) >> digit_bits) & mask;

    let mut places = [[0u32; MAX_DIGITS]; 2];
    for &word in &*words {
        places[0][low(word)] += 1;
        places[1][high(word)] += 1;
    }
    for counts in &mut places {
        let mut total = 0;
        for count in &mut counts[..=mask] {
            total += std::mem::replace(count, total);
        }
    }
    for &word in &*words {
        let place = &mut places[0][low(word)];
        spare[*place as usize] = word;
        *place += 1;
    }
    for &word in &*spare {
        let place = &mut places[1][high(word)];
        words[*place as usize] = word;
        *place += 1;
    }
}
