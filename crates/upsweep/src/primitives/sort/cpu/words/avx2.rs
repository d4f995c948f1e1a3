//! [`Vector`] for AVX2.

// Each method is a few intrinsics under the one contract that `Vector` states.
#![allow(unsafe_op_in_unsafe_fn)]

use std::arch::x86_64::*;

use super::vector::{PARTITION_ORDER, Vector, first_lanes, partition_orders};

#[derive(Clone, Copy)]
pub(super) struct U32x8(__m256i);

#[inline(always)]
unsafe fn lane_numbers() -> __m256i {
    _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)
}

/// All ones in the first `count` lanes.
#[inline(always)]
unsafe fn mask_of_first(count: usize) -> __m256i {
    _mm256_cmpgt_epi32(_mm256_set1_epi32(count as i32), lane_numbers())
}

impl U32x8 {
    /// Takes `other` in the lanes whose number has `bit` set, and `self` in the rest.
    #[inline(always)]
    unsafe fn blend(self, other: Self, bit: usize) -> Self {
        Self(match bit {
            1 => _mm256_blend_epi32::<0xAA>(self.0, other.0),
            2 => _mm256_blend_epi32::<0xCC>(self.0, other.0),
            _ => _mm256_blend_epi32::<0xF0>(self.0, other.0),
        })
    }
}

impl Vector for U32x8 {
    type Word = u32;
    const LANES: usize = 8;

    #[inline(always)]
    unsafe fn enable(body: impl FnOnce()) {
        crate::backend::cpu::with_avx2(body);
    }

    #[inline(always)]
    unsafe fn splat(word: u32) -> Self {
        Self(_mm256_set1_epi32(word as i32))
    }

    #[inline(always)]
    unsafe fn load(from: *const u32) -> Self {
        Self(_mm256_loadu_si256(from.cast()))
    }

    #[inline(always)]
    unsafe fn load_first(from: *const u32, count: usize) -> Self {
        let mask = mask_of_first(count);
        let padding = _mm256_xor_si256(mask, _mm256_set1_epi32(-1));
        Self(_mm256_or_si256(_mm256_maskload_epi32(from.cast(), mask), padding))
    }

    #[inline(always)]
    unsafe fn store_first(self, to: *mut u32, count: usize) {
        // A masked store is microcoded on AMD processors before Zen 5: only the last needs one.
        if count == 8 {
            _mm256_storeu_si256(to.cast(), self.0);
        } else if count > 0 {
            _mm256_maskstore_epi32(to.cast(), mask_of_first(count), self.0);
        }
    }

    #[inline(always)]
    unsafe fn min_max(self, other: Self) -> (Self, Self) {
        (Self(_mm256_min_epu32(self.0, other.0)), Self(_mm256_max_epu32(self.0, other.0)))
    }

    #[inline(always)]
    unsafe fn min_max_by_lane(self, other: Self, bit: usize) -> (Self, Self) {
        let (min, max) = self.min_max(other);
        (min.blend(max, bit), max.blend(min, bit))
    }

    #[inline(always)]
    unsafe fn swap_lanes(self, pattern: usize) -> Self {
        let order = _mm256_xor_si256(lane_numbers(), _mm256_set1_epi32(pattern as i32));
        Self(_mm256_permutevar8x32_epi32(self.0, order))
    }

    #[inline(always)]
    unsafe fn zip(self, other: Self) -> (Self, Self) {
        let low = _mm256_unpacklo_epi32(self.0, other.0);
        let high = _mm256_unpackhi_epi32(self.0, other.0);
        (
            Self(_mm256_permute2x128_si256::<0x20>(low, high)),
            Self(_mm256_permute2x128_si256::<0x31>(low, high)),
        )
    }

    #[inline(always)]
    unsafe fn partition(self, pivot: Self, count: usize, front: *mut u32, back: *mut u32) -> usize {
        let low = _mm256_cmpeq_epi32(_mm256_min_epu32(self.0, pivot.0), self.0);
        let low = _mm256_movemask_ps(_mm256_castsi256_ps(low)) as u8;
        // Unused lanes count as high, which leaves them between the two sides.
        let high = !low | first_lanes(8 - count) as u8;
        let order = _mm_loadl_epi64(PARTITION_ORDER[usize::from(high)].as_ptr().cast());
        let parted = _mm256_permutevar8x32_epi32(self.0, _mm256_cvtepu8_epi32(order));
        _mm256_storeu_si256(front.cast(), parted);
        _mm256_storeu_si256(back.sub(8).cast(), parted);
        8 - high.count_ones() as usize
    }
}

