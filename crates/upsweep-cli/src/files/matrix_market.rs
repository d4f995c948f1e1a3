//! Sparse matrices in Matrix Market's coordinate format, read as SciPy's `mmread` reads them. The
//! crates for it refuse blank lines in the header, and their errors name no line.

use std::fs::File;
use std::io;
use std::ops::Neg;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayon::prelude::*;
use upsweep::sparse::{Matrix, Value};

use super::is_standard;
use super::number::{Number, Problem};
use super::text::{LINE_ENDS, decode, excerpt, line_number, whole_lines};

const MOST_SIDE: usize = Matrix::<f64>::MOST_SIDE;

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Real,
    Integer,
    /// Entries have no value, and stand for 1.
    Pattern,
}

#[derive(Clone, Copy, PartialEq)]
enum Symmetry {
    General,
    Symmetric,
    Skew,
}

/// A type that entries are read as.
pub trait Item: Value + Number + Neg<Output = Self> {
    fn from_integer(integer: i64) -> Self;
}

impl Item for i64 {
    fn from_integer(integer: i64) -> Self {
        integer
    }
}

impl Item for f64 {
    fn from_integer(integer: i64) -> Self {
        integer as f64
    }
}

/// Rows and columns count from 0.
#[derive(Clone, Copy)]
pub struct Entry<T> {
    pub row: u32,
    pub column: u32,
    pub value: T,
}

/// A file whose header has been read.
pub struct MatrixFile {
    name: String,
    text: String,
    /// Where the entries start in the text.
    body: usize,
    field: Field,
    symmetry: Symmetry,
    pub height: usize,
    pub width: usize,
    count: usize,
}

impl MatrixFile {
    pub fn open(path: &Path) -> Result<Self> {
        let (name, text) = match is_standard(path) {
            true => ("standard input".into(), decode(io::stdin().lock())),
            false => {
                (path.display().to_string(), File::open(path).map_err(Into::into).and_then(decode))
            }
        };
        text.and_then(|text| Self::with_header(name.clone(), text)).context(name)
    }

    fn with_header(name: String, text: String) -> Result<Self> {
        let banner = text.trim_start().split(LINE_ENDS).next().unwrap_or_default();
        let (field, symmetry) = parse_banner(banner)?;

        let line = data_lines(&text).next().context("the file ends before the matrix's size")?;
        let at = || format!("line {}", line_number(&text, line));
        let numbers: Option<Vec<usize>> =
            line.split_whitespace().map(|it| it.parse().ok()).collect();
        let Some(&[height, width, count]) = numbers.as_deref() else {
            bail!("{}: {} is not the numbers of rows, columns and entries", at(), excerpt(line));
        };
        ensure!(
            height.max(width) <= MOST_SIDE,
            "{}: the matrix is {height} by {width}, but a side may be at most {MOST_SIDE}",
            at()
        );
        ensure!(
            symmetry == Symmetry::General || height == width,
            "{}: the matrix is {height} by {width}, but its symmetry needs a square",
            at()
        );
        let body = line.as_ptr().addr() - text.as_ptr().addr() + line.len();
        Ok(Self { name, text, body, field, symmetry, height, width, count })
    }

    pub fn holds_integers(&self) -> bool {
        self.field == Field::Integer
    }

    /// The entries in the file's order, then the mirror images that its symmetry implies.
    pub fn entries<T: Item>(self) -> Result<Vec<Entry<T>>> {
        let mut entries = self.listed_entries().with_context(|| self.name.clone())?;
        if self.symmetry != Symmetry::General {
            let mirror = |&Entry { row, column, value }: &Entry<T>| {
                let value = if self.symmetry == Symmetry::Skew { -value } else { value };
                (row != column).then_some(Entry { row: column, column: row, value })
            };
            let images: Vec<_> = entries.par_iter().filter_map(mirror).collect();
            entries.extend(images);
        }
        Ok(entries)
    }

