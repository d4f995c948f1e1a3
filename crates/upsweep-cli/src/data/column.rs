//! A value for each row of a table.

use anyhow::Result;
use rayon::prelude::*;
use upsweep::columns;

use super::{Array, Dtype, Strings};

pub enum Column {
    Numbers(Array),
    Text(Strings),
}

impl Column {
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(array) => array.len(),
            Self::Text(strings) => strings.len(),
        }
    }

    /// A flag for each row, unless no value is missing.
    pub fn are_missing(&self) -> Result<Option<Array>> {
        let is_missing = |row: usize| match self {
            Self::Numbers(array) => array.is_missing(row),
            Self::Text(strings) => strings.is_missing(row),
        };
        let has_any = (0..self.len()).into_par_iter().any(is_missing);
        has_any
            .then(|| Array::from_fn(Dtype::U8, self.len(), |row| u8::from(is_missing(row))))
            .transpose()
    }

    /// See [`Strings::drop_line_feeds`].
    pub fn drop_line_feeds(&mut self) {
        if let Self::Text(strings) = self {
            strings.drop_line_feeds();
        }
    }

    /// Lines must have dropped their line feeds.
    pub fn for_the_library(&self) -> columns::Column<'_> {
        match self {
            Self::Numbers(array) => columns::Column::dynamic(array.view()),
            Self::Text(strings) => strings.column(),
        }
    }

    pub fn take(&self, positions: &Array) -> Result<Self> {
        Ok(match self {
            Self::Numbers(array) => Self::Numbers(array.take(positions)?),
            Self::Text(strings) => Self::Text(strings.take(positions)),
        })
    }
}
