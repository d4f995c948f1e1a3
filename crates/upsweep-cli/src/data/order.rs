//! The positions that put items or rows in order. Every order is stable, with missing values last.

use anyhow::Result;
use rayon::prelude::*;
use upsweep::sort::{FloatOrder, Options, Order};
use upsweep::{Stream, dynamic};

use super::{Array, Column, Dtype};

/// The options that sort each row of `keys` by itself.
pub fn by_row(keys: &Array, order: Order, floats: FloatOrder) -> Result<Options<'static>> {
    let options = Options::new(order).float_order(floats);
    Ok(keys.rows()?.map_or(options, |rows| options.segments(rows)))
}

/// Orders each row of an array. Positions count from its start.
pub fn of_items(stream: &Stream, keys: &Array, order: Order, floats: FloatOrder) -> Result<Array> {
    let mut positions = Array::zeros(Dtype::I64, keys.len())?.with_shape(keys.shape());
    dynamic::sort_indices(stream, keys.view(), positions.view_mut(), by_row(keys, order, floats)?)?;
    put_missing_last(keys, &mut positions);
    Ok(positions)
}

/// Reorders each row of `positions`, which are in that row of `keys`.
pub fn put_missing_last(keys: &Array, positions: &mut Array) {
    let Some(missing) = keys.missing() else { return };
    let width = positions.width();
    let rows = positions.items_mut().par_chunks_mut(width);
    rows.zip(missing.par_chunks(keys.width()))
        .for_each(|(row, missing)| move_last(row, |position| missing[position]));
}

/// Orders a table's rows by one key or more, of which the first counts most.
pub fn of_rows(stream: &Stream, keys: &[(Column, Order)], floats: FloatOrder) -> Result<Array> {
    let by_key = |key: &Column, order| match key {
        Column::Numbers(array) => of_items(stream, array, order, floats),
        Column::Text(strings) => {
            let mut positions = strings.sorted_positions(stream, order)?;
            if (0..strings.len()).into_par_iter().any(|index| strings.is_missing(index)) {
                move_last(positions.items_mut(), |position| strings.is_missing(position));
            }
            Ok(positions)
        }
    };
    let ((last, order), earlier) = keys.split_last().expect("there is a key");
    earlier.iter().rev().try_fold(by_key(last, *order)?, |positions, (key, order)| {
        positions.take(&by_key(&key.take(&positions)?, *order)?)
    })
}

/// The first `count` of each row of `positions`, or all if there are fewer.
pub fn first(positions: &Array, count: usize) -> Result<Array> {
    let (items, width) = (positions.items::<u64>(), positions.width());
    let count = count.min(width);
    let kept = |index: usize| items[index / count * width + index % count];
    let shape = [positions.outer_shape(), &[count]].concat();
    Ok(Array::from_fn(Dtype::I64, positions.height() * count, kept)?.with_shape(shape))
}

fn move_last(positions: &mut [u64], is_moved: impl Fn(usize) -> bool) {
    let (mut kept, mut moved) = (0, Vec::new());
    for index in 0..positions.len() {
        let position = positions[index];
        if is_moved(position as usize) {
            moved.push(position);
        } else {
            positions[kept] = position;
            kept += 1;
        }
    }
    positions[kept..].copy_from_slice(&moved);
}
