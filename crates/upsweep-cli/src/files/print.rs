//! Arrays, lines and tables as text, printed on every thread.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;

use anyhow::{Result, ensure};
use chrono::{DateTime, Months, NaiveDateTime};
use npyz::TimeUnits;
use rayon::prelude::*;

use super::Format;
use super::number::Number;
use crate::data::{Array, Column, Kind, with_type};

/// Writes what `print` makes of each piece of `0..len`, in order, while it makes the next ones.
fn in_pieces(
    len: usize,
    writer: &mut dyn Write,
    print: &(dyn Fn(Range<usize>) -> Result<Vec<u8>> + Sync),
) -> Result<()> {
    const PIECE: usize = 1 << 13;
    // Batches bound the memory that the text takes.
    let batch = 8 * PIECE * rayon::current_num_threads();
    let print_batch = |first: usize| -> Result<Vec<_>> {
        let starts = (first..len.min(first + batch)).into_par_iter().step_by(PIECE);
        starts.map(|start| print(start..len.min(start + PIECE))).collect()
    };
    let mut texts = print_batch(0)?;
    for first in (0..len).step_by(batch) {
        let mut next = Ok(Vec::new());
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| next = print_batch(len.min(first + batch)));
            texts.iter().try_for_each(|text| writer.write_all(text))
        })?;
        texts = next?;
    }
    Ok(())
}

/// Writes so many lines, each with a line feed.
pub fn print_lines<'a>(
    len: usize,
    line: impl Fn(usize) -> &'a [u8] + Sync,
    writer: &mut dyn Write,
) -> Result<()> {
    in_pieces(len, writer, &|piece| {
        // Finding them all first lets the cache misses overlap.
        let mut lines = Vec::from_iter(piece.map(&line));
        lines.push(b"");
        Ok(lines.join(&b'\n'))
    })
}

/// Appends the item at an index.
type Printer<'a> = Box<dyn Fn(usize, &mut String) + Sync + 'a>;

fn printer(array: &Array) -> Result<Printer<'_>> {
    if let Kind::Date(unit) = array.kind() {
        let counts = array.items::<i64>();
        let fits = |index| array.is_missing(index) || date(counts[index], unit).is_some();
        ensure!((0..counts.len()).into_par_iter().all(fits), "these dates need a .npy file");
        return Ok(Box::new(move |index, text| match date(counts[index], unit) {
            Some((date, pattern)) if !array.is_missing(index) => {
                text.push_str(&date.format(pattern).to_string());
            }
            _ => text.push_str("NA"),
        }));
    }
    with_type!(array.dtype(), T => {
        let items = array.items::<T>();
        Ok(Box::new(move |index, text| match array.is_missing(index) {
            true => text.push_str("NA"),
            false => items[index].print(text),
        }))
    })
}

/// The date so many units after 1970, and the pattern that shows just those units.
fn date(count: i64, unit: TimeUnits) -> Option<(NaiveDateTime, &'static str)> {
    let after_months = |months: i64| {
        let step = Months::new(months.unsigned_abs().try_into().ok()?);
        let start = DateTime::UNIX_EPOCH;
        if months < 0 { start.checked_sub_months(step) } else { start.checked_add_months(step) }
    };
    let of_seconds = |seconds: i64| DateTime::from_timestamp(count.checked_mul(seconds)?, 0);
    let (date, pattern) = match unit {
        TimeUnits::Year => (after_months(count.checked_mul(12)?), "%Y"),
        TimeUnits::Month => (after_months(count), "%Y-%m"),
        TimeUnits::Week => (of_seconds(7 * 24 * 3600), "%F"),
        TimeUnits::Day => (of_seconds(24 * 3600), "%F"),
        TimeUnits::Hour => (of_seconds(3600), "%FT%H"),
        TimeUnits::Minute => (of_seconds(60), "%FT%R"),
        TimeUnits::Second => (of_seconds(1), "%FT%T"),
        TimeUnits::Millisecond => (DateTime::from_timestamp_millis(count), "%FT%T%.3f"),
        TimeUnits::Microsecond => (DateTime::from_timestamp_micros(count), "%FT%T%.6f"),
        TimeUnits::Nanosecond => (Some(DateTime::from_timestamp_nanos(count)), "%FT%T%.9f"),
        _ => return None,
    };
    Some((date?.naive_utc(), pattern))
}

