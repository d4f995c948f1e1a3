//! A long `.npy` or `.bin` file, read a piece at a time so that it need not fit in memory.

use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use npyz::Order;

use super::binary::{NPY_MAGIC, Stored};
use super::{Format, Name, Request, Source, is_standard, progress};
use crate::data::Array;

/// Enough for every thread, and at most 16 MiB.
pub const PIECE_ITEMS: usize = 1 << 21;

pub struct Pieces {
    source: Source,
    stored: Stored,
}

/// Whole rows if one fits in a piece, and else a part of one.
pub struct Piece {
    pub row: usize,
    /// Where in that row it starts.
    pub position: usize,
    /// Its items' indices in the whole array.
    pub items: Range<usize>,
}

impl Pieces {
    /// `None` for what is read whole: a short array, a table, a pipe, a packed file, one in Fortran's
    /// order, and whatever that reading refuses.
    pub fn open(path: &Path, request: &Request) -> Option<Self> {
        // A pipe must not be opened twice.
        let metadata = fs::metadata(path).ok().filter(|it| it.is_file() && !is_standard(path))?;
        let name = Name::of(path);
        if name.packing.is_some() || name.require_known().is_err() || request.names_columns() {
            return None;
        }
        let source = Source::open(path).ok()?;
        let stored = match name.format {
            Format::Raw => Stored::raw(metadata.len().try_into().ok()?, request.dtype?),
            _ => {
                let contents = source.contents(false).ok();
                Stored::npy(&mut contents.filter(|it| it.start.starts_with(NPY_MAGIC))?.reader)
            }
        };
        let stored = stored.ok().filter(|it| it.len() > PIECE_ITEMS && it.order == Order::C)?;
        stored.check_end(metadata.len()).ok()?;
        request.dtype.is_none_or(|dtype| dtype == stored.dtype).then_some(Self { source, stored })
    }

    pub fn shape(&self) -> &[usize] {
        &self.stored.shape
    }

    pub fn outer_shape(&self) -> &[usize] {
        &self.shape()[..self.shape().len() - 1]
    }

    pub fn width(&self) -> usize {
        self.shape()[self.shape().len() - 1]
    }

    /// Whether pieces are parts of rows.
    pub fn cuts_rows(&self) -> bool {
        self.width() > PIECE_ITEMS
    }

    /// An empty array of the items' type.
    pub fn like(&self) -> Result<Array> {
        Ok(Array::zeros(self.stored.dtype, 0)?.with_kind(self.stored.kind))
    }

    /// The pieces in order, in groups that each end with a row.
    pub fn groups(&self) -> impl Iterator<Item = Vec<Piece>> {
        let (len, width) = (self.stored.len(), self.width());
        let group_len = (PIECE_ITEMS / width).max(1) * width;
        (0..len).step_by(group_len).map(move |start| {
            let end = len.min(start + group_len);
            let piece = |first: usize| Piece {
                row: first / width,
                position: first % width,
                items: first..end.min(first + PIECE_ITEMS),
            };
            (start..end).step_by(PIECE_ITEMS).map(piece).collect()
        })
    }

    /// Gives a function that reads a piece, and shows progress until it has read each so many times.
    pub fn reader(&self, passes: usize) -> Result<impl Fn(&Piece) -> Result<Array>> {
        let size = self.stored.dtype.size();
        let bar = progress::of_bytes(Some((self.stored.len() * size * passes) as u64))?;
        Ok(move |piece: &Piece| {
            bar.inc((piece.items.len() * size) as u64);
            self.read(piece)
        })
    }

    pub fn read(&self, piece: &Piece) -> Result<Array> {
        let array = self.stored.read(&self.source.file, piece.items.clone());
        let array = array.with_context(|| self.source.name.clone())?;
        let rows = [array.len() / self.width(), self.width()];
        Ok(if self.cuts_rows() { array } else { array.with_shape(rows) })
    }
}
