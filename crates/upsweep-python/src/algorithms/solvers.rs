//! Sparse products and tridiagonal systems.

use pyo3::prelude::*;
use upsweep::Pitched;
use upsweep::dynamic::{self, AnyMatrix};

use crate::array::Array;
use crate::error::Result;
use crate::queue::Queue;

pub(super) fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Matrix>()?;
    super::export!(module: solve_tridiagonal)
}

#[pyclass(frozen, module = "upsweep._native")]
struct Matrix(AnyMatrix);

#[pymethods]
impl Matrix {
    #[new]
    fn new(
        queue: &Bound<Queue>,
        width: usize,
        offsets: &Array,
        columns: &Array,
        values: &Array,
    ) -> Result<Self> {
        queue.get().run(queue.py(), |call| {
            let (offsets, columns) = (call.read(offsets)?, call.read(columns)?);
            Ok(Self(AnyMatrix::from_csr(call.stream, width, offsets, columns, call.read(values)?)?))
        })
    }

    fn multiply(&self, queue: &Bound<Queue>, x: &Array, y: &Array) -> Result {
        queue.get().run(queue.py(), |call| {
            Ok(self.0.multiply_add(call.stream, None, call.read(x)?, None, call.write(y)?)?)
        })
    }
}

#[pyfunction]
fn solve_tridiagonal(
    queue: &Bound<Queue>,
    inputs: [Py<Array>; 4],
    x: &Array,
    systems: (usize, usize),
) -> Result {
    queue.get().run(queue.py(), |call| {
        let [lower, diagonal, upper, right] = inputs.each_ref().map(|it| call.read(it.get()));
        let (inputs, (height, width)) = ([lower?, diagonal?, upper?, right?], systems);
        let options = Pitched::dense(width, height)?.into();
        Ok(dynamic::solve_tridiagonal(call.stream, inputs, call.write(x)?, options)?)
    })
}
