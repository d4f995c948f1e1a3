//! Functions that are written once, in safe Rust, and give the same bits on every device.
//!
//! [`func`] runs a closure once, on symbolic [`Expr`]s, and keeps the steps that it took. [`Func::of`]
//! gives that function its arrays, and the result can stand for an array that is never stored.
//!
//! ```
//! use upsweep::expr::{Expr, InPlace, func, scalar, select};
//! use upsweep::{Device, Op, map, reduce};
//!
//! let stream = Device::best().stream()?;
//! let (counts, prices) = (stream.upload(&[2u32, 50])?, stream.upload(&[1.5f32, 4.0])?);
//!
//! let limit = 100.0f32; // A parameter: another value compiles nothing new.
//! let cost = func(|count: Expr<u32>, price: Expr<f32>| {
//!     let cost = count.cast::<f32>() * price;
//!     select(cost.gt(limit), cost * 0.5, cost)
//! });
//! assert_eq!(reduce::all(&stream, cost.of((&counts, &prices)), Op::Add)?, 103.0);
//!
//! // The total can stay on the device, and be the input of the next step.
//! let mut total = stream.zeros::<f32>(1)?;
//! let mut shares = map::evaluated(&stream, cost.of((&counts, &prices)))?;
//! reduce::all_into(&stream, &shares, &mut total, Op::Add)?;
//! let share = func(|cost: Expr<f32>, total: Expr<f32>| cost / total);
//! map::evaluate(&stream, share.of((InPlace, scalar(&total))), &mut shares, Default::default())?;
//! assert_eq!(shares.to_vec()?, [3.0 / 103.0, 100.0 / 103.0]);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! | A function is | In |
//! |---|---|
//! | The input | [`map::evaluate`](crate::map::evaluate), [`reduce`](crate::reduce), [`scan`](crate::scan), [`compact::filter`](crate::compact::filter), [`histogram::count`](crate::histogram::count) |
//! | The key | [`sort::indices`](crate::sort::indices) |
//! | The operator | [`Func::operator`] |
//! | The predicate or the bucket | [`compact::by_predicate`](crate::compact::by_predicate), [`split`](crate::split) |
//!
//! Every operation is defined for all operands, so both sides of a [`select`] are computed. A NaN that
//! a function gives is always the positive, quiet one without a payload. Mixing types does not compile:
//!
//! ```compile_fail,E0277
//! # use upsweep::expr::{Expr, func};
//! func(|count: Expr<u32>, price: Expr<f32>| count * price);
//! ```
//!
//! A function has at most 16 inputs, 8 outputs, 1024 values and 1024 bytes of parameters, each of which
//! takes at least four. A call refuses one that has more. On a GPU, expressions need NVRTC.

mod arguments;
mod func;
mod operators;
#[cfg(test)]
mod tests;
mod trace;
mod value;

pub use self::arguments::{Bind, Broadcast, Fused, InPlace, Input, Outputs, per_row, scalar};
pub(crate) use self::arguments::{Resolved, Sealed};
pub use self::func::{Arguments, Closure, Func, FuncOp, Item, Predicate, Results, func};
pub use self::value::{
    Bitwise, Expr, Float, Numeric, Table, Value, column, constant, index, row, select,
};
