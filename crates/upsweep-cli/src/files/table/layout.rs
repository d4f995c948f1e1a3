//! What stands above and below a table's rows, and what separates its cells. Whatever the text leaves
//! open is an error that names the option that settles it.

use std::ops::Range;

use anyhow::{Result, bail, ensure};

use super::cell::{self, Decimals};
use super::rows::{Rows, Separator, is_comment};
use crate::files::text::{self, excerpt, line_number};
use crate::files::{Format, Request};

type Cells = Vec<Vec<u8>>;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Tables")]
pub struct TableOptions {
    /// What separates cells: a character, tab, or space for any run of spaces
    #[arg(long, value_name = "D", value_parser = parse_separator)]
    delimiter: Option<Separator>,
    /// Numbers are written as 1234,5
    #[arg(long)]
    decimal_comma: bool,
    /// The first row is a heading, even if it holds numbers
    #[arg(long)]
    header: bool,
    /// The first row is data, even if it holds no number
    #[arg(long, conflicts_with = "header")]
    no_header: bool,
    /// Pass over so many lines at the top, such as a title
    #[arg(long, value_name = "N")]
    skip: Option<usize>,
    /// Pass over so many lines at the bottom, such as totals
    #[arg(long, value_name = "N")]
    skip_footer: Option<usize>,
}

fn parse_separator(text: &str) -> Result<Separator, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(Separator::Byte(b'\t')),
        b"space" | b" " => Ok(Separator::Spaces),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(Separator::Byte(byte)),
        _ => Err("give one ASCII character other than a quote, or tab, or space"),
    }
}

pub struct Layout {
    pub separator: Separator,
    pub decimals: Decimals,
    /// Empty without a heading.
    pub names: Cells,
    /// The rows of data.
    pub body: Range<usize>,
    /// Whether a line among them may be a comment.
    pub has_comments: bool,
    /// Where the first row starts, which may be the heading.
    pub first_row: usize,
    /// How many cells that row has, up to its last filled one and in all. Others must agree.
    pub lengths: Range<usize>,
}

impl Layout {
    pub fn of(text: &[u8], format: Format, request: &Request) -> Result<Self> {
        let options = request.table;
        let top = text::lines(text, 0).nth(options.skip.unwrap_or(0));
        let top = top.map_or(text.len(), |line| line.start);
        let (declared, top) = declared_separator(text, top).unwrap_or((None, top));
        let is_blank = |line: &Range<usize>| cell::without_padding(&text[line.clone()]).is_empty();
        let first_lines = |separator| {
            let is_row = |line: &Range<usize>| {
                !is_blank(line) && !is_comment(&text[line.clone()], separator)
            };
            Vec::from_iter(text::lines(text, top).filter(is_row).take(2))
        };
        let first_lines = match first_lines(Separator::None) {
            // Every row may start with `#`, as colours do.
            none if none.is_empty() && request.names_columns() => {
                first_lines(Separator::Byte(b','))
            }
            lines => lines,
        };
        let mut first_row = first_lines.first().map_or(text.len(), |line| line.start);
        let at = |place| format!("line {}", line_number(text, place));
        let first_line = &text[text::line_at(text, first_row)];
        ensure!(
            !first_line.iter().any(|byte| matches!(byte, 0..=8 | 14..=26)),
            "{}: this is not UTF-8 text; a file of raw items must end in .bin",
            at(first_row)
        );

        let given = options.delimiter.or(declared);
        let separator = match given {
            Some(separator) => separator,
            None => find_separator(text, &first_lines, format, request)?,
        };
        let decimals = match (options.decimal_comma, options.delimiter, separator) {
            (true, ..) => Decimals::Comma,
            (_, None, Separator::Byte(b';')) => Decimals::Unsure,
            _ => Decimals::Point,
        };

        // Rows such as `#id,name` only looked like comments while the separator was unknown.
        let cells_at = |place| Rows::new(text, place, separator).next().map(|row| row.to_vec());
        let len = cells_at(first_row).map_or(0, |cells| cells.len());
        let mut above =
            Vec::from_iter(text::lines(&text[..first_row], top).filter(|it| !is_blank(it)));
        while let Some(line) = above.pop_if(|line| {
            !is_comment(&text[line.clone()], separator)
                && len > 1
                && cells_at(line.start).is_ok_and(|cells| cells.len() == len)
        }) {
            first_row = line.start;
        }

        let sample = sample(text, first_row, separator);
        let (first, second) = (sample.first().map(|row| &row.0), sample.get(1).map(|row| &row.0));
        let heading = match first {
            _ if options.no_header => None,
            Some(first) if options.header => Some(first),
            Some(first) if holds_a_name(first, request) => Some(first),
            Some(first) => {
                if options.skip.is_none() {
                    refuse_title(text, &sample)?;
                }
                is_heading(first, second)?.then_some(first)
            }
            None => None,
        };
        let first_len = first.map_or(1, Vec::len);
        let filled = first.and_then(|cells| cells.iter().rposition(|cell| !cell.is_empty()));
        // `numpy.savetxt` writes its heading as a comment.
        let commented = above.last().and_then(|line| {
            let mark = line.start + text[line.clone()].iter().position(|&byte| byte == b'#')?;
            cells_at(mark + 1).ok().filter(|names| names.len() == first_len)
        });
        let is_asked_for = request.names_columns();
        let start = match heading {
            Some(_) => sample[0].1.end,
            // A blank line at the very top may be an empty cell.
            None if above.is_empty() && top == 0 => 0,
            None => first_row,
        };
        let mut layout = Self {
            separator,
            decimals,
            names: heading.cloned().or(commented.filter(|_| is_asked_for)).unwrap_or_default(),
            body: start..text.len(),
            has_comments: heading.is_none() || !matches!(separator, Separator::Byte(_)),
            first_row,
            lengths: filled.map_or(0, |last| last + 1)..first_len,
        };
        layout.cut_footer(text, options.skip_footer)?;
        Ok(layout)
    }

