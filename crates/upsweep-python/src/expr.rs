//! Expressions and operators.

use pyo3::prelude::*;
use upsweep::Op;
use upsweep::dynamic::expr::{self, AnyArgument, AnyFunc, AnyFused, Operation, Position, Value};
use upsweep::dynamic::{AnyOp, AnyView, AnyViewMut, ItemType};

use crate::array::Array;
use crate::call::Call;
use crate::dtype::DType;
use crate::error::{Failure, Result, choice};

/// An expression in the making. Its values go by number.
#[pyclass(module = "upsweep._native")]
#[derive(Default)]
pub(crate) struct Builder(expr::Builder);

fn values(numbers: Vec<u32>) -> Vec<Value> {
    numbers.into_iter().map(Value).collect()
}

#[pymethods]
impl Builder {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn input(&mut self, dtype: DType, lanes: usize) -> Result<Vec<u32>> {
        Ok(self.0.input(dtype.traced(), lanes)?.into_iter().map(|value| value.0).collect())
    }

    fn parameter(&mut self, dtype: DType, bits: u64) -> Result<u32> {
        Ok(self.0.parameter(dtype.traced(), bits)?.0)
    }

    fn position(&mut self, position: &str, dtype: DType) -> Result<u32> {
        let known =
            [("index", Position::Index), ("row", Position::Row), ("column", Position::Column)];
        Ok(self.0.position(choice("position", position, &known)?, dtype.traced())?.0)
    }

    fn apply(&mut self, operation: &str, operands: Vec<u32>) -> Result<u32> {
        let unknown = || Failure::invalid(format!("there is no operation {operation}"));
        Ok(self.0.apply(Operation::named(operation).ok_or_else(unknown)?, &values(operands))?.0)
    }

    fn cast(&mut self, value: u32, dtype: DType) -> Result<u32> {
        Ok(self.0.cast(Value(value), dtype.traced())?.0)
    }

    fn output(&mut self, lanes: Vec<u32>) -> Result {
        Ok(self.0.output(&values(lanes))?)
    }

    /// Gives each input its array, and says whether that has an item for each index, row, or for all.
    fn bind(&self, arrays: Vec<(Py<Array>, String)>, len: usize, width: usize) -> Result<Fused> {
        let known = [
            ("item", Access::Item),
            ("lanes", Access::Lanes),
            ("row", Access::Row),
            ("all", Access::All),
        ];
        let arrays = arrays.into_iter().map(|(it, by)| Ok((it, choice("access", &by, &known)?)));
        let arrays = arrays.collect::<Result<_>>()?;
        Ok(Fused { function: AnyFunc::new(&self.0)?, arrays, len, width })
    }

    fn operator(&self, identity: Vec<u8>) -> Result<Operator> {
        Ok(Operator(Combine::Traced { function: AnyFunc::new(&self.0)?, identity }))
    }
}

#[derive(Clone, Copy)]
enum Access {
    Item,
    /// An item is all the numbers along the last axis.
    Lanes,
    Row,
    All,
}

/// An expression with its arrays.
#[pyclass(frozen, module = "upsweep._native")]
pub(crate) struct Fused {
    function: AnyFunc,
    arrays: Vec<(Py<Array>, Access)>,
    len: usize,
    width: usize,
}

impl Fused {
    pub(crate) fn view<'c>(&'c self, call: &'c Call) -> Result<AnyFused<'c>> {
        let arguments = self.arrays.iter().map(|(array, access)| {
            let (array, mut view) = (array.get(), call.read(array.get())?);
            if let (Access::Lanes, Some(&lanes @ 2..)) = (access, array.shape.last()) {
                let size = array.dtype.size();
                view = AnyView::from_bytes(view.bytes(), ItemType::plain(lanes * size, size)?)?;
            }
            Ok(match access {
                Access::Item | Access::Lanes => AnyArgument::Array(view),
                Access::Row => AnyArgument::PerRow(view),
                Access::All => AnyArgument::Scalar(view),
            })
        });
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        Ok(self.function.of(arguments).in_rows_of(self.width).with_len(self.len))
    }
}

/// The items that a scan or a reduction takes.
pub(crate) enum Source {
    Stored(Py<Array>),
    Fused(Py<Fused>),
}

impl FromPyObject<'_, '_> for Source {
    type Error = PyErr;

    fn extract(given: Borrowed<PyAny>) -> PyResult<Self> {
        Ok(match given.cast::<Array>() {
            Ok(array) => Self::Stored(array.to_owned().unbind()),
            Err(_) => Self::Fused(given.cast::<Fused>()?.to_owned().unbind()),
        })
    }
}

/// The operator that does what NumPy's ufunc of this name does.
pub(crate) fn built_in(name: &str) -> Result<Op> {
    let known = [
        ("add", Op::Add),
        ("multiply", Op::Mul),
        ("fmin", Op::Min),
        ("fmax", Op::Max),
        ("minimum", Op::MinOrNan),
        ("maximum", Op::MaxOrNan),
    ];
    choice("the operator", name, &known)
}

#[pyclass(frozen, module = "upsweep._native")]
pub(crate) struct Operator(Combine);

enum Combine {
    BuiltIn(Op),
    Traced { function: AnyFunc, identity: Vec<u8> },
}

#[pymethods]
impl Operator {
    #[new]
    fn new(name: &str) -> Result<Self> {
        Ok(Self(Combine::BuiltIn(built_in(name)?)))
    }
}

impl Operator {
    pub(crate) fn view(&self) -> AnyOp<'_> {
        match &self.0 {
            Combine::BuiltIn(op) => AnyOp::BuiltIn(*op),
            Combine::Traced { function, identity } => {
                AnyOp::Custom { function: function.into(), identity }
            }
        }
    }

    /// The same memory as items of this operator, which may be several numbers each.
    pub(crate) fn items<'a>(&self, numbers: AnyViewMut<'a>) -> Result<AnyViewMut<'a>> {
        let size = numbers.item().size();
        Ok(match &self.0 {
            Combine::Traced { identity, .. } if identity.len() > size => {
                AnyViewMut::from_bytes(numbers.bytes(), ItemType::plain(identity.len(), size)?)?
            }
            _ => numbers,
        })
    }
}
