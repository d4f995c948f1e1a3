//! `upsweep reduce`.

use anyhow::{Result, ensure};
use upsweep::dynamic::{self, AnyOp};
use upsweep::{Op, Stream, reduce};

use super::Operator;
use super::overflow::{self, Results};
use super::summary::Summary;
use crate::data::Array;
use crate::data::parts::Parts;

#[derive(clap::Args)]
pub struct Arguments {
    /// How to combine items; integer sums and products have 64 bits
    #[arg(long, default_value = "add")]
    op: Operator,
    #[command(flatten)]
    summary: Summary,
}

pub fn run(stream: &Stream, Arguments { op, summary }: &Arguments) -> Result<()> {
    summary.run(stream, &[String::new()], |parts| totals(stream, &parts, (*op).into()))
}

fn totals(stream: &Stream, parts: &Parts, op: Op) -> Result<Array> {
    let (dtype, kind) = overflow::result_type(&parts.items, op)?;
    let (items, ids) = (parts.items.view(), parts.ids.as_ref().map(Array::items::<u64>));
    overflow::check(&parts.items, op, Results::Last { offsets: &parts.offsets, ids })?;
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
