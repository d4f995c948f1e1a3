//! The operators of scans and reductions.

use upsweep::dynamic::{AnyOp, ItemType};
use upsweep::{Op, Stream};

use crate::function::custom;
use crate::memory::{choice, item, required};
use crate::options::Options;
use crate::status::{Failure, Result};

/// How scans and reductions combine items. They compute in the output's type, which is the input's
/// or a wider one that holds all its values, and is never f16 or bf16. Integers wrap, and floats
/// have the same bits on every device.
pub type upsweep_op = u32;
/// The sum.
pub const UPSWEEP_ADD: upsweep_op = 0;
/// The product.
pub const UPSWEEP_MUL: upsweep_op = 1;
/// The least. A NaN loses to any number.
pub const UPSWEEP_MIN: upsweep_op = 2;
/// The greatest. A NaN loses to any number.
pub const UPSWEEP_MAX: upsweep_op = 3;
/// The options' `combine` and `identity`. The output has the input's type.
pub const UPSWEEP_CUSTOM: upsweep_op = 4;
/// The least, or a NaN if there is one.
pub const UPSWEEP_MIN_OR_NAN: upsweep_op = 5;
/// The greatest, or a NaN if there is one.
pub const UPSWEEP_MAX_OR_NAN: upsweep_op = 6;

/// Lends `body` the operator, and any initial value, for an output of such items.
pub(super) fn with_operator(
    stream: &Stream,
    (op, given): (upsweep_op, &Options),
    output: ItemType,
    body: impl FnOnce(AnyOp, Option<&[u8]>) -> upsweep::Result<()>,
) -> Result {
    // SAFETY: the header says that both are items of the output's type.
    let [initial, identity] =
        [given.initial, given.identity].map(|it| unsafe { item(it, output.size()) });
    if op == UPSWEEP_CUSTOM {
        let (combine, identity) = (custom(stream, given.combine)?, required("identity", identity)?);
        return Ok(body(AnyOp::Custom { function: combine.view(), identity }, initial)?);
    }
    if !given.combine.is_null() {
        return Err(Failure::invalid("combine", "needs UPSWEEP_CUSTOM"));
    }
    Ok(body(AnyOp::BuiltIn(built_in(op)?), initial)?)
}

pub(super) fn built_in(op: upsweep_op) -> Result<Op> {
    let ops = [
        (UPSWEEP_ADD, Op::Add),
        (UPSWEEP_MUL, Op::Mul),
        (UPSWEEP_MIN, Op::Min),
        (UPSWEEP_MAX, Op::Max),
        (UPSWEEP_MIN_OR_NAN, Op::MinOrNan),
        (UPSWEEP_MAX_OR_NAN, Op::MaxOrNan),
    ];
    choice("op", op, &ops)
}
