//! The kernel of each operation. A `bool` is a byte of 0 or 1, and a half is its bits.

use std::hint::select_unpredictable as select;
use std::marker::PhantomData;

use super::kernel::{Kernel, Lanewise};
use crate::Operation::{self, *};
use crate::Type;
use crate::math::{self, Native};

/// The kernel of what is written like a closure with all its types.
macro_rules! kernel {
    (|$a:ident: $A:ty| -> $R:ty $body:block) => { kernel!(|$a: $A, _b: (), _c: ()| -> $R $body) };
    (|$a:ident: $A:ty, $b:ident: $B:ty| -> $R:ty $body:block) => {
        kernel!(|$a: $A, $b: $B, _c: ()| -> $R $body)
    };
    (|$a:ident: $A:ty, $b:ident: $B:ty, $c:ident: $C:ty| -> $R:ty $body:block) => {{
        struct Own;
        impl Lanewise for Own {
            type A = $A;
            type B = $B;
            type C = $C;
            type Result = $R;

            #[inline(always)]
            fn apply($a: $A, $b: $B, $c: $C) -> $R $body
        }
        Kernel::of::<Own>()
    }};
}

/// Evaluates `$body` with `$T` as the Rust type of `$ty`, or for `words`, the unsigned one of its size.
macro_rules! with {
    (words $ty:expr, $T:ident => $body:expr) => {
        with!(@ $ty.size(), $T, $body; 1 => u8, 2 => u16, 4 => u32, _ => u64)
    };
    (integers $ty:expr, $T:ident => $body:expr) => {
        with!(@ $ty, $T, $body; Type::I8 => i8, Type::U8 => u8, Type::I16 => i16, Type::U16 => u16,
            Type::I32 => i32, Type::U32 => u32, Type::I64 => i64, _ => u64)
    };
    (floats $ty:expr, $T:ident => $body:expr) => {
        with!(@ $ty, $T, $body; Type::F32 => f32, _ => f64)
    };
    (@ $key:expr, $T:ident, $body:expr; $($pattern:pat => $type:ty),*) => {
        match $key {
            $($pattern => {
                type $T = $type;
                $body
            })*
        }
    };
}

/// `ty` is that of the last operand.
pub(super) fn apply(operation: Operation, ty: Type) -> Kernel {
    match operation {
        Select => with!(words ty, T => kernel!(|a: u8, b: T, c: T| -> T { select(a != 0, b, c) })),
        Not if ty == Type::Bool => kernel!(|a: u8| -> u8 { a ^ 1 }),
        _ if ty.is_float() => of_floats(operation, ty),
        Abs | Div | Rem | Min | Max | Shr | Lt | Le => of_integers(operation, ty),
        _ => of_words(operation, ty),
    }
}

/// The operations to which a sign makes no difference.
#[allow(clippy::unnecessary_cast, reason = "one macro serves every width")]
fn of_words(operation: Operation, ty: Type) -> Kernel {
    with!(words ty, T => match operation {
        Neg => kernel!(|a: T| -> T { a.wrapping_neg() }),
        Not => kernel!(|a: T| -> T { !a }),
        CountOnes => kernel!(|a: T| -> T { a.count_ones() as T }),
        LeadingZeros => kernel!(|a: T| -> T { a.leading_zeros() as T }),
        TrailingZeros => kernel!(|a: T| -> T { a.trailing_zeros() as T }),
        Add => kernel!(|a: T, b: T| -> T { a.wrapping_add(b) }),
        Sub => kernel!(|a: T, b: T| -> T { a.wrapping_sub(b) }),
        Mul => kernel!(|a: T, b: T| -> T { a.wrapping_mul(b) }),
        And => kernel!(|a: T, b: T| -> T { a & b }),
        Or => kernel!(|a: T, b: T| -> T { a | b }),
        Xor => kernel!(|a: T, b: T| -> T { a ^ b }),
        Shl => kernel!(|a: T, b: T| -> T { a.wrapping_shl(b as u32) }),
        Eq => kernel!(|a: T, b: T| -> bool { a == b }),
        Ne => kernel!(|a: T, b: T| -> bool { a != b }),
        _ => unreachable!("the builder refuses {operation} of {ty}"),
    })
}

