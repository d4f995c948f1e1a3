//! Text as rows of cells: CSV, TSV, rows of numbers, or one number a line. The text is held whole,
//! and each column that is asked for takes one pass over it, on every thread.

mod cell;
mod columns;
mod layout;
mod rows;

use std::ops::Range;

use anyhow::{Error, Result, anyhow, bail, ensure};
use rayon::prelude::*;

use self::cell::Decimals;
pub use self::columns::KeyUse;
use self::layout::Layout;
pub use self::layout::TableOptions;
use self::rows::{Row, Rows, Separator};
use super::print::print_lines;
use super::text::{self, Text, excerpt, line_number};
use super::{Format, Output, Report, Request, publish};
use crate::data::{Array, Column};

/// Whether the result depends on which row each number is in.
#[derive(Clone, Copy, PartialEq)]
pub enum Positions {
    /// A blank line may then be an empty cell, which would shift every later row.
    Matter,
    Ignored,
}

impl Positions {
    pub fn matter_if(they_matter: bool) -> Self {
        if they_matter { Self::Matter } else { Self::Ignored }
    }
}

/// What is wrong with the row that starts at `place`. Its line is counted only if it is reported.
struct Fault {
    place: usize,
    column: Option<usize>,
    message: String,
}

pub struct Table {
    name: String,
    text: Text,
    layout: Layout,
    positions: Positions,
    pieces: Vec<Piece>,
}

/// Whole rows, for one thread.
#[derive(Default)]
struct Piece {
    span: Range<usize>,
    rows: usize,
    /// The most cells that any of them has, up to its last filled one.
    width: usize,
    first_comment: Option<usize>,
}

impl Table {
    pub(super) fn new(name: String, text: Text, format: Format, request: &Request) -> Result<Self> {
        let layout = Layout::of(&text.bytes, format, request)?;
        let mut table =
            Self { name, text, layout, positions: request.positions, pieces: Vec::new() };
        table.pieces = table.survey().map_err(|fault| table.explain(fault))?;
        Ok(table)
    }

    /// The text up to the end of the rows.
    fn bytes(&self) -> &[u8] {
        &self.text.bytes[..self.layout.body.end]
    }

    fn len(&self) -> usize {
        self.pieces.iter().map(|piece| piece.rows).sum()
    }

    fn width(&self) -> usize {
        let widths = self.pieces.iter().map(|piece| piece.width);
        widths.fold(self.layout.lengths.start.max(1), usize::max)
    }

    /// Whether it has a heading, or columns beside the one that is asked for.
    pub(super) fn is_more_than_numbers(&self, request: &Request) -> bool {
        !self.layout.names.is_empty() || request.column.is_some() && self.width() > 1
    }

    /// Counts and checks the rows. A piece that turns out to start inside quotes is done again.
    fn survey(&self) -> Result<Vec<Piece>, Fault> {
        let survey_piece = |span: Range<usize>| {
            let (mut rows, mut width) = (0, 0);
            let piece = self.visit(span, |row| {
                (rows, width) = (rows + 1, width.max(self.check_length(row)?));
                Ok(())
            })?;
            Ok(Piece { rows, width, ..piece })
        };
        let spans = text::pieces(self.bytes(), self.layout.body.start);
        let guesses: Vec<_> = spans.par_iter().cloned().map(survey_piece).collect();
        let mut place = self.layout.body.start;
        let settle = |(span, guess): (Range<usize>, Result<Piece, Fault>)| {
            let piece = if span.start == place { guess } else { survey_piece(place..span.end) }?;
            place = piece.span.end;
            Ok(piece)
        };
        spans.into_iter().zip(guesses).map(settle).collect()
    }

