//! Text with one number a line, parsed and printed on every thread.

use std::io::{Read, Write};
use std::iter;

use anyhow::{Result, bail};
use encoding_rs_io::DecodeReaderBytesBuilder;
use rayon::prelude::*;

use super::number::{self, Number, Problem};
use crate::array::{Array, Dtype, with_type};

pub const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// Whether the result depends on which row each number is in.
#[derive(Clone, Copy, PartialEq)]
pub enum Positions {
    /// A blank line may then be an empty cell, which would shift every later row.
    Matter,
    Ignored,
}

/// Reads UTF-8, or UTF-16 with a byte order mark. Without a `dtype`, the array is `i64` if every
/// line is an integer, and else `f64`.
pub fn read(
    reader: impl Read,
    dtype: Option<Dtype>,
    option: &str,
    positions: Positions,
) -> Result<Array> {
    let text = decode(reader)?;
    let pieces = split(&text);
    let all_integers = pieces.iter().all(|piece| piece.all_integers);
    let inferred = if all_integers { Dtype::I64 } else { Dtype::F64 };
    let length = pieces.iter().map(|piece| piece.length).sum();
    let mut array = Array::zeros(dtype.unwrap_or(inferred), length)?;
    let bad_line = if dtype.is_none() && !all_integers {
        parse(&pieces, array.items_mut(), number::parse_f64_keeping_integers)
    } else {
        with_type!(array.dtype(), T => parse(&pieces, array.items_mut(), <T as Number>::parse))
    };
    match bad_line {
        None if positions == Positions::Matter => refuse_gaps(&text, &pieces).map(|()| array),
        None => Ok(array),
        Some((field, problem)) => {
            let cause = explain(field, problem, array.dtype(), option);
            bail!("line {}: {} {cause}", line_number(&text, field), excerpt(field))
        }
    }
}

/// Reads a byte for each `true`, `false` or number, which is 0 for false and zero.
pub fn read_flags(reader: impl Read) -> Result<Array> {
    let text = decode(reader)?;
    let pieces = split(&text);
    let mut flags = Array::zeros(Dtype::U8, pieces.iter().map(|piece| piece.length).sum())?;
    let parse_flag = |field: &str| match field {
        _ if field.eq_ignore_ascii_case("true") => Ok(1),
        _ if field.eq_ignore_ascii_case("false") => Ok(0),
        _ => <f64 as Number>::parse(field).map(|number| u8::from(number != 0.0)),
    };
    if let Some((field, _)) = parse(&pieces, flags.items_mut(), parse_flag) {
        bail!(
            "line {}: {} is not true, false or a number",
            line_number(&text, field),
            excerpt(field)
        );
    }
    refuse_gaps(&text, &pieces)?;
    Ok(flags)
}

/// Refuses a blank line that a number follows, unless it is in a heading that has comments.
fn refuse_gaps(text: &str, pieces: &[Piece]) -> Result<()> {
    if !pieces.iter().any(|piece| piece.has_blank_line) {
        return Ok(());
    }
    let heading = || lines(text).take_while(|line| field_of(line).is_none());
    let has_comments = heading().any(|line| !line.is_empty());
    let body = lines(text).skip(if has_comments { heading().count() } else { 0 });
    let mut from_blank = body.skip_while(|line| !line.is_empty());
    match from_blank.next() {
        Some(blank) if from_blank.any(|line| field_of(line).is_some()) => bail!(
            "line {} is blank, so the later values' positions are unclear; delete the line, or \
             write the missing value",
            line_number(text, blank)
        ),
        _ => Ok(()),
    }
}

pub fn decode(reader: impl Read) -> Result<String> {
    let mut text = String::new();
    DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build(reader)
        .read_to_string(&mut text)?;
    Ok(text)
}

/// One of the parts that [`whole_lines`] gives.
struct Piece<'a> {
    text: &'a str,
    /// How many numbers it holds.
    length: usize,
    all_integers: bool,
    has_blank_line: bool,
}

/// Cuts `text` after line ends, into parts that are each worth a thread's while.
pub fn whole_lines(mut text: &str) -> Vec<&str> {
    const PIECE_BYTES: usize = 1 << 18;
    iter::from_fn(|| {
        let is_line_end = |&index: &usize| LINE_ENDS.contains(&char::from(text.as_bytes()[index]));
        let end = (PIECE_BYTES..text.len()).find(is_line_end);
        let end = end.map_or(text.len(), |end| end + line_end_len(&text[end..]));
        let piece;
        (piece, text) = text.split_at(end);
        (!piece.is_empty()).then_some(piece)
    })
    .collect()
}

