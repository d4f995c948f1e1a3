//! The plainest evaluator. Integers are computed in 128 bits and cut, and a value is its bits.

use half::{bf16, f16};

use crate::Operation::{self, *};
use crate::program::Source;
use crate::{Access, Position, Program, Type, math};

/// Every value of the program, for the item at `index`.
pub(super) fn values(
    program: &Program,
    inputs: &[(&[u8], Access)],
    width: usize,
    index: usize,
) -> Vec<u64> {
    let mut values: Vec<u64> = Vec::with_capacity(program.nodes.len());
    for node in &program.nodes {
        let (ty, size) = (node.ty, node.ty.size());
        let from = node.operands().last().map_or(ty, |&operand| program.type_of(operand));
        let [a, b, c] = node.operands.map(|it| values.get(it.index()).copied().unwrap_or(0));
        let read = |input: usize, place: usize| {
            let bytes = inputs[input].0.chunks(size).nth(place)?;
            Some(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
        };
        let bits = match node.source {
            Source::Input { input, lane } => {
                let item = match inputs[input].1 {
                    Access::Column => index,
                    Access::Scalar => 0,
                    Access::PerRow => index / width,
                };
                read(input, item * program.inputs[input].lanes + lane)
                    .expect("an input has each item")
            }
            Source::Parameter { word } => program.parameter(word, ty),
            Source::Constant { bits } => bits,
            Source::Position(Position::Index) => index as u64,
            Source::Position(Position::Row) => (index / width) as u64,
            Source::Position(Position::Column) => (index % width) as u64,
            Source::Lookup { table } => read(table, a as usize).unwrap_or(b),
            Source::Cast => cast(from, ty, a),
            Source::Bits => canonical(from, a),
            Source::Apply(Select) => [c, b][a as usize],
            Source::Apply(operation) => match from {
                Type::F32 => of_f32(operation, [a, b, c].map(|it| f32::from_bits(it as u32))),
                Type::F64 => of_f64(operation, [a, b, c].map(f64::from_bits)),
                _ => of_integers(operation, from, integer(from, a), integer(from, b)) as u64,
            },
        };
        values.push(bits & ty.mask());
    }
    values
}

fn is_signed(ty: Type) -> bool {
    matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::I64)
}

fn integer(ty: Type, bits: u64) -> i128 {
    let is_negative = is_signed(ty) && bits > ty.mask() / 2;
    i128::from(bits) - if is_negative { i128::from(ty.mask()) + 1 } else { 0 }
}

fn float(ty: Type, bits: u64) -> f64 {
    match ty {
        Type::F16 => f16::from_bits(bits as u16).into(),
        Type::BF16 => bf16::from_bits(bits as u16).into(),
        Type::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// The bits of `value` as a float of this type.
pub(super) fn rounded(ty: Type, value: f64) -> u64 {
    match ty {
        Type::F16 => f16::from_f32(value as f32).to_bits().into(),
        Type::BF16 => bf16::from_f32(value as f32).to_bits().into(),
        Type::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

pub(super) fn canonical(ty: Type, bits: u64) -> u64 {
    match ty {
        _ if !ty.is_float() || !float(ty, bits).is_nan() => bits,
        Type::F16 => 0x7e00,
        Type::BF16 => 0x7fc0,
        Type::F32 => 0x7fc0_0000,
        _ => 0x7ff8_0000_0000_0000,
    }
}

fn cast(from: Type, to: Type, bits: u64) -> u64 {
    match (from.is_float(), to) {
        (true, _) if to.is_float() => rounded(to, float(from, bits)),
        (true, _) => {
            let greatest = i128::from(to.mask() >> u32::from(is_signed(to)));
            let least = if is_signed(to) { -greatest - 1 } else { 0 };
            (float(from, bits) as i128).clamp(least, greatest) as u64
        }
        (false, Type::F32) => (integer(from, bits) as f32).to_bits().into(),
        (false, Type::F64) => (integer(from, bits) as f64).to_bits(),
        (false, _) => integer(from, bits) as u64,
    }
}

fn of_integers(operation: Operation, ty: Type, a: i128, b: i128) -> i128 {
    let width = 8 * ty.size() as i128;
    let is_set = |bit: &i128| a >> bit & 1 == 1;
    match operation {
        Neg => -a,
        Not => !a,
        Abs => a.abs(),
        CountOnes => (0..width).filter(is_set).count() as i128,
        LeadingZeros => (0..width).rev().take_while(|bit| !is_set(bit)).count() as i128,
        TrailingZeros => (0..width).take_while(|bit| !is_set(bit)).count() as i128,
        Add => a + b,
        Sub => a - b,
        Mul => a.wrapping_mul(b),
        Div => a.checked_div(b).unwrap_or(0),
        Rem => a.checked_rem(b).unwrap_or(a),
        Min => a.min(b),
        Max => a.max(b),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a << b.rem_euclid(width),
        Shr => a >> b.rem_euclid(width),
        Eq => (a == b).into(),
        Ne => (a != b).into(),
        Lt => (a < b).into(),
        Le => (a <= b).into(),
        _ => unreachable!("the builder refuses {operation} of {ty}"),
    }
}

macro_rules! of_floats {
    ($($name:ident $type:ty;)*) => {$(
        fn $name(operation: Operation, [a, b, c]: [$type; 3]) -> u64 {
            let numbers = [a, b].into_iter().filter(|it| !it.is_nan());
            let result = match operation {
                Neg => -a,
                Abs => a.abs(),
                Sqrt => a.sqrt(),
                Floor => a.floor(),
                Ceil => a.ceil(),
                Trunc => a.trunc(),
                Round => a.round_ties_even(),
                Exp => math::exp(a),
                Log => math::log(a),
                Sin => math::sine(a, 0),
                Cos => math::sine(a, 1),
                Tanh => math::tanh(a),
                Add => a + b,
                Sub => a - b,
                Mul => a * b,
                Div => a / b,
                Min => numbers.min_by(<$type>::total_cmp).unwrap_or(a),
                Max => numbers.max_by(<$type>::total_cmp).unwrap_or(a),
                Pow => math::pow(a, b),
                Fma => a.mul_add(b, c),
                Eq => return (a == b).into(),
                Ne => return (a != b).into(),
                Lt => return (a < b).into(),
                Le => return (a <= b).into(),
                _ => unreachable!("the builder refuses {operation} of floats"),
            };
            result.to_bits().into()
        }
    )*};
}

of_floats! {
    of_f32 f32;
    of_f64 f64;
}
