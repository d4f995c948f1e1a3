//! Arrays and tables in files.

mod binary;
mod destination;
mod format;
mod hidden;
mod matrix_market;
mod number;
mod output;
mod packing;
mod pieces;
mod print;
mod progress;
mod source;
mod table;
mod text;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

pub use self::format::{Format, Name};
pub use self::hidden::{clean_up_on_signals, remove_hidden};
pub use self::matrix_market::{Entry, Field, Item, MatrixFile};
pub use self::output::{Output, WritePart, is_closed_pipe, publish, write_both};
pub use self::packing::Contents;
pub use self::pieces::{PIECE_ITEMS, Piece, Pieces};
pub use self::print::Report;
pub use self::source::Source;
pub use self::table::{KeyUse, Positions, Table, TableOptions};
use self::text::Text;
use crate::data::{Array, Dtype, Strings};

/// Whether `path` is `-`, which stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What is wanted of a file.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub dtype: Option<Dtype>,
    pub column: Option<&'a str>,
    /// The other columns that will be asked for.
    pub keys: &'a [&'a str],
    /// What comes before `dtype` and `column` in the names of their options, for messages.
    pub prefix: &'static str,
    /// Where the result goes.
    pub output: Option<&'a Path>,
    pub table: &'a TableOptions,
    pub positions: Positions,
}

impl<'a> Request<'a> {
    pub fn new(table: &'a TableOptions, positions: Positions) -> Self {
        Self { dtype: None, column: None, keys: &[], prefix: "--", output: None, table, positions }
    }

    /// A raw file of flags holds a byte for each.
    pub fn for_flags(&self, path: &Path) -> Self {
        Self { dtype: (Name::of(path).format == Format::Raw).then_some(Dtype::U8), ..*self }
    }

    fn names_columns(&self) -> bool {
        self.column.is_some() || !self.keys.is_empty()
    }
}

pub enum Data {
    Array(Array),
    Table(Box<Table>),
}

pub fn read_array(path: &Path, request: &Request) -> Result<Array> {
    match read(path, request)? {
        Data::Array(array) => Ok(array),
        Data::Table(table) => table.array(request),
    }
}

pub fn read(path: &Path, request: &Request) -> Result<Data> {
    let source = Source::open(path)?;
    read_source(&source, &Name::of(path), request).with_context(|| source.name.clone())
}

fn read_source(source: &Source, name: &Name, request: &Request) -> Result<Data> {
    name.require_known()?;
    let Request { dtype, prefix, .. } = *request;
    // Raw items may start with any bytes, so there only the name tells.
    let contents = source.contents(name.format != Format::Raw || name.packing.is_some())?;
    let array = if name.format == Format::Raw {
        let advice = || format!("a .bin file does not record its type; give {prefix}dtype");
        binary::read_raw(contents, dtype.with_context(advice)?)?
    } else if name.format == Format::Npy || contents.start.starts_with(binary::NPY_MAGIC) {
        binary::read_npy(contents)?
    } else {
        let text = Text::decode(contents.into_bytes()?);
        if !MatrixFile::starts(&text) {
            let table = Table::new(source.name.clone(), text, name.format, request)?;
            let loses_cells = request.keys.is_empty() && table.is_more_than_numbers(request);
            ensure!(
                !(loses_cells && request.output.is_some_and(|path| source.is_at(path))),
                "the result would replace the table, without its heading or other columns; \
                 give another output, or sort whole rows with --by"
            );
            return Ok(Data::Table(Box::new(table)));
        }
        MatrixFile::new(source.name.clone(), text)?.into_array()?
    };
    let (held, wanted) = (array.dtype(), dtype.unwrap_or(array.dtype()));
    ensure!(held == wanted, "the file holds {held}, but {prefix}dtype says {wanted}");
    if let Some(column) = request.column.or(request.keys.first().copied()) {
        bail!("the file is no table, so it has no column {column:?}");
    }
    Ok(Data::Array(array))
}

/// Reads flags as bytes, which are set unless they are zero.
pub fn read_flags(path: &Path, request: &Request) -> Result<Array> {
    match read(path, &request.for_flags(path))? {
        Data::Array(array) => array.into_flags(),
        Data::Table(table) => table.flags(request),
    }
}

pub fn read_lines(path: &Path) -> Result<Strings> {
    Ok(Strings::lines(Source::open(path)?.read_all()?))
}
