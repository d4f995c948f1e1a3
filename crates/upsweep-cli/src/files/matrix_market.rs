//! Matrices in Matrix Market's formats, read as SciPy's `mmread` reads them. The crates for it
//! refuse blank lines in the header, and their errors name no line.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayon::prelude::*;
use upsweep::sparse::{Matrix, Value};

use super::Source;
use super::number::{Number, Problem};
use super::text::{Text, excerpt, line_number, pieces};
use crate::data::{Array, Dtype};

const LINE_ENDS: [char; 2] = ['\n', '\r'];
const MOST_SIDE: usize = Matrix::<f64>::MOST_SIDE;

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Real,
    Integer,
    Unsigned,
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
pub trait Item: Value + Number {
    const DTYPE: Dtype;

    fn from_integer(integer: i128) -> Option<Self>;

    /// Only for values whose negation fits.
    fn negated(self) -> Self;
}

impl Item for i64 {
    const DTYPE: Dtype = Dtype::I64;

    fn from_integer(integer: i128) -> Option<Self> {
        integer.try_into().ok()
    }

    fn negated(self) -> Self {
        -self
    }
}

impl Item for u64 {
    const DTYPE: Dtype = Dtype::U64;

    fn from_integer(integer: i128) -> Option<Self> {
        integer.try_into().ok()
    }

    fn negated(self) -> Self {
        self.wrapping_neg()
    }
}

impl Item for f64 {
    const DTYPE: Dtype = Dtype::F64;

    fn from_integer(integer: i128) -> Option<Self> {
        Some(integer as f64)
    }

    fn negated(self) -> Self {
        -self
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
    pub name: String,
    text: String,
    /// Where the entries start in the text.
    body: usize,
    /// Then it lists every value, column by column, without its place.
    is_dense: bool,
    pub field: Field,
    symmetry: Symmetry,
    pub height: usize,
    pub width: usize,
    count: usize,
}

impl MatrixFile {
    pub fn open(path: &Path) -> Result<Self> {
        let source = Source::open(path)?;
        Self::new(source.name.clone(), Text::decode(source.read_all()?)).context(source.name)
    }

    /// Whether `text` starts with a banner.
    pub(super) fn starts(text: &Text) -> bool {
        let start = text.bytes.trim_ascii_start();
        let word = &start[start.iter().take_while(|&&byte| byte == b'%').count()..];
        word.len() < start.len()
            && word.get(..12).is_some_and(|it| it.eq_ignore_ascii_case(b"MatrixMarket"))
    }

