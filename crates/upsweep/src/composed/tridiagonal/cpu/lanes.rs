//! Vectors of floats. Left to itself, the compiler vectorises an elimination only in part.

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

pub trait Float: Register<Item = Self> + From<u16> + Into<f64> + PartialOrd {
    /// Far below any rounding error, though its square is not subnormal.
    const TINY: Self;
    /// A few roundings more than 1.
    const OVER_ONE: Self;

    fn is_finite(self) -> bool;
    fn rounded(number: f64) -> Self;
}

/// The first item of a square, and the items from each of its rows to the next.
pub type Rows<T> = (*mut T, usize);

/// A float, or a register of them. Code may use only those that the processor has.
pub trait Register: Pod {
    type Item: Float;

    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn div(self, other: Self) -> Self;
    /// `other` if either is a NaN.
    fn max(self, other: Self) -> Self;
    fn abs(self) -> Self;

    /// These lanes where `low < high`, and `otherwise` elsewhere.
    fn if_less(self, low: Self, high: Self, otherwise: Self) -> Self;

    /// Transposes `side` rows of `side / 2` items.
    ///
    /// # Safety
    /// Both must be valid for those items, and lie apart. Registers need rows of a cache line.
    #[inline(always)]
    unsafe fn transpose_half(from: Rows<Self::Item>, to: Rows<Self::Item>, side: usize) {
        for row in 0..side {
            for column in 0..side / 2 {
                // SAFETY: the row and the column lie in both rectangles, which are apart.
                unsafe { *to.0.add(column * to.1 + row) = *from.0.add(row * from.1 + column) };
            }
        }
    }
}

/// Implements methods of two registers by functions.
macro_rules! binary {
    ($($method:ident: $function:expr),*) => {$(
        #[inline(always)]
        #[allow(unused_unsafe)]
        fn $method(self, other: Self) -> Self {
            // SAFETY: the processor has this register.
            unsafe { $function(self, other) }
        }
    )*};
}
#[cfg(target_arch = "x86_64")]
pub(super) use binary;

macro_rules! floats {
    ($($type:ident: $tiny:literal),*) => {$(
        impl Float for $type {
            const TINY: Self = $tiny;
            const OVER_ONE: Self = 1.0 + 4.0 * Self::EPSILON;

            fn is_finite(self) -> bool {
                self.is_finite()
            }

            #[inline(always)]
            fn rounded(number: f64) -> Self {
                number as Self
            }
        }

        impl Register for $type {
            type Item = Self;

            binary!(add: Add::add, sub: Sub::sub, mul: Mul::mul, div: Div::div);
            binary!(max: |one, other| if one > other { one } else { other });

            #[inline(always)]
            fn abs(self) -> Self {
                self.abs()
            }

            #[inline(always)]
            fn if_less(self, low: Self, high: Self, otherwise: Self) -> Self {
                if low < high { self } else { otherwise }
            }
        }
    )*};
}
floats!(f32: 1e-18, f64: 1e-150);

/// `K` registers that work as one.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Lanes<R, const K: usize>([R; K]);

impl<R: Register, const K: usize> Lanes<R, K> {
    #[inline(always)]
    pub fn items(&self) -> &[R::Item] {
        cast_slice(&self.0)
    }

    #[inline(always)]
    pub fn items_mut(&mut self) -> &mut [R::Item] {
        cast_slice_mut(&mut self.0)
    }

    #[inline(always)]
    pub fn of(lane: impl Fn(usize) -> R::Item) -> Self {
        let mut lanes = Self::zeroed();
        for (index, item) in lanes.items_mut().iter_mut().enumerate() {
            *item = lane(index);
        }
        lanes
    }

    #[inline(always)]
    pub fn splat(number: u16) -> Self {
        Self::of(|_| number.into())
    }

    #[inline(always)]
    pub fn lane(self, lane: usize) -> Lanes<R::Item, 1> {
        Lanes([self.items()[lane]])
    }

    #[inline(always)]
    pub fn if_less(mut self, low: Self, high: Self, otherwise: Self) -> Self {
        for at in 0..K {
            self.0[at] = self.0[at].if_less(low.0[at], high.0[at], otherwise.0[at]);
        }
        self
    }

    #[inline(always)]
    pub fn is_zero(&self) -> bool {
        self.items().iter().all(|&item| item == R::Item::zeroed())
    }

    #[inline(always)]
    pub fn abs(mut self) -> Self {
        for register in &mut self.0 {
            *register = register.abs();
        }
        self
    }

    #[inline(always)]
    pub fn max(mut self, other: Self) -> Self {
        for at in 0..K {
            self.0[at] = self.0[at].max(other.0[at]);
        }
        self
    }

    /// Ends a decay before it reaches subnormal numbers, each of which stalls the processor.
    #[inline(always)]
    pub fn flushed(self) -> Self {
        Self::zeroed().if_less(self.abs(), Self::of(|_| R::Item::TINY), self)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl<R: Register, const K: usize> $trait for Lanes<R, K> {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for at in 0..K {
                    self.0[at] = Register::$method(self.0[at], other.0[at]);
                }
                self
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);