#[allow(clippy::unnecessary_cast, reason = "one macro serves every type")]
fn of_integers(operation: Operation, ty: Type) -> Kernel {
    with!(integers ty, T => {
        #[inline(always)]
        fn quotient(a: T, b: T) -> T {
            if T::BITS == 64 {
                return if b == 0 { 0 } else { a.wrapping_div(b) };
            }
            // No vector divides integers, but one of doubles is exact enough for 32 bits.
            let quotient = a as f64 / select(b == 0, f64::INFINITY, b as f64);
            // Adding 1.5 * 2^52 leaves a whole number in the low bits.
            (quotient.trunc() + (3u64 << 51) as f64).to_bits() as T
        }
        match operation {
            Abs => kernel!(|a: T| -> T { a.abs_diff(0) as T }),
            Div => kernel!(|a: T, b: T| -> T { quotient(a, b) }),
            Rem => kernel!(|a: T, b: T| -> T { a.wrapping_sub(quotient(a, b).wrapping_mul(b)) }),
            Min => kernel!(|a: T, b: T| -> T { a.min(b) }),
            Max => kernel!(|a: T, b: T| -> T { a.max(b) }),
            Shr => kernel!(|a: T, b: T| -> T { a.wrapping_shr(b as u32) }),
            Lt => kernel!(|a: T, b: T| -> bool { a < b }),
            _ => kernel!(|a: T, b: T| -> bool { a <= b }),
        }
    })
}

fn of_floats(operation: Operation, ty: Type) -> Kernel {
    with!(floats ty, T => match operation {
        Neg => kernel!(|a: T| -> T { -a }),
        Abs => kernel!(|a: T| -> T { a.abs() }),
        Sqrt => kernel!(|a: T| -> T { a.sqrt() }),
        Floor => kernel!(|a: T| -> T { a.floor() }),
        Ceil => kernel!(|a: T| -> T { a.ceil() }),
        Trunc => kernel!(|a: T| -> T { a.trunc() }),
        Round => kernel!(|a: T| -> T { a.round_ties_even() }),
        Exp => kernel!(|a: T| -> T { math::exp(a) }),
        Log => kernel!(|a: T| -> T { math::log(a) }),
        Sin => Kernel::of::<Sine<T, 0>>(),
        Cos => Kernel::of::<Sine<T, 1>>(),
        Tanh => kernel!(|a: T| -> T { math::tanh(a) }),
        Add => kernel!(|a: T, b: T| -> T { a + b }),
        Sub => kernel!(|a: T, b: T| -> T { a - b }),
        Mul => kernel!(|a: T, b: T| -> T { a * b }),
        Div => kernel!(|a: T, b: T| -> T { a / b }),
        // Equal numbers differ at most in the sign of a zero.
        Min => kernel!(|a: T, b: T| -> T {
            let either = T::from_bits(a.to_bits() | b.to_bits());
            select(a == b, either, select((a < b) | b.is_nan(), a, b))
        }),
        Max => kernel!(|a: T, b: T| -> T {
            let both = T::from_bits(a.to_bits() & b.to_bits());
            select(a == b, both, select((a > b) | b.is_nan(), a, b))
        }),
        Pow => kernel!(|a: T, b: T| -> T { math::pow(a, b) }),
        Eq => kernel!(|a: T, b: T| -> bool { a == b }),
        Ne => kernel!(|a: T, b: T| -> bool { a != b }),
        Lt => kernel!(|a: T, b: T| -> bool { a < b }),
        Le => kernel!(|a: T, b: T| -> bool { a <= b }),
        Fma => kernel!(|a: T, b: T, c: T| -> T { a.mul_add(b, c) }),
        _ => unreachable!("the builder refuses {operation} of {ty}"),
    })
}

struct Sine<T, const QUARTERS: u32>(PhantomData<T>);

impl<T: Native, const QUARTERS: u32> Lanewise for Sine<T, QUARTERS> {
    type A = T;
    type B = ();
    type C = ();
    type Result = T;

    #[inline(always)]
    fn apply(angle: T, (): (), (): ()) -> T {
        math::near_sine(angle, angle.number(QUARTERS.into()))
    }

    #[inline(always)]
    fn is_rare(angle: T) -> bool {
        math::is_far(angle)
    }

