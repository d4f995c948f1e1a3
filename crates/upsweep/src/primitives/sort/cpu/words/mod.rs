//! Sorts unsigned words that fit the cache. Every sort ends here, whatever its keys and values.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod network;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod quicksort;
mod radix;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod vector;

use std::slice;

use super::keys::{Bounds, Unsigned};
use crate::backend::cpu::Simd;

/// Words to sort, with the memory that sorting them needs.
#[derive(Clone, Copy)]
pub(super) struct UnsortedWords<W> {
    /// The words. They are overwritten.
    pub words: *mut W,
    /// Room for as many words, apart from `words`.
    pub spare: *mut W,
    /// Where the sorted words go: `words`, `spare`, or memory apart from both.
    pub output: *mut W,
    pub len: usize,
    /// No word lies outside these. They need not be tight.
    pub bounds: Bounds,
}

/// Is told how many more words are in their final places, by the sorts that finish a few at a time.
pub(super) type Progress<'a> = &'a mut dyn FnMut(usize);

/// A width that has sorting kernels: 32 or 64 bits.
pub(super) trait Word: Unsigned {
    /// Sorts `run` into ascending order.
    ///
    /// # Safety
    /// The pointers are aligned, valid for `run.len` words and related as [`UnsortedWords`] says.
    unsafe fn sort(simd: Simd, run: UnsortedWords<Self>, progress: Progress);
}

impl Word for u32 {
    unsafe fn sort(simd: Simd, run: UnsortedWords<u32>, progress: Progress) {
        // SAFETY: the caller's contract, and a `Simd` names only what the processor has.
        unsafe {
            match simd {
                #[cfg(target_arch = "x86_64")]
                Simd::Avx512 => quicksort::sort::<avx512::U32x16>(run, progress),
                #[cfg(target_arch = "x86_64")]
                Simd::Avx2 => quicksort::sort::<avx2::U32x8>(run, progress),
                #[cfg(target_arch = "aarch64")]
                _ => quicksort::sort::<neon::U32x4>(run, progress),
                #[cfg(not(target_arch = "aarch64"))]
                _ => radix::sort(run),
            }
        }
    }
}

impl Word for u64 {
    unsafe fn sort(simd: Simd, run: UnsortedWords<u64>, progress: Progress) {
        // SAFETY: the caller's contract, and a `Simd` names only what the processor has.
        unsafe {
            match simd {
                _ if run.bounds.bits() <= u32::BITS && run.len >= LEAST_NARROWED => {
                    sort_narrowed(simd, run, progress);
                }
                #[cfg(target_arch = "x86_64")]
                Simd::Avx512 => quicksort::sort::<avx512::U64x8>(run, progress),
                #[cfg(target_arch = "x86_64")]
                Simd::Avx2 if radix::is_lumpy(&run) => {
                    quicksort::sort::<avx2::U64x4>(run, progress)
                }
                // AVX2 and NEON have few such lanes and no minimum for them, so they count.
                _ => radix::sort(run),
            }
        }
    }
}

/// Below this, converting words costs more than their narrowness saves.
const LEAST_NARROWED: usize = 256;

/// Sorts words that lie within 2^32 of each other as their distances, twice as many to a vector.
///
/// # Safety
/// As [`Word::sort`].
unsafe fn sort_narrowed(simd: Simd, run: UnsortedWords<u64>, progress: Progress) {
    let UnsortedWords { len, bounds: Bounds { min, max }, .. } = run;
    let words = run.spare.cast::<u32>();
    let output = if run.output == run.spare { run.words.cast() } else { words };
    // SAFETY: `run.spare` holds two arrays of distances, and each loop is between two arrays.
    unsafe {
        let (wide, narrow) =
            (slice::from_raw_parts(run.words, len), slice::from_raw_parts_mut(words, len));
        simd.vectorize(
            #[inline(always)]
            move || narrow.iter_mut().zip(wide).for_each(|(to, word)| *to = (word - min) as u32),
        );
        let bounds = Bounds { min: 0, max: max - min };
        u32::sort(
            simd,
            UnsortedWords { words, spare: words.add(len), output, len, bounds },
            progress,
        );
        let (narrow, wide) =
            (slice::from_raw_parts(output, len), slice::from_raw_parts_mut(run.output, len));
        simd.vectorize(
            #[inline(always)]
            move || wide.iter_mut().zip(narrow).for_each(|(to, &word)| *to = min + u64::from(word)),
        );
    }
}
