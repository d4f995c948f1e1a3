//! `upsweep scan`.

use std::path::PathBuf;

use anyhow::Result;
use upsweep::Stream;
use upsweep::scan::{self, Direction, Options};

use super::{Input, Operator};
use crate::array::with_type;
use crate::files::Output;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// A .npy, .bin or text file, which may be the input [default: standard output, as text]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// How to combine items; integers wrap in the input's type
    #[arg(long, default_value = "add")]
    op: Operator,
    /// Leave each item out of its own result
    #[arg(long)]
    exclusive: bool,
    /// Run from the last item to the first
    #[arg(long)]
    backward: bool,
}

pub fn run(stream: &Stream, arguments: &Arguments) -> Result<()> {
    let output = Output::open(arguments.output.as_deref())?;
    let mut array = arguments.input.read()?.widen_halves()?;
    let direction = if arguments.backward { Direction::Backward } else { Direction::Forward };
    with_type!(array.dtype(), T => {
        let options = Options::<T>::new(arguments.op.into()).direction(direction);
        if arguments.exclusive {
            scan::exclusive_in_place(stream, array.items_mut::<T>(), options)?;
        } else {
            scan::inclusive_in_place(stream, array.items_mut::<T>(), options)?;
        }
    }, half => unreachable!("16-bit floats were widened"));
    output.write(&array)
}
