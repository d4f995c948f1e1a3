//! Building an expression.

use std::ffi::c_void;
use std::sync::Mutex;

use upsweep::dynamic::expr::{self, AnyFunc, Builder, Operation, Position, Type, Value};

use crate::function::{Body, upsweep_function};
use crate::handle::{self, Object};
use crate::memory::{Text, answer, choice, item, list, required};
use crate::status::*;
use crate::types::{item_type, upsweep_type};

/// The type of a comparison's result, which only expressions have. An array holds one as a `uint8_t`.
pub const UPSWEEP_BOOL: upsweep_type = 13;

/// An *expression* in the making: a function of one item that is written once, and gives the same bits
/// on every device. On a GPU it needs NVRTC.
///
/// Each step checks its types, and one that fails adds nothing to the results. Nothing converts by
/// itself. There may be 16 inputs, 8 outputs, 1024 values and 256 32-bit words of parameters.
pub struct upsweep_expr(Mutex<Builder>);

impl Object for upsweep_expr {
    const KIND: &str = "expression";
}

/// One of an expression's values.
pub type upsweep_value = u32;

/// Where the item lies for which an expression runs.
pub type upsweep_position = u32;
/// Its index.
pub const UPSWEEP_INDEX: upsweep_position = 0;
/// Its index divided by the width of a row.
pub const UPSWEEP_ROW: upsweep_position = 1;
/// The remainder of that.
pub const UPSWEEP_COLUMN: upsweep_position = 2;

fn value_type(code: upsweep_type) -> Result<Type> {
    if code == UPSWEEP_BOOL {
        return Ok(Type::Bool);
    }
    let element = item_type("the value", code)?.element().map(Type::from);
    element.ok_or_else(|| Failure::invalid("the value", "must be a number or UPSWEEP_BOOL"))
}

fn build<T>(
    expr: *const upsweep_expr,
    step: impl FnOnce(&mut Builder) -> std::result::Result<T, expr::Error>,
) -> Result<T> {
    let expr = handle::get(expr)?;
    let mut builder = handle::exclusive::<upsweep_expr, _>(&expr.0)?;
    Ok(step(&mut builder).map_err(upsweep::Error::from)?)
}

/// # Safety
/// Unless null, `number` is one item of the type.
unsafe fn typed_bits(code: upsweep_type, number: *const c_void) -> Result<(Type, u64)> {
    let ty = value_type(code)?;
    // SAFETY: an item has this size.
    let bytes = required("the number", unsafe { item(number, ty.size()) })?;
    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    Ok((ty, if ty == Type::Bool { (bits != 0).into() } else { bits }))
}

/// # Safety
/// Unless null, there are `count` values.
unsafe fn given_values(values: *const upsweep_value, count: usize) -> Result<Vec<Value>> {
    // SAFETY: there are so many.
    Ok(unsafe { list("the values", values, count) }?.iter().copied().map(Value).collect())
}

/// Makes an expression without inputs or outputs.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_expr_create(expr: Option<&mut *mut upsweep_expr>) -> upsweep_status {
    handle::create(expr, || Ok(upsweep_expr(Mutex::default())))
}

