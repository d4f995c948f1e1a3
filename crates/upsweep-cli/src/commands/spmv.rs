//! `upsweep spmv`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;
use upsweep::Stream;
use upsweep::sparse::{self, Matrix};

use crate::array::{Array, Dtype};
use crate::files::{self, Entry, Item, MatrixFile, Output, Positions};

#[derive(clap::Args)]
pub struct Arguments {
    /// A Matrix Market file in coordinate format; - is standard input
    #[arg(value_name = "A")]
    matrix: PathBuf,
    /// A number for each column: a .npy file, a raw .bin file, or text; - is standard input
    #[arg(value_name = "X")]
    vector: PathBuf,
    /// The type of a text or .bin X [default for text: i64 if all are integers, else f64]
    #[arg(long)]
    dtype: Option<Dtype>,
    /// A .npy, .bin or text file, which may be X [default: standard output, as text]
    #[arg(short, long, value_name = "Y")]
    output: Option<PathBuf>,
}

pub fn run(stream: &Stream, arguments: &Arguments) -> Result<()> {
    let Arguments { matrix, vector, dtype, output } = arguments;
    let output = Output::open(output.as_deref())?;
    ensure!(
        !(files::is_standard(matrix) && files::is_standard(vector)),
        "the matrix and the vector cannot both come from standard input"
    );
    let file = MatrixFile::open(matrix)?;
    let x = files::read(vector, *dtype, "--dtype", Positions::Matter)?;
    let (height, width, is_column) = (file.height, file.width, x.rows().is_some());
    ensure!(
        x.rows().is_none_or(|[_, columns]| columns == 1),
        "the vector has shape {:?}, but must have one dimension or one column",
        x.shape()
    );
    ensure!(x.len() == width, "the matrix has {width} columns, but the vector {} items", x.len());

    // NumPy's rule for the type that holds both.
    let y = if file.holds_integers() && x.dtype().fits_i64() {
        let (entries, x) = (by_row(file)?, x.cast(Dtype::I64)?);
        refuse_overflow(&entries, x.items())?;
        product(stream, entries, height, &x)
    } else {
        product(stream, by_row::<f64>(file)?, height, &x.cast(Dtype::F64)?)
    }?;
    output.write(&y.with_rows(is_column.then_some([height, 1])))
}

fn by_row<T: Item>(file: MatrixFile) -> Result<Vec<Entry<T>>> {
    let mut entries = file.entries::<T>()?;
    entries.par_sort_by_key(|entry| entry.row);
    Ok(entries)
}

/// The library's integers wrap, which leaves every result right that fits.
fn refuse_overflow(entries: &[Entry<i64>], x: &[i64]) -> Result<()> {
    let overflows = |row: &&[Entry<i64>]| {
        let term = |it: &Entry<i64>| i128::from(it.value) * i128::from(x[it.column as usize]);
        let sum = row.iter().map(term).try_fold(0, i128::checked_add);
        sum.is_none_or(|sum| i64::try_from(sum).is_err())
    };
    match entries.par_chunk_by(|one, next| one.row == next.row).find_first(overflows) {
        Some(row) => bail!(
            "the product of row {} overflows i64; for a rounded result, give the vector as f64",
            row[0].row + 1
        ),
        None => Ok(()),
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
