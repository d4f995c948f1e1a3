//! A vector quicksort that ends in sorting networks, after Bramas (2017) and Blacher et al. (2022).
//!
//! Two things differ. Partitions go back and forth between two buffers, so the loop has no branch
//! to mispredict. And a pivot is interpolated between the known bounds of the words, which costs
//! nothing and can aim at parts that fill a network. After a lopsided split the pivot is sampled
//! instead, until that fails in turn. Interpolation cuts at least a third off the range of values
//! however badly it splits, so no input is quadratic, and equal words end when their bounds meet.

use std::slice;

use super::super::keys::{Bounds, Unsigned};
use super::network::{self, MAX_ROWS};
use super::vector::Vector;
use super::{Progress, UnsortedWords};

/// A split is lopsided when one side has less than this fraction of the words.
const LOPSIDED: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Pivot {
    Interpolated,
    Sampled,
}

/// # Safety
/// As [`Word::sort`](super::Word::sort), on a processor with `V`'s instructions.
pub(super) unsafe fn sort<V: Vector>(run: UnsortedWords<V::Word>, progress: Progress) {
    // SAFETY: the processor has `V`'s instructions, and the words are as `Word::sort` needs them.
    unsafe { recurse::<V>(run, Pivot::Interpolated, progress) }
}

unsafe fn recurse<V: Vector>(run: UnsortedWords<V::Word>, method: Pivot, progress: Progress) {
    // SAFETY: the processor has `V`'s instructions, and the words are as `Word::sort` needs them.
    unsafe {
        V::enable(
            #[inline(always)]
            move || split::<V>(run, method, progress),
        )
    }
}

/// The networks, out of line so that their code exists once and the recursion's frames are small.
#[inline(never)]
unsafe fn finish<V: Vector>(input: *const V::Word, output: *mut V::Word, len: usize) {
    // SAFETY: the processor has `V`'s instructions, and the words are as `Word::sort` needs them.
    unsafe {
        V::enable(
            #[inline(always)]
            move || network::sort::<V>(input, output, len),
        )
    }
}

#[inline(always)]
unsafe fn split<V: Vector>(mut run: UnsortedWords<V::Word>, mut method: Pivot, progress: Progress) {
    // SAFETY: the two sides of a split are disjoint parts of the caller's three arrays.
    unsafe {
        while run.len > MAX_ROWS * V::LANES {
            let Bounds { min, max } = run.bounds;
            if min == max {
                return slice::from_raw_parts_mut(run.output, run.len).fill(V::Word::narrow(min));
            }
            let pivot = match method {
                Pivot::Interpolated => interpolate::<V>(run.bounds, run.len),
                Pivot::Sampled => sample_median::<V>(&run),
            };
            let pivot = pivot.min(max - 1);
            let lows = partition::<V>(run.words, run.spare, run.len, V::Word::narrow(pivot));
            let side = |start: usize, len: usize, min: u64, max: u64| UnsortedWords {
                words: run.spare.add(start),
                spare: run.words.add(start),
                output: run.output.add(start),
                len,
                bounds: Bounds { min, max },
            };
            let mut low = side(0, lows, min, pivot);
            let mut high = side(lows, run.len - lows, pivot + 1, max);
            if low.len.min(high.len) < run.len / LOPSIDED {
                let large = if low.len > high.len { &mut low } else { &mut high };
                large.bounds = Bounds::of(slice::from_raw_parts(large.words, large.len), |w| w);
                method = match method {
                    Pivot::Interpolated => Pivot::Sampled,
                    Pivot::Sampled => Pivot::Interpolated,
                };
            }
            // Low side first, so that the output is written in one ascending stream.
            recurse::<V>(low, method, progress);
            run = high;
        }
        if run.len > 0 {
            finish::<V>(run.words, run.output, run.len);
            progress(run.len);
        }
    }
}

/// The pivot that would leave evenly spread words in well-filled networks.
#[inline(always)]
fn interpolate<V: Vector>(Bounds { min, max }: Bounds, len: usize) -> u64 {
    // Seven eighths of half a network: the rest is room for chance.
    let halves = len.div_ceil(MAX_ROWS * V::LANES * 7 / 16);
    let low_halves = (halves + 2) / 4 * 2;
    let share = (low_halves as f32 / halves as f32 * 65536.0) as u32;
    min + ((u128::from(max - min) * u128::from(share)) >> 16) as u64
}

#[inline(always)]
unsafe fn sample_median<V: Vector>(run: &UnsortedWords<V::Word>) -> u64 {
    const SAMPLES: usize = 16;
    let stride = run.len / SAMPLES;
    // SAFETY: every index is below `run.len`, and the smallest network limit exceeds `SAMPLES`.
    unsafe {
        let mut sample: [_; SAMPLES] =
            std::array::from_fn(|i| *run.words.add(i * stride + stride / 2));
        let words = sample.as_mut_ptr();
        finish::<V>(words, words, SAMPLES);
        sample[SAMPLES / 2 - 1].to_u64()
    }
}

/// Moves the words up to `pivot` to the front of `output` and the rest to its back, and returns
/// the number in front. `len` is at least two vectors.
#[inline(always)]
unsafe fn partition<V: Vector>(
    input: *const V::Word,
    output: *mut V::Word,
    len: usize,
    pivot: V::Word,
) -> usize {
    // SAFETY: the odd words go first. From then on the gap between `front` and `back` is a whole
    // number of vectors, so the two stores either miss each other or coincide, inside the gap.
    unsafe {
        let pivot = V::splat(pivot);
        let odd = len % V::LANES;
        let lows =
            V::load(input.add(len - V::LANES)).partition(pivot, odd, output, output.add(len));
        let mut front = output.add(lows);
        let mut gap = len - odd;
        let mut next = input;
        while gap > 0 {
            front = front.add(V::load(next).partition(pivot, V::LANES, front, front.add(gap)));
            next = next.add(V::LANES);
            gap -= V::LANES;
        }
        front.offset_from_unsigned(output)
    }
}
