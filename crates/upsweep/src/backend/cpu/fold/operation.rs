//! Six operators on ten types, as six operations on raw bits.
//!
//! Wrapping sums and products do not depend on the sign. Every minimum and maximum is the signed
//! minimum of items under a one-to-one [`Encoding`], which for floats also puts -0 and the NaNs
//! where IEEE 754 wants them. A single item is held in the low bytes of a `u64`, with anything
//! above it.

use std::marker::PhantomData;

use super::{Brackets, Combine, Lane, Vector};
use crate::base::element::Kind;
use crate::base::{ElementType, Op};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Operation {
    Add,
    Mul,
    Min,
    FloatAdd,
    FloatMul,
    FloatMin,
}

/// An [`Operation`] as a type, so that a kernel is compiled for it.
pub(crate) trait Known {
    const OPERATION: Operation;

    /// # Safety
    /// The processor has `V`'s instructions.
    #[inline(always)]
    unsafe fn combine<V: Vector>(left: V, right: V) -> V {
        // SAFETY: these need only `V`'s instructions, which the processor has.
        unsafe {
            match Self::OPERATION {
                Operation::Add => left.add(right),
                Operation::Mul => left.mul(right),
                Operation::Min | Operation::FloatMin => left.min(right),
                Operation::FloatAdd => left.add_floats(right),
                Operation::FloatMul => left.mul_floats(right),
            }
        }
    }
}

/// A [`Known`] operation on single items of `L`'s width.
pub(super) struct Compiled<L, O>(PhantomData<(L, O)>);

impl<L, O> Compiled<L, O> {
    pub const NEW: Self = Self(PhantomData);
}

impl<L: Lane, O: Known> Combine for Compiled<L, O> {
    type Value = u64;

    #[inline(always)]
    fn brackets(&self) -> Brackets {
        O::OPERATION.brackets()
    }

    #[inline(always)]
    fn combine(&self, earlier: u64, later: u64) -> u64 {
        O::OPERATION.combine(size_of::<L>(), earlier, later)
    }
}

pub(super) mod known {
    macro_rules! known {
        ($($name:ident)*) => {$(
            pub struct $name;
            impl super::Known for $name {
                const OPERATION: super::Operation = super::Operation::$name;
            }
        )*};
    }
    known!(Add Mul Min FloatAdd FloatMul FloatMin);
}

impl Operation {
    #[inline]
    pub fn of(op: Op, number: ElementType) -> (Operation, Encoding) {
        let plain = Encoding { flip: 0, rotation: 0 };
        let flip = if matches!(op, Op::Max | Op::MaxOrNan) { u64::MAX } else { 0 };
        match (number.kind(), op) {
            (Kind::Float, Op::Add) => (Self::FloatAdd, plain),
            (Kind::Float, Op::Mul) => (Self::FloatMul, plain),
            (_, Op::Add) => (Self::Add, plain),
            (_, Op::Mul) => (Self::Mul, plain),
            (Kind::Signed, _) => (Self::Min, Encoding { flip, ..plain }),
            (Kind::Unsigned, _) => {
                (Self::Min, Encoding { flip: flip ^ number.sign_bit(), ..plain })
            }
            (Kind::Float, _) => {
                let digits =
                    if number.size() == 4 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
                let nans: u64 = (1 << (digits - 1)) - 1;
                let nans_win = matches!(op, Op::MinOrNan | Op::MaxOrNan);
                let rotation = if nans_win { nans.wrapping_neg() } else { nans };
                (Self::FloatMin, Encoding { flip, rotation })
            }
        }
    }

    /// Whether brackets make no difference.
    #[inline(always)]
    pub const fn is_associative(self) -> bool {
        !matches!(self, Self::FloatAdd | Self::FloatMul)
    }

    #[inline(always)]
    pub fn brackets(self) -> Brackets {
        if self.is_associative() { Brackets::Any } else { Brackets::SmallestFirst }
    }

