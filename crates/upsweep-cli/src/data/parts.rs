//! The parts of an array that each give one result: its rows, or a table's groups.

use std::iter;

use anyhow::Result;
use upsweep::{Segments, Stream, group};

use super::groups::Groups;
use super::{Array, Dtype};

/// Rows or groups of items, without the missing ones.
pub struct Parts {
    pub items: Array,
    /// The part of each item, unless they lie one part after another.
    pub ids: Option<Array>,
    /// Where each starts once they do, and where the last ends.
    pub offsets: Vec<u64>,
    /// How many items were missing.
    pub left_out: usize,
}

impl Parts {
    pub fn rows(stream: &Stream, items: Array) -> Result<Self> {
        let Some(are_present) = are_present(&items) else {
            let offsets = offsets(iter::repeat_n(items.width() as u64, items.height()));
            return Ok(Self { items, ids: None, offsets, left_out: 0 });
        };
        let counts = are_present
            .chunks(items.width())
            .map(|row| row.iter().map(|&flag| u64::from(flag)).sum());
        let present = items.compact(stream, &are_present)?;
        Ok(Self {
            left_out: items.len() - present.len(),
            items: present,
            ids: None,
            offsets: offsets(counts),
        })
    }

    /// Each group's share of `items`.
    pub fn groups(
        stream: &Stream,
        Groups { mut ids, mut counts, .. }: Groups,
        mut items: Array,
    ) -> Result<Self> {
        let len = items.len();
        if let Some(are_present) = are_present(&items) {
            (items, ids) =
                (items.compact(stream, &are_present)?, ids.compact(stream, &are_present)?);
            group::count(stream, ids.items::<i64>(), counts.items_mut::<i64>())?;
        }
        let offsets = offsets(counts.items().iter().copied());
        Ok(Self { left_out: len - items.len(), items, ids: Some(ids), offsets })
    }

    /// The same parts, one after another.
    pub fn arranged(self, stream: &Stream) -> Result<Self> {
        let Some(ids) = &self.ids else { return Ok(self) };
        let (mut order, mut offsets) =
            (Array::zeros(Dtype::U32, ids.len())?, vec![0; self.offsets.len()]);
        group::arrange(stream, ids.items::<i64>(), order.items_mut::<u32>(), &mut offsets)?;
        Ok(Self { items: self.items.take(&order.cast(Dtype::I64)?)?, ids: None, ..self })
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

    /// Parts that lie one after another, for the library, unless there is just one.
    pub fn segments(&self) -> Result<Option<Segments<'_>>> {
        let by_offsets = || (self.len() != 1).then(|| Segments::offsets(&self.offsets));
        Ok(self.items.rows()?.map(Into::into).or_else(by_offsets))
    }
}

/// A flag for each item, unless none is missing.
fn are_present(items: &Array) -> Option<Vec<u8>> {
    items.missing().map(|missing| missing.iter().map(|&is| u8::from(!is)).collect())
}

fn offsets(counts: impl Iterator<Item = u64>) -> Vec<u64> {
    let ends = counts.scan(0, |end, count| {
        *end += count;
        Some(*end)
    });
    iter::once(0).chain(ends).collect()
}
