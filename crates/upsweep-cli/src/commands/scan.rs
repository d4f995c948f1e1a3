//! `upsweep scan`.

use std::path::PathBuf;

use anyhow::Result;
use upsweep::dynamic::{self, AnyCarry, AnyOp, Prefix};
use upsweep::scan::{Direction, Options};
use upsweep::{Device, Op, Stream, reduce};

use super::input::{Axis, Input};
use super::overflow::{self, Origin, Results};
use super::{Operator, warn_of_missing};
use crate::data::Array;
use crate::files::{Output, Piece, Pieces, Positions, WritePart, publish};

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
    let Arguments { axis, input, .. } = arguments;
    let output = input.open_output()?;
    if let Some(pieces) = input.pieces(axis).filter(|_| arguments.segments.is_none()) {
        return arguments.scan_pieces(stream, &pieces, output);
    }
    let (array, heads) = match &arguments.segments {
        Some(flags) => {
            let column = arguments.segments_column.as_deref();
            let (array, flags) = input.read_flagged(flags, column, "--segments-")?;
            (array, Some(with_row_starts(axis.to_rows(flags)?)))
        }
        None => (input.read(Positions::Matter)?, None),
    };
    let heads = heads.as_ref().map(Array::items::<u8>);
    let results = arguments.scan_rows(stream, axis.to_rows(array)?, heads, Origin::WHOLE)?;
    let missing = results.count_missing();
    output.write(&axis.back(results)?)?;
    warn_of_missing(missing);
    Ok(())
}

impl Arguments {
    fn prefix(&self) -> Prefix {
        if self.exclusive { Prefix::Exclusive } else { Prefix::Inclusive }
    }

    /// The items in the results' type, with missing ones that change no result.
    fn widened(&self, items: Array) -> Result<Array> {
        let (dtype, kind) = overflow::result_type(&items, self.op.into())?;
        let mut items = items.cast(dtype)?.with_kind(kind);
        items.fill_missing(&identity(&items, self.op.into())?);
        Ok(items)
    }

    fn check(&self, items: &Array, heads: Option<&[u8]>, origin: Origin) -> Result<()> {
        let results =
            Results::Running { exclusive: self.exclusive, backward: self.backward, heads };
        overflow::check(items, self.op.into(), results, origin)
    }

    fn scan_rows(
        &self,
        stream: &Stream,
        items: Array,
        heads: Option<&[u8]>,
        origin: Origin,
    ) -> Result<Array> {
        let mut items = self.widened(items)?;
        self.check(&items, heads, origin)?;
        let direction = if self.backward { Direction::Backward } else { Direction::Forward };
        let options = Options::new(AnyOp::BuiltIn(self.op.into())).direction(direction);
        let options = match (heads, items.rows()?) {
            (Some(heads), _) => options.heads(heads),
            (None, Some(rows)) => options.segments(rows),
            (None, None) => options,
        };
        dynamic::scan(stream, None, items.view_mut(), self.prefix(), options)?;
        Ok(items)
    }

    fn scan_pieces(&self, stream: &Stream, pieces: &Pieces, output: Output) -> Result<()> {
        let (like, mut missing) = (self.widened(pieces.like()?)?, 0);
        let filled = output.fill_in_parts(&like, pieces.shape(), |write| {
            let read = pieces.reader(1 + usize::from(self.backward && pieces.cuts_rows()))?;
            let mut write = |results: &Array| {
                missing += results.count_missing();
                write(results)
            };
            pieces.groups().try_for_each(|group| match &group[..] {
                [rows] => {
                    let origin = Origin::of(pieces, rows, None);
                    write(&self.scan_rows(stream, read(rows)?, None, origin)?)
                }
                row => self.scan_long_row(stream, (pieces, row), &read, &mut write),
            })
        })?;
        publish([filled])?;
        warn_of_missing(missing);
        Ok(())
    }

    fn scan_long_row(
        &self,
        stream: &Stream,
        (pieces, row): (&Pieces, &[Piece]),
        read: impl Fn(&Piece) -> Result<Array>,
        write: WritePart,
    ) -> Result<()> {
        let (op, mut exact) = (self.op.into(), None);
        let mut read_checked = |piece: &Piece| {
            let items = self.widened(read(piece)?)?;
            self.check(&items, None, Origin::of(pieces, piece, exact))?;
            exact = overflow::exact(exact, &items, op);
            anyhow::Ok(items)
        };
        let mut scan = |carry: &mut AnyCarry, mut items: Array| {
            dynamic::scan_piece(stream, carry, None, items.view_mut(), self.prefix())?;
            write(&items)
        };
        let mut carry = AnyCarry::new(op, self.widened(pieces.like()?)?.dtype().element())?;
        if !self.backward {
            return row.iter().try_for_each(|piece| scan(&mut carry, read_checked(piece)?));
        }
        // Results are written from the start, so a first pass finds what comes after each piece.
        let (mut carry, mut carries) = (carry.backward(), Vec::new());
        for piece in row.iter().rev() {
            carries.push(carry.clone());
            dynamic::reduce_piece(stream, &mut carry, read_checked(piece)?.view())?;
        }
        let mut pairs = row.iter().zip(carries.iter_mut().rev());
        pairs.try_for_each(|(piece, carry)| scan(carry, self.widened(read(piece)?)?))
    }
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
