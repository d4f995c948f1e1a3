//! The steps that the functions are made of. Each is exact or correctly rounded on every device.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// An `f32` or an `f64`, or a symbol for one.
pub(crate) trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;

    fn is_double(self) -> bool;

    /// `value`, rounded to this one's precision.
    fn number(self, value: f64) -> Self;

    /// The number for this one's precision.
    #[inline(always)]
    fn either(self, single: f64, double: f64) -> Self {
        self.number(if self.is_double() { double } else { single })
    }

    fn fma(self, factor: Self, term: Self) -> Self;
    fn abs(self) -> Self;
    fn floor(self) -> Self;
    fn with_sign_of(self, other: Self) -> Self;
    fn lt(self, other: Self) -> Self::Mask;
    fn eq(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;

    /// For a whole number whose power is normal.
    fn power_of_two(self) -> Self;

    /// A positive normal number is `2^exponent * significand`.
    fn exponent(self) -> Self;

    /// At least the root of 1/2, and below that of 2.
    fn significand(self) -> Self;
}

/// A number rather than a symbol.
pub(crate) trait Native: Real<Mask = bool> + Into<f64> {}

macro_rules! native {
    ($($float:ident $bits:ident;)*) => {$(const _: () = {
        const FRACTION_BITS: u32 = $float::MANTISSA_DIGITS - 1;
        const BIAS: $bits = $float::MAX_EXP as $bits - 1;
        /// Added to a small whole number, it leaves that in the low bits.
        const SHIFTER: $float = ((1 as $bits) << FRACTION_BITS) as $float;
        const ROOT_OF_HALF: $bits = std::$float::consts::FRAC_1_SQRT_2.to_bits();
        /// Added to a number's bits, it carries into the exponent from the root of 2 on.
        const CARRY: $bits = (1.0 as $float).to_bits() - ROOT_OF_HALF;

        impl Native for $float {}

        impl Real for $float {
            type Mask = bool;

            #[inline(always)]
            fn is_double(self) -> bool {
                size_of::<Self>() == 8
            }

            #[inline(always)]
            fn number(self, value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn fma(self, factor: Self, term: Self) -> Self {
                self.mul_add(factor, term)
            }

            #[inline(always)]
            fn abs(self) -> Self {
                $float::abs(self)
            }

            #[inline(always)]
            fn floor(self) -> Self {
                $float::floor(self)
            }

            #[inline(always)]
            fn with_sign_of(self, other: Self) -> Self {
                self.copysign(other)
            }

            #[inline(always)]
            fn lt(self, other: Self) -> bool {
                self < other
            }

            #[inline(always)]
            fn eq(self, other: Self) -> bool {
                self == other
            }

            #[inline(always)]
            fn select(mask: bool, yes: Self, no: Self) -> Self {
                std::hint::select_unpredictable(mask, yes, no)
            }

            #[inline(always)]
            fn power_of_two(self) -> Self {
                Self::from_bits((self + (SHIFTER + BIAS as Self)).to_bits() << FRACTION_BITS)
            }

            #[inline(always)]
            fn exponent(self) -> Self {
                let biased = self.to_bits().wrapping_add(CARRY) >> FRACTION_BITS;
                Self::from_bits(SHIFTER.to_bits() | biased) - (SHIFTER + BIAS as Self)
            }

            #[inline(always)]
            fn significand(self) -> Self {
                let fraction = self.to_bits().wrapping_add(CARRY) & ((1 << FRACTION_BITS) - 1);
                Self::from_bits(fraction + ROOT_OF_HALF)
            }
        }
    };)*};
}

native! {
    f32 u32;
    f64 u64;
}
