//! A table's columns as numbers, flags or keys.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Context, Error, Result, anyhow};
use rayon::prelude::*;

use super::cell::{self, Refusal};
use super::{Fault, Piece, Table};
use crate::data::{Array, Column, Dtype, Kind, Strings, with_type};
use crate::files::Request;
use crate::files::number::{self, Number, Problem};
use crate::files::text::line_number;

/// What a column of keys is for.
#[derive(Clone, Copy, PartialEq)]
pub enum KeyUse {
    /// Sorting numbers as text would be wrong, so a column that may be either is refused.
    Order,
    /// Only equality counts, so such a column is text.
    Group,
    /// The user has said that it is text.
    Text,
}

/// Whether some cells are like 1.1 and 1.10, which as numbers would be one key.
fn has_versions(cells: &Strings) -> bool {
    fn without_last_zeros(cell: &[u8]) -> Option<&[u8]> {
        let (rest, zeros) = cell.split_at(cell.iter().rposition(|&byte| byte != b'0')? + 1);
        let mark = rest.iter().rposition(|byte| !byte.is_ascii_digit())?;
        (!zeros.is_empty() && mark + 1 < rest.len() && b".,".contains(&rest[mark])).then_some(rest)
    }
    let shortened: HashSet<_> = cells.par_iter().filter_map(without_last_zeros).collect();
    !shortened.is_empty() && cells.par_iter().any(|cell| shortened.contains(cell))
}

impl Table {
    /// The column that is asked for, or else the only one, or else all rows of a table without names.
    pub fn array(&self, request: &Request) -> Result<Array> {
        let columns = self.chosen(request)?;
        let numbers = self.numbers(columns, request.dtype, request.prefix)?;
        self.reported(numbers.map_err(|fault| self.suggest_for_words(fault)))
    }

    /// The number and the values of the column that is asked for, or else of the only one that is
    /// none of `keys`.
    pub fn values(&self, request: &Request, keys: &[usize]) -> Result<(usize, Array)> {
        let others = Vec::from_iter((0..self.width()).filter(|column| !keys.contains(column)));
        let column = match (request.column, &others[..]) {
            (Some(name), _) => self.find(name)?,
            (None, &[only]) => only,
            (None, _) => return Err(self.ask_for_column(request)),
        };
        Ok((
            column,
            self.reported(self.numbers(column..column + 1, request.dtype, request.prefix)?)?,
        ))
    }

    /// As [`array`](Self::array), with a byte for each `true`, `false` or number, which is 0 for false and zero.
    pub(in crate::files) fn flags(&self, request: &Request) -> Result<Array> {
        let parse_flag = |text: &str| match text {
            _ if text.eq_ignore_ascii_case("true") => Ok(1),
            _ if text.eq_ignore_ascii_case("false") => Ok(0),
            _ => f64::parse(text).map(|number| u8::from(number != 0.0)).or(Err(Refusal::NotAFlag)),
        };
        let flags = self.parse(self.chosen(request)?, Dtype::U8, request.prefix, parse_flag)?;
        Ok(self.reported(flags)?.with_kind(Kind::Boolean))
    }

    pub fn key(&self, column: usize, key_use: KeyUse) -> Result<Column> {
        let strings = |is_missing: fn(&[u8]) -> bool| {
            let cells_of = |piece: &Piece| {
                let mut strings = Strings::default();
                self.revisit(piece, |row| {
                    let cell = row.cell(column);
                    strings.push(if is_missing(cell) { b"" } else { cell });
                });
                strings
            };
            self.refuse_comments()
                .map(|()| Strings::concat(self.pieces.par_iter().map(cells_of).collect()))
        };
        let as_written = || strings(<[u8]>::is_empty).map(Column::Text);
        // A code such as 007 is no number.
        let is_code = |cell: &[u8]| matches!(cell, [b'0', b'0'..=b'9', ..] | [b'+', ..]);
        if key_use == KeyUse::Text
            || key_use == KeyUse::Group && self.any(column..column + 1, is_code)
        {
            return as_written();
        }
        let mut fault = match self.numbers(column..column + 1, None, "--")? {
            Ok(numbers) if key_use == KeyUse::Group && numbers.dtype().is_float() => {
                let cells = strings(<[u8]>::is_empty)?;
                return Ok(if has_versions(&cells) {
                    Column::Text(cells)
                } else {
                    Column::Numbers(numbers)
                });
            }
            Ok(numbers) => return Ok(Column::Numbers(numbers)),
            Err(_) if key_use == KeyUse::Group => return as_written(),
            Err(fault) => fault,
        };

        // Hashes and ids may need all 64 bits.
        if let Ok(numbers) = self.numbers(column..column + 1, Some(Dtype::U64), "--")? {
            return Ok(Column::Numbers(numbers));
        }

        let strings = strings(cell::is_missing)?;
        // Words such as Nan and Infinity are not what makes a column numeric.
        let is_number = |cell: &[u8]| {
            cell.first().is_some_and(|first| !first.is_ascii_alphabetic())
                && self.layout.decimals.is_number(cell)
        };
        let is_misspelt =
            |cell: &[u8]| cell.is_empty() || cell::looks_numeric(cell) && !cell::is_iso_time(cell);
        if !strings.par_iter().any(is_number) && !strings.par_iter().all(is_misspelt) {
            return Ok(Column::Text(strings));
        }
        // Advice about --dtype does not apply to keys.
        if let Some(advice) =
            fault.message.rfind("; ").filter(|_| fault.message.contains("--dtype"))
        {
            fault.message.truncate(advice);
        }
        fault.message += "; to sort the column as text, add :text to its name";
        self.reported(Err(fault))
    }

