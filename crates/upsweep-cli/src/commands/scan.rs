//! `upsweep scan`.

use std::path::PathBuf;

use anyhow::Result;
use upsweep::dynamic::{self, AnyOp, Prefix};
use upsweep::scan::{Direction, Options};
use upsweep::{Device, Op, Stream, reduce};

use super::input::{Axis, Input};
use super::overflow::{self, Results};
use super::{Operator, warn_of_missing};
use crate::data::Array;
use crate::files::Positions;

#[derive(clap::Args)]
pub struct Arguments {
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
    /// The column of FLAGS to read
    #[arg(long, value_name = "COLUMN", requires = "segments")]
    segments_column: Option<String>,
    #[command(flatten)]
    axis: Axis,
    #[command(flatten)]
    input: Input,
}

pub fn run(stream: &Stream, arguments: &Arguments) -> Result<()> {
    let Arguments { exclusive, backward, ref axis, ref input, .. } = *arguments;
    let output = arguments.input.open_output()?;
    let (array, heads) = match &arguments.segments {
        Some(flags) => {
            let column = arguments.segments_column.as_deref();
            let (array, flags) = input.read_flagged(flags, column, "--segments-")?;
            (array, Some(with_row_starts(axis.to_rows(flags)?)))
        }
        None => (input.read(Positions::Matter)?, None),
    };
    let (op, heads) = (arguments.op.into(), heads.as_ref().map(Array::items::<u8>));
    let (dtype, kind) = overflow::result_type(&array, op)?;
    let mut array = axis.to_rows(array)?.cast(dtype)?.with_kind(kind);
    array.fill_missing(&identity(&array, op)?);
    overflow::check(&array, op, Results::Running { exclusive, backward, heads })?;

    let direction = if backward { Direction::Backward } else { Direction::Forward };
    let options = Options::new(AnyOp::BuiltIn(op)).direction(direction);
    let options = match (heads, array.rows()?) {
        (Some(heads), _) => options.heads(heads),
        (None, Some(rows)) => options.segments(rows),
        (None, None) => options,
    };
    let prefix = if exclusive { Prefix::Exclusive } else { Prefix::Inclusive };
    dynamic::scan(stream, None, array.view_mut(), prefix, options)?;
    let missing = array.missing().unwrap_or_default().iter().filter(|&&is| is).count();
    output.write(&axis.back(array)?)?;
    warn_of_missing(missing);
    Ok(())
}

/// The item of `like`'s type that changes no result: the total of none.
fn identity(like: &Array, op: Op) -> Result<Array> {
    let (none, mut total) = (like.zeros_like(0)?, like.zeros_like(1)?);
    let options = reduce::Options::new(AnyOp::BuiltIn(op));
    dynamic::reduce(&Device::cpu().stream()?, none.view(), None, total.view_mut(), options)?;
    Ok(total)
}

/// No segment runs from one row into the next.
fn with_row_starts(mut flags: Array) -> Array {
    let width = flags.width().max(1);
    flags.items_mut::<u8>().iter_mut().step_by(width).for_each(|flag| *flag = 1);
    flags
}
