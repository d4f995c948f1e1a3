//! Scans and reductions along an axis of an array with any strides.

use pyo3::prelude::*;
use upsweep::Reduction;
use upsweep::dynamic::{self, Prefix};
use upsweep::sort::FloatOrder;

use crate::array::Array;
use crate::error::Result;
use crate::expr::built_in;
use crate::queue::Queue;

pub(super) fn register(module: &Bound<PyModule>) -> PyResult<()> {
    super::export!(module: scan_axis reduce_axis)
}

/// The reduction that NumPy's function or ufunc of this name makes.
pub(super) fn reduction(name: &str, correction: u32) -> Result<Reduction> {
    Ok(match name {
        "mean" => Reduction::Mean,
        "var" => Reduction::Variance { correction },
        "argmin" => Reduction::ArgMin(FloatOrder::NanFirst),
        "argmax" => Reduction::ArgMax(FloatOrder::NanFirst),
        "nanargmin" => Reduction::ArgMin(FloatOrder::NanLast),
        "nanargmax" => Reduction::ArgMax(FloatOrder::NanLast),
        _ => built_in(name)?.into(),
    })
}

#[pyfunction]
fn scan_axis(
    queue: &Bound<Queue>,
    input: &Array,
    axis: usize,
    output: &Array,
    operator: &str,
) -> Result {
    queue.get().run(queue.py(), |call| {
        let (from, to, options) = (input.layout()?, output.layout()?, built_in(operator)?.into());
        let (input, output) = ((call.read_extent(input)?, &from), (call.write(output)?, &to));
        Ok(dynamic::scan_axis(call.stream, Some(input), axis, output, Prefix::Inclusive, options)?)
    })
}

#[pyfunction]
#[pyo3(signature = (queue, input, axis, output, name, correction=0))]
fn reduce_axis(
    queue: &Bound<Queue>,
    input: &Array,
    axis: usize,
    output: &Array,
    name: &str,
    correction: u32,
) -> Result {
    queue.get().run(queue.py(), |call| {
        let (layout, reduction) = (input.layout()?, reduction(name, correction)?);
        let (input, output) = ((call.read_extent(input)?, &layout), call.write(output)?);
        Ok(dynamic::reduce_axis(call.stream, input, axis, output, reduction)?)
    })
}
