//! `upsweep reduce`.

use anyhow::{Result, ensure};
use upsweep::dynamic::{self, AnyCarry, AnyOp};
use upsweep::{Op, Stream, reduce};

use super::overflow::{self, Origin, Results};
use super::summary::Summary;
use super::{Operator, warn_of_missing};
use crate::data::Array;
use crate::data::parts::Parts;
use crate::files::{Output, Piece, Pieces, publish};

#[derive(clap::Args)]
pub struct Arguments {
    /// How to combine items; integer sums and products have 64 bits
    #[arg(long, default_value = "add")]
    op: Operator,
    #[command(flatten)]
    summary: Summary,
}

pub fn run(stream: &Stream, Arguments { op, summary }: &Arguments) -> Result<()> {
    let op = (*op).into();
    match summary.pieces() {
        Some(pieces) => reduce_pieces(stream, &pieces, op, summary.input.open_output()?),
        None => {
            summary.run(stream, &[String::new()], |parts| totals(stream, &parts, op, Origin::WHOLE))
        }
    }
}

fn totals(stream: &Stream, parts: &Parts, op: Op, origin: Origin) -> Result<Array> {
    let (dtype, kind) = overflow::result_type(&parts.items, op)?;
    let (items, ids) = (parts.items.view(), parts.ids.as_ref().map(Array::items::<u64>));
    overflow::check(&parts.items, op, Results::Last { offsets: &parts.offsets, ids }, origin)?;
    let mut results = Array::zeros(dtype, parts.len())?.with_kind(kind);
    match ids {
        Some(ids) => {
            dynamic::reduce_groups(stream, ids.into(), items, results.view_mut(), op.into())?
        }
        None => {
            let options = reduce::Options::new(AnyOp::BuiltIn(op));
            dynamic::reduce(stream, items, parts.segments()?, results.view_mut(), options)?
        }
    }
    if matches!(op, Op::Add | Op::Mul) {
        return Ok(results);
    }
    // The library answers an empty part with the type's limit, which looks like data.
    ensure!(!parts.had_no_items(), "an empty array or row has no minimum or maximum");
    Ok(results.with_missing(parts.are_empty()))
}

fn reduce_pieces(stream: &Stream, pieces: &Pieces, op: Op, output: Output) -> Result<()> {
    let (dtype, kind) = overflow::result_type(&pieces.like()?, op)?;
    let (like, mut left_out) = (Array::zeros(dtype, 0)?.with_kind(kind), 0);
    let shape = Some(pieces.outer_shape()).filter(|shape| !shape.is_empty()).unwrap_or(&[1]);
    let filled = output.fill_in_parts(&like, shape, |write| {
        let read = pieces.reader(1)?;
        let mut read = |piece: &Piece| {
            Parts::rows(stream, read(piece)?).inspect(|parts| left_out += parts.left_out)
        };
        pieces.groups().try_for_each(|group| {
            write(&match &group[..] {
                [rows] => totals(stream, &read(rows)?, op, Origin::of(pieces, rows, None))?,
                row => total_of_long_row(stream, (pieces, row), &mut read, op, &like)?,
            })
        })
    })?;
    publish([filled])?;
    warn_of_missing(left_out);
    Ok(())
}

fn total_of_long_row(
    stream: &Stream,
    (pieces, row): (&Pieces, &[Piece]),
    mut read: impl FnMut(&Piece) -> Result<Parts>,
    op: Op,
    like: &Array,
) -> Result<Array> {
    let (mut carry, mut exact) = (AnyCarry::new(op, like.dtype().element())?, None);
    for piece in row {
        let items = read(piece)?.items;
        dynamic::reduce_piece(stream, &mut carry, items.view())?;
        exact = overflow::exact(exact, &items, op);
    }
    let of_no_more = Results::Last { offsets: &[0, 0], ids: None };
    overflow::check(like, op, of_no_more, Origin::of(pieces, &row[0], exact))?;
    let mut total = like.zeros_like(1)?;
    total.items_mut().copy_from_slice(&carry.total());
    Ok(total.with_missing(vec![carry.items().is_empty() && !matches!(op, Op::Add | Op::Mul)]))
}