fn split(text: &str) -> Vec<Piece<'_>> {
    let survey = |text| {
        let mut piece = Piece { text, length: 0, all_integers: true, has_blank_line: false };
        for line in lines(text) {
            piece.has_blank_line |= line.is_empty();
            if let Some(field) = field_of(line) {
                piece.length += 1;
                piece.all_integers = piece.all_integers && number::is_integer(field);
            }
        }
        piece
    };
    whole_lines(text).into_par_iter().map(survey).collect()
}

/// The bytes of the line end that `text` starts with, unless it is empty.
fn line_end_len(text: &str) -> usize {
    if text.starts_with("\r\n") { 2 } else { text.len().min(1) }
}

/// Each line, without the spaces around it or the separators that a spreadsheet leaves for empty
/// columns.
fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let end = text.bytes().position(|byte| LINE_ENDS.contains(&byte.into()));
        let (line, rest) = text.split_at(end.unwrap_or(text.len()));
        text = &rest[line_end_len(rest)..];
        Some(
            line.trim_end_matches(|c: char| c.is_whitespace() || c == ',' || c == ';').trim_start(),
        )
    })
}

/// A line's number, without quotes. Blank lines and comments have none.
fn field_of(line: &str) -> Option<&str> {
    // A comment's mark needs its space: a spreadsheet's #N/A is a missing number.
    let has_field = !(line.is_empty() || line == "#" || line.starts_with("# "));
    has_field
        .then(|| line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(line))
}

/// Fills `items`, or returns the first field that does not parse.
fn parse<'a, T: Number>(
    pieces: &[Piece<'a>],
    mut items: &mut [T],
    parse_field: fn(&str) -> Result<T, Problem>,
) -> Option<(&'a str, Problem)> {
    let outputs: Vec<&mut [T]> = pieces
        .iter()
        .map(|piece| items.split_off_mut(..piece.length).expect("the pieces were counted"))
        .collect();
    pieces.par_iter().zip(outputs).find_map_first(|(piece, output)| {
        for (field, item) in lines(piece.text).filter_map(field_of).zip(output) {
            match parse_field(field) {
                Ok(value) => *item = value,
                Err(problem) => return Some((field, problem)),
            }
        }
        None
    })
}

/// The line on which `field`, a slice of `text`, lies.
pub fn line_number(text: &str, field: &str) -> usize {
    let before = &text[..field.as_ptr().addr() - text.as_ptr().addr()];
    1 + before.matches(LINE_ENDS).count() - before.matches("\r\n").count()
}

pub fn excerpt(field: &str) -> String {
    match field.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &field[..end]),
        None => format!("{field:?}"),
    }
}

fn explain(field: &str, problem: Problem, dtype: Dtype, option: &str) -> String {
    match problem {
        Problem::NotWhole => format!("is not a whole number, which {dtype} needs"),
        Problem::OutOfRange => format!("does not fit {dtype}; choose another type with {option}"),
        Problem::WouldRound => format!(
            "would be rounded, because other lines make the array f64; allow it with {option} f64"
        ),
        Problem::NotANumber if field.contains(['\0', char::REPLACEMENT_CHARACTER]) => {
            "is not UTF-8 text; a binary file's name must end in .npy or .bin".into()
        }
        Problem::NotANumber if !field.is_ascii() && field.contains(char::is_numeric) => {
            "is not a number; use only ASCII digits and signs, as in -1234.5".into()
        }
        Problem::NotANumber if field.contains(|c: char| c.is_ascii_digit()) => {
            "is not a number; write one a line, as in -1234.5, without separators or units".into()
        }
        Problem::NotANumber => "is not a number".into(),
    }
}

pub fn write(array: &Array, writer: &mut dyn Write) -> Result<()> {
    with_type!(array.dtype(), T => write_items(array.items::<T>(), writer))
}

fn write_items<T: Number>(items: &[T], writer: &mut dyn Write) -> Result<()> {
    const PIECE: usize = 1 << 14;
    let print = |piece: &[T]| {
        let mut text = String::new();
        for item in piece {
            item.print(&mut text);
            text.push('\n');
        }
        text
    };
    // Batches bound the memory that the text takes.
    for batch in items.chunks(4 * PIECE * rayon::current_num_threads()) {
        for text in batch.par_chunks(PIECE).map(print).collect::<Vec<_>>() {
            writer.write_all(text.as_bytes())?;
        }
    }
    Ok(())
}