    /// A word right below the heading suggests a title above it, or a file of text.
    fn suggest_for_words(&self, mut fault: Fault) -> Fault {
        let (text, start) = (self.bytes(), self.layout.body.start);
        let is_first = text[start..fault.place].trim_ascii().is_empty();
        if is_first && !self.layout.names.is_empty() && fault.message.ends_with("not a number") {
            let above = line_number(text, fault.place) - 1;
            fault.message += &format!(
                "; give --skip {above} if it is the heading, or for text see --lines and --by"
            );
        }
        fault
    }

    fn reported<T>(&self, result: Result<T, Fault>) -> Result<T> {
        result.map_err(|fault| self.explain(fault)).with_context(|| self.name.clone())
    }

    fn chosen(&self, request: &Request) -> Result<Range<usize>> {
        match request.column {
            Some(name) => self.find(name).map(|column| column..column + 1),
            None if self.width() == 1 || self.layout.names.is_empty() => Ok(0..self.width()),
            None => Err(self.ask_for_column(request)),
        }
    }

    fn ask_for_column(&self, Request { prefix, .. }: &Request) -> Error {
        anyhow!("{}: choose a column with {prefix}column; {}", self.name, self.describe_columns())
    }

    /// Without a `dtype`, the array is `i64` if every cell is an integer, and else `f64`.
    fn numbers(
        &self,
        columns: Range<usize>,
        dtype: Option<Dtype>,
        prefix: &str,
    ) -> Result<Result<Array, Fault>> {
        if let Some(dtype) = dtype {
            return with_type!(dtype, T => {
                self.parse(columns, dtype, prefix, |text| T::parse(text).map_err(Refusal::Number))
            });
        }
        let parse_integer =
            |text: &str| text.parse::<i64>().or(Err(Refusal::Number(Problem::OutOfRange)));
        let integers = self.parse(columns.clone(), Dtype::I64, prefix, parse_integer)?;
        let is_other = |cell: &[u8]| {
            !cell::is_missing(cell) && !number::is_integer(String::from_utf8_lossy(cell).trim())
        };
        if integers.is_ok() || !self.any(columns.clone(), is_other) {
            return Ok(integers);
        }
        let parse_float =
            |text: &str| number::parse_f64_keeping_integers(text).map_err(Refusal::Number);
        self.parse(columns, Dtype::F64, prefix, parse_float)
    }

    fn any(&self, columns: Range<usize>, is_it: impl Fn(&[u8]) -> bool + Sync) -> bool {
        self.pieces.par_iter().any(|piece| {
            let mut found = false;
            self.revisit(piece, |row| {
                found = found || columns.clone().any(|column| is_it(row.cell(column)));
            });
            found
        })
    }

    /// The inner error is the first cell that is refused.
    fn parse<T: Number>(
        &self,
        columns: Range<usize>,
        dtype: Dtype,
        prefix: &str,
        parse_cell: impl Fn(&str) -> Result<T, Refusal> + Sync,
    ) -> Result<Result<Array, Fault>> {
        let (height, width) = (self.len(), columns.len());
        let mut array = Array::zeros(dtype, height.saturating_mul(width))?;
        let mut missing = vec![false; array.len()];
        let shares = (self.shares(array.items_mut::<T>(), width), self.shares(&mut missing, width));

        let fault =
            self.pieces.par_iter().zip(shares).find_map_first(|(piece, (items, missing))| {
                let mut places = items.iter_mut().zip(missing);
                let visited = self.visit(piece.span.clone(), |row| {
                    for (column, (item, is_missing)) in columns.clone().zip(&mut places) {
                        let cell = row.cell(column);
                        match self
                            .layout
                            .decimals
                            .standardize(cell)
                            .and_then(|text| parse_cell(&text))
                        {
                            Ok(value) => *item = value,
                            Err(Refusal::Number(_)) if cell::is_missing(cell) => *is_missing = true,
                            Err(refusal) => {
                                let message = cell::explain(cell, refusal, dtype, prefix);
                                return Err(Fault {
                                    place: row.span.start,
                                    column: Some(column),
                                    message,
                                });
                            }
                        }
                    }
                    Ok(())
                });
                visited.err()
            });
        let shape = if width == 1 { vec![height] } else { vec![height, width] };
        Ok(fault.map_or_else(|| Ok(array.with_shape(shape).with_missing(missing)), Err))
    }
}
