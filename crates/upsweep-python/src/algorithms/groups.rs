//! Reductions by index, distinct keys, and sorts by several columns.

use pyo3::prelude::*;
use upsweep::columns::Column;
use upsweep::dynamic;
use upsweep::group::{self, Groups};
use upsweep::unique::Outputs;

use super::axis::reduction;
use super::sort::Ordering;
use crate::array::Array;
use crate::call::Call;
use crate::error::Result;
use crate::queue::Queue;

pub(super) fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("MOST_COLUMNS", upsweep::columns::MOST_COLUMNS)?;
    super::export!(module: reduce_groups sort_by_columns unique contains)
}

type Columns = Vec<(Py<Array>, Ordering)>;

fn read_columns<'c>(call: &'c Call, columns: &'c Columns) -> Result<Vec<Column<'c>>> {
    let column = |(keys, by): &'c (Py<Array>, Ordering)| {
        Ok(Column::dynamic(call.read(keys.get())?).order(by.order).float_order(by.floats))
    };
    columns.iter().map(column).collect()
}

/// Values and output have a row for each index of their first axis.
#[pyfunction]
fn reduce_groups(
    queue: &Bound<Queue>,
    indices: &Array,
    values: &Array,
    output: &Array,
    name: &str,
    onto_output: bool,
) -> Result {
    let width = output.shape.iter().skip(1).product();
    let options = group::Options::new(reduction(name, 0)?).width(width);
    let options = if onto_output { options.onto_output() } else { options };
    queue.get().run(queue.py(), |call| {
        let groups = Groups::dynamic_indices(call.read(indices)?, None);
        let (values, output) = (call.read(values)?, call.write(output)?);
        Ok(dynamic::reduce_groups(call.stream, groups, values, output, options)?)
    })
}

#[pyfunction]
fn sort_by_columns(queue: &Bound<Queue>, columns: Columns, indices: &Array) -> Result {
    queue.get().run(queue.py(), |call| {
        let (columns, indices) = (read_columns(call, &columns)?, call.write(indices)?);
        Ok(dynamic::sort_by_columns(call.stream, &columns, indices, Default::default())?)
    })
}

#[pyfunction]
#[pyo3(signature = (queue, columns, count, keys=None, firsts=None, inverse=None, counts=None))]
fn unique(
    queue: &Bound<Queue>,
    columns: Columns,
    count: &Array,
    keys: Option<&Array>,
    firsts: Option<&Array>,
    inverse: Option<&Array>,
    counts: Option<&Array>,
) -> Result {
    queue.get().run(queue.py(), |call| {
        let mut outputs = Outputs::default();
        (outputs.keys, outputs.firsts) = (call.write_any(keys)?, call.write_any(firsts)?);
        (outputs.inverse, outputs.counts) = (call.write_any(inverse)?, call.write_any(counts)?);
        let (columns, count) = (read_columns(call, &columns)?, call.write(count)?);
        Ok(dynamic::unique(call.stream, &columns, outputs, count, Default::default())?)
    })
}

#[pyfunction]
fn contains(queue: &Bound<Queue>, keys: &Array, items: &Array, flags: &Array) -> Result {
    queue.get().run(queue.py(), |call| {
        let (keys, items, flags) = (call.read(keys)?, call.read(items)?, call.write(flags)?);
        Ok(dynamic::contains(call.stream, keys, items, flags, Default::default())?)
    })
}