    /// Takes the blank lines and comments off the body's end, and `skipped` more lines.
    fn cut_footer(&mut self, text: &[u8], skipped: Option<usize>) -> Result<()> {
        let mut left = skipped.unwrap_or(0);
        for line in text[self.body.clone()].rsplit(|byte| matches!(byte, b'\n' | b'\r')) {
            let is_row = !(cell::without_padding(line).is_empty()
                || self.has_comments && is_comment(line, self.separator));
            if is_row && left == 0 {
                let start = self.body.end - line.len();
                let is_total = || {
                    let cells = Rows::new(text, start, self.separator).next().ok()?.to_vec();
                    let label = cells.iter().find(|cell| !cell.is_empty())?.to_ascii_lowercase();
                    let label = label.strip_suffix(b":").unwrap_or(&label);
                    Some(matches!(label, b"total" | b"totals" | b"grand total" | b"sum"))
                };
                ensure!(
                    skipped.is_some() || self.lengths.end == 1 || is_total() != Some(true),
                    "line {} looks like a row of totals; give --skip-footer 1 to pass over it, or \
                     --skip-footer 0 if it is data",
                    line_number(text, start)
                );
                break;
            }
            left -= usize::from(is_row);
            self.body.end = self.body.end.saturating_sub(line.len() + 1).max(self.body.start);
        }
        Ok(())
    }
}

/// Excel's `sep=,`, and where the next line starts.
fn declared_separator(text: &[u8], top: usize) -> Option<(Option<Separator>, usize)> {
    let line = text::line_at(text, top);
    let (&[b's', b'e', b'p', b'=', byte] | &[b'"', b's', b'e', b'p', b'=', byte, b'"']) =
        &text[line.clone()]
    else {
        return None;
    };
    Some((
        parse_separator(str::from_utf8(&[byte]).ok()?).ok(),
        text::after_line_end(text, line.end),
    ))
}

