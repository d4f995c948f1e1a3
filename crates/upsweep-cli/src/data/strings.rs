//! Strings of any bytes: the lines of a file, or the cells of a column.

use std::mem;

use anyhow::Result;
use rayon::prelude::*;
use upsweep::Stream;
use upsweep::columns::Column;
use upsweep::sort::{self, Order};

use super::{Array, Dtype};

const LINE_FEED: u8 = b'\n';

pub struct Strings {
    bytes: Vec<u8>,
    /// Where each starts, and where one more would.
    offsets: Vec<u64>,
    /// Then a line feed follows each.
    are_lines: bool,
}

impl Default for Strings {
    fn default() -> Self {
        Self { bytes: Vec::new(), offsets: vec![0], are_lines: false }
    }
}

impl Strings {
    /// The lines of `bytes`, as `sort` reads them in the C locale.
    pub fn lines(mut bytes: Vec<u8>) -> Self {
        if bytes.last().is_some_and(|&last| last != LINE_FEED) {
            bytes.reserve_exact(1);
            bytes.push(LINE_FEED);
        }
        let ends = || memchr::memchr_iter(LINE_FEED, &bytes);
        let mut offsets = Vec::with_capacity(ends().count() + 1);
        offsets.push(0);
        offsets.extend(ends().map(|end| end as u64 + 1));
        Self { bytes, offsets, are_lines: true }
    }

    pub fn push(&mut self, string: &[u8]) {
        self.bytes.extend_from_slice(string);
        self.offsets.push(self.bytes.len() as u64);
    }

    /// Joins parts that were made by [`push`](Self::push).
    pub fn concat(parts: Vec<Self>) -> Self {
        let mut bytes = vec![0; parts.iter().map(|part| part.bytes.len()).sum()];
        let mut offsets = vec![0; parts.iter().map(Self::len).sum::<usize>() + 1];
        let (mut bytes_left, mut ends_left) = (&mut bytes[..], &mut offsets[1..]);
        let share = |total: &mut u64, part: &Self| {
            let before = mem::replace(total, *total + part.bytes.len() as u64);
            let own_bytes = bytes_left.split_off_mut(..part.bytes.len())?;
            Some((before, own_bytes, ends_left.split_off_mut(..part.len())?))
        };
        let shares = Vec::from_iter(parts.iter().scan(0, share));
        parts.into_par_iter().zip(shares).for_each(|(part, (before, bytes, ends))| {
            bytes.copy_from_slice(&part.bytes);
            ends.iter_mut().zip(&part.offsets[1..]).for_each(|(end, own)| *end = before + own);
        });
        Self { bytes, offsets, are_lines: false }
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn get(&self, index: usize) -> &[u8] {
        let end = self.offsets[index + 1] as usize - usize::from(self.are_lines);
        &self.bytes[self.offsets[index] as usize..end]
    }

    /// An empty cell is missing, but an empty line is a line.
    pub fn is_missing(&self, index: usize) -> bool {
        !self.are_lines && self.offsets[index] == self.offsets[index + 1]
    }

    /// Makes cells of lines, in place. A line feed would sort after a tab, where a line's end must not.
    pub fn drop_line_feeds(&mut self) {
        if mem::take(&mut self.are_lines) {
            self.bytes.retain(|&byte| byte != LINE_FEED);
            self.offsets.iter_mut().zip(0..).for_each(|(offset, earlier)| *offset -= earlier);
        }
    }

    pub fn column(&self) -> Column<'_> {
        Column::strings(&self.bytes, &self.offsets)
    }

    pub fn par_iter(&self) -> impl ParallelIterator<Item = &[u8]> {
        (0..self.len()).into_par_iter().map(|index| self.get(index))
    }

    pub fn take(&self, positions: &Array) -> Self {
        let take_part = |positions: &[u64]| {
            // Finding them all first lets the cache misses overlap.
            let strings = Vec::from_iter(positions.iter().map(|&at| self.get(at as usize)));
            let mut part = Self::default();
            strings.into_iter().for_each(|string| part.push(string));
            part
        };
        Self::concat(positions.items().par_chunks(1 << 14).map(take_part).collect())
    }

    /// The positions that sort the strings by their bytes, stably.
    pub fn sorted_positions(&self, stream: &Stream, order: Order) -> Result<Array> {
        let mut positions = Array::zeros(Dtype::I64, self.len())?;
        let indices = positions.items_mut::<u64>();
        if self.are_lines {
            let starts = &self.offsets[..self.len()];
            sort::terminated_strings(stream, &self.bytes, LINE_FEED, starts, indices, order)?;
        } else {
            sort::strings(stream, &self.bytes, &self.offsets, indices, order)?;
        }
        Ok(positions)
    }
}
