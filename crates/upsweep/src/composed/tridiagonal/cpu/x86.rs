//! The registers of AVX2 and AVX-512.

use std::arch::x86_64::*;

use super::lanes::{Register, Rows, binary};

macro_rules! registers {
    ($(
        $type:ident of $item:ident: $add:ident $sub:ident $mul:ident $div:ident $transpose:ident,
        max: $max:ident,
        abs: |$value:ident| $abs:expr,
        if_less: |$chosen:ident, $low:ident, $high:ident, $otherwise:ident| $if_less:expr;
    )*) => {$(
        impl Register for $type {
            type Item = $item;

            binary!(add: $add, sub: $sub, mul: $mul, div: $div, max: $max);

            #[inline(always)]
            fn abs(self) -> Self {
                let $value = self;
                // SAFETY: the processor has this register.
                unsafe { $abs }
            }

            #[inline(always)]
            fn if_less(self, $low: Self, $high: Self, $otherwise: Self) -> Self {
                let $chosen = self;
                // SAFETY: a register of this type exists only where the processor has its
                // instructions.
                unsafe { $if_less }
            }

            #[inline(always)]
            unsafe fn transpose_half(from: Rows<$item>, to: Rows<$item>, _: usize) {
                // SAFETY: the processor has this register's instructions, and both have rows of a
                // cache line.
                unsafe { $transpose(from, to) }
            }
        }
    )*};
}

registers! {
    __m256 of f32: _mm256_add_ps _mm256_sub_ps _mm256_mul_ps _mm256_div_ps transpose_f32_avx2,
    max: _mm256_max_ps,
    abs: |value| _mm256_andnot_ps(_mm256_set1_ps(-0.0), value),
    if_less: |a, low, high, b| _mm256_blendv_ps(b, a, _mm256_cmp_ps::<_CMP_LT_OQ>(low, high));

    __m256d of f64: _mm256_add_pd _mm256_sub_pd _mm256_mul_pd _mm256_div_pd transpose_f64_avx2,
    max: _mm256_max_pd,
    abs: |value| _mm256_andnot_pd(_mm256_set1_pd(-0.0), value),
    if_less: |a, low, high, b| _mm256_blendv_pd(b, a, _mm256_cmp_pd::<_CMP_LT_OQ>(low, high));

    __m512 of f32: _mm512_add_ps _mm512_sub_ps _mm512_mul_ps _mm512_div_ps transpose_f32_avx512,
    max: _mm512_max_ps,
    abs: |value| _mm512_abs_ps(value),
    if_less: |a, low, high, b| _mm512_mask_blend_ps(_mm512_cmplt_ps_mask(low, high), b, a);

    __m512d of f64: _mm512_add_pd _mm512_sub_pd _mm512_mul_pd _mm512_div_pd transpose_f64_avx512,
    max: _mm512_max_pd,
    abs: |value| _mm512_abs_pd(value),
    if_less: |a, low, high, b| _mm512_mask_blend_pd(_mm512_cmplt_pd_mask(low, high), b, a);
}

// The transpositions take 16 rows of 8 `f32`, or 8 rows of 4 `f64`, which their callers vouch for.
// Loads fill the halves of a register from different rows, which saves a round of shuffles.

#[inline(always)]
unsafe fn transpose_f32_avx2((from, pitch): Rows<f32>, (to, to_pitch): Rows<f32>) {
    for (row, column) in [(0, 0), (0, 4), (8, 0), (8, 4)] {
        // SAFETY: the piece lies within the rows.
        unsafe {
            let mut pairs = [_mm256_setzero_ps(); 4];
            for (at, pair) in pairs.iter_mut().enumerate() {
                let low = from.add((row + at) * pitch + column);
                *pair = _mm256_loadu2_m128(low.add(4 * pitch), low);
            }
            let [a, b, c, d] = pairs;
            let low = [_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d)];
            let high = [_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d)];
            for (at, [ab, cd]) in [(0, low), (2, high)] {
                let to = to.add((column + at) * to_pitch + row);
                _mm256_storeu_ps(to, _mm256_shuffle_ps::<0x44>(ab, cd));
                _mm256_storeu_ps(to.add(to_pitch), _mm256_shuffle_ps::<0xee>(ab, cd));
            }
        }
    }
}

