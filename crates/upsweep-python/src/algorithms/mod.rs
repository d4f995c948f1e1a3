//! The algorithms. Each takes its queue, its inputs, its outputs and then its options.

mod axis;
mod bzip2;
mod carry;
mod fold;
mod groups;
mod hash;
mod map;
mod random;
mod select;
mod solvers;
mod sort;

use pyo3::prelude::*;

/// Adds functions to a module.
macro_rules! export {
    ($module:ident: $($function:ident)*) => {{
        $($module.add_function(wrap_pyfunction!($function, $module)?)?;)*
        Ok(())
    }};
}
use export;

pub(crate) fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<bzip2::Bzip2Encoder>()?;
    module.add_class::<bzip2::Bzip2Decoder>()?;
    module.add_class::<carry::Carry>()?;
    module.add_class::<hash::Table>()?;
    module.add_class::<random::Generator>()?;
    axis::register(module)?;
    fold::register(module)?;
    groups::register(module)?;
    map::register(module)?;
    select::register(module)?;
    solvers::register(module)?;
    sort::register(module)
}