    pub(super) fn new(name: String, text: Text) -> Result<Self> {
        let text = String::from_utf8(text.bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        let banner = text.trim_start().split(LINE_ENDS).next().unwrap_or_default();
        let (is_dense, field, symmetry) = parse_banner(banner)?;

        let line = data_lines(&text).next().context("the file ends before the matrix's size")?;
        let at = || place_of(&text, line);
        let numbers: Option<Vec<usize>> =
            line.split_whitespace().map(|it| it.parse().ok()).collect();
        let (height, width, listed) = match (numbers.as_deref(), is_dense) {
            (Some(&[height, width, count]), false) => (height, width, Some(count)),
            (Some(&[height, width]), true) => (height, width, None),
            (_, false) => {
                bail!("{}: {} is not the numbers of rows, columns and entries", at(), excerpt(line))
            }
            (_, true) => {
                bail!("{}: {} is not the numbers of rows and columns", at(), excerpt(line))
            }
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
        let count = listed.unwrap_or(match symmetry {
            Symmetry::General => height * width,
            Symmetry::Symmetric => height * (height + 1) / 2,
            Symmetry::Skew => height * height.saturating_sub(1) / 2,
        });
        Ok(Self { name, text, body, is_dense, field, symmetry, height, width, count })
    }

    /// A file of the array format. One column gives an array of one axis.
    pub(super) fn into_array(self) -> Result<Array> {
        ensure!(self.is_dense, "a file in coordinate format is read only as spmv's matrix");
        match self.field {
            Field::Integer => self.dense::<i64>(),
            Field::Unsigned => self.dense::<u64>(),
            Field::Real | Field::Pattern => self.dense::<f64>(),
        }
    }

    fn dense<T: Item>(self) -> Result<Array> {
        let (height, width) = (self.height, self.width);
        let (entries, mut array) = (self.entries()?, Array::zeros(T::DTYPE, height * width)?);
        let items = array.items_mut::<T>();
        for Entry { row, column, value } in entries {
            items[row as usize * width + column as usize] = value;
        }
        Ok(if width == 1 { array } else { array.with_shape([height, width]) })
    }

    /// The entries in the file's order, then the mirror images that its symmetry implies.
    pub fn entries<T: Item>(self) -> Result<Vec<Entry<T>>> {
        let mut entries = self.listed_entries()?;
        if self.symmetry != Symmetry::General {
            let mirror = |&Entry { row, column, value }: &Entry<T>| {
                let value = if self.symmetry == Symmetry::Skew { value.negated() } else { value };
                (row != column).then_some(Entry { row: column, column: row, value })
            };
            let images: Vec<_> = entries.par_iter().filter_map(mirror).collect();
            entries.extend(images);
        }
        Ok(entries)
    }

    fn listed_entries<T: Item>(&self) -> Result<Vec<Entry<T>>> {
        let parse_piece = |piece: Range<usize>| -> Result<Vec<_>> {
            let parse = |line| self.parse_entry(line).with_context(|| place_of(&self.text, line));
            data_lines(&self.text[piece]).map(parse).collect()
        };
        // All pieces are parsed, so that the error is the first in the file.
        let pieces: Vec<_> =
            pieces(self.text.as_bytes(), self.body).into_par_iter().map(parse_piece).collect();
        let mut entries = pieces.into_iter().collect::<Result<Vec<_>>>()?.concat();
        let (promised, found) = (self.count, entries.len());
        ensure!(promised == found, "the header says {promised} entries, but the file has {found}");
        if self.is_dense {
            let places = (0..self.width as u32).flat_map(|column| {
                let first_row = match self.symmetry {
                    Symmetry::General => 0,
                    Symmetry::Symmetric => column,
                    Symmetry::Skew => column + 1,
                };
                (first_row..self.height as u32).map(move |row| (row, column))
            });
            entries.iter_mut().zip(places).for_each(|(it, place)| (it.row, it.column) = place);
        }
        Ok(entries)
    }

    fn parse_entry<T: Item>(&self, line: &str) -> Result<Entry<T>> {
        let mut words = line.split_whitespace().take_while(|word| !word.starts_with('%'));
        let words: [_; 4] = std::array::from_fn(|_| words.next());
        let (row, column, value) = match (words, self.field) {
            ([Some(value), None, ..], _) if self.is_dense => {
                return Ok(Entry { row: 0, column: 0, value: self.parse_value(value)? });
            }
            _ if self.is_dense => bail!("{} is not one value", excerpt(line)),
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
                parsed => parsed.map(|integer| T::from_integer(integer.into())),
            },
            Field::Unsigned => u64::parse(word).map(|integer| T::from_integer(integer.into())),
            Field::Real | Field::Pattern => T::parse(word).map(Some),
        };
        let cause = match value {
            Ok(Some(value)) => return Ok(value),
            Ok(None) => {
                "does not fit i64, which negative numbers in the vector need; give it as f64"
            }
            Err(Problem::NotWhole) => "is not whole, but the banner says integer",
            Err(Problem::NotANumber) => "is not a number like -1234.5 or 1e-3",
            Err(_) => "does not fit the banner's field in 64 bits",
        };
        bail!("{} {cause}", excerpt(word))
    }
}

/// Names the line on which `part`, a slice of `text`, lies.
fn place_of(text: &str, part: &str) -> String {
    format!("line {}", line_number(text.as_bytes(), part.as_ptr().addr() - text.as_ptr().addr()))
}

/// Gives whether the format is dense, the field and the symmetry.
fn parse_banner(banner: &str) -> Result<(bool, Field, Symmetry)> {
    let lowercase = banner.to_lowercase();
    let words: Vec<&str> = lowercase.split_whitespace().collect();
    let ["%%matrixmarket" | "%matrixmarket", "matrix", format, field, symmetry, ..] = words[..]
    else {
        bail!(
            "the file starts with {}, not with a banner like \
             \"%%MatrixMarket matrix coordinate real general\"",
            excerpt(banner)
        );
    };
    let is_dense = format == "array";
    ensure!(
        is_dense || format == "coordinate",
        "the format is {format:?}, not coordinate or array"
    );
    let field = match field {
        "real" | "double" => Field::Real,
        "integer" => Field::Integer,
        "unsigned-integer" => Field::Unsigned,
        "pattern" if !is_dense => Field::Pattern,
        _ => bail!(
            "the field is {field:?}, but must be real, integer, unsigned-integer or, with coordinates, pattern"
        ),
    };
    let symmetry = match symmetry {
        "general" => Symmetry::General,
        "symmetric" | "hermitian" => Symmetry::Symmetric,
        "skew-symmetric" => Symmetry::Skew,
        _ => {
            bail!("the symmetry is {symmetry:?}, but must be general, symmetric or skew-symmetric")
        }
    };
    ensure!(
        (field, symmetry) != (Field::Unsigned, Symmetry::Skew),
        "a skew-symmetric matrix has negative entries, so its field cannot be unsigned-integer"
    );
    Ok((is_dense, field, symmetry))
}

/// The lines that are neither blank nor comments.
fn data_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(LINE_ENDS).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('%'))
}
