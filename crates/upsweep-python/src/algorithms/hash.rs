//! Hash tables.

use pyo3::prelude::*;
use upsweep::dynamic::AnyTable;
use upsweep::hash::{Lookup, Options};

use crate::array::Array;
use crate::error::{Failure, Result};
use crate::queue::Queue;

#[pyclass(frozen, module = "upsweep._native")]
pub(super) struct Table(AnyTable);

#[pymethods]
impl Table {
    #[new]
    fn new(
        queue: &Bound<Queue>,
        keys: &Array,
        values: &Array,
        space: f64,
        keeps_all: bool,
    ) -> Result<Self> {
        queue.get().run(queue.py(), |call| {
            let build = if keeps_all { AnyTable::multi } else { AnyTable::new };
            let options = Options::default().space(space);
            Ok(Self(build(call.stream, call.read(keys)?, call.read(values)?, options)?))
        })
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn lookup(
        &self,
        queue: &Bound<Queue>,
        keys: &Array,
        values: &Array,
        found: Option<&Array>,
        missing: &[u8],
    ) -> Result {
        queue.get().run(queue.py(), |call| {
            let found = call.write_any(found)?.map(|found| found.bytes());
            let options = found.into_iter().fold(Lookup::new(missing), Lookup::found);
            Ok(self.0.lookup(call.stream, call.read(keys)?, call.write(values)?, options)?)
        })
    }

    fn copy_contents(&self, queue: &Bound<Queue>, output: &Array) -> Result {
        let contents = self.0.contents().ok_or_else(|| Failure::invalid("it has no contents"))?;
        queue.get().run(queue.py(), |call| {
            Ok(call.stream.copy(contents.bytes(), call.write(output)?.bytes())?)
        })
    }
}
