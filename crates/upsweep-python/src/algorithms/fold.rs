//! Scans, reductions and counts.

use pyo3::prelude::*;
use upsweep::dynamic::{self, Prefix};
use upsweep::histogram::Bins;
use upsweep::scan::Direction;
use upsweep::{extrema, reduce, scan};

use super::sort::Ordering;
use crate::array::Array;
use crate::call::Cuts;
use crate::error::Result;
use crate::expr::{Operator, Source};
use crate::queue::Queue;

pub(super) fn register(module: &Bound<PyModule>) -> PyResult<()> {
    super::export!(module: scan_items reduce_items extremum count_bins count_floats)
}

#[pyfunction(name = "scan")]
#[pyo3(signature = (queue, input, output, operator, cuts, exclusive=false, backward=false))]
fn scan_items(
    queue: &Bound<Queue>,
    input: Source,
    output: &Array,
    operator: &Operator,
    cuts: Option<Cuts>,
    exclusive: bool,
    backward: bool,
) -> Result {
    queue.get().run(queue.py(), |call| {
        let prefix = if exclusive { Prefix::Exclusive } else { Prefix::Inclusive };
        let direction = if backward { Direction::Backward } else { Direction::Forward };
        let options = scan::Options::new(operator.view()).direction(direction);
        let options = call.cut(options, &cuts, scan::Options::segments)?;
        let (stream, output) = (call.stream, operator.items(call.write(output)?)?);
        Ok(match &input {
            Source::Stored(input) => {
                dynamic::scan(stream, Some(call.read(input.get())?), output, prefix, options)
            }
            Source::Fused(input) => {
                dynamic::scan_fused(stream, &input.get().view(call)?, output, prefix, options)
            }
        }?)
    })
}

#[pyfunction(name = "reduce")]
fn reduce_items(
    queue: &Bound<Queue>,
    input: Source,
    output: &Array,
    operator: &Operator,
    cuts: Option<Cuts>,
) -> Result {
    queue.get().run(queue.py(), |call| {
        let (options, segments) = (reduce::Options::new(operator.view()), call.segments(&cuts)?);
        let (stream, output) = (call.stream, operator.items(call.write(output)?)?);
        Ok(match &input {
            Source::Stored(input) => {
                dynamic::reduce(stream, call.read(input.get())?, segments, output, options)
            }
            Source::Fused(input) => {
                dynamic::reduce_fused(stream, &input.get().view(call)?, segments, output, options)
            }
        }?)
    })
}

#[pyfunction]
fn extremum(
    queue: &Bound<Queue>,
    keys: &Array,
    indices: &Array,
    ordering: Ordering,
    cuts: Option<Cuts>,
) -> Result {
    queue.get().run(queue.py(), |call| {
        let options = extrema::Options::default().float_order(ordering.floats);
        let options = call.cut(options, &cuts, extrema::Options::segments)?;
        let (keys, indices) = (call.read(keys)?, call.write(indices)?);
        Ok(dynamic::extremum(call.stream, keys, indices, ordering.order, options)?)
    })
}

#[pyfunction]
fn count_bins(queue: &Bound<Queue>, bins: &Array, counts: &Array) -> Result {
    queue.get().run(queue.py(), |call| {
        let (bins, counts) = (call.read(bins)?, call.write(counts)?);
        Ok(dynamic::histogram(call.stream, bins, counts, Default::default())?)
    })
}

#[pyfunction]
fn count_floats(queue: &Bound<Queue>, items: &Array, edges: &Array, counts: &Array) -> Result {
    queue.get().run(queue.py(), |call| {
        let (items, bins) = (call.read(items)?, Bins::dynamic_edges(call.read(edges)?));
        let counts = call.write(counts)?;
        Ok(dynamic::float_histogram(call.stream, items, bins, counts, Default::default())?)
    })
}
