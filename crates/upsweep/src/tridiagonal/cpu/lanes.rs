//! Vectors of floats, as arrays that the compiler keeps in registers, and their transposition.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;
use std::ops::{Add, Div, Mul, Neg, Sub};

use bytemuck::Pod;

use crate::cpu::Simd;

pub trait Float:
    Pod
    + PartialOrd
    + From<u16>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// Far below any rounding error, though its square is not subnormal.
    const TINY: Self;

    fn abs(self) -> Self;

    fn is_finite(self) -> bool;
}

macro_rules! floats {
    ($($type:ident: $tiny:literal),*) => {$(
        impl Float for $type {
            const TINY: Self = $tiny;

            #[inline(always)]
            fn abs(self) -> Self {
                self.abs()
            }

            #[inline(always)]
            fn is_finite(self) -> bool {
                self.is_finite()
            }
        }
    )*};
}
floats!(f32: 1e-18, f64: 1e-150);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Lanes<T, const N: usize>(pub [T; N]);

impl<T: Float, const N: usize> Lanes<T, N> {
    #[inline(always)]
    pub fn of(mut lane: impl FnMut(usize) -> T) -> Self {
        let mut lanes = [T::zeroed(); N];
        for (index, item) in lanes.iter_mut().enumerate() {
            *item = lane(index);
        }
        Self(lanes)
    }

    #[inline(always)]
    pub fn splat(number: u16) -> Self {
        Self([number.into(); N])
    }

    /// These lanes where `low < high`, and `otherwise` elsewhere.
    #[inline(always)]
    pub fn if_less(self, low: Self, high: Self, otherwise: Self) -> Self {
        Self::of(
            #[inline(always)]
            |lane| if low.0[lane] < high.0[lane] { self.0[lane] } else { otherwise.0[lane] },
        )
    }

    /// Ends a decay before it reaches subnormal numbers, each of which stalls the processor.
    #[inline(always)]
    pub fn flushed(self) -> Self {
        Self::splat(0).if_less(Self::of(|lane| self.0[lane].abs()), Self([T::TINY; N]), self)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl<T: Float, const N: usize> $trait for Lanes<T, N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::of(#[inline(always)] |lane| self.0[lane].$method(other.0[lane]))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl<T: Float, const N: usize> Neg for Lanes<T, N> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::of(|lane| -self.0[lane])
    }
}

/// The first item of a square, and the items from each of its rows to the next.
pub type Square<T> = (*mut T, usize);

/// # Safety
/// Both squares must be valid for `N` rows of `N` items, and lie apart. A row is a cache line long.
#[inline(always)]
pub unsafe fn transpose<T: Float, const N: usize>(simd: Simd, from: Square<T>, to: Square<T>) {
    let at =
        |(first, pitch): Square<T>, row: usize, column| first.wrapping_add(row * pitch + column);
    #[cfg(target_arch = "x86_64")]
    if simd >= Simd::Avx2 {
        for row in [0, N / 2] {
            for quarter in 0..4 {
                let (source, target) =
                    (at(from, row, quarter * N / 4), at(to, quarter * N / 4, row));
                // SAFETY: the caller's contract, and `simd` names only what the processor has.
                unsafe {
                    match size_of::<T>() {
                        4 => transpose_8_by_4((source.cast(), from.1), (target.cast(), to.1)),
                        _ => transpose_4_by_2((source.cast(), from.1), (target.cast(), to.1)),
                    }
                }
            }
        }
        return;
    }
    let _ = simd;
    for row in 0..N {
        for column in 0..N {
            // SAFETY: the caller's contract.
            unsafe { at(to, column, row).write(at(from, row, column).read()) };
        }
    }
}

/// Loads fill both halves of a register, so no shuffle has to cross between them.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx")]
#[inline]
unsafe fn transpose_8_by_4((from, from_pitch): Square<f32>, (to, to_pitch): Square<f32>) {
    // SAFETY: the caller vouches for eight rows of four, and four of eight.
    unsafe {
        let load =
            |row| _mm256_loadu2_m128(from.add((row + 4) * from_pitch), from.add(row * from_pitch));
        let [a, b, c, d] = [load(0), load(1), load(2), load(3)];
        let low = [_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d)];
        let high = [_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d)];
        for (row, [ab, cd]) in [(0, low), (2, high)] {
            _mm256_storeu_ps(to.add(row * to_pitch), _mm256_shuffle_ps::<0x44>(ab, cd));
            _mm256_storeu_ps(to.add((row + 1) * to_pitch), _mm256_shuffle_ps::<0xee>(ab, cd));
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx")]
#[inline]
unsafe fn transpose_4_by_2((from, from_pitch): Square<f64>, (to, to_pitch): Square<f64>) {
    // SAFETY: the caller vouches for four rows of two, and two of four.
    unsafe {
        let load =
            |row| _mm256_loadu2_m128d(from.add((row + 2) * from_pitch), from.add(row * from_pitch));
        let [a, b] = [load(0), load(1)];
        _mm256_storeu_pd(to, _mm256_unpacklo_pd(a, b));
        _mm256_storeu_pd(to.add(to_pitch), _mm256_unpackhi_pd(a, b));
    }
}
