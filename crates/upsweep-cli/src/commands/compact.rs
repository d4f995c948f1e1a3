//! `upsweep compact`.

use std::path::PathBuf;

use anyhow::Result;
use upsweep::Stream;

use super::input::{Input, require_complete_from};
use crate::files::{Output, Piece, Pieces, Positions, Request, publish};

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
    let request = input.request(Positions::Matter);
    let of_flags = Request { column: flags_column.as_deref(), ..request.for_flags(flags) };
    if let Some((items, flags)) =
        Pieces::open(&input.path, &request).zip(Pieces::open(flags, &of_flags))
        && items.shape() == flags.shape()
    {
        return compact_pieces(stream, &items, &flags, output);
    }
    let (items, flags) = input.read_flagged(flags, flags_column.as_deref(), "--flags-")?;
    output.write(&items.compact(stream, flags.items())?)
}

fn compact_pieces(stream: &Stream, items: &Pieces, flags: &Pieces, output: Output) -> Result<()> {
    let flags_of = |piece: &Piece| flags.read(piece)?.into_flags();
    // A `.npy` file starts with its length.
    let mut count = 0;
    for piece in items.groups().flatten() {
        let flags = flags_of(&piece)?;
        require_complete_from(piece.items.start, &flags, "flags")?;
        count += flags.items::<u8>().iter().filter(|&&flag| flag != 0).count();
    }
    publish([output.fill_in_parts(&items.like()?, &[count], |write| {
        let read = items.reader(1)?;
        let mut pieces = items.groups().flatten();
        pieces
            .try_for_each(|piece| write(&read(&piece)?.compact(stream, flags_of(&piece)?.items())?))
    })?])
}