/// The one separator that the first line holds outside quotes, or else that of the file's name.
fn find_separator(
    text: &[u8],
    first_lines: &[Range<usize>],
    format: Format,
    request: &Request,
) -> Result<Separator> {
    let Some(first) = first_lines.first() else { return Ok(Separator::None) };
    let decimal_comma = request.table.decimal_comma;
    let wants_columns = request.names_columns();
    let is_table = wants_columns || matches!(format, Format::Csv | Format::Tsv);
    let line = &text[first.clone()];
    let line = if is_table { line } else { cell::without_padding(line).trim_ascii() };
    let bare = Vec::from_iter(line.split(|&byte| byte == b'"').step_by(2)).join(&b'"');
    let is_in_number = |at: usize| {
        at > 0 && matches!(bare[at - 1..], [b'0'..=b'9', b',', b'0'..=b'9', ..]) && decimal_comma
    };
    let holds = |byte: &u8| memchr::memchr_iter(*byte, &bare).any(|at| !is_in_number(at));
    let held = Vec::from_iter(b",;\t".iter().copied().filter(holds));

    let refuse_one_number = |line: &Range<usize>, advice: &str| {
        let cells = String::from_utf8_lossy(cell::without_padding(&text[line.clone()]));
        let ways = [('.', ','), (',', '.'), (' ', '.'), (' ', ',')];
        ensure!(
            wants_columns
                || !ways.iter().any(|&(thousands, mark)| cell::is_grouped(
                    cells.trim(),
                    thousands,
                    mark
                ))
                || !cells.trim().contains([',', ' ']),
            "line {}: {} may be one number or several; give {advice}, or remove thousands separators",
            line_number(text, line.start),
            excerpt(&*cells)
        );
        Ok(())
    };
    match (&held[..], format) {
        ([], _) => {}
        ([.., b'\t'], Format::Tsv) => return Ok(Separator::Byte(b'\t')),
        ([b','], _) | ([b',', b'\t'], Format::Csv) => {
            refuse_one_number(first, "--delimiter , or --decimal-comma")?;
            return Ok(Separator::Byte(b','));
        }
        (&[only], _) => return Ok(Separator::Byte(only)),
        (several, _) => bail!(
            "line {} holds both {:?} and {:?}; say with --delimiter which separates the cells, and \
             give --decimal-comma if numbers have one",
            line_number(text, first.start),
            char::from(several[0]),
            char::from(several[1])
        ),
    }

    // A heading may have spaces in its one name, so the first line with a number decides.
    let decimals = if decimal_comma { Decimals::Comma } else { Decimals::Point };
    for line in first_lines {
        let words = Rows::new(text, line.start, Separator::Spaces).next().map(|row| row.to_vec());
        let words = words.unwrap_or_default();
        let is_item = |word: &Vec<u8>| decimals.is_number(word) || cell::is_missing(word);
        let is_row = words.iter().all(is_item) || wants_columns && format == Format::Text;
        if words.iter().any(is_item) {
            if words.len() > 1 && is_row {
                refuse_one_number(line, "--delimiter space")?;
                return Ok(Separator::Spaces);
            }
            break;
        }
    }
    Ok(match format {
        Format::Tsv => Separator::Byte(b'\t'),
        _ if is_table => Separator::Byte(if decimal_comma { b';' } else { b',' }),
        _ => Separator::None,
    })
}

/// The first rows that are not empty, each with its place up to the start of the next line.
fn sample(text: &[u8], start: usize, separator: Separator) -> Vec<(Cells, Range<usize>)> {
    const ROWS: usize = 20;
    let (mut rows, mut sample) = (Rows::new(text, start, separator), Vec::new());
    while sample.len() < ROWS && rows.place < text.len() {
        let place = rows.place;
        if rows.skip_comment() {
            continue;
        }
        let Ok(row) = rows.next() else { break };
        if !cell::without_padding(&text[row.span.clone()]).is_empty() {
            sample.push((row.to_vec(), place..rows.place));
        }
    }
    sample
}

/// Refuses a row of names that is fuller than all rows above it, and stands above numbers.
fn refuse_title(text: &[u8], sample: &[(Cells, Range<usize>)]) -> Result<()> {
    let filled = |cells: &Cells| cells.iter().filter(|cell| !cell.is_empty()).count();
    let has_number = |cells: &Cells| cells.iter().any(|cell| cell::looks_numeric(cell));
    let mut most = 0;
    for (index, (cells, place)) in sample.iter().enumerate() {
        let is_above_numbers = sample.get(index + 1).is_some_and(|(next, _)| has_number(next));
        if index > 0
            && filled(cells) > most
            && !has_number(cells)
            && (is_above_numbers || most == 1)
        {
            let line = line_number(text, place.start);
            bail!(
                "line {line} looks like the heading; give --skip {} to pass over what is above it, \
                 or --skip 0 if it is data",
                line - 1
            );
        }
        most = most.max(filled(cells));
    }
    Ok(())
}

fn holds_a_name(cells: &Cells, request: &Request) -> bool {
    let mut names = request.keys.iter().chain(&request.column);
    names.any(|name| {
        name.parse::<usize>().is_err() && cells.iter().any(|cell| super::is_name(cell, name))
    })
}

/// Whether it holds a word above a number, or words alone.
fn is_heading(first: &Cells, second: Option<&Cells>) -> Result<bool> {
    let is_word = |cell: &Vec<u8>| {
        let is_flag = cell.eq_ignore_ascii_case(b"true") || cell.eq_ignore_ascii_case(b"false");
        !(cell::is_missing(cell) || cell::looks_numeric(cell) || is_flag)
    };
    let mut pairs = first.iter().zip(second.into_iter().flatten());
    if pairs.any(|(upper, lower)| is_word(upper) && Decimals::Point.is_number(lower)) {
        return Ok(true);
    }
    let is_counting =
        first.iter().skip(1).zip(0..).all(|(cell, n)| *cell == n.to_string().as_bytes());
    ensure!(
        !(first.len() > 1 && first[0].is_empty() && is_counting),
        "the first row looks like the numbers that pandas writes for names; give --header or --no-header"
    );
    Ok(first.iter().any(is_word) && !first.iter().any(|cell| cell::looks_numeric(cell)))
}
