//! `upsweep._native`: the entries of `upsweep::dynamic`, on arrays that arrive by DLPack.
//!
//! Each function checks its arrays, lets go of the GIL and makes one call. Axes, result types and
//! allocation are the business of the package in `python/upsweep`, whose `_native.pyi` lists all this.

mod algorithms;
mod array;
mod call;
mod dtype;
mod error;
mod expr;
mod queue;
mod scratch;

use std::path::PathBuf;

use pyo3::prelude::*;

#[pyfunction]
fn look_for_nvrtc_in(folders: Vec<PathBuf>) {
    upsweep_cuda::Nvrtc::look_first_in(folders);
}

#[pymodule(name = "_native")]
fn native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(look_for_nvrtc_in, module)?)?;
    module.add_class::<array::Array>()?;
    module.add_class::<queue::Queue>()?;
    module.add_class::<expr::Builder>()?;
    module.add_class::<expr::Fused>()?;
    module.add_class::<expr::Operator>()?;
    algorithms::register(module)
}
