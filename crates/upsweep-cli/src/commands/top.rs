//! `upsweep top`.

use anyhow::Result;
use upsweep::dynamic::{self, Selected};
use upsweep::sort::{FloatOrder, Order};
use upsweep::{Stream, select};

use super::input::{Axis, Input};
use super::keys::{Key, SortedRows};
use crate::data::{Array, Dtype, order};
use crate::files::{Output, PIECE_ITEMS, Piece, Pieces, Positions, publish};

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
    let top = Top { stream, order, count: *k, gives_indices: *indices };
    if let Some(pieces) = input.pieces(axis).filter(|it| it.width().min(*k) <= PIECE_ITEMS) {
        return top.of_pieces(&pieces, output);
    }
    let keys = axis.to_rows(input.read(Positions::matter_if(*indices))?)?;
    output.write(&axis.back(top.of_rows(&keys)?)?)
}

struct Top<'a> {
    stream: &'a Stream,
    order: Order,
    count: usize,
    gives_indices: bool,
}

impl Top<'_> {
    fn of_rows(&self, keys: &Array) -> Result<Array> {
        let positions = top_positions(self.stream, keys, self.order, self.count)?;
        if self.gives_indices { Ok(positions) } else { keys.take(&positions) }
    }

    fn of_pieces(&self, pieces: &Pieces, output: Output) -> Result<()> {
        let no_positions = || Array::zeros(Dtype::I64, 0);
        let like = if self.gives_indices { no_positions()? } else { pieces.like()? };
        let shape = [pieces.outer_shape(), &[self.count.min(pieces.width())]].concat();
        publish([output.fill_in_parts(&like, &shape, |write| {
            let read = pieces.reader(1)?;
            pieces.groups().try_for_each(|group| {
                if let [rows] = &group[..] {
                    return write(&self.of_rows(&read(rows)?)?);
                }
                let mut best = (pieces.like()?, no_positions()?);
                for piece in &group {
                    best = self.best_after(best, piece, &read(piece)?)?;
                }
                write(if self.gives_indices { &best.1 } else { &best.0 })
            })
        })?])
    }

    /// The best keys of a row so far and their positions, with one more piece.
    fn best_after(
        &self,
        (keys, positions): (Array, Array),
        piece: &Piece,
        items: &Array,
    ) -> Result<(Array, Array)> {
        let mut own = top_positions(self.stream, items, self.order, self.count)?;
        // The earlier come first, and so win ties.
        let keys = keys.join(&items.take(&own)?)?;
        own.items_mut::<u64>().iter_mut().for_each(|position| *position += piece.position as u64);
        let best = top_positions(self.stream, &keys, self.order, self.count)?;
        Ok((keys.take(&best)?, positions.join(&own)?.take(&best)?))
    }
}

/// The start of each row's stable order, in which NaNs and then missing values come last.
fn top_positions(stream: &Stream, keys: &Array, order: Order, count: usize) -> Result<Array> {
    // So many may rank before the wanted ones, by the value that stands in for them.
    let selected = count.saturating_add(keys.count_missing()).min(keys.width());
    let shape = [keys.outer_shape(), &[selected]].concat();
    let mut positions = Array::zeros(Dtype::I64, keys.height() * selected)?.with_shape(shape);
    let options = select::Options::new(order).float_order(FloatOrder::NanLast);
    let options = keys.rows()?.into_iter().fold(options, select::Options::segments);
    let outputs = Selected { keys: None, indices: Some(positions.view_mut()), values: None };
    dynamic::top_k(stream, keys.view(), selected, outputs, options)?;
    order::put_missing_last(keys, &mut positions);
    order::first(&positions, count)
}
