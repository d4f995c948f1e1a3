//! Rows with equal keys, and the parts of an array that each give one result.

use std::iter;

use anyhow::Result;
use rayon::prelude::*;
use upsweep::dynamic::{self, AnyViewMut};
use upsweep::sort::Order;
use upsweep::{Segments, Stream};

use super::{Array, Column, Dtype, order};

/// The groups of a table's rows, in their keys' ascending order. Missing keys equal each other.
pub struct Groups {
    /// Each key, with a value for each group.
    pub keys: Vec<Column>,
    /// The rows, group by group.
    positions: Array,
    /// Where each group starts among those, and where the last ends.
    offsets: Vec<u64>,
}

impl Groups {
    pub fn new(stream: &Stream, keys: Vec<Column>) -> Result<Self> {
        let keys = Vec::from_iter(keys.into_iter().map(|key| (key, Order::Ascending)));
        let positions = order::of_rows(stream, &keys, Default::default())?;
        let (rows, len) = (positions.items::<u64>(), positions.len());
        let mut are_heads = vec![false; len];
        for (key, _) in &keys {
            mark_changes(stream, key, &positions, &mut are_heads)?;
        }
        let heads = (0..len).filter(|&index| index == 0 || are_heads[index]);
        let offsets = Vec::from_iter(heads.chain([len]).map(|index| index as u64));
        let first_row = |group: usize| rows[offsets[group] as usize];
        let firsts = Array::from_fn(Dtype::I64, offsets.len() - 1, first_row)?;
        let keys = keys.iter().map(|(key, _)| key.take(&firsts)).collect::<Result<_>>()?;
        Ok(Self { keys, positions, offsets })
    }

    /// The number of rows in each group.
    pub fn counts(&self) -> Result<Array> {
        let count = |group: usize| self.offsets[group + 1] - self.offsets[group];
        Array::from_fn(Dtype::I64, self.offsets.len() - 1, count)
    }

    /// The number of each row's group.
    pub fn ids(&self) -> Result<Array> {
        let mut array = Array::zeros(Dtype::I64, self.positions.len())?;
        let (ids, rows) = (array.items_mut::<u64>(), self.positions.items::<u64>());
        for (id, ends) in iter::zip(0.., self.offsets.windows(2)) {
            let members = &rows[ends[0] as usize..ends[1] as usize];
            members.iter().for_each(|&row| ids[row as usize] = id);
        }
        Ok(array)
    }

    /// Each group's share of `values`.
    pub fn parts(&self, stream: &Stream, values: &Array) -> Result<Parts> {
        Parts::new(stream, values.take(&self.positions)?, self.offsets.clone())
    }
}

/// Marks each of `positions` whose key differs from that of the one before.
fn mark_changes(
    stream: &Stream,
    key: &Column,
    positions: &Array,
    marks: &mut [bool],
) -> Result<()> {
    let rows = positions.items::<u64>();
    let mut mark_where = |differs: &(dyn Fn(usize) -> bool + Sync)| {
        marks.par_iter_mut().enumerate().skip(1).for_each(|(index, mark)| *mark |= differs(index));
    };
    match key {
        Column::Text(strings) => {
            let string = |index: usize| strings.get(rows[index] as usize);
            mark_where(&|index| string(index) != string(index - 1));
        }
        Column::Numbers(array) => {
            let sorted = array.take(positions)?;
            mark_where(&|index| sorted.is_missing(index) != sorted.is_missing(index - 1));
            let mut start = 0;
            for &length in runs(stream, &sorted)?.1.items::<u64>() {
                marks[start] = true;
                start += length as usize;
            }
        }
    }
    Ok(())
}

/// The first item and the length of each run of equal `items`.
pub fn runs(stream: &Stream, items: &Array) -> Result<(Array, Array)> {
    let encode = |most: usize| -> Result<_> {
        let (mut firsts, mut lengths) = (items.zeros_like(most)?, Array::zeros(Dtype::I64, most)?);
        let mut count = [0u64];
        let (keys, counted) = ((items.view(), firsts.view_mut()), AnyViewMut::new(&mut count));
        dynamic::encode_runs(stream, keys, lengths.view_mut(), counted, Default::default())?;
        Ok(((firsts, lengths), count[0] as usize))
    };
    Ok(encode(encode(0)?.1)?.0)
}

/// Rows or groups of items, without the missing ones.
pub struct Parts {
    pub items: Array,
    /// Where each starts, and where the last ends.
    pub offsets: Vec<u64>,
    /// How many items were missing.
    pub left_out: usize,
}

impl Parts {
    pub fn rows(stream: &Stream, items: Array) -> Result<Self> {
        let offsets = (0..=items.height()).map(|row| (row * items.width()) as u64).collect();
        Self::new(stream, items, offsets)
    }

    fn new(stream: &Stream, items: Array, offsets: Vec<u64>) -> Result<Self> {
        let Some(missing) = items.missing() else {
            return Ok(Self { items, offsets, left_out: 0 });
        };
        let are_present = Vec::from_iter(missing.iter().map(|&is| u8::from(!is)));
        let ends = offsets.windows(2).scan(0, |end, part| {
            let flags = &are_present[part[0] as usize..part[1] as usize];
            *end += flags.iter().map(|&flag| u64::from(flag)).sum::<u64>();
            Some(*end)
        });
        let offsets = iter::once(0).chain(ends).collect();
        let present = items.compact(stream, &are_present)?;
        Ok(Self { left_out: items.len() - present.len(), items: present, offsets })
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are parts, but not even a missing item in them.
    pub fn had_no_items(&self) -> bool {
        self.len() > 0 && self.items.len() + self.left_out == 0
    }

    /// Whether each part has no items.
    pub fn are_empty(&self) -> Vec<bool> {
        self.offsets.windows(2).map(|ends| ends[0] == ends[1]).collect()
    }

    /// The parts for the library, unless there is just one.
    pub fn segments(&self) -> Result<Option<Segments<'_>>> {
        let by_offsets = || (self.len() != 1).then(|| Segments::offsets(&self.offsets));
        Ok(self.items.rows()?.map(Into::into).or_else(by_offsets))
    }
}
