//! `upsweep reduce`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use upsweep::{Op, Stream, reduce};

use super::{Input, Operator};
use crate::array::{Array, with_type};
use crate::files::Output;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// A .npy, .bin or text file [default: standard output, as text]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// How to combine items; integers wrap in the input's type
    #[arg(long, default_value = "add")]
    op: Operator,
}

pub fn run(stream: &Stream, arguments: &Arguments) -> Result<()> {
    let output = Output::open(arguments.output.as_deref())?;
    let array = arguments.input.read()?.widen_halves()?;
    let (op, rows) = (Op::from(arguments.op), array.pitched()?);
    // The library would answer with the type's limit, which looks like data.
    let needs_an_item = matches!(op, Op::Min | Op::Max);
    let (what, width) = rows.map_or(("array", array.len()), |rows| ("row", rows.width()));
    ensure!(width > 0 || !needs_an_item, "an empty {what} has no minimum or maximum");

    let mut results = Array::zeros(array.dtype(), rows.map_or(1, |rows| rows.height()))?;
    with_type!(array.dtype(), T => match rows {
        Some(rows) => reduce::each(stream, array.items::<T>(), rows, results.items_mut::<T>(), op)?,
        None => reduce::all_into(stream, array.items::<T>(), results.items_mut::<T>(), op)?,
    }, half => unreachable!("16-bit floats were widened"));
    output.write(&results)
}
