//! Keys for hash tables.

use std::ops::Range;

use rayon::prelude::*;

/// The keys with these numbers, in a sequence that looks random and repeats none.
pub fn distinct(numbers: Range<usize>) -> Vec<u32> {
    let scramble = |word: u32| (word ^ word >> 15).wrapping_mul(0x9e37_79b1);
    numbers.into_par_iter().map(|number| scramble(scramble(scramble(number as u32)))).collect()
}

/// A name, and the key at each index.
pub type Pattern = (&'static str, fn(u32) -> u32);

/// Keys that should be no slower than random ones.
pub const PATTERNS: [Pattern; 4] = [
    ("consecutive", |index| index),
    ("multiples of 64", |index| index << 6),
    ("1000 distinct", |index| index % 1000),
    ("all equal", |_| 7),
];

/// `length` keys of a pattern, and how many of them are distinct.
pub fn patterned(key: fn(u32) -> u32, length: usize) -> (Vec<u32>, usize) {
    let keys: Vec<u32> = (0..length as u32).into_par_iter().map(key).collect();
    // Every pattern ascends until it starts over.
    let distinct = keys[1..].iter().position(|&key| key == keys[0]).map_or(length, |last| last + 1);
    (keys, distinct)
}
