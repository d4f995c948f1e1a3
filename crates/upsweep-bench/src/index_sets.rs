//! The indices that people group by, the same in every run.

use anyhow::Result;

use crate::real_keys::{drawn, word_numbers};

#[derive(Clone, Copy, PartialEq)]
pub enum IndexSet {
    /// Drawn evenly from so many groups.
    Even(usize),
    /// The words of a text, numbered as they first appear.
    Words,
    /// Nine tenths in one group, and the rest among a million.
    Dominant,
    /// A permutation.
    Distinct,
}

impl IndexSet {
    pub fn name(self) -> String {
        match self {
            Self::Even(1_000_000) => "10^6 groups".into(),
            Self::Even(groups) => format!("{groups} groups"),
            Self::Words => "word ids".into(),
            Self::Dominant => "one dominant group".into(),
            Self::Distinct => "all distinct".into(),
        }
    }

    /// So many indices, which is a power of two, and the number of groups.
    pub fn make(self, len: usize) -> Result<(Vec<i64>, usize)> {
        let indices: Vec<i64> = match self {
            Self::Even(groups) => drawn(len, |rng, _| rng.i64(0..groups as i64)),
            Self::Words => word_numbers(len)?.into_iter().map(i64::from).collect(),
            Self::Dominant => {
                drawn(len, |rng, _| if rng.u8(..10) == 0 { rng.i64(0..1_000_000) } else { 77 })
            }
            // Each step is one-to-one on numbers below the length.
            Self::Distinct => drawn(len, |_, index| {
                let mix = |number: usize| (number ^ number >> 11).wrapping_mul(0x9e37_79b1) % len;
                mix(mix(index)) as i64
            }),
        };
        let groups = indices.iter().max().map_or(0, |&greatest| greatest as usize + 1);
        Ok((indices, groups))
    }
}
