//! How a sample brackets a rank. `cuda/sampling.cuh` is the GPU's twin.
//!
//! A sample takes one item at a hashed place from each of its equal stretches, so neither order nor
//! a period misleads it. The number of its items that precede a given one then varies no more than
//! a binomial one does, and Bernstein's inequality gives a margin. Items are compared with their
//! indices, so ties make no difference.

/// The margin, in standard deviations, where a miss costs one worker a few more reads of a short
/// segment. The normal tail beyond it is 3 in 100,000.
pub(super) const DEVIATIONS_ALONE: f64 = 4.0;
/// The margin where a miss leaves one worker with what all were to share: 2 in 10^8.
pub(super) const DEVIATIONS_SHARED: f64 = 5.5;

/// `size` of `count` items. It is a power of two, or all of them.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub size: usize,
    pub count: usize,
}

impl Sample {
    #[inline]
    pub fn index(self, number: usize) -> usize {
        if self.size == self.count {
            return number;
        }
        let stretch = |number: usize| (number as u64 * self.count as u64) >> self.size.ilog2();
        let (start, end) = (stretch(number), stretch(number + 1));
        let mut hash = ((number + self.count) as u32).wrapping_mul(0x9e37_79b1);
        hash = (hash ^ hash >> 15).wrapping_mul(0x85eb_ca6b);
        hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35);
        (start + ((u64::from(hash) * (end - start)) >> 32)) as usize
    }

    /// How many of all items are like so many of the sample.
    pub fn scaled(self, sampled: usize) -> usize {
        (sampled as u64 * self.count as u64 / self.size as u64) as usize
    }

    /// The sample's ranks that bracket `rank` of all items, where it has them.
    pub fn bracket(self, rank: usize, deviations: f64) -> [Option<usize>; 2] {
        let share = ((rank + 1) as f64 / self.count as f64).min(1.0);
        let (middle, margin) = (share * self.size as f64, self.margin(share, deviations));
        [(middle - margin).floor(), (middle + margin).ceil()]
            .map(|end| (0.0..self.size as f64).contains(&end).then_some(end as usize))
    }

    fn margin(self, share: f64, deviations: f64) -> f64 {
        let variance = self.size as f64 * share * (1.0 - share);
        deviations * variance.sqrt() + deviations * deviations / 3.0 + 1.0
    }

    /// The share of all items that a bracket is expected to hold, and the most that it does. It is
    /// around a rank that is at most so great a `share` of the count, or `from_first` up to it.
    pub fn kept(self, share: f64, from_first: bool, deviations: f64) -> Kept {
        let margin = self.margin(share.min(0.5), deviations) + 1.0;
        let width = margin + if from_first { share * self.size as f64 } else { margin };
        let share = |width: f64| (width / self.size as f64).min(1.0);
        let most = width + deviations * (width.sqrt() + deviations / 2.0);
        Kept { expected: share(width), most: share(most) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Kept {
    pub expected: f64,
    pub most: f64,
}
