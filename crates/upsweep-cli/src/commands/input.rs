//! The arguments that say which array to read, and where the result goes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::data::{Array, Dtype};
use crate::files::{self, Output, Pieces, Positions, Request, TableOptions};

#[derive(clap::Args)]
pub struct Input {
    /// A table, numbers as text, a .npy file or a raw .bin file, perhaps as .gz or .bz2
    #[arg(value_name = "IN", default_value = "-")]
    pub path: PathBuf,
    /// A .npy, .bin, .csv, .tsv or text file, which may be the input [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The type of text or .bin input [default for text: i64 if all are integers, else f64]
    #[arg(long)]
    pub dtype: Option<Dtype>,
    /// The column to read, by its name or its number from 1
    #[arg(short, long, value_name = "COLUMN")]
    pub column: Option<String>,
    #[command(flatten)]
    pub table: TableOptions,
}

impl Input {
    pub fn open_output(&self) -> Result<Output> {
        let output = Output::open(self.output.as_deref())?;
        // The user may be typing there.
        if files::is_standard(&self.path) { Ok(output) } else { output.with_spinner() }
    }

    /// The array in pieces, unless it must be read whole.
    pub fn pieces(&self, axis: &Axis) -> Option<Pieces> {
        let is_last = |it: &Pieces| axis.axis == -1 || axis.axis + 1 == it.shape().len() as isize;
        Pieces::open(&self.path, &self.request(Positions::Matter)).filter(is_last)
    }

    pub fn request(&self, positions: Positions) -> Request<'_> {
        Request {
            dtype: self.dtype,
            column: self.column.as_deref(),
            output: self.output.as_deref(),
            ..Request::new(&self.table, positions)
        }
    }

    pub fn read(&self, positions: Positions) -> Result<Array> {
        files::read_array(&self.path, &self.request(positions))
    }

    /// Reads the input and a second array of its shape, with `read_other`.
    pub fn read_pair(
        &self,
        name: &str,
        other: Companion,
        read_other: fn(&Path, &Request) -> Result<Array>,
    ) -> Result<(Array, Array)> {
        let other_name = other.name;
        ensure!(
            !(files::is_standard(&self.path) && files::is_standard(other.path)),
            "{name} and {other_name} cannot both come from standard input"
        );
        // The options for tables apply to the second file only if it is named as one.
        let plain = TableOptions::default();
        let table = if other.column.is_some() { &self.table } else { &plain };
        let Companion { dtype, column, prefix, output, .. } = other;
        let request =
            Request { dtype, column, prefix, output, ..Request::new(table, Positions::Matter) };
        let (array, other) = (self.read(Positions::Matter)?, read_other(other.path, &request)?);

        let (count, other_count) = (array.len(), other.len());
        ensure!(count == other_count, "there are {count} {name} but {other_count} {other_name}");
        let (shape, other_shape) = (array.shape(), other.shape());
        ensure!(
            shape == other_shape,
            "the {name} have shape {shape:?} but the {other_name} {other_shape:?}"
        );
        Ok((array, other))
    }

    /// Reads the input, and a flag for each of its items.
    pub fn read_flagged(
        &self,
        path: &Path,
        column: Option<&str>,
        prefix: &'static str,
    ) -> Result<(Array, Array)> {
        let flags = Companion {
            name: "flags",
            path,
            dtype: None,
            column,
            prefix,
            output: self.output.as_deref(),
        };
        let (items, flags) = self.read_pair("items", flags, files::read_flags)?;
        require_complete(&flags, "flags")?;
        Ok((items, flags))
    }
}

/// A file with a value for each of the input's items.
pub struct Companion<'a> {
    /// What a message calls those values.
    pub name: &'a str,
    pub path: &'a Path,
    pub dtype: Option<Dtype>,
    pub column: Option<&'a str>,
    /// This and the next are as in a [`Request`].
    pub prefix: &'static str,
    pub output: Option<&'a Path>,
}

pub fn require_complete(array: &Array, name: &str) -> Result<()> {
    require_complete_from(0, array, name)
}

/// The same for a piece of an array, which starts at item `start`.
pub fn require_complete_from(start: usize, array: &Array, name: &str) -> Result<()> {
    let first = array.missing().and_then(|missing| missing.iter().position(|&is| is));
    first.map_or(Ok(()), |index| {
        bail!("value {} of the {name} is missing, but each is needed", start + index + 1)
    })
}

#[derive(clap::Args)]
pub struct Axis {
    /// The axis to work along, from 0, or from -1 for the last
    #[arg(long, value_name = "N", default_value_t = -1, allow_hyphen_values = true)]
    axis: isize,
}

impl Axis {
    fn within(&self, array: &Array) -> Result<(usize, usize)> {
        let (axis, count) = (self.axis, array.shape().len());
        let from_start =
            if axis < 0 { count.checked_add_signed(axis) } else { Some(axis as usize) };
        let from_start = from_start.filter(|&axis| axis < count);
        let advice = || format!("--axis is {axis}, but the array's shape is {:?}", array.shape());
        Ok((from_start.with_context(advice)?, count))
    }

    /// Moves the axis last, so that rows run along it.
    pub fn to_rows(&self, array: Array) -> Result<Array> {
        let (axis, _) = self.within(&array)?;
        array.rotate_axes(axis, axis + 1)
    }

    pub fn back(&self, array: Array) -> Result<Array> {
        let (axis, count) = self.within(&array)?;
        array.rotate_axes(axis, count - 1)
    }
}
