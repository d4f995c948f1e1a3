//! What tests of evaluators are made of: programs, data, and the results that they must give.

mod samples;
mod scalar;

pub use samples::{every_operation, random_program, random_values};

use crate::{Access, Program};

/// The bytes of each output's first `len` items, computed one value at a time. Each input comes as its
/// bytes, and rows have `width` items.
pub fn expected(
    program: &Program,
    inputs: &[(&[u8], Access)],
    width: usize,
    len: usize,
) -> Vec<Vec<u8>> {
    let mut outputs = vec![Vec::new(); program.outputs.len()];
    for index in 0..len {
        let values = scalar::values(program, inputs, width, index);
        for (value, output, _) in program.placed_results() {
            let ty = program.type_of(value);
            let bits = scalar::canonical(ty, values[value.index()]);
            outputs[output].extend(&bits.to_le_bytes()[..ty.size()]);
        }
    }
    outputs
}
