//! Expressions: small typed programs over one item, with no pointers and no loops.
//!
//! A [`Builder`] checks each operation as it is added, and leaves a [`Program`]. [`cuda`] prints that
//! as CUDA C++, and [`cpu`] evaluates it an operation at a time over many items. Every operation is
//! total and has one definition, so both give the same bits. This crate knows no device and no
//! algorithm: the `upsweep` crate runs its programs.
//!
//! ```
//! use upsweep_expr::{Builder, Operation, Type};
//!
//! let mut builder = Builder::default();
//! let price = builder.input(Type::F32, 1)?[0];
//! let rate = builder.parameter(Type::F32, 0.9f32.to_bits().into())?;
//! let cost = builder.apply(Operation::Mul, &[price, rate])?;
//! builder.output(&[cost])?;
//! assert_eq!(builder.finish()?.outputs()[0].ty, Type::F32);
//! # Ok::<(), upsweep_expr::Error>(())
//! ```

mod builder;
pub mod cpu;
pub mod cuda;
mod math;
mod operation;
mod program;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
mod types;

pub use builder::{Builder, Error};
pub use operation::Operation;
pub use program::{
    Access, MOST_INPUTS, MOST_LANES, MOST_OUTPUTS, MOST_PARAMETER_WORDS, MOST_VALUES, Port,
    Position, Program, Value,
};
pub use types::Type;
