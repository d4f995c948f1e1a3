//! `--by`: the columns that order or group a table's rows.

use std::convert::Infallible;
use std::str::FromStr;

use anyhow::{Result, bail};
use upsweep::Stream;
use upsweep::sort::{FloatOrder, Order};

use super::input::Input;
use crate::data::{Array, Column, order};
use crate::files::{self, Data, KeyUse, Output, Positions, Request, Table};

/// A column, with any of `:asc`, `:desc` and `:text` after it.
#[derive(Clone)]
pub struct Key {
    column: String,
    order: Option<Order>,
    is_text: bool,
}

impl FromStr for Key {
    type Err = Infallible;

    fn from_str(mut rest: &str) -> Result<Self, Infallible> {
        let (mut order, mut is_text) = (None, false);
        while let Some((before, suffix)) = rest.rsplit_once(':') {
            match suffix {
                "asc" => order = Some(Order::Ascending),
                "desc" => order = Some(Order::Descending),
                "text" => is_text = true,
                _ => break,
            }
            rest = before;
        }
        Ok(Self { column: rest.into(), order, is_text })
    }
}

impl Key {
    /// The key's column number and values.
    pub fn read(&self, table: &Table, key_use: KeyUse) -> Result<(usize, Column)> {
        if key_use == KeyUse::Group && self.order.is_some() {
            bail!("groups come in ascending order; pass them to `upsweep sort` for another");
        }
        let column = table.find(&self.column)?;
        Ok((column, table.key(column, if self.is_text { KeyUse::Text } else { key_use })?))
    }
}

/// Reads the table that `keys`, of which there is at least one, are columns of.
pub fn read_table(input: &Input, keys: &[Key], positions: Positions) -> Result<Table> {
    let keys = Vec::from_iter(keys.iter().map(|key| &*key.column));
    match files::read(&input.path, &Request { keys: &keys, ..input.request(positions) })? {
        Data::Table(table) => Ok(*table),
        Data::Array(_) => unreachable!("an array is refused when columns are asked for"),
    }
}

/// A table's rows in the order of some keys.
pub struct SortedRows {
    table: Table,
    pub positions: Array,
    gives_indices: bool,
}

impl SortedRows {
    /// `usual` is the order of keys that name none.
    pub fn new(
        stream: &Stream,
        (input, keys): (&Input, &[Key]),
        (usual, floats): (Order, FloatOrder),
        gives_indices: bool,
    ) -> Result<Self> {
        let table = read_table(input, keys, Positions::matter_if(gives_indices))?;
        let read = |key: &Key| Ok((key.read(&table, KeyUse::Order)?.1, key.order.unwrap_or(usual)));
        let keys: Vec<_> = keys.iter().map(read).collect::<Result<_>>()?;
        Ok(Self { positions: order::of_rows(stream, &keys, floats)?, table, gives_indices })
    }

    pub fn write(&self, output: Output) -> Result<()> {
        match self.gives_indices {
            true => output.write(&self.positions),
            false => self.table.write_rows(&self.positions, output),
        }
    }
}
