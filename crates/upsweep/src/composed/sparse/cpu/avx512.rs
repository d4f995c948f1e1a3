//! Summing a share's rows by a segmented scan of each vector, so that no branch depends on their
//! lengths.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::share::{Ring, STEP_SLOTS, Share, Sums};
use crate::backend::cpu::prefetch;
use crate::base::ElementType::*;
use crate::composed::sparse::slots::{NO_COLUMN, SHARE_SLOTS};

/// How many slots ahead the matrix is asked for.
const MATRIX_AHEAD: usize = 512;

/// Whether gathers are quick, as on the cores that have FP16. Microcode makes them slower than
/// single loads on Intel's earlier ones. Tests take this path wherever it can run.
pub fn pays() -> bool {
    cfg!(test) || is_x86_feature_detected!("avx512fp16")
}

/// [`Share::sum_portably`], which brackets floats in another way. It calls `prefetch_x` with each
/// step's first slot.
///
/// # Safety
/// The same, and the processor must have AVX-512.
#[inline(always)]
pub unsafe fn sum<T: Ring>(
    share: Share<T>,
    open: T,
    sums: &mut Sums<T>,
    prefetch_x: impl Fn(usize),
) -> T {
    let lanes = size_of::<__m512i>() / size_of::<T>();
    let (mut rows, mut open_lanes) = (0, [open; STEP_SLOTS]);
    // SAFETY: the caller's contract. `sums` has room for a vector after any number of rows.
    unsafe {
        let mut open = _mm512_loadu_si512(open_lanes.as_ptr().cast());
        for step in (0..SHARE_SLOTS).step_by(STEP_SLOTS) {
            prefetch_x(step);
            prefetch(share.columns.as_ptr().wrapping_add(step + MATRIX_AHEAD).cast());
            for slot in (step..step + STEP_SLOTS).step_by(lanes) {
                prefetch(share.values.as_ptr().wrapping_add(slot + MATRIX_AHEAD).cast());
                let (products, ends) = products(share, slot);
                let (running, continues) = scan::<T>(products, ends);
                let running = add::<T>(running, continues, open);
                let ended = match lanes {
                    16 => _mm512_maskz_compress_epi32(ends as u16, running),
                    _ => _mm512_maskz_compress_epi64(ends as u8, running),
                };
                _mm512_storeu_si512(sums.as_mut_ptr().add(rows).cast(), ended);
                rows += ends.count_ones() as usize;
                let is_open = (ends >> (lanes - 1)).wrapping_sub(1);
                open = match lanes {
                    16 => _mm512_maskz_permutexvar_epi32(
                        is_open as u16,
                        _mm512_set1_epi32(15),
                        running,
                    ),
                    _ => {
                        _mm512_maskz_permutexvar_epi64(is_open as u8, _mm512_set1_epi64(7), running)
                    }
                };
            }
        }
        _mm512_storeu_si512(open_lanes.as_mut_ptr().cast(), open);
    }
    open_lanes[0]
}

/// The products of a vector of slots, and a bit for each that ends a row.
#[inline(always)]
unsafe fn products<T: Ring>(share: Share<T>, slot: usize) -> (__m512i, u32) {
    let (columns, x) = (share.columns[slot..].as_ptr(), share.x.as_ptr());
    // SAFETY: the slots lie in the share, and each real column in `x`.
    unsafe {
        let (values, zero) =
            (_mm512_loadu_si512(share.values[slot..].as_ptr().cast()), _mm512_setzero_si512());
        let (items, ends) = if size_of::<T>() == 4 {
            let (marked, none) =
                (_mm512_loadu_si512(columns.cast()), _mm512_set1_epi32(NO_COLUMN as i32));
            let columns = _mm512_and_si512(marked, none);
            let real = _mm512_cmpneq_epi32_mask(columns, none);
            (
                _mm512_mask_i32gather_epi32::<4>(zero, real, columns, x.cast()),
                _mm512_movepi32_mask(marked).into(),
            )
        } else {
            let (marked, none) =
                (_mm256_loadu_si256(columns.cast()), _mm256_set1_epi32(NO_COLUMN as i32));
            let columns = _mm256_and_si256(marked, none);
            let real = _mm256_cmpneq_epi32_mask(columns, none);
            (
                _mm512_mask_i32gather_epi64::<8>(zero, real, columns, x.cast()),
                _mm256_movepi32_mask(marked).into(),
            )
        };
        let products = match T::TYPE {
            F32 => cast(_mm512_mul_ps(cast(values), cast(items))),
            F64 => cast(_mm512_mul_pd(cast(values), cast(items))),
            U32 => _mm512_mullo_epi32(values, items),
            _ => _mm512_mullo_epi64(values, items),
        };
        (products, ends)
    }
}

/// Each lane's sum since the last end of a row before it, and a bit for each lane that has none.
#[inline(always)]
unsafe fn scan<T: Ring>(mut sums: __m512i, ends: u32) -> (__m512i, u32) {
    // The lanes with no end among the `distance` before them.
    let mut continues = !(ends << 1);
    macro_rules! steps {
        ($($words:literal)*) => {$(
            let distance = 4 * $words / size_of::<T>();
            if distance > 0 {
                // SAFETY: this is called only where the processor has AVX-512.
                sums = unsafe {
                    let earlier = _mm512_alignr_epi32::<{ 16 - $words }>(sums, _mm512_setzero_si512());
                    add::<T>(sums, continues, earlier)
                };
                continues &= !(!continues << distance);
            }
        )*};
    }
    steps!(1 2 4 8);
    (sums, continues)
}

/// Adds `terms` to the `chosen` lanes.
#[inline(always)]
unsafe fn add<T: Ring>(sums: __m512i, chosen: u32, terms: __m512i) -> __m512i {
    // SAFETY: this is called only where the processor has AVX-512.
    unsafe {
        match T::TYPE {
            F32 => cast(_mm512_mask_add_ps(cast(sums), chosen as u16, cast(sums), cast(terms))),
            F64 => cast(_mm512_mask_add_pd(cast(sums), chosen as u8, cast(sums), cast(terms))),
            U32 => _mm512_mask_add_epi32(sums, chosen as u16, sums, terms),
            _ => _mm512_mask_add_epi64(sums, chosen as u8, sums, terms),
        }
    }
}
