//! The types of arrays' items.

use std::alloc::Layout;

use upsweep::ElementType;

use crate::status::{Failure, Result};

/// The type of an array's items: one of the numbers below, or `UPSWEEP_BYTES(n)`.
///
/// *Indices* (also offsets and counts) are integers of 32 or 64 bits, and *flags* integers of 8 or
/// 32 bits; both are taken as unsigned. *Items*, which are only moved, are any type of 1, 2, 4, 8 or
/// 16 bytes. *Records*, which an `upsweep_function` sees, may also have 12, 24 or 32.
pub type upsweep_type = u32;
/// `int8_t`
pub const UPSWEEP_I8: upsweep_type = 1;
/// `uint8_t`
pub const UPSWEEP_U8: upsweep_type = 2;
/// `int16_t`
pub const UPSWEEP_I16: upsweep_type = 3;
/// `uint16_t`
pub const UPSWEEP_U16: upsweep_type = 4;
/// `int32_t`
pub const UPSWEEP_I32: upsweep_type = 5;
/// `uint32_t`
pub const UPSWEEP_U32: upsweep_type = 6;
/// `int64_t`
pub const UPSWEEP_I64: upsweep_type = 7;
/// `uint64_t`
pub const UPSWEEP_U64: upsweep_type = 8;
/// IEEE half precision
pub const UPSWEEP_F16: upsweep_type = 9;
/// bfloat16
pub const UPSWEEP_BF16: upsweep_type = 10;
/// `float`
pub const UPSWEEP_F32: upsweep_type = 11;
/// `double`
pub const UPSWEEP_F64: upsweep_type = 12;

/// What `UPSWEEP_BYTES` adds to its argument.
const BYTES: upsweep_type = 0x100;
const MOST_BYTES: upsweep_type = 128;
const MOST_ALIGNMENT: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Type {
    Element(ElementType),
    Bytes(usize),
}

impl Type {
    pub(crate) fn new(argument: &str, code: upsweep_type) -> Result<Self> {
        Ok(Self::Element(match code {
            UPSWEEP_I8 => ElementType::I8,
            UPSWEEP_U8 => ElementType::U8,
            UPSWEEP_I16 => ElementType::I16,
            UPSWEEP_U16 => ElementType::U16,
            UPSWEEP_I32 => ElementType::I32,
            UPSWEEP_U32 => ElementType::U32,
            UPSWEEP_I64 => ElementType::I64,
            UPSWEEP_U64 => ElementType::U64,
            UPSWEEP_F16 => ElementType::F16,
            UPSWEEP_BF16 => ElementType::BF16,
            UPSWEEP_F32 => ElementType::F32,
            UPSWEEP_F64 => ElementType::F64,
            _ if code > BYTES && code <= BYTES + MOST_BYTES => {
                return Ok(Self::Bytes((code - BYTES) as usize));
            }
            _ => return Err(Failure::invalid(argument, format!("has the unknown type {code}"))),
        }))
    }

    pub(crate) fn element(self) -> Option<ElementType> {
        match self {
            Self::Element(element) => Some(element),
            Self::Bytes(_) => None,
        }
    }

    pub(crate) fn layout(self) -> Layout {
        let size = match self {
            Self::Element(element) => element.size(),
            Self::Bytes(size) => size,
        };
        let alignment = (1 << size.trailing_zeros()).min(MOST_ALIGNMENT);
        Layout::from_size_align(size, alignment).expect("items are small")
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Element(element) => element.fmt(formatter),
            Self::Bytes(size) => write!(formatter, "{size} bytes"),
        }
    }
}
