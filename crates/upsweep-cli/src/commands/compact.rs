//! `upsweep compact`.

use std::path::PathBuf;

use anyhow::Result;
use upsweep::Stream;

use super::input::Input;

#[derive(clap::Args)]
pub struct Arguments {
    /// A boolean or a number for each item, which stays unless that is false or zero
    #[arg(long, value_name = "FLAGS")]
    flags: PathBuf,
    /// The column of FLAGS to read
    #[arg(long, value_name = "COLUMN")]
    flags_column: Option<String>,
    #[command(flatten)]
    input: Input,
}

pub fn run(stream: &Stream, arguments: &Arguments) -> Result<()> {
    let Arguments { flags, flags_column, input } = arguments;
    let output = input.open_output()?;
    let (items, flags) = input.read_flagged(flags, flags_column.as_deref(), "--flags-")?;
    output.write(&items.compact(stream, flags.items())?)
}
