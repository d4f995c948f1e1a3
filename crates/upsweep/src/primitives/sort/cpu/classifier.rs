//! Decides which bucket each key goes to, so that buckets come out even on skewed keys too.
//!
//! The range of the images is cut into equal cells, as by a radix sort's top digit but finer.
//! Cells are dealt to buckets in equal runs if a sample shows that this is fair, and otherwise
//! by a table that follows the sample's quantiles. Keys that crowd into few equal cells get
//! [`Rings`] instead. Either way buckets are in the keys' order.

use std::slice;

use super::keys::{Bounds, Keys, Rings};
use super::words::{UnsortedWords, Word};
use super::workspace::LeafSpace;

/// The most cells: a cell's number takes 16 bits. That tells apart `f32`s by seven bits of
/// their fraction, whatever their exponents.
pub(super) const MAX_CELLS: usize = 1 << 16;

/// With this many samples, about one bucket in 100,000 is three times its expected size.
pub(super) const SAMPLES_PER_BUCKET: usize = 8;

pub(super) struct Classifier<'a> {
    keys: Keys,
    bounds: Bounds,
    /// An image's distance from `bounds.min`, shifted by this, is its cell.
    shift: u32,
    /// The cells, if not those.
    rings: Option<Rings>,
    dealing: Dealing<'a>,
}

/// How a cell finds its bucket.
#[derive(Clone, Copy)]
enum Dealing<'a> {
    /// There are buckets enough for each cell to have its own.
    OneEach,
    /// Buckets to a cell, in units of 2^-16.
    Scale(u16),
    Table(&'a [u16]),
}

impl Dealing<'_> {
    #[inline(always)]
    fn bucket(self, cell: u16) -> u16 {
        match self {
            Self::OneEach => cell,
            Self::Scale(scale) => ((u32::from(cell) * u32::from(scale)) >> 16) as u16,
            Self::Table(table) => table[usize::from(cell)],
        }
    }
}

impl<'a> Classifier<'a> {
    /// Divides `bounds` evenly among the buckets, using no more than `max_cells` cells.
    pub fn even(keys: Keys, bounds: Bounds, buckets: usize, max_cells: usize) -> Self {
        let shift = bounds.bits().saturating_sub(max_cells.ilog2());
        let cells = ((bounds.max - bounds.min) >> shift) as usize + 1;
        let dealing =
            u16::try_from((buckets << 16) / cells).map_or(Dealing::OneEach, Dealing::Scale);
        Classifier { keys, bounds, shift, rings: None, dealing }
    }

    /// Fits the buckets to a sample of the `len` keys at `input`.
    ///
    /// # Safety
    /// `input` is valid for `len` keys, at least as many as the samples, and `space` has room for
    /// the samples as 64-bit words.
    pub unsafe fn sampled(
        keys: Keys,
        input: *const u8,
        len: usize,
        buckets: usize,
        space: LeafSpace,
        table: &'a mut [u16],
    ) -> Self {
        // SAFETY: there are more keys than samples, and the space takes the samples.
        let sample =
            unsafe { sorted_sample(keys, input, len, buckets * SAMPLES_PER_BUCKET, &space) };
        // Stray extremes would crowd the rest into a few cells, so they share the end cells. The
        // margin of one keeps them apart from a frequent key at either end.
        let strays = SAMPLES_PER_BUCKET / 2;
        let bounds = Bounds {
            min: sample[strays].saturating_sub(1),
            max: sample[sample.len() - 1 - strays].saturating_add(1).min(keys.all_ones()),
        };
        let even = Classifier::even(keys, bounds, buckets, table.len());
        let bucket = |image: u64| even.dealing.bucket(even.cell(image) as u16);
        let crowded = |run: &[u64]| bucket(run[0]) == bucket(run[run.len() - 1]);
        if !sample.windows(3 * SAMPLES_PER_BUCKET).step_by(strays).any(crowded) {
            return even;
        }

        let fitted = Classifier { rings: even.better_rings(sample, table.len()), ..even };
        // A cell goes by the rank of its middle sample, so a crowded one has a bucket to itself.
        let (mut next_cell, mut rank) = (0, 0);
        for run in sample.chunk_by(|&a, &b| fitted.cell(a) == fitted.cell(b)) {
            let cell = fitted.cell(run[0]);
            table[next_cell..cell].fill((rank / SAMPLES_PER_BUCKET) as u16);
            table[cell] = ((rank + run.len() / 2) / SAMPLES_PER_BUCKET) as u16;
            (next_cell, rank) = (cell + 1, rank + run.len());
        }
        table[next_cell..].fill((buckets - 1) as u16);
        Classifier { dealing: Dealing::Table(table), ..fitted }
    }

