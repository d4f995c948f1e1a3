//! Rows that are over before a scan of their own would pay. Each gets a power of two of places in a
//! buffer, which makes it a block of the tree, and one segmented scan does a batch of them.

use std::{ptr, slice};

use super::{Array, Combiner};
use crate::backend::cpu::fold::{CHUNK_BYTES, ScanPiece, Tree};
use crate::base::item::MOST_ITEM_BYTES;
use crate::parts::segmented::{Goal, Rows};

/// The widest such row. A batch has at least this many places.
pub(super) const SHORT: usize = 64;
const _: () = assert!(CHUNK_BYTES >= 8 * SHORT * MOST_ITEM_BYTES);

pub(super) struct ShortRows<'a, C> {
    first: Array<'a, C>,
    rows: Rows,
    /// The places of a row, and those before its first item.
    places: usize,
    indent: usize,
    batch_rows: usize,
    packed: *mut u8,
    results: *mut u8,
    heads: *mut u8,
}

impl<'a, C: Combiner> ShortRows<'a, C> {
    /// # Safety
    /// `first` must be the first of the `rows`, which have 1 to [`SHORT`] items. They and `buffer`,
    /// of [`CHUNK_BYTES`], must be this worker's.
    pub unsafe fn new(first: Array<'a, C>, rows: Rows, buffer: *mut u8) -> Self {
        let (combiner, size) = (first.combiner, first.combiner.size());
        let places = rows.width.next_power_of_two();
        let indent = if first.backward { places - rows.width } else { 0 };
        let batch_rows = (combiner.chunk_len() / 4 / places).min(rows.height);
        let [packed, results, heads] =
            [0, 1, 2].map(|quarter| buffer.wrapping_add(quarter * batch_rows * places * size));
        // SAFETY: each of the three takes at most a quarter of the buffer.
        unsafe {
            // The operator sees padding only as segments of one initial value.
            let entry = if first.backward { places - 1 } else { 0 };
            for place in 0..places {
                let is_padding = !(indent..indent + rows.width).contains(&place);
                heads.add(place).write((place == entry || is_padding).into());
                combiner.write(combiner.initial(), packed.add(place * size));
            }
            repeat(heads, places, batch_rows);
            if places > rows.width {
                repeat(packed, places * size, batch_rows);
            }
        }
        Self { first, rows, places, indent, batch_rows, packed, results, heads }
    }

    /// # Safety
    /// As for [`ShortRows::new`].
    pub unsafe fn fold(&self) {
        let Self { ref first, places, batch_rows, .. } = *self;
        let (combiner, Rows { height, width, pitch }) = (first.combiner, self.rows);
        let is_packed = pitch == places && width == places;
        for start in (0..height).step_by(batch_rows) {
            let count = batch_rows.min(height - start);
            let output = first.output_at(start * pitch);
            let goes_straight_out = is_packed && first.goal != Goal::Totals;
            // SAFETY: the batch lies within the rows, and fits the buffers.
            unsafe {
                combiner.scan(ScanPiece {
                    tree: &mut Tree::new(combiner.initial()),
                    input: if is_packed {
                        first.items(start * pitch, count * width, self.packed)
                    } else {
                        self.pack(start * pitch, count)
                    },
                    output: if goes_straight_out { output } else { self.results },
                    heads: Some(self.heads),
                    len: count * places,
                    exclusive: first.goal == Goal::Exclusive,
                    backward: first.backward,
                    stream: goes_straight_out && first.stream,
                    ahead: [first.ahead((start + count) * pitch, self.packed), (ptr::null(), 0)],
                });
                let (size, stride) = (combiner.size(), places * combiner.size());
                if first.goal == Goal::Totals {
                    let lasts = (self.item(self.results, 0, width - 1).cast_const(), stride);
                    copy_rows(lasts, (first.output_at(start), size), size, count);
                } else if !goes_straight_out {
                    let results = (self.item(self.results, 0, 0).cast_const(), stride);
                    copy_rows(results, (output, pitch * size), width * size, count);
                }
            }
        }
    }

    fn item(&self, buffer: *mut u8, row: usize, column: usize) -> *mut u8 {
        buffer.wrapping_add((row * self.places + self.indent + column) * self.first.combiner.size())
    }

    /// Puts the `count` rows from item `index` on in their places.
    unsafe fn pack(&self, index: usize, count: usize) -> *const u8 {
        let (first, Rows { width, pitch, .. }) = (&self.first, self.rows);
        let size = first.combiner.size();
        // An evaluator is slow to start, so it does all the rows at once if they fit the results' place.
        let is_at_once = match first.computed {
            None => first.combiner.input_size() == size,
            Some(_) => pitch <= self.places,
        };
        // SAFETY: the caller's rows lie within the input, and fit the buffer.
        unsafe {
            if is_at_once {
                let items = first.items(index, (count - 1) * pitch + width, self.results);
                let packed = (self.item(self.packed, 0, 0), self.places * size);
                copy_rows((items, pitch * size), packed, width * size, count);
            } else {
                for row in 0..count {
                    first.items(index + row * pitch, width, self.item(self.packed, row, 0));
                }
            }
        }
        self.packed
    }
}

/// Copies `count` rows of `bytes`, between places that each come with their stride.
unsafe fn copy_rows(from: (*const u8, usize), to: (*mut u8, usize), bytes: usize, count: usize) {
    /// For `HALF` to twice as many bytes: two moves that may overlap are quicker than a call.
    unsafe fn by_halves<const HALF: usize>(from: *const u8, to: *mut u8, bytes: usize) {
        for start in [0, bytes - HALF] {
            // SAFETY: both halves lie within the row.
            unsafe { to.add(start).copy_from_nonoverlapping(from.add(start), HALF) };
        }
    }
    let rows =
        (0..count).map(|row| (from.0.wrapping_add(row * from.1), to.0.wrapping_add(row * to.1)));
    // SAFETY: the caller has these rows, apart from each other.
    unsafe {
        match bytes {
            4..=8 => rows.for_each(|(from, to)| by_halves::<4>(from, to, bytes)),
            9..=16 => rows.for_each(|(from, to)| by_halves::<8>(from, to, bytes)),
            17..=32 => rows.for_each(|(from, to)| by_halves::<16>(from, to, bytes)),
            _ => rows.for_each(|(from, to)| to.copy_from_nonoverlapping(from, bytes)),
        }
    }
}

/// Fills the `count` patterns from `start` on with the first.
unsafe fn repeat(start: *mut u8, pattern_bytes: usize, count: usize) {
    // SAFETY: the caller has that many bytes there.
    let bytes = unsafe { slice::from_raw_parts_mut(start, pattern_bytes * count) };
    let mut done = pattern_bytes;
    while done < bytes.len() {
        bytes.copy_within(..done.min(bytes.len() - done), done);
        done *= 2;
    }
}
