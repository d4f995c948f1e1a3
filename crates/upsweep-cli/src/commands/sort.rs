//! `upsweep sort`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use upsweep::sort::{self, FloatOrder, Options, Order};
use upsweep::{Stream, dynamic};

use super::{Input, require_same_shape};
use crate::array::{Array, Dtype};
use crate::files::{self, Lines, Output, Positions};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// A .npy, .bin or text file, which may be the input [default: standard output, as text]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Put the greatest first
    #[arg(long)]
    descending: bool,
    /// Where NaNs go, and which floats are equal
    #[arg(long, value_name = "ORDER", default_value = "nan-greatest", conflicts_with = "lines")]
    float_order: Floats,
    /// Give the position, from 0, that each sorted item had in the input
    #[arg(long, conflicts_with = "values")]
    indices: bool,
    /// Sort the input's lines by their bytes, as `LC_ALL=C sort` does
    #[arg(long, conflicts_with_all = ["dtype", "values"])]
    lines: bool,
    /// An array to reorder along with the input
    #[arg(long, value_name = "FILE", requires = "values_out")]
    values: Option<PathBuf>,
    /// Where the reordered values go
    #[arg(long, value_name = "FILE", requires = "values")]
    values_out: Option<PathBuf>,
    /// The type of text or .bin values
    #[arg(long, value_name = "DTYPE", requires = "values")]
    values_dtype: Option<Dtype>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Floats {
    NanGreatest,
    NanLast,
    NanFirst,
    Total,
}

impl From<Floats> for FloatOrder {
    fn from(floats: Floats) -> Self {
        match floats {
            Floats::NanGreatest => Self::NanGreatest,
            Floats::NanLast => Self::NanLast,
            Floats::NanFirst => Self::NanFirst,
            Floats::Total => Self::Total,
        }
    }
}

pub fn run(stream: &Stream, arguments: &Arguments) -> Result<()> {
    let order = if arguments.descending { Order::Descending } else { Order::Ascending };
    let output = Output::open(arguments.output.as_deref())?;
    if arguments.lines {
        return sort_lines(stream, arguments, order, output);
    }
    if let Some(values) = &arguments.values {
        return sort_pairs(stream, arguments, values, order, output);
    }

    let positions = if arguments.indices { Positions::Matter } else { Positions::Ignored };
    let mut keys = arguments.input.read(positions)?;
    let options = by_row(&keys, order)?.float_order(arguments.float_order.into());
    if arguments.indices {
        let mut indices = Array::zeros(Dtype::I64, keys.len())?.with_rows(keys.rows());
        dynamic::sort_indices(stream, keys.view(), indices.view_mut(), options)?;
        output.write(&indices)
    } else {
        dynamic::sort(stream, keys.view_mut(), None, options)?;
        output.write(&keys)
    }
}

/// Sorts each row of a 2-D array by itself.
fn by_row(keys: &Array, order: Order) -> Result<Options<'static>> {
    let options = Options::new(order);
    Ok(match keys.pitched()? {
        Some(rows) => options.segments(rows),
        None => options,
    })
}

fn sort_lines(stream: &Stream, arguments: &Arguments, order: Order, output: Output) -> Result<()> {
    let lines = Lines::read(&arguments.input.path)?;
    let starts = lines.starts.items::<u64>();
    let mut indices = Array::zeros(Dtype::I64, starts.len())?;
    sort::terminated_strings(
        stream,
        &lines.bytes,
        Lines::END,
        starts,
        indices.items_mut::<u64>(),
        order,
    )?;
    if arguments.indices {
        output.write(&indices)
    } else {
        output.write_bytes(|writer| lines.write(indices.items(), writer))
    }
}

fn sort_pairs(
    stream: &Stream,
    arguments: &Arguments,
    values_path: &Path,
    order: Order,
    keys_output: Output,
) -> Result<()> {
    let values_output = Output::open(arguments.values_out.as_deref())?;
    ensure!(!keys_output.is_same_as(&values_output), "keys and values need different outputs");
    ensure!(
        !(files::is_standard(&arguments.input.path) && files::is_standard(values_path)),
        "keys and values cannot both come from standard input"
    );

    let mut keys = arguments.input.read(Positions::Matter)?;
    let options = by_row(&keys, order)?.float_order(arguments.float_order.into());
    let mut values =
        files::read(values_path, arguments.values_dtype, "--values-dtype", Positions::Matter)?;
    require_same_shape(("keys", &keys), ("values", &values))?;

    dynamic::sort(stream, keys.view_mut(), Some(values.view_mut()), options)?;
    files::write_all(vec![(keys_output, &keys), (values_output, &values)])
}