/// Declares the next input, whose items are `lanes` values side by side, from 1 to 16, and writes so
/// many to `values`. The array of more than one lane has the type `UPSWEEP_BYTES`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_expr_input(
    expr: *const upsweep_expr,
    r#type: upsweep_type,
    lanes: usize,
    values: *mut upsweep_value,
) -> upsweep_status {
    guard(|| {
        let (ty, values) =
            (value_type(r#type)?, required("values", std::ptr::NonNull::new(values))?);
        for (lane, value) in build(expr, |it| it.input(ty, lanes))?.into_iter().enumerate() {
            // SAFETY: the caller has room for `lanes`.
            unsafe { values.add(lane).write(value.0) };
        }
        Ok(())
    })
}

/// Declares the next input as a table of numbers, of any length, and gives its place among the inputs.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_expr_table(
    expr: *const upsweep_expr,
    r#type: upsweep_type,
    table: Option<&mut usize>,
) -> upsweep_status {
    answer(table, || value_type(r#type).and_then(|ty| build(expr, |it| it.table(ty))))
}

/// A value that reaches a kernel as an argument, so that an expression which differs only in it
/// compiles nothing new. `number` is one item of the type, which is copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_expr_parameter(
    expr: *const upsweep_expr,
    r#type: upsweep_type,
    number: *const c_void,
    value: Option<&mut upsweep_value>,
) -> upsweep_status {
    answer(value, || {
        // SAFETY: the caller gives one item of the type.
        let (ty, bits) = unsafe { typed_bits(r#type, number) }?;
        Ok(build(expr, |it| it.parameter(ty, bits))?.0)
    })
}

/// `upsweep_expr_parameter` for a value that is compiled into a kernel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_expr_constant(
    expr: *const upsweep_expr,
    r#type: upsweep_type,
    number: *const c_void,
    value: Option<&mut upsweep_value>,
) -> upsweep_status {
    answer(value, || {
        // SAFETY: the caller gives one item of the type.
        let (ty, bits) = unsafe { typed_bits(r#type, number) }?;
        Ok(build(expr, |it| it.constant(ty, bits))?.0)
    })
}

/// Where the item lies, as an integer of 32 or 64 bits, which wraps.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_expr_position(
    expr: *const upsweep_expr,
    position: upsweep_position,
    r#type: upsweep_type,
    value: Option<&mut upsweep_value>,
) -> upsweep_status {
    answer(value, || {
        let known = [
            (UPSWEEP_INDEX, Position::Index),
            (UPSWEEP_ROW, Position::Row),
            (UPSWEEP_COLUMN, Position::Column),
        ];
        let (position, ty) = (choice("position", position, &known)?, value_type(r#type)?);
        Ok(build(expr, |it| it.position(position, ty))?.0)
    })
}

/// The item of a table at the integer `index`, or `missing` if it has none there.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_expr_lookup(
    expr: *const upsweep_expr,
    table: usize,
    index: upsweep_value,
    missing: upsweep_value,
    value: Option<&mut upsweep_value>,
) -> upsweep_status {
    answer(value, || Ok(build(expr, |it| it.lookup(table, Value(index), Value(missing)))?.0))
}

/// The result of an operation on `count` operands of one type.
///
/// - Of numbers: neg, abs, add, sub, mul, div, min, max, lt, le, gt, ge.
/// - Of floats: sqrt, floor, ceil, trunc, round, exp, log, sin, cos, tanh, pow, fma.
/// - Of integers: rem, shl, shr, count_ones, leading_zeros, trailing_zeros.
/// - Of integers or bools: not, and, or, xor.
/// - Of any type: eq, ne, and select, whose first operand is a bool.
///
/// Integers wrap, x / 0 is 0, x % 0 is x, and a shift's count is taken modulo the type's bits. `round`
/// takes the even one of two, and a NaN loses to any number in `min` and `max`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_expr_apply(
    expr: *const upsweep_expr,
    operation: Text,
    operands: *const upsweep_value,
    count: usize,
    value: *mut upsweep_value,
) -> upsweep_status {
    guard(|| {
        let name = operation.get("operation")?;
        let unknown = || Failure::invalid("operation", format!("is `{name}`, which names nothing"));
        let operation = Operation::named(name).ok_or_else(unknown)?;
        // SAFETY: the caller gives so many operands, and a place for the result. That may be an operand's,
        // so it becomes a reference only once they are copied.
        let (operands, value) = unsafe { (given_values(operands, count)?, value.as_mut()) };
        let value = required("the place for the result", value)?;
        *value = build(expr, |it| it.apply(operation, &operands))?.0;
        Ok(())
    })
}

/// Converts as `upsweep_cast` does. A bool is 0 or 1, and a number is the bool that says whether it
/// differs from zero.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_expr_cast(
    expr: *const upsweep_expr,
    operand: upsweep_value,
    r#type: upsweep_type,
    value: Option<&mut upsweep_value>,
) -> upsweep_status {
    answer(value, || {
        value_type(r#type).and_then(|ty| Ok(build(expr, |it| it.cast(Value(operand), ty))?.0))
    })
}

/// The same bits as another number of that size. Those of a NaN are the same on every device.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_expr_bit_cast(
    expr: *const upsweep_expr,
    operand: upsweep_value,
    r#type: upsweep_type,
    value: Option<&mut upsweep_value>,
) -> upsweep_status {
    answer(value, || {
        value_type(r#type).and_then(|ty| Ok(build(expr, |it| it.bit_cast(Value(operand), ty))?.0))
    })
}

/// Declares the next output, whose items are `lanes` values of one type side by side.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_expr_output(
    expr: *const upsweep_expr,
    values: *const upsweep_value,
    lanes: usize,
) -> upsweep_status {
    guard(|| {
        // SAFETY: the caller gives so many.
        let values = unsafe { given_values(values, lanes) }?;
        build(expr, |it| it.output(&values))
    })
}

/// Makes the function of the expression's inputs and outputs so far, for an `upsweep_fused`. Without
/// tables and positions, and with up to 128 bytes of parameters, it also serves as an operator over items
/// of up to 64 bytes, a predicate, a bucket function or a map. It cannot be a sort's comparison.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_expr_function(
    expr: *const upsweep_expr,
    function: Option<&mut *mut upsweep_function>,
) -> upsweep_status {
    handle::create(function, || {
        let made = build(expr, |builder| Ok(AnyFunc::new(builder)))??;
        Ok(upsweep_function(Body::Expression(made)))
    })
}

/// Destroys the expression. Its functions live on.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_expr_destroy(expr: *mut upsweep_expr) -> upsweep_status {
    handle::destroy(expr)
}
