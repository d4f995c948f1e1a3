//! The types of items, under NumPy's names.

use dlpark::ffi::{DLDataType, DLDataTypeCode as Code};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyString;
use upsweep::ElementType as Element;
use upsweep::dynamic::ItemType;
use upsweep::dynamic::expr::Type;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct DType {
    name: &'static str,
    /// How an array holds it.
    pub element: Element,
    code: Code,
}

const ALL: [DType; 13] = [
    DType { name: "float32", element: Element::F32, code: Code::FLOAT },
    DType { name: "int64", element: Element::I64, code: Code::INT },
    DType { name: "float64", element: Element::F64, code: Code::FLOAT },
    DType { name: "int32", element: Element::I32, code: Code::INT },
    DType { name: "bfloat16", element: Element::BF16, code: Code::BFLOAT },
    DType { name: "float16", element: Element::F16, code: Code::FLOAT },
    DType { name: "bool", element: Element::U8, code: Code::BOOL },
    DType { name: "int8", element: Element::I8, code: Code::INT },
    DType { name: "int16", element: Element::I16, code: Code::INT },
    DType { name: "uint8", element: Element::U8, code: Code::UINT },
    DType { name: "uint16", element: Element::U16, code: Code::UINT },
    DType { name: "uint32", element: Element::U32, code: Code::UINT },
    DType { name: "uint64", element: Element::U64, code: Code::UINT },
];

impl DType {
    pub(crate) fn of_dlpack(given: DLDataType) -> PyResult<Self> {
        let is_it = |it: &Self| it.code == given.code && it.size() * 8 == usize::from(given.bits);
        let known = ALL.into_iter().find(is_it).filter(|_| given.lanes == 1);
        known.ok_or_else(|| PyTypeError::new_err(format!("Upsweep does not take {given:?}")))
    }

    pub(crate) fn of_number(item: ItemType) -> Self {
        let is_it = |it: &Self| item == it.element.into() && it.code != Code::BOOL;
        ALL.into_iter().find(is_it).expect("all numbers are listed")
    }

    pub(crate) fn name(self) -> &'static str {
        self.name
    }

    /// The name, as a string that Python has already hashed.
    pub(crate) fn interned(self, py: Python) -> Py<PyString> {
        static NAMES: PyOnceLock<[Py<PyString>; ALL.len()]> = PyOnceLock::new();
        let names = NAMES.get_or_init(py, || ALL.map(|it| PyString::intern(py, it.name).unbind()));
        let is_it = |it: &Self| (it.element, it.code) == (self.element, self.code);
        names[ALL.iter().position(is_it).expect("all types are listed")].clone_ref(py)
    }

    pub(crate) fn size(self) -> usize {
        self.element.size()
    }

    /// The type of an item in an expression.
    pub(crate) fn traced(self) -> Type {
        if self.code == Code::BOOL { Type::Bool } else { self.element.into() }
    }
}

impl FromPyObject<'_, '_> for DType {
    type Error = PyErr;

    fn extract(name: Borrowed<PyAny>) -> PyResult<Self> {
        let name: &str = name.extract()?;
        let known = ALL.into_iter().find(|it| it.name == name);
        known.ok_or_else(|| PyTypeError::new_err(format!("Upsweep does not take {name}")))
    }
}
