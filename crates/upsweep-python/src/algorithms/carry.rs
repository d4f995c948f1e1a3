//! Scans and reductions in pieces. A carry never changes: each step gives the next.

use pyo3::prelude::*;
use upsweep::dynamic::{self, AnyCarry, Prefix};

use crate::array::Array;
use crate::dtype::DType;
use crate::error::Result;
use crate::expr::built_in;
use crate::queue::Queue;

#[pyclass(frozen, module = "upsweep._native")]
pub(super) struct Carry(AnyCarry);

#[pymethods]
impl Carry {
    #[new]
    fn new(
        operator: &str,
        dtype: DType,
        initial: Option<&[u8]>,
        backward: bool,
        first: u64,
    ) -> Result<Self> {
        let carry = AnyCarry::new(built_in(operator)?, dtype.element)?.starting_at(first)?;
        let carry = initial.into_iter().try_fold(carry, AnyCarry::initial)?;
        Ok(Self(if backward { carry.backward() } else { carry }))
    }

    #[staticmethod]
    fn restore(saved: &[u8]) -> Result<Self> {
        Ok(Self(AnyCarry::restore(saved)?))
    }

    fn save(&self) -> Vec<u8> {
        self.0.save()
    }

    #[getter]
    fn dtype(&self) -> &'static str {
        DType::of_number(self.0.item()).name()
    }

    fn items(&self) -> (u64, u64) {
        (self.0.items().start, self.0.items().end)
    }

    fn total(&self) -> Vec<u8> {
        self.0.total()
    }

    fn joined(&self, later: &Self) -> Result<Self> {
        let mut carry = self.0.clone();
        carry.join(&later.0)?;
        Ok(Self(carry))
    }

    /// With an `output`, it also scans.
    fn fed(
        &self,
        queue: &Bound<Queue>,
        piece: &Array,
        output: Option<&Array>,
        exclusive: bool,
    ) -> Result<Self> {
        queue.get().run(queue.py(), |call| {
            let (mut carry, piece) = (self.0.clone(), call.read(piece)?);
            let prefix = if exclusive { Prefix::Exclusive } else { Prefix::Inclusive };
            match call.write_any(output)? {
                Some(output) => {
                    dynamic::scan_piece(call.stream, &mut carry, Some(piece), output, prefix)
                }
                None => dynamic::reduce_piece(call.stream, &mut carry, piece),
            }?;
            Ok(Self(carry))
        })
    }
}