#[inline(always)]
unsafe fn transpose_f64_avx2((from, pitch): Rows<f64>, (to, to_pitch): Rows<f64>) {
    for (row, column) in [(0, 0), (0, 2), (4, 0), (4, 2)] {
        // SAFETY: the piece lies within the rows.
        unsafe {
            let (from, to) = (from.add(row * pitch + column), to.add(column * to_pitch + row));
            let a = _mm256_loadu2_m128d(from.add(2 * pitch), from);
            let b = _mm256_loadu2_m128d(from.add(3 * pitch), from.add(pitch));
            _mm256_storeu_pd(to, _mm256_unpacklo_pd(a, b));
            _mm256_storeu_pd(to.add(to_pitch), _mm256_unpackhi_pd(a, b));
        }
    }
}

#[inline(always)]
unsafe fn transpose_f32_avx512((from, pitch): Rows<f32>, (to, to_pitch): Rows<f32>) {
    // SAFETY: all accesses lie within the rows.
    unsafe {
        let mut halves = [[_mm512_setzero_ps(); 4]; 2];
        for (half, registers) in halves.iter_mut().enumerate() {
            for (at, pair) in registers.iter_mut().enumerate() {
                let row = from.add((8 * half + at) * pitch);
                let low = _mm512_castps256_ps512(_mm256_loadu_ps(row));
                *pair = _mm512_insertf32x8::<1>(low, _mm256_loadu_ps(row.add(4 * pitch)));
            }
            let [a, b, c, d] = *registers;
            let (ab_low, cd_low) = (_mm512_unpacklo_ps(a, b), _mm512_unpacklo_ps(c, d));
            let (ab_high, cd_high) = (_mm512_unpackhi_ps(a, b), _mm512_unpackhi_ps(c, d));
            *registers = [
                _mm512_shuffle_ps::<0x44>(ab_low, cd_low),
                _mm512_shuffle_ps::<0xee>(ab_low, cd_low),
                _mm512_shuffle_ps::<0x44>(ab_high, cd_high),
                _mm512_shuffle_ps::<0xee>(ab_high, cd_high),
            ];
        }
        for (at, (top, bottom)) in std::iter::zip(halves[0], halves[1]).enumerate() {
            _mm512_storeu_ps(to.add(at * to_pitch), _mm512_shuffle_f32x4::<0x88>(top, bottom));
            _mm512_storeu_ps(
                to.add((at + 4) * to_pitch),
                _mm512_shuffle_f32x4::<0xdd>(top, bottom),
            );
        }
    }
}

#[inline(always)]
unsafe fn transpose_f64_avx512((from, pitch): Rows<f64>, (to, to_pitch): Rows<f64>) {
    // SAFETY: all accesses lie within the rows.
    unsafe {
        let mut halves = [[_mm512_setzero_pd(); 2]; 2];
        for (half, registers) in halves.iter_mut().enumerate() {
            for (at, pair) in registers.iter_mut().enumerate() {
                let row = from.add((4 * half + at) * pitch);
                let low = _mm512_castpd256_pd512(_mm256_loadu_pd(row));
                *pair = _mm512_insertf64x4::<1>(low, _mm256_loadu_pd(row.add(2 * pitch)));
            }
            let [a, b] = *registers;
            *registers = [_mm512_unpacklo_pd(a, b), _mm512_unpackhi_pd(a, b)];
        }
        for (at, (top, bottom)) in std::iter::zip(halves[0], halves[1]).enumerate() {
            _mm512_storeu_pd(to.add(at * to_pitch), _mm512_shuffle_f64x2::<0x88>(top, bottom));
            _mm512_storeu_pd(
                to.add((at + 2) * to_pitch),
                _mm512_shuffle_f64x2::<0xdd>(top, bottom),
            );
        }
    }
}