    #[inline(never)]
    fn apply_to_rare(angle: T, (): (), (): ()) -> T {
        math::sine(angle, QUARTERS)
    }
}

/// Copies values, and makes NaNs canonical.
pub(super) fn bits(ty: Type) -> Kernel {
    match ty {
        Type::F16 => kernel!(|a: u16| -> u16 { select(a & 0x7fff > 0x7c00, 0x7e00, a) }),
        Type::BF16 => kernel!(|a: u16| -> u16 { select(a & 0x7fff > 0x7f80, 0x7fc0, a) }),
        Type::F32 => kernel!(|a: f32| -> u32 { select(a.is_nan(), 0x7fc << 20, a.to_bits()) }),
        Type::F64 => kernel!(|a: f64| -> u64 { select(a.is_nan(), 0x7ff8 << 48, a.to_bits()) }),
        _ => with!(words ty, T => kernel!(|a: T| -> T { a })),
    }
}

/// Between two numbers, of which a half's partner is `f32`, or `f64` if the half comes first.
#[allow(clippy::unnecessary_cast, reason = "one macro serves every pair of types")]
pub(super) fn cast(from: Type, to: Type) -> Kernel {
    match (from, to) {
        (Type::F16, _) => with!(floats to, T => kernel!(|a: u16| -> T { from_f16(a) as T })),
        (Type::BF16, _) => {
            with!(floats to, T => kernel!(|a: u16| -> T { f32::from_bits(u32::from(a) << 16) as T }))
        }
        (_, Type::F16) => kernel!(|a: f32| -> u16 { to_f16(a) }),
        (_, Type::BF16) => kernel!(|a: f32| -> u16 {
            let rounded = a.to_bits().wrapping_add(0x7fff + (a.to_bits() >> 16 & 1)) >> 16;
            select(a.is_nan(), 0x7fc0, rounded) as u16
        }),
        (Type::F32, Type::F64) => kernel!(|a: f32| -> f64 { a.into() }),
        (Type::F64, Type::F32) => kernel!(|a: f64| -> f32 { a as f32 }),
        // This is `as`, which the compiler would not vectorise.
        (Type::F32 | Type::F64, _) => with!(floats from, F => with!(integers to, T => {
            kernel!(|a: F| -> T {
                let (is_low, is_high) = (a <= T::MIN as F, a >= T::MAX as F);
                // SAFETY: what is left lies within the integer's range.
                let inside = unsafe { select(is_low | is_high | a.is_nan(), 0.0, a).to_int_unchecked() };
                select(is_high, T::MAX, select(is_low, T::MIN, inside))
            })
        })),
        (_, Type::F32 | Type::F64) => {
            with!(integers from, F => with!(floats to, T => kernel!(|a: F| -> T { a as T })))
        }
        _ if from.size() >= to.size() => {
            with!(words from, F => with!(words to, T => kernel!(|a: F| -> T { a as T })))
        }
        _ => with!(integers from, F => with!(words to, T => kernel!(|a: F| -> T { a as T }))),
    }
}

/// The difference of the exponents' biases, in the place of an `f32`'s.
const REBIAS: u32 = (127 - 15) << 23;

#[inline(always)]
fn from_f16(bits: u16) -> f32 {
    let (sign, magnitude) = (u32::from(bits & 0x8000) << 16, u32::from(bits & 0x7fff));
    let subnormal = (magnitude as i32 as f32 / (1 << 24) as f32).to_bits();
    let normal = (magnitude << 13) + select(magnitude >= 0x7c00, 2 * REBIAS, REBIAS);
    f32::from_bits(sign | select(magnitude < 0x400, subnormal, normal))
}

#[inline(always)]
fn to_f16(value: f32) -> u16 {
    let (sign, magnitude) = (value.to_bits() >> 16 & 0x8000, value.abs());
    // A unit in the last place of 0.5 is the least subnormal, so the sum rounds to one.
    let subnormal = (magnitude + 0.5).to_bits().wrapping_sub(0.5f32.to_bits());
    let bits = magnitude.to_bits();
    let normal = ((bits + 0xfff + (bits >> 13 & 1)).wrapping_sub(REBIAS) >> 13).min(0x7c00);
    let number = select(magnitude < 1.0 / (1 << 14) as f32, subnormal, normal);
    select(value.is_nan(), 0x7e00, sign | number) as u16
}
