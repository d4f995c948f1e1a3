//! `upsweep sort`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use upsweep::sort::{FloatOrder, Order};
use upsweep::{Stream, dynamic};

use super::input::{Axis, Companion, Input};
use super::keys::{Key, SortedRows};
use crate::data::{Dtype, order};
use crate::files::{self, Output, Positions};

#[derive(clap::Args)]
pub struct Arguments {
    /// Sort a table's whole rows by this column; repeat it to break ties
    #[arg(long, value_name = "COLUMN[:asc|:desc][:text]")]
    #[arg(conflicts_with_all = ["column", "dtype", "axis", "lines", "values"])]
    by: Vec<Key>,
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
    #[arg(long, conflicts_with_all = ["dtype", "column", "axis", "values", "TableOptions"])]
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
    /// The column of the values' file to read
    #[arg(long, value_name = "COLUMN", requires = "values")]
    values_column: Option<String>,
    #[command(flatten)]
    axis: Axis,
    #[command(flatten)]
    pub input: Input,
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
    let Arguments { indices, by, axis, input, .. } = arguments;
    let order = if arguments.descending { Order::Descending } else { Order::Ascending };
    let floats = arguments.float_order.into();
    let output = arguments.input.open_output()?;
    if !by.is_empty() {
        return SortedRows::new(stream, (input, by), (order, floats), *indices)?.write(output);
    }
    if arguments.lines {
        return sort_lines(stream, arguments, order, output);
    }
    if let Some(values) = &arguments.values {
        return sort_pairs(stream, arguments, values, order, output);
    }

    let mut keys = axis.to_rows(input.read(Positions::matter_if(*indices))?)?;
    if *indices || keys.missing().is_some() {
        let positions = order::of_items(stream, &keys, order, floats)?;
        keys = if *indices { positions } else { keys.take(&positions)? };
    } else {
        let options = order::by_row(&keys, order, floats)?;
        dynamic::sort(stream, keys.view_mut(), None, options)?;
    }
    output.write(&axis.back(keys)?)
}

fn sort_lines(stream: &Stream, arguments: &Arguments, order: Order, output: Output) -> Result<()> {
    let lines = files::read_lines(&arguments.input.path)?;
    let positions = lines.sorted_positions(stream, order)?;
    if arguments.indices {
        return output.write(&positions);
    }
    let positions = positions.items::<u64>();
    let line = |index: usize| lines.get(positions[index] as usize);
    files::publish([output.fill_lines(lines.len(), line)?])
}

fn sort_pairs(
    stream: &Stream,
    arguments: &Arguments,
    path: &Path,
    order: Order,
    keys_output: Output,
) -> Result<()> {
    let Arguments { values_dtype: dtype, ref axis, ref input, .. } = *arguments;
    let values_output = Output::open(arguments.values_out.as_deref())?;
    ensure!(!keys_output.is_same_as(&values_output), "keys and values need different outputs");
    let column = arguments.values_column.as_deref();
    let values = Companion {
        name: "values",
        path,
        dtype,
        column,
        prefix: "--values-",
        output: arguments.values_out.as_deref(),
    };
    let (keys, values) = input.read_pair("keys", values, files::read_array)?;

    let (mut keys, mut values) = (axis.to_rows(keys)?, axis.to_rows(values)?);
    let floats = arguments.float_order.into();
    if keys.missing().or(values.missing()).is_some() {
        let positions = order::of_items(stream, &keys, order, floats)?;
        (keys, values) = (keys.take(&positions)?, values.take(&positions)?);
    } else {
        let options = order::by_row(&keys, order, floats)?;
        dynamic::sort(stream, keys.view_mut(), Some(values.view_mut()), options)?;
    }
    let (keys, values) = (axis.back(keys)?, axis.back(values)?);
    files::write_both((keys_output, |output: Output| output.fill(&keys)), (values_output, &values))
}