    /// Combines two items of `size` bytes.
    #[inline(always)]
    pub fn combine(self, size: usize, left: u64, right: u64) -> u64 {
        let single = |bits: u64| f32::from_bits(bits as u32);
        let double = f64::from_bits;
        match (self, size) {
            (Self::Add, _) => left.wrapping_add(right),
            (Self::Mul, _) => left.wrapping_mul(right),
            (Self::Min | Self::FloatMin, _) => signed(left, size).min(signed(right, size)) as u64,
            (Self::FloatAdd, 4) => (single(left) + single(right)).to_bits().into(),
            (Self::FloatMul, 4) => (single(left) * single(right)).to_bits().into(),
            (Self::FloatAdd, _) => (double(left) + double(right)).to_bits(),
            (Self::FloatMul, _) => (double(left) * double(right)).to_bits(),
        }
    }
}

#[inline(always)]
fn signed(item: u64, size: usize) -> i64 {
    (item as i64) << (64 - 8 * size) >> (64 - 8 * size)
}

/// All of an item's bits but its sign.
#[inline(always)]
fn magnitude(size: usize) -> u64 {
    u64::MAX >> (65 - 8 * size)
}

/// Maps items to signed integers so that the one which a minimum or maximum prefers is the least.
/// Other operations take items as they are.
#[derive(Clone, Copy)]
pub(crate) struct Encoding {
    /// Every bit for a maximum; and the sign bit for an unsigned type.
    flip: u64,
    /// The number of NaNs of one sign. Taking it away wraps those at the bottom round to the top.
    /// Where NaNs win it is negated, and wraps those at the top round to the bottom.
    rotation: u64,
}

impl Encoding {
    #[inline(always)]
    pub fn encode_item(self, operation: Operation, size: usize, item: u64) -> u64 {
        match operation {
            Operation::Min => item ^ self.flip,
            Operation::FloatMin => (order_item(item, size) ^ self.flip).wrapping_sub(self.rotation),
            _ => item,
        }
    }

    #[inline(always)]
    pub fn decode_item(self, operation: Operation, size: usize, code: u64) -> u64 {
        match operation {
            Operation::Min => code ^ self.flip,
            Operation::FloatMin => order_item(code.wrapping_add(self.rotation) ^ self.flip, size),
            _ => code,
        }
    }

    /// # Safety
    /// The processor has `V`'s instructions.
    #[inline(always)]
    pub unsafe fn encode<V: Vector, O: Known>(self, items: V) -> V {
        // SAFETY: these need only `V`'s instructions, which the processor has.
        unsafe {
            let (flip, back) = (V::splat(self.flip), V::splat(self.rotation.wrapping_neg()));
            match O::OPERATION {
                Operation::Min => items.xor(flip),
                Operation::FloatMin => order(items).xor(flip).add(back),
                _ => items,
            }
        }
    }

    /// # Safety
    /// The processor has `V`'s instructions.
    #[inline(always)]
    pub unsafe fn decode<V: Vector, O: Known>(self, codes: V) -> V {
        // SAFETY: these need only `V`'s instructions, which the processor has.
        unsafe {
            let (flip, forward) = (V::splat(self.flip), V::splat(self.rotation));
            match O::OPERATION {
                Operation::Min => codes.xor(flip),
                Operation::FloatMin => order(codes.add(forward).xor(flip)),
                _ => codes,
            }
        }
    }
}

/// Turns a float's sign and magnitude into a signed integer of the same order, or back.
#[inline(always)]
fn order_item(item: u64, size: usize) -> u64 {
    if signed(item, size) < 0 { item ^ magnitude(size) } else { item }
}

/// [`order_item`] for each lane.
#[inline(always)]
unsafe fn order<V: Vector>(items: V) -> V {
    // SAFETY: the caller has `V`'s instructions.
    unsafe { items.xor(items.where_negative(V::splat(magnitude(V::SIZE)))) }
}
