//! Cuts text into rows and cells. `csv_core` reads the rows that have quotes.

use std::ops::Range;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::{Fault, cell};
use crate::files::text::{after_line_end, line_at};

#[derive(Clone, Copy, PartialEq)]
pub enum Separator {
    /// A line is one cell.
    None,
    /// Runs of spaces, as `numpy.savetxt` writes them.
    Spaces,
    Byte(u8),
}

pub struct Row<'a> {
    /// Where it lies in the text, without its line end.
    pub span: Range<usize>,
    source: &'a [u8],
    cells: &'a [Range<usize>],
}

impl<'a> Row<'a> {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// A cell without its quotes or the spaces around it. Those past the last are empty.
    #[inline]
    pub fn cell(&self, index: usize) -> &'a [u8] {
        self.cells.get(index).map_or(b"", |cell| self.source[cell.clone()].trim_ascii())
    }

    /// Whether no cell holds anything.
    #[inline]
    pub fn is_empty(&self) -> bool {
        (0..self.len()).all(|index| self.cell(index).is_empty())
    }

    /// The number of cells up to the last that is not empty.
    #[inline]
    pub fn filled_len(&self) -> usize {
        (0..self.len()).rfind(|&index| !self.cell(index).is_empty()).map_or(0, |last| last + 1)
    }

    pub fn to_vec(&self) -> Vec<Vec<u8>> {
        (0..self.len()).map(|index| self.cell(index).to_vec()).collect()
    }
}

pub struct Rows<'a> {
    text: &'a [u8],
    /// Where the next row starts.
    pub place: usize,
    separator: Separator,
    cells: Vec<Range<usize>>,
    /// Made for the first row that has quotes.
    reader: Option<Reader>,
    /// That row's cells.
    unquoted: Vec<u8>,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a [u8], place: usize, separator: Separator) -> Self {
        Self { text, place, separator, cells: Vec::new(), reader: None, unquoted: Vec::new() }
    }

    /// Passes the next line if it is a comment. One that could be a row is not, unless a space
    /// follows its mark.
    #[inline]
    pub fn skip_comment(&mut self) -> bool {
        if !matches!(self.text[self.place], b'#' | b' ' | b'\t') {
            return false;
        }
        let line = line_at(self.text, self.place);
        let is_comment = is_comment(&self.text[line.clone()], self.separator);
        if is_comment {
            self.place = after_line_end(self.text, line.end);
        }
        is_comment
    }

    #[inline(always)]
    pub fn next(&mut self) -> Result<Row<'_>, Fault> {
        let (text, start) = (self.text, self.place);
        self.cells.clear();
        let (end, is_quoted) = match self.separator {
            Separator::None => (self.whole_line(), false),
            Separator::Spaces => (self.words(), false),
            Separator::Byte(delimiter) => match self.plain_cells(delimiter) {
                Some(end) => (end, false),
                None => (self.quoted_cells(delimiter)?, true),
            },
        };
        self.place = after_line_end(text, end);
        let source = if is_quoted { &self.unquoted } else { text };
        Ok(Row { span: start..end, source, cells: &self.cells })
    }

    /// Leaves out the separators that a spreadsheet writes for empty columns.
    #[inline]
    fn whole_line(&mut self) -> usize {
        let line = line_at(self.text, self.place);
        let kept = cell::without_padding(&self.text[line.clone()]);
        let (start, end) = (kept.len() - kept.trim_ascii_start().len(), kept.len());
        let quotes = usize::from(matches!(kept[start..], [b'"', .., b'"']));
        self.cells.push(line.start + start + quotes..line.start + end - quotes);
        line.end
    }

    fn words(&mut self) -> usize {
        let line = line_at(self.text, self.place);
        let mut start = line.start;
        for word in self.text[line.clone()].split(u8::is_ascii_whitespace) {
            if !word.is_empty() {
                self.cells.push(start..start + word.len());
            }
            start += word.len() + 1;
        }
        line.end
    }

    /// Gives up at a quote.
    #[inline]
    fn plain_cells(&mut self, delimiter: u8) -> Option<usize> {
        let (mut start, rest) = (self.place, &self.text[self.place..]);
        let len = memchr::memchr3(b'\n', b'\r', b'"', rest).unwrap_or(rest.len());
        if rest.get(len) == Some(&b'"') {
            return None;
        }
        for cell in rest[..len].split(|&byte| byte == delimiter) {
            self.cells.push(start..start + cell.len());
            start += cell.len() + 1;
        }
        Some(self.place + len)
    }

    fn quoted_cells(&mut self, delimiter: u8) -> Result<usize, Fault> {
        let reader =
            self.reader.get_or_insert_with(|| ReaderBuilder::new().delimiter(delimiter).build());
        let (mut place, mut len) = (self.place, 0);
        loop {
            // A quote opens a cell even after a space.
            place += self.text[place..].iter().take_while(|&&byte| byte == b' ').count();
            let (first, start) = (place, len);
            let ends_row = loop {
                if len == self.unquoted.len() {
                    self.unquoted.resize(2 * len + 256, 0);
                }
                // The last row may lack its line end.
                let is_at_end = place == self.text.len();
                let input = if is_at_end { b"\n" } else { &self.text[place..] };
                let (result, read, written) = reader.read_field(input, &mut self.unquoted[len..]);
                (place, len) = (place + read, len + written);
                match result {
                    ReadFieldResult::Field { record_end } => break Some(record_end),
                    _ if is_at_end => break None,
                    _ => {}
                }
            };
            let Some(ends_row) = ends_row.filter(|_| !swallows_rows(&self.text[first..place - 1]))
            else {
                let message = "a quote opens the cell, and none closes it".into();
                return Err(Fault { place: self.place, column: Some(self.cells.len()), message });
            };
            self.cells.push(start..len);
            if ends_row {
                return Ok(place - 1);
            }
        }
    }
}

/// Whether a cell runs over lines only because a stray quote has met one of a later row.
fn swallows_rows(written: &[u8]) -> bool {
    let is_closed = || {
        let quotes = memchr::memchr_iter(b'"', written).count();
        written.trim_ascii_end().ends_with(b"\"") && quotes.is_multiple_of(2)
    };
    written.starts_with(b"\"") && memchr::memchr2(b'\n', b'\r', written).is_some() && !is_closed()
}

pub fn is_comment(line: &[u8], separator: Separator) -> bool {
    let line = line.trim_ascii_start();
    let may_be_row = matches!(separator, Separator::Byte(delimiter) if line.contains(&delimiter));
    line.starts_with(b"# ") || line.starts_with(b"#") && !may_be_row && !cell::is_sheet_error(line)
}
