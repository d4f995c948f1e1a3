//! The arrays that a sort moves together: keys, and perhaps values.
//!
//! To the code that moves them both are columns of items of some size, so that one loop for each
//! size serves every pairing of key and value.

use crate::backend::cpu::{self, SharedPtr};

/// An array of items of `size` bytes, which need no alignment.
#[derive(Clone, Copy)]
pub(super) struct Column {
    start: SharedPtr,
    pub size: usize,
}

impl Column {
    pub fn new(start: *const u8, size: usize) -> Column {
        Column { start: SharedPtr::new(start), size }
    }

    /// The address of an item.
    #[inline]
    pub fn at(self, index: usize) -> *mut u8 {
        self.start.get().wrapping_add(index * self.size)
    }
}

/// Keys and their values. Absent values are a column of size zero.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    pub keys: Column,
    pub values: Column,
}

impl Columns {
    /// The same arrays from item `index` on.
    #[inline]
    pub fn skip(self, index: usize) -> Columns {
        let skip = |column: Column| Column::new(column.at(index), column.size);
        Columns { keys: skip(self.keys), values: skip(self.values) }
    }

    /// The columns that are present, keys first.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Column> {
        [self.keys, self.values].into_iter().filter(|column| column.size > 0)
    }

    /// Asks for the first `len` items of each column to be brought into the cache.
    #[inline]
    pub fn prefetch(self, len: usize) {
        for column in [self.keys, self.values] {
            cpu::prefetch_range(column.at(0), len * column.size);
        }
    }

    /// Copies the first `len` items of each column, unless it is its own destination.
    ///
    /// # Safety
    /// Both are valid for `len` items, and matching columns are the same or apart.
    #[inline]
    pub unsafe fn copy_to(self, output: Columns, len: usize) {
        for (from, to) in [(self.keys, output.keys), (self.values, output.values)] {
            if from.size > 0 && from.at(0) != to.at(0) {
                // SAFETY: both columns have `len` items, and these are apart.
                unsafe { from.at(0).copy_to_nonoverlapping(to.at(0), len * from.size) };
            }
        }
    }
}
