//! Making and moving items.

use pyo3::prelude::*;
use upsweep::{dynamic, permute};

use crate::array::Array;
use crate::call::Cuts;
use crate::error::Result;
use crate::expr::Fused;
use crate::queue::Queue;

pub(super) fn register(module: &Bound<PyModule>) -> PyResult<()> {
    super::export!(module: evaluate filter fill copy gather upload download)
}

#[pyfunction]
fn evaluate(queue: &Bound<Queue>, input: &Fused, outputs: Vec<Py<Array>>) -> Result {
    queue.get().run(queue.py(), |call| {
        let outputs = outputs.iter().map(|output| call.write(output.get()));
        let outputs = outputs.collect::<Result<Vec<_>>>()?;
        Ok(dynamic::evaluate(call.stream, &input.view(call)?, outputs, Default::default())?)
    })
}

#[pyfunction]
fn filter(queue: &Bound<Queue>, input: &Fused, output: &Array, count: &Array) -> Result {
    queue.get().run(queue.py(), |call| {
        let (input, output, count) = (input.view(call)?, call.write(output)?, call.write(count)?);
        Ok(dynamic::filter(call.stream, &input, output, count, Default::default())?)
    })
}

#[pyfunction]
fn fill(queue: &Bound<Queue>, output: &Array, value: &[u8]) -> Result {
    queue
        .get()
        .run(queue.py(), |call| Ok(dynamic::fill(call.stream, call.write(output)?, None, value)?))
}

#[pyfunction]
fn copy(queue: &Bound<Queue>, input: &Array, output: &Array) -> Result {
    queue.get().run(queue.py(), |call| {
        let (from, to) = (input.layout()?, output.layout()?);
        let (input, output) = (call.read_extent(input)?, call.write_extent(output)?);
        Ok(dynamic::copy_strided(call.stream, (input, &from), (output, &to))?)
    })
}

#[pyfunction]
#[pyo3(signature = (queue, input, indices, output, cuts=None))]
fn gather(
    queue: &Bound<Queue>,
    input: &Array,
    indices: &Array,
    output: &Array,
    cuts: Option<Cuts>,
) -> Result {
    queue.get().run(queue.py(), |call| {
        let options = call.cut(permute::Options::default(), &cuts, permute::Options::segments)?;
        let (input, indices, output) =
            (call.read(input)?, call.read(indices)?, call.write(output)?);
        Ok(dynamic::gather(call.stream, input, indices, output, options)?)
    })
}

#[pyfunction]
fn upload(queue: &Bound<Queue>, items: &[u8], output: &Array) -> Result {
    queue.get().run(queue.py(), |call| Ok(call.stream.copy(items, call.write(output)?.bytes())?))
}

/// Waits for the items, and reports the bad data of the work before.
#[pyfunction]
fn download(queue: &Bound<Queue>, input: &Array) -> Result<Vec<u8>> {
    queue.get().run(queue.py(), |call| {
        let input = call.read(input)?.bytes();
        let mut items = vec![0; input.len()];
        call.stream.copy(input, &mut items)?;
        Ok(items)
    })
}
