//! `upsweep top`.

use anyhow::Result;
use upsweep::dynamic::{self, Selected};
use upsweep::sort::{FloatOrder, Order};
use upsweep::{Stream, select};

use super::input::{Axis, Input};
use super::keys::{Key, SortedRows};
use crate::data::{Array, Dtype, order};
use crate::files::Positions;

#[derive(clap::Args)]
pub struct Arguments {
    /// How many to give, or all if there are fewer
    #[arg(short, default_value_t = 10)]
    k: usize,
    /// Give the least, in ascending order
    #[arg(long)]
    smallest: bool,
    /// Give their positions, from 0, in the input
    #[arg(long)]
    indices: bool,
    /// Give a table's whole rows, ranked by this column; may be repeated
    #[arg(long, value_name = "COLUMN[:asc|:desc][:text]")]
    #[arg(conflicts_with_all = ["column", "dtype", "axis"])]
    by: Vec<Key>,
    #[command(flatten)]
    axis: Axis,
    #[command(flatten)]
    input: Input,
}

pub fn run(stream: &Stream, arguments: &Arguments) -> Result<()> {
    let Arguments { k, smallest, indices, by, axis, input } = arguments;
    let output = input.open_output()?;
    let order = if *smallest { Order::Ascending } else { Order::Descending };
    if !by.is_empty() {
        let mut rows =
            SortedRows::new(stream, (input, by), (order, FloatOrder::NanLast), *indices)?;
        rows.positions = order::first(&rows.positions, *k)?;
        return rows.write(output);
    }
    let keys = axis.to_rows(input.read(Positions::matter_if(*indices))?)?;
    let positions = top_positions(stream, &keys, order, *k)?;
    output.write(&axis.back(if *indices { positions } else { keys.take(&positions)? })?)
}

/// The start of each row's stable order, in which NaNs and then missing values come last.
fn top_positions(stream: &Stream, keys: &Array, order: Order, count: usize) -> Result<Array> {
    // So many may rank before the wanted ones, by the value that stands in for them.
    let missing = keys.missing().map_or(0, |missing| missing.iter().filter(|&&is| is).count());
    let selected = count.saturating_add(missing).min(keys.width());
    let shape = [keys.outer_shape(), &[selected]].concat();
    let mut positions = Array::zeros(Dtype::I64, keys.height() * selected)?.with_shape(shape);
    let options = select::Options::new(order).float_order(FloatOrder::NanLast);
    let options = keys.rows()?.into_iter().fold(options, select::Options::segments);
    let outputs = Selected { keys: None, indices: Some(positions.view_mut()), values: None };
    dynamic::top_k(stream, keys.view(), selected, outputs, options)?;
    order::put_missing_last(keys, &mut positions);
    order::first(&positions, count)
}
