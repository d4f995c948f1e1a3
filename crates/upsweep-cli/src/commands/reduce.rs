//! `upsweep reduce`.

use anyhow::{Result, ensure};
use upsweep::{Op, Stream, reduce};

use super::{Input, Operator};
use crate::array::{Array, with_type};
use crate::files::Output;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// How to combine items; integers wrap in the input's type
    #[arg(long, default_value = "add")]
    op: Operator,
}

pub fn run(stream: &Stream, arguments: &Arguments) -> Result<()> {
    let array = arguments.input.read()?.widen_halves()?;
    let op = Op::from(arguments.op);
    // The library would answer with the type's limit, which looks like data.
    let needs_an_item = matches!(op, Op::Min | Op::Max);
    ensure!(array.len() > 0 || !needs_an_item, "an empty array has no minimum or maximum");

    let mut result = Array::zeros(array.dtype(), 1)?;
    with_type!(array.dtype(), T => {
        reduce::all_into(stream, array.items::<T>(), result.items_mut::<T>(), op)?;
    }, half => unreachable!("16-bit floats were widened"));
    Output::open(None)?.write(&result)
}