    /// Rings around the densest part of `sample`, if they crowd it much less than equal cells do.
    fn better_rings(&self, sample: &[u64], cells: usize) -> Option<Rings> {
        const CROWD: usize = 8 * SAMPLES_PER_BUCKET;
        // Equal keys are no crowd, since no cells would part them.
        let crowds = |cells: &Self| {
            let is_crowd = |run: &&[u64]| {
                run[0] != run[CROWD - 1] && cells.cell(run[0]) == cells.cell(run[CROWD - 1])
            };
            sample.windows(CROWD).step_by(SAMPLES_PER_BUCKET).filter(is_crowd).count()
        };
        let densest = sample.windows(CROWD).min_by_key(|run| run[CROWD - 1] - run[0])?;
        let fraction_bits = cells.ilog2() - Rings::LEADING_BITS;
        let rings = Some(Rings { centre: densest[CROWD / 2], fraction_bits });
        // Finding rings is slower, which a tenth of the keys must repay.
        let least_gain = sample.len() / SAMPLES_PER_BUCKET / 10;
        rings.filter(|_| crowds(self) > crowds(&Self { rings, ..*self }) + least_gain)
    }

    fn cell(&self, image: u64) -> usize {
        if let Some(rings) = self.rings {
            return rings.cell(image);
        }
        ((image.clamp(self.bounds.min, self.bounds.max) - self.bounds.min) >> self.shift) as usize
    }

    /// Writes the bucket of each of the first `buckets.len()` keys at `input`.
    ///
    /// # Safety
    /// `input` is valid for that many keys.
    pub unsafe fn classify(&self, input: *const u8, buckets: &mut [u16]) {
        // SAFETY: `input` has a key for each bucket.
        unsafe {
            match self.rings {
                None => self.keys.to_cells(input, self.bounds, self.shift, buckets),
                Some(rings) => self.keys.to_rings(input, rings, buckets),
            }
        }
        let dealing = self.dealing;
        self.keys.simd.vectorize(
            #[inline(always)]
            move || buckets.iter_mut().for_each(|cell| *cell = dealing.bucket(*cell)),
        );
    }
}

/// An index in each of `count` equal stretches of `len`, half a stretch on if `round` is 1. The step is
/// irregular, so that periodic keys do not all look alike.
pub(super) fn scattered(len: usize, count: usize, round: usize) -> impl Iterator<Item = usize> {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    let stride = len / count;
    (0..count).map(move |number| {
        let fraction = (number as u64).wrapping_mul(GOLDEN_RATIO) ^ (round as u64) << 63;
        number * stride + ((u128::from(fraction) * stride as u128) >> 64) as usize
    })
}

/// The images of `count` scattered keys, in order.
unsafe fn sorted_sample(
    keys: Keys,
    input: *const u8,
    len: usize,
    count: usize,
    space: &LeafSpace,
) -> &[u64] {
    let (words, spare) = (space.words.cast::<u64>(), space.spare.cast::<u64>());
    // SAFETY: the caller's contract, and the indices are below `len`.
    unsafe {
        for (number, index) in scattered(len, count, 0).enumerate() {
            *words.add(number) = keys.image_at(input, index);
        }
        let bounds = Bounds { min: 0, max: keys.all_ones() };
        u64::sort(
            keys.simd,
            UnsortedWords { words, spare, output: words, len: count, bounds },
            &mut |_| {},
        );
        slice::from_raw_parts(words, count)
    }
}
