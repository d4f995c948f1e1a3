//! `upsweep reduce`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use upsweep::dynamic::{self, AnyOp};
use upsweep::{Op, Stream, reduce};

use super::overflow::{self, Results};
use super::{Input, Operator};
use crate::array::Array;
use crate::files::{Output, Positions};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// A .npy, .bin or text file [default: standard output, as text]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// How to combine items; integer sums and products have 64 bits
    #[arg(long, default_value = "add")]
    op: Operator,
}

pub fn run(stream: &Stream, arguments: &Arguments) -> Result<()> {
    let output = Output::open(arguments.output.as_deref())?;
    let array = arguments.input.read(Positions::Ignored)?;
    let (op, rows) = (Op::from(arguments.op), array.pitched()?);
    // The library would answer with the type's limit, which looks like data.
    let needs_an_item = !matches!(op, Op::Add | Op::Mul);
    let (what, width) = rows.map_or(("array", array.len()), |rows| ("row", rows.width()));
    ensure!(width > 0 || !needs_an_item, "an empty {what} has no minimum or maximum");

    overflow::check(&array, op, Results::Last)?;

    let dtype = overflow::result_type(array.dtype(), op);
    let mut results = Array::zeros(dtype, rows.map_or(1, |rows| rows.height()))?;
    let (options, rows) = (reduce::Options::new(AnyOp::BuiltIn(op)), rows.map(Into::into));
    dynamic::reduce(stream, array.view(), rows, results.view_mut(), options)?;
    output.write(&results)
}