    fn listed_entries<T: Item>(&self) -> Result<Vec<Entry<T>>> {
        let parse_piece = |piece| -> Result<Vec<_>> {
            let at = |line| format!("line {}", line_number(&self.text, line));
            data_lines(piece).map(|line| self.parse_entry(line).with_context(|| at(line))).collect()
        };
        // All pieces are parsed, so that the error is the first in the file.
        let pieces: Vec<_> =
            whole_lines(&self.text[self.body..]).into_par_iter().map(parse_piece).collect();
        let entries = pieces.into_iter().collect::<Result<Vec<_>>>()?.concat();
        let (promised, found) = (self.count, entries.len());
        ensure!(promised == found, "the header says {promised} entries, but the file has {found}");
        Ok(entries)
    }

    fn parse_entry<T: Item>(&self, line: &str) -> Result<Entry<T>> {
        let mut words = line.split_whitespace().take_while(|word| !word.starts_with('%'));
        let words: [_; 4] = std::array::from_fn(|_| words.next());
        let (row, column, value) = match (words, self.field) {
            ([Some(row), Some(column), ..], Field::Pattern) => (row, column, 1.into()),
            ([Some(row), Some(column), Some(value), None], _) => {
                (row, column, self.parse_value(value)?)
            }
            (_, Field::Pattern) => bail!("{} is not a row and a column", excerpt(line)),
            _ => bail!("{} is not a row, a column and a value", excerpt(line)),
        };
        let index = |name, word: &str, side| match word.parse::<u32>() {
            Ok(index @ 1..) if index as usize <= side => Ok(index - 1),
            _ => Err(anyhow!("the {name} is {}, but must be from 1 to {side}", excerpt(word))),
        };
        Ok(Entry {
            row: index("row", row, self.height)?,
            column: index("column", column, self.width)?,
            value,
        })
    }

    fn parse_value<T: Item>(&self, word: &str) -> Result<T> {
        let value = match self.field {
            // The least integer is left out, because its mirror image would not fit.
            Field::Integer => match i64::parse(word) {
                Ok(i64::MIN) if self.symmetry == Symmetry::Skew => Err(Problem::OutOfRange),
                parsed => parsed.map(T::from_integer),
            },
            _ => T::parse(word),
        };
        value.map_err(|problem| match problem {
            Problem::NotWhole => {
                anyhow!("{} is not whole, but the banner says integer", excerpt(word))
            }
            Problem::NotANumber => {
                anyhow!("{} is not a number like -1234.5 or 1e-3", excerpt(word))
            }
            _ => anyhow!("{} does not fit 64 bits", excerpt(word)),
        })
    }
}

fn parse_banner(banner: &str) -> Result<(Field, Symmetry)> {
    let lowercase = banner.to_lowercase();
    let words: Vec<&str> = lowercase.split_whitespace().collect();
    let ["%%matrixmarket" | "%matrixmarket", "matrix", format, field, symmetry, ..] = words[..]
    else {
        ensure!(
            !banner.contains(char::REPLACEMENT_CHARACTER),
            "this is not text; if it is compressed, unpack it"
        );
        bail!(
            "the file starts with {}, not with a banner like \
             \"%%MatrixMarket matrix coordinate real general\"",
            excerpt(banner)
        );
    };
    ensure!(format == "coordinate", "the format is {format:?}, but only coordinate is supported");
    let field = match field {
        "real" | "double" => Field::Real,
        "integer" | "unsigned-integer" => Field::Integer,
        "pattern" => Field::Pattern,
        _ => bail!("the field is {field:?}, but must be real, integer or pattern"),
    };
    let symmetry = match symmetry {
        "general" => Symmetry::General,
        "symmetric" | "hermitian" => Symmetry::Symmetric,
        "skew-symmetric" => Symmetry::Skew,
        _ => {
            bail!("the symmetry is {symmetry:?}, but must be general, symmetric or skew-symmetric")
        }
    };
    Ok((field, symmetry))
}

/// The lines that are neither blank nor comments.
fn data_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(LINE_ENDS).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('%'))
}
