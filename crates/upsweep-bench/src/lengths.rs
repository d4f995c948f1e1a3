//! The lengths of segments.

use std::fmt;
use std::iter::successors;

#[derive(Clone, Copy)]
pub enum Lengths {
    Rows(u32),
    /// Evenly spread around this, from 1 up.
    About(u32),
    /// From 1 to 2^18, with a uniform logarithm.
    Mixed,
}

impl Lengths {
    /// Offsets that cut up `total` items.
    pub fn offsets(self, total: usize) -> Vec<u32> {
        let (mut rng, total) = (fastrand::Rng::with_seed(1), total as u32);
        let mut next_length = || match self {
            Self::Rows(width) => width,
            Self::About(mean) => rng.u32(1..2 * mean),
            Self::Mixed => (18.0 * rng.f64()).exp2() as u32,
        };
        successors(Some(0), |&end| (end < total).then(|| total.min(end + next_length()))).collect()
    }
}

impl fmt::Display for Lengths {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Rows(width) => write!(formatter, "rows of {width}"),
            Self::About(mean) => write!(formatter, "lengths near {mean}"),
            Self::Mixed => write!(formatter, "mixed lengths"),
        }
    }
}

/// A byte for each item, which is set where a segment starts.
pub fn head_flags(offsets: &[u32]) -> Vec<u8> {
    let (&total, starts) = offsets.split_last().expect("there is always an offset");
    let mut flags = vec![0; total as usize];
    starts.iter().for_each(|&start| flags[start as usize] = 1);
    flags
}