    /// Gives the row's filled length.
    fn check_length(&self, row: &Row) -> Result<usize, Fault> {
        let (lengths, filled) = (&self.layout.lengths, row.filled_len());
        if filled <= lengths.end && (row.len() >= lengths.start || filled == 0) {
            return Ok(filled);
        }
        let (len, expected) = (row.len(), lengths.end);
        let advice = match self.layout.separator {
            Separator::Byte(b',') if len > expected => {
                "; quote cells that hold commas, or give --decimal-comma, or --skip for a title"
            }
            _ if len > expected => "; --skip passes over a title",
            _ => "",
        };
        let plural = if len == 1 { "" } else { "s" };
        let message =
            format!("the row has {len} cell{plural}, but the first has {expected}{advice}");
        Err(Fault { place: row.span.start, column: Some(len.min(expected)), message })
    }

    /// Calls `visitor` with each row that starts in `span`, and gives the text that they cover.
    fn visit(
        &self,
        span: Range<usize>,
        mut visitor: impl FnMut(&Row) -> Result<(), Fault>,
    ) -> Result<Piece, Fault> {
        let (text, mut first_comment) = (self.bytes(), None);
        let mut rows = Rows::new(text, span.start, self.layout.separator);
        while rows.place < span.end {
            let place = rows.place;
            if self.layout.has_comments && rows.skip_comment() {
                first_comment.get_or_insert(place);
                continue;
            }
            let row = rows.next()?;
            let is_blank = row.is_empty() && !text[row.span.clone()].contains(&b'"');
            match self.positions {
                _ if !is_blank => visitor(&row)?,
                Positions::Matter if row.len() > 1 => visitor(&row)?,
                Positions::Matter if self.layout.lengths.end == 1 => {
                    let message = "the line is blank, so the later values' positions are unclear; \
                                   delete it, or write NA";
                    return Err(Fault { place, column: None, message: message.into() });
                }
                _ => {}
            }
        }
        Ok(Piece { span: span.start..rows.place, first_comment, ..Piece::default() })
    }

    /// Calls `visitor` with each row of a piece that has been surveyed.
    fn revisit(&self, piece: &Piece, mut visitor: impl FnMut(&Row)) {
        let visited = self.visit(piece.span.clone(), |row| {
            visitor(row);
            Ok(())
        });
        assert!(visited.is_ok(), "the survey has read these rows");
    }