/// Words with their top bits flipped, since AVX2 compares only signed ones.
#[derive(Clone, Copy)]
pub(super) struct U64x4(__m256i);

/// [`partition_orders`] of four lanes, as the numbers of their halves.
static HALVES_ORDER: [[u32; 8]; 16] = {
    let (orders, mut halves) = (partition_orders::<4, 16>(), [[0; 8]; 16]);
    let mut index = 0;
    while index < 16 * 8 {
        halves[index / 8][index % 8] =
            2 * orders[index / 8][index % 8 / 2] as u32 + index as u32 % 2;
        index += 1;
    }
    halves
};

#[inline(always)]
unsafe fn flipped(words: __m256i) -> __m256i {
    _mm256_xor_si256(words, _mm256_set1_epi64x(i64::MIN))
}

impl U64x4 {
    /// Exchanges the two in the lanes that `mask` has all ones in.
    #[inline(always)]
    unsafe fn exchange(self, other: Self, mask: __m256i) -> (Self, Self) {
        let change = _mm256_and_si256(_mm256_xor_si256(self.0, other.0), mask);
        (Self(_mm256_xor_si256(self.0, change)), Self(_mm256_xor_si256(other.0, change)))
    }
}

impl Vector for U64x4 {
    type Word = u64;
    const LANES: usize = 4;

    #[inline(always)]
    unsafe fn enable(body: impl FnOnce()) {
        crate::backend::cpu::with_avx2(body);
    }

    #[inline(always)]
    unsafe fn splat(word: u64) -> Self {
        Self(flipped(_mm256_set1_epi64x(word as i64)))
    }

    #[inline(always)]
    unsafe fn load(from: *const u64) -> Self {
        Self(flipped(U32x8::load(from.cast()).0))
    }

    #[inline(always)]
    unsafe fn load_first(from: *const u64, count: usize) -> Self {
        Self(flipped(U32x8::load_first(from.cast(), 2 * count).0))
    }

    #[inline(always)]
    unsafe fn store_first(self, to: *mut u64, count: usize) {
        U32x8(flipped(self.0)).store_first(to.cast(), 2 * count);
    }

    #[inline(always)]
    unsafe fn min_max(self, other: Self) -> (Self, Self) {
        self.exchange(other, _mm256_cmpgt_epi64(self.0, other.0))
    }

    #[inline(always)]
    unsafe fn min_max_by_lane(self, other: Self, bit: usize) -> (Self, Self) {
        let takes_greater = U32x8::splat(0).blend(U32x8::splat(u32::MAX), 2 * bit).0;
        self.exchange(other, _mm256_xor_si256(_mm256_cmpgt_epi64(self.0, other.0), takes_greater))
    }

    #[inline(always)]
    unsafe fn swap_lanes(self, pattern: usize) -> Self {
        Self(U32x8(self.0).swap_lanes(2 * pattern).0)
    }

    #[inline(always)]
    unsafe fn zip(self, other: Self) -> (Self, Self) {
        let low = _mm256_unpacklo_epi64(self.0, other.0);
        let high = _mm256_unpackhi_epi64(self.0, other.0);
        (
            Self(_mm256_permute2x128_si256::<0x20>(low, high)),
            Self(_mm256_permute2x128_si256::<0x31>(low, high)),
        )
    }

    #[inline(always)]
    unsafe fn partition(self, pivot: Self, count: usize, front: *mut u64, back: *mut u64) -> usize {
        let high = _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpgt_epi64(self.0, pivot.0)));
        // Unused lanes count as high, which leaves them between the two sides.
        let high = high as usize | usize::from(first_lanes(4 - count));
        let order = _mm256_loadu_si256(HALVES_ORDER[high % 16].as_ptr().cast());
        let parted = _mm256_permutevar8x32_epi32(flipped(self.0), order);
        _mm256_storeu_si256(front.cast(), parted);
        _mm256_storeu_si256(back.sub(4).cast(), parted);
        4 - high.count_ones() as usize
    }
}
