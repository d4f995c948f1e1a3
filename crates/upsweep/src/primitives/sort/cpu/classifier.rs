//! Decides which bucket each key goes to, so that buckets come out even on skewed keys too.
//!
//! The range of the images is cut into equal cells, as by a radix sort's top digit but finer.
//! Cells are dealt to buckets in equal runs if a sample shows that this is fair, and otherwise
//! by a table that follows the sample's quantiles. Either way buckets are in the keys' order.

use std::slice;

use super::keys::{Bounds, Keys};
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
        Classifier { keys, bounds, shift, dealing }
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

        // A cell goes by the rank of its middle sample, so a crowded one has a bucket to itself.
        let (mut next_cell, mut rank) = (0, 0);
        for run in sample.chunk_by(|&a, &b| even.cell(a) == even.cell(b)) {
            let cell = even.cell(run[0]);
            table[next_cell..cell].fill((rank / SAMPLES_PER_BUCKET) as u16);
            table[cell] = ((rank + run.len() / 2) / SAMPLES_PER_BUCKET) as u16;
            (next_cell, rank) = (cell + 1, rank + run.len());
        }
        table[next_cell..].fill((buckets - 1) as u16);
        Classifier { dealing: Dealing::Table(table), ..even }
    }

    fn cell(&self, image: u64) -> usize {
        ((image.clamp(self.bounds.min, self.bounds.max) - self.bounds.min) >> self.shift) as usize
    }

    /// Writes the bucket of each of the first `buckets.len()` keys at `input`.
    ///
    /// # Safety
    /// `input` is valid for that many keys.
    pub unsafe fn classify(&self, input: *const u8, buckets: &mut [u16]) {
        // SAFETY: `input` has a key for each bucket.
        unsafe { self.keys.to_cells(input, self.bounds, self.shift, buckets) };
        let dealing = self.dealing;
        self.keys.simd.vectorize(
            #[inline(always)]
            move || buckets.iter_mut().for_each(|cell| *cell = dealing.bucket(*cell)),
        );
    }
}

/// The images of `count` keys, one from each equal stretch of the input, in order.
unsafe fn sorted_sample(
    keys: Keys,
    input: *const u8,
    len: usize,
    count: usize,
    space: &LeafSpace,
) -> &[u64] {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    let (words, spare) = (space.words.cast::<u64>(), space.spare.cast::<u64>());
    let stride = len / count;
    // SAFETY: the caller's contract; `jitter` is below `stride`.
    unsafe {
        for i in 0..count {
            // An irregular step, so that periodic keys do not all look alike.
            let fraction = (i as u64).wrapping_mul(GOLDEN_RATIO);
            let jitter = ((u128::from(fraction) * stride as u128) >> 64) as usize;
            *words.add(i) = keys.image_at(input, i * stride + jitter);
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
