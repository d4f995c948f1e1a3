//! `upsweep scan`.

use std::path::PathBuf;

use anyhow::Result;
use upsweep::Stream;
use upsweep::dynamic::{self, AnyOp, Prefix};
use upsweep::scan::{Direction, Options};

use super::overflow::{self, Results};
use super::{Input, Operator};
use crate::array::Array;
use crate::files::{Output, Positions};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// A .npy, .bin or text file, which may be the input [default: standard output, as text]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// How to combine items; integer sums and products have 64 bits
    #[arg(long, default_value = "add")]
    op: Operator,
    /// Leave each item out of its own result
    #[arg(long)]
    exclusive: bool,
    /// Run from the last item to the first
    #[arg(long)]
    backward: bool,
    /// A boolean or a number for each item; the scan starts anew where it is true or not zero
    #[arg(long, value_name = "FLAGS")]
    segments: Option<PathBuf>,
}

pub fn run(stream: &Stream, arguments: &Arguments) -> Result<()> {
    let output = Output::open(arguments.output.as_deref())?;
    let (array, heads) = match &arguments.segments {
        Some(flags) => {
            let (array, flags) = arguments.input.read_flagged(flags)?;
            (array, Some(with_row_starts(flags)))
        }
        None => (arguments.input.read(Positions::Matter)?, None),
    };
    let (op, heads) = (arguments.op.into(), heads.as_ref().map(Array::items::<u8>));
    let Arguments { exclusive, backward, .. } = *arguments;
    overflow::check(&array, op, Results::Running { exclusive, backward, heads })?;

    let (rows, dtype) = (array.pitched()?, overflow::result_type(array.dtype(), op));
    let mut array = array.cast(dtype)?;
    let direction = if backward { Direction::Backward } else { Direction::Forward };
    let options = Options::new(AnyOp::BuiltIn(op)).direction(direction);
    let options = match (heads, rows) {
        (Some(heads), _) => options.heads(heads),
        (None, Some(rows)) => options.segments(rows),
        (None, None) => options,
    };
    let prefix = if exclusive { Prefix::Exclusive } else { Prefix::Inclusive };
    dynamic::scan(stream, None, array.view_mut(), prefix, options)?;
    output.write(&array)
}

/// No segment runs from one row into the next.
fn with_row_starts(mut flags: Array) -> Array {
    if let Some([_, width @ (1..)]) = flags.rows() {
        flags.items_mut::<u8>().iter_mut().step_by(width).for_each(|flag| *flag = 1);
    }
    flags
}
