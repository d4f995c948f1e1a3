//! `upsweep spmv`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use upsweep::Stream;
use upsweep::sparse::{self, Matrix};

use super::input::require_complete;
use crate::data::{Array, Dtype};
use crate::files::{
    self, Entry, Field, Item, MatrixFile, Output, Positions, Request, TableOptions,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// A Matrix Market file; - is standard input
    #[arg(value_name = "A")]
    matrix: PathBuf,
    /// A number for each column: a table, text, or a .npy, .bin or Matrix Market file
    #[arg(value_name = "X", default_value = "-")]
    vector: PathBuf,
    /// The type of a text or .bin X [default for text: i64 if all are integers, else f64]
    #[arg(long)]
    dtype: Option<Dtype>,
    /// A .npy, .bin or text file, which may be X [default: standard output, as text]
    #[arg(short, long, value_name = "Y")]
    output: Option<PathBuf>,
    /// The column of X to read, by its name or its number from 1
    #[arg(short, long, value_name = "COLUMN")]
    column: Option<String>,
    #[command(flatten)]
    table: TableOptions,
}

pub fn run(stream: &Stream, arguments: &Arguments) -> Result<()> {
    let Arguments { matrix, vector, dtype, output, column, table } = arguments;
    let (path, column) = (output.as_deref(), column.as_deref());
    let output = Output::open(path)?;
    ensure!(
        !(files::is_standard(matrix) && files::is_standard(vector)),
        "the matrix and the vector cannot both come from standard input"
    );
    let file = MatrixFile::open(matrix)?;
    let request = Request::new(table, Positions::Matter);
    let x = files::read_array(vector, &Request { dtype: *dtype, column, output: path, ..request })?;
    let (height, width, mut shape) = (file.height, file.width, x.shape().to_vec());
    ensure!(
        matches!(shape[..], [_] | [_, 1]),
        "the vector has shape {shape:?}, but must have one dimension or one column"
    );
    ensure!(x.len() == width, "the matrix has {width} columns, but the vector {} items", x.len());
    ensure!(!x.kind().is_time(), "the vector holds dates or durations, but must hold numbers");
    require_complete(&x, "vector")?;

    let y = match (file.field, x.dtype()) {
        (Field::Unsigned, Dtype::U64) => exact_product::<u64>(stream, file, x),
        (Field::Integer | Field::Unsigned, dtype) if !dtype.is_float() && dtype != Dtype::U64 => {
            let x = x.cast(Dtype::I64)?;
            if file.field == Field::Unsigned && x.items::<i64>().par_iter().all(|&item| item >= 0) {
                exact_product::<u64>(stream, file, x.cast(Dtype::U64)?)
            } else {
                exact_product::<i64>(stream, file, x)
            }
        }
        _ => product(stream, by_row::<f64>(file)?, height, &x.cast(Dtype::F64)?),
    }?;
    shape[0] = height;
    output.write(&y.with_shape(shape))
}

fn by_row<T: Item>(file: MatrixFile) -> Result<Vec<Entry<T>>> {
    let name = file.name.clone();
    let mut entries = file.entries::<T>().context(name)?;
    entries.par_sort_by_key(|entry| entry.row);
    Ok(entries)
}

/// The library's integers wrap, which leaves every result right that fits.
fn exact_product<T: Item + Into<i128>>(
    stream: &Stream,
    file: MatrixFile,
    x: Array,
) -> Result<Array> {
    let (height, entries, items) = (file.height, by_row::<T>(file)?, x.items::<T>());
    let overflows = |row: &&[Entry<T>]| {
        let add = |sum: i128, it: &Entry<T>| {
            sum.checked_add(i128::checked_mul(it.value.into(), items[it.column as usize].into())?)
        };
        row.iter().try_fold(0, add).and_then(T::from_integer).is_none()
    };
    match entries.par_chunk_by(|one, next| one.row == next.row).find_first(overflows) {
        Some(row) => bail!(
            "the product of row {} overflows {}; for a rounded result, give the vector as f64",
            row[0].row + 1,
            T::DTYPE
        ),
        None => product(stream, entries, height, &x),
    }
}

fn product<T: Item>(
    stream: &Stream,
    entries: Vec<Entry<T>>,
    height: usize,
    x: &Array,
) -> Result<Array> {
    let mut y = Array::zeros(x.dtype(), height)?;
    let matrix = compress(stream, entries, height, x.len())?;
    sparse::multiply(stream, &matrix, x.items::<T>(), y.items_mut::<T>())?;
    Ok(y)
}

fn compress<T: Item>(
    stream: &Stream,
    entries: Vec<Entry<T>>,
    height: usize,
    width: usize,
) -> Result<Matrix<T>> {
    let mut offsets = Array::zeros(Dtype::U64, height + 1)?;
    offsets.items_mut::<u64>().par_iter_mut().enumerate().for_each(|(row, offset)| {
        *offset = entries.partition_point(|entry| (entry.row as usize) < row) as u64;
    });
    let (columns, values): (Vec<u32>, Vec<T>) =
        entries.into_par_iter().map(|entry| (entry.column, entry.value)).unzip();
    Ok(Matrix::from_csr(stream, width, offsets.items::<u64>(), &columns, &values)?)
}
