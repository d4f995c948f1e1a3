//! Programs and values that reach every operation's corners.

use fastrand::Rng;

use super::scalar::rounded;
use crate::{Builder, MOST_LANES, MOST_OUTPUTS, Operation, Position, Program, Type, Value};

/// The bits of a value: a special one, a small one, or any.
fn random_bits(ty: Type, rng: &mut Rng) -> u64 {
    const SPECIAL: [f64; 14] = [
        0.0,
        0.5,
        1.0,
        1.5,
        2.0,
        2.5,
        3.0,
        255.5,
        65520.0,
        2147483648.0,
        1e-7,
        1e-40,
        f64::INFINITY,
        f64::NAN,
    ];
    let (sign, greatest) = (if rng.bool() { 1.0 } else { -1.0 }, ty.mask() / 2);
    match (ty.is_float(), rng.u8(..4)) {
        (true, 0) => rounded(ty, sign * SPECIAL[rng.usize(..SPECIAL.len())]),
        (true, 1) => rounded(ty, sign * 4.0 * rng.f64()),
        (true, 2) => rounded(ty, sign * (60.0 * rng.f64() - 15.0).exp()),
        (false, 0) => [0, 1, u64::MAX, greatest, greatest + 1][rng.usize(..5)],
        (false, 1) => rng.i64(-5..70) as u64,
        (false, 2) => rng.u64(..) >> rng.u32(..64),
        _ => rng.u64(..),
    }
}

/// The bytes of `len` values.
pub fn random_values(ty: Type, len: usize, rng: &mut Rng) -> Vec<u8> {
    (0..len).flat_map(|_| random_bits(ty, rng).to_le_bytes().into_iter().take(ty.size())).collect()
}

/// Gives the values as outputs, each of which holds those of one type.
fn finish(mut builder: Builder, values: &[Value]) -> Vec<Program> {
    let of_type =
        |&ty| Vec::from_iter(values.iter().copied().filter(|&it| builder.type_of(it) == Some(ty)));
    let by_type = Vec::from_iter(Type::ALL.iter().map(of_type));
    let outputs = Vec::from_iter(by_type.iter().flat_map(|alike| alike.chunks(MOST_LANES)));
    let (blank, mut programs) = (builder.clone(), Vec::new());
    for outputs in outputs.chunks(MOST_OUTPUTS) {
        outputs.iter().for_each(|lanes| builder.output(lanes).unwrap());
        programs.push(std::mem::replace(&mut builder, blank.clone()).finish().unwrap());
    }
    programs
}

/// Programs that between them give each operation and cast of three inputs of this type.
pub fn every_operation(ty: Type) -> Vec<Program> {
    let mut builder = Builder::default();
    let inputs = [(); 3].map(|()| builder.input(ty, 1).unwrap()[0]);
    let [a, b, c] = inputs;
    let mut values = Vec::new();
    for &operation in Operation::ALL {
        values.extend(builder.apply(operation, &inputs[..operation.arity()]));
    }
    // A narrow result must have wrapped before it is widened, which storing it would hide.
    if ty.is_integer() && ty.size() < 4 {
        let wide = builder.cast(a, Type::I32).unwrap();
        let negated = builder.apply(Operation::Neg, &[wide]).unwrap();
        values.extend(builder.cast(negated, ty));
        values.extend(Vec::from_iter(values.iter().flat_map(|&it| builder.cast(it, Type::I32))));
    }
    let condition = builder.cast(c, Type::Bool).unwrap();
    values.extend(builder.apply(Operation::Select, &[condition, a, b]));
    for &to in Type::ALL {
        values.extend([builder.cast(a, to), builder.bit_cast(a, to)].into_iter().flatten());
    }
    finish(builder, &values)
}

/// A program of up to `steps` steps on a few inputs and a table, which is its last input.
pub fn random_program(steps: usize, rng: &mut Rng) -> Program {
    let any_type = |rng: &mut Rng| Type::ALL[rng.usize(..Type::ALL.len())];
    let (mut builder, mut values) = (Builder::default(), Vec::new());
    for _ in 0..rng.usize(1..5) {
        let lanes = [1, 1, 2, 3][rng.usize(..4)];
        values.extend(builder.input(any_type(rng), lanes).unwrap());
    }
    let table_type = any_type(rng).stored();
    let table = builder.table(table_type).unwrap();
    let mut step = |builder: &mut Builder, values: &[Value]| {
        // Recent values make deep programs, and old ones long lives.
        let pick = |rng: &mut Rng| values[rng.usize(..values.len()).max(rng.usize(..values.len()))];
        let (first, other) = (pick(rng), pick(rng));
        let ty = builder.type_of(first).unwrap();
        match rng.u8(..12) {
            0 => builder.cast(first, any_type(rng)),
            1 => builder.bit_cast(first, any_type(rng)),
            2 => {
                let position = [Position::Index, Position::Row, Position::Column][rng.usize(..3)];
                builder.position(position, any_type(rng))
            }
            3 => {
                let missing = builder.cast(other, table_type)?;
                builder.lookup(table, first, missing)
            }
            _ => {
                let operation = Operation::ALL[rng.usize(..Operation::ALL.len())];
                let second = match rng.u8(..6) {
                    0 => builder.parameter(ty, random_bits(ty, rng))?,
                    1 => builder.constant(ty, random_bits(ty, rng))?,
                    _ => builder.cast(other, ty)?,
                };
                let third = if operation == Operation::Select { Type::Bool } else { ty };
                let operands = [builder.cast(pick(rng), third)?, second, first];
                builder.apply(operation, &operands[3 - operation.arity()..])
            }
        }
    };
    for _ in 0..steps {
        values.extend(step(&mut builder, &values));
    }
    let last = values.len() - 1;
    let results = (0..rng.usize(1..=steps.div_ceil(4))).map(|_| values[rng.usize(..=last)]);
    finish(builder, &Vec::from_iter(results.chain([values[last]]))).swap_remove(0)
}
