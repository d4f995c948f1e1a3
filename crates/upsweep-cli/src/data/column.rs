//! A value for each row of a table.

use anyhow::Result;

use super::{Array, Strings};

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

    pub fn take(&self, positions: &Array) -> Result<Self> {
        Ok(match self {
            Self::Numbers(array) => Self::Numbers(array.take(positions)?),
            Self::Text(strings) => Self::Text(strings.take(positions)),
        })
    }
}