/// Writes the items of `part` as rows of `width`, after `written` earlier ones.
pub fn print_items(
    part: &Array,
    (width, written): (usize, usize),
    format: Format,
    writer: &mut dyn Write,
) -> Result<()> {
    let separator = match format {
        Format::Csv => ',',
        Format::Tsv => '\t',
        _ => ' ',
    };
    let print = printer(part)?;
    in_pieces(part.len(), writer, &|piece| {
        let (mut text, mut column) = (String::new(), (written + piece.start) % width);
        for index in piece {
            print(index, &mut text);
            column = if column + 1 == width { 0 } else { column + 1 };
            text.push(if column == 0 { '\n' } else { separator });
        }
        Ok(text.into())
    })
}

/// A table of results, in the manner of the input that it came from.
#[derive(Default)]
pub struct Report {
    pub heading: Option<Vec<Vec<u8>>>,
    pub columns: Vec<Column>,
    pub delimiter: Option<u8>,
    pub has_decimal_comma: bool,
    /// Whether the input had a byte order mark.
    pub is_marked: bool,
    /// Lines are written as they are, unless the output's name makes them cells.
    pub is_of_lines: bool,
}

impl Report {
    /// Adds a column, under `name` if there is a heading.
    pub fn push(&mut self, name: Vec<u8>, numbers: Array) {
        if let Some(heading) = &mut self.heading {
            heading.push(name);
        }
        self.columns.push(Column::Numbers(numbers));
    }

    pub(super) fn print(&self, format: Format, writer: &mut dyn Write) -> Result<()> {
        let delimiter = match (format, self.delimiter) {
            (Format::Csv, None | Some(b'\t')) => b',',
            (Format::Tsv, _) | (_, None) => b'\t',
            (_, Some(own)) => own,
        };
        let is_verbatim = self.is_of_lines && !matches!(format, Format::Csv | Format::Tsv);
        let quotes = if is_verbatim { csv::QuoteStyle::Never } else { csv::QuoteStyle::Necessary };
        let new_writer = || {
            csv::WriterBuilder::new()
                .delimiter(delimiter)
                .quote_style(quotes)
                .from_writer(Vec::new())
        };
        if let Some(heading) = &self.heading {
            let mut text = new_writer();
            text.write_record(heading.iter().map(|name| as_text(name)))?;
            writer.write_all(&text.into_inner()?)?;
        }

        type CellPrinter<'a> = Box<dyn Fn(usize) -> Cow<'a, [u8]> + Sync + 'a>;
        let mut printers: Vec<CellPrinter> = Vec::new();
        for column in &self.columns {
            printers.push(match column {
                Column::Text(strings) if is_verbatim => Box::new(|row| strings.get(row).into()),
                Column::Text(strings) => Box::new(|row| as_text(strings.get(row))),
                Column::Numbers(array) => {
                    let print = printer(array)?;
                    Box::new(move |row| {
                        let mut text = String::new();
                        print(row, &mut text);
                        let text =
                            if self.has_decimal_comma { text.replace('.', ",") } else { text };
                        text.into_bytes().into()
                    })
                }
            });
        }
        in_pieces(self.columns[0].len(), writer, &|mut piece| {
            let mut text = new_writer();
            piece.try_for_each(|row| text.write_record(printers.iter().map(|print| print(row))))?;
            Ok(text.into_inner()?)
        })
    }
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
fn as_text(cell: &[u8]) -> Cow<'_, [u8]> {
    let is_number =
        || str::from_utf8(cell).is_ok_and(|text| text.parse().is_ok_and(f64::is_finite));
    match cell {
        [b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r', _, ..] if !is_number() => {
            [b"'", cell].concat().into()
        }
        _ => cell.into(),
    }
}
