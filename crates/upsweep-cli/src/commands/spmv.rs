//! `upsweep spmv`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use upsweep::Stream;
use upsweep::sparse::{self, Matrix};

use crate::array::{Array, Dtype};
use crate::files::{self, Item, MatrixFile, Output};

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
    let (file, x) = (MatrixFile::open(matrix)?, files::read(vector, *dtype, "--dtype")?);
    let (height, width, is_column) = (file.height, file.width, x.rows().is_some());
    ensure!(
        x.rows().is_none_or(|[_, columns]| columns == 1),
        "the vector has shape {:?}, but must have one dimension or one column",
        x.shape()
    );
    ensure!(x.len() == width, "the matrix has {width} columns, but the vector {} items", x.len());

    // NumPy's rule for the type that holds both.
    let y = if file.holds_integers() && x.dtype().fits_i64() {
        product::<i64>(stream, file, &x.into_i64()?)
    } else {
        product::<f64>(stream, file, &x.into_f64()?)
    }?;
    output.write(&y.with_rows(is_column.then_some([height, 1])))
}

fn product<T: Item>(stream: &Stream, file: MatrixFile, x: &Array) -> Result<Array> {
    let mut y = Array::zeros(x.dtype(), file.height)?;
    let matrix = compress::<T>(stream, file)?;
    sparse::multiply(stream, &matrix, x.items::<T>(), y.items_mut::<T>())?;
    Ok(y)
}

fn compress<T: Item>(stream: &Stream, file: MatrixFile) -> Result<Matrix<T>> {
    let (mut offsets, width) = (Array::zeros(Dtype::U64, file.height + 1)?, file.width);
    let mut entries = file.entries::<T>()?;
    entries.par_sort_by_key(|entry| entry.row);
    offsets.items_mut::<u64>().par_iter_mut().enumerate().for_each(|(row, offset)| {
        *offset = entries.partition_point(|entry| (entry.row as usize) < row) as u64;
    });
    let (columns, values): (Vec<u32>, Vec<T>) =
        entries.into_par_iter().map(|entry| (entry.column, entry.value)).unzip();
    Ok(Matrix::from_csr(stream, width, offsets.items::<u64>(), &columns, &values)?)
}