    /// Each piece's share of `items`, which has `width` for each row.
    fn shares<'a, T>(&self, mut items: &'a mut [T], width: usize) -> Vec<&'a mut [T]> {
        let share = |piece: &Piece| items.split_off_mut(..piece.rows * width);
        self.pieces.iter().map(share).map(|share| share.expect("the rows were counted")).collect()
    }

    fn explain(&self, Fault { place, column, message }: Fault) -> Error {
        let line = line_number(&self.text.bytes, place);
        let Some(column) = column.filter(|&column| column > 0 || self.layout.lengths.end > 1)
        else {
            return anyhow!("line {line}: {message}");
        };
        let name = self.layout.names.get(column).map(|name| format!(" ({})", excerpt(name)));
        anyhow!("line {line}, column {}{}: {message}", column + 1, name.unwrap_or_default())
    }

    /// The column of this name, in any letter case if none has it exactly, or else of this number.
    pub fn find(&self, name: &str) -> Result<usize> {
        let names = &self.layout.names;
        let matching = |is_it: &dyn Fn(&[u8]) -> bool| {
            Vec::from_iter((0..names.len()).filter(|&column| is_it(&names[column])))
        };
        let exact = matching(&|own| own == name.as_bytes());
        let found = if exact.is_empty() { matching(&|own| is_name(own, name)) } else { exact };
        let width = self.width().max(self.layout.lengths.end);
        match (&found[..], name.parse::<usize>()) {
            (&[column], _) => Ok(column),
            (&[one, other, ..], _) => bail!(
                "{}: columns {} and {} are both named {name:?}; give a number",
                self.name,
                one + 1,
                other + 1
            ),
            (_, Ok(number @ 1..)) if number <= width => Ok(number - 1),
            _ => bail!(
                "{}: there is no column {name:?}; {} (see --header, and --skip for a title)",
                self.name,
                self.describe_columns()
            ),
        }
    }

    fn describe_columns(&self) -> String {
        const MOST_NAMES: usize = 20;
        let names = &self.layout.names;
        if self.layout.first_row == self.text.bytes.len() {
            return "the file has no rows".into();
        }
        if names.is_empty() {
            let width = self.width();
            return format!("without a heading they are 1 to {width}");
        }
        let listed = Vec::from_iter(names.iter().take(MOST_NAMES).map(excerpt)).join(", ");
        let more = if names.len() > MOST_NAMES { " and more" } else { "" };
        format!("line {} has {listed}{more}", line_number(&self.text.bytes, self.layout.first_row))
    }

    /// Text may start with `#`, so among cells of text such a line cannot just be left out.
    fn refuse_comments(&self) -> Result<()> {
        let Some(place) = self.pieces.iter().find_map(|piece| piece.first_comment) else {
            return Ok(());
        };
        let message = "a comment among the rows would be lost; move it up, or quote it".into();
        Err(self.explain(Fault { place, column: None, message }).context(self.name.clone()))
    }

    /// Empty without a heading.
    pub fn name_of(&self, column: usize) -> &[u8] {
        self.layout.names.get(column).map_or(b"", Vec::as_slice)
    }

    /// A table of results that starts with `columns`, under the names of those at `sources`.
    pub fn report(&self, sources: &[usize], columns: Vec<Column>) -> Report {
        let names = sources.iter().map(|&column| self.name_of(column).to_vec());
        Report {
            heading: (!self.layout.names.is_empty()).then(|| names.collect()),
            columns,
            delimiter: if let Separator::Byte(byte) = self.layout.separator {
                Some(byte)
            } else {
                None
            },
            has_decimal_comma: self.layout.decimals == Decimals::Comma,
            is_marked: self.text.was_marked,
            is_of_lines: false,
        }
    }

    /// Where each row starts and ends.
    fn row_spans(&self) -> Vec<[usize; 2]> {
        let mut spans = vec![[0; 2]; self.len()];
        self.pieces.par_iter().zip(self.shares(&mut spans, 1)).for_each(|(piece, spans)| {
            let mut spans = spans.iter_mut();
            self.revisit(piece, |row| {
                *spans.next().expect("the rows were counted") = [row.span.start, row.span.end];
            });
        });
        spans
    }

    /// Writes the rows at `positions` as they are, between what stands above and below them.
    pub fn write_rows(&self, positions: &Array, output: Output) -> Result<()> {
        self.refuse_comments()?;
        let (text, body, format) = (&self.text.bytes, &self.layout.body, output.format());
        let is_true_to_name = match (format, self.layout.separator) {
            _ if self.layout.lengths.end == 1 => true,
            (Format::Csv | Format::Tsv, Separator::Byte(byte)) => {
                (byte == b'\t') == (format == Format::Tsv)
            }
            (format, _) => !matches!(format, Format::Csv | Format::Tsv),
        };
        ensure!(
            is_true_to_name,
            "the rows keep their separators, which the output's extension does not stand for"
        );
        let spans = self.row_spans();
        let positions = positions.items::<u64>();
        let is_kept = |line: &Range<usize>| !cell::without_padding(&text[line.clone()]).is_empty();
        let above = Vec::from_iter(text::lines(&text[..body.start], 0));
        let below = Vec::from_iter(text::lines(text, body.end).filter(is_kept));
        let filled = output.fill_table(self.text.was_marked, |writer| {
            print_lines(above.len(), |index| &text[above[index].clone()], writer)?;
            let row = |index: usize| {
                let [start, end] = spans[positions[index] as usize];
                &text[start..end]
            };
            print_lines(positions.len(), row, writer)?;
            print_lines(below.len(), |index| &text[below[index].clone()], writer)
        })?;
        publish([filled])
    }
}

/// Whether `cell` is `name`, in any letter case and with or without a comment's mark.
fn is_name(cell: &[u8], name: &str) -> bool {
    let plain = |name: &str| name.trim_start_matches('#').trim().to_lowercase();
    plain(&String::from_utf8_lossy(cell)) == plain(name)
}
