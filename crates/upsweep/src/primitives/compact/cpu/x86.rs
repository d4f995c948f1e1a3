//! Gathering by x86's vectors. Each function gives the items that it took and kept.

use std::arch::x86_64::*;

use super::gather::POSITIONS;
use crate::backend::cpu::prefetch_range;

/// The hardware's prefetcher stops at the end of each page.
const AHEAD_BYTES: usize = 4096;

#[inline(always)]
pub unsafe fn with_avx512<T>(items: &[T], flags: &[u8], to: *mut T) -> (usize, usize) {
    let lanes = if size_of::<T>() == 8 { 8 } else { 16 };
    let mut kept = 0;
    for (vector, flags) in items.chunks_exact(lanes).zip(flags.chunks_exact(lanes)) {
        let (from, flags) = (vector.as_ptr(), flags.as_ptr());
        prefetch_range(from.cast::<u8>().wrapping_add(AHEAD_BYTES), 1);
        // SAFETY: the loads lie in the chunks, and the store within the items and slack of `to`.
        unsafe {
            let to = to.add(kept);
            let flags = if lanes == 8 {
                _mm_loadl_epi64(flags.cast())
            } else {
                _mm_loadu_si128(flags.cast())
            };
            let mask = _mm_test_epi8_mask(flags, flags);
            // Narrow items are widened, since compressing them needs a later extension.
            match size_of::<T>() {
                1 => {
                    let wide = _mm512_cvtepu8_epi32(_mm_loadu_si128(from.cast()));
                    _mm_storeu_si128(
                        to.cast(),
                        _mm512_cvtepi32_epi8(_mm512_maskz_compress_epi32(mask, wide)),
                    );
                }
                2 => {
                    let wide = _mm512_cvtepu16_epi32(_mm256_loadu_si256(from.cast()));
                    _mm256_storeu_si256(
                        to.cast(),
                        _mm512_cvtepi32_epi16(_mm512_maskz_compress_epi32(mask, wide)),
                    );
                }
                4 => _mm512_storeu_si512(
                    to.cast(),
                    _mm512_maskz_compress_epi32(mask, _mm512_loadu_si512(from.cast())),
                ),
                _ => _mm512_storeu_si512(
                    to.cast(),
                    _mm512_maskz_compress_epi64(mask as u8, _mm512_loadu_si512(from.cast())),
                ),
            }
            kept += mask.count_ones() as usize;
        }
    }
    (items.len() / lanes * lanes, kept)
}

#[inline(always)]
pub unsafe fn with_avx2<T>(items: &[T], flags: &[u8], to: *mut T) -> (usize, usize) {
    let words_per_item = size_of::<T>().div_ceil(4).min(2);
    let lanes = 8 / words_per_item;
    let mut kept = 0;
    for (vector, flags) in items.chunks_exact(lanes).zip(flags.chunks_exact(lanes)) {
        prefetch_range(vector.as_ptr().cast::<u8>().wrapping_add(AHEAD_BYTES), 1);
        // SAFETY: the loads lie in the chunks, and the store within the items and slack of `to`.
        unsafe {
            let word_flags = if lanes == 8 {
                _mm_loadl_epi64(flags.as_ptr().cast())
            } else {
                let flags = _mm_loadu_si32(flags.as_ptr());
                _mm_unpacklo_epi8(flags, flags)
            };
            let mask = !_mm_movemask_epi8(_mm_cmpeq_epi8(word_flags, _mm_setzero_si128())) as u8;
            let positions =
                _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(POSITIONS[usize::from(mask)] as i64));
            let words = _mm256_loadu_si256(vector.as_ptr().cast());
            _mm256_storeu_si256(to.add(kept).cast(), _mm256_permutevar8x32_epi32(words, positions));
            kept += mask.count_ones() as usize / words_per_item;
        }
    }
    (items.len() / lanes * lanes, kept)
}
