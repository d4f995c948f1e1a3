//! The types of arrays' items.

use upsweep::ElementType;
use upsweep::dynamic::ItemType;

use crate::status::{Failure, Result};

/// The type of an array's items: one of the numbers below, or `UPSWEEP_BYTES(n)`.
///
/// *Indices* (also offsets and counts) are integers of 32 or 64 bits, of a type that can count what
/// they number or point into. A negative index or offset is invalid data. *Flags* are integers of 8
/// or 32 bits. *Items*, which are only moved or given to an `upsweep_function`, are of any type.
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

pub(crate) fn item_type(argument: &str, code: upsweep_type) -> Result<ItemType> {
    use ElementType::*;
    let element = match code {
        UPSWEEP_I8 => I8,
        UPSWEEP_U8 => U8,
        UPSWEEP_I16 => I16,
        UPSWEEP_U16 => U16,
        UPSWEEP_I32 => I32,
        UPSWEEP_U32 => U32,
        UPSWEEP_I64 => I64,
        UPSWEEP_U64 => U64,
        UPSWEEP_F16 => F16,
        UPSWEEP_BF16 => BF16,
        UPSWEEP_F32 => F32,
        UPSWEEP_F64 => F64,
        _ if code > BYTES && code <= BYTES + MOST_BYTES => {
            let size = (code - BYTES) as usize;
            return Ok(ItemType::plain(size, MOST_ALIGNMENT.min(1 << size.trailing_zeros()))?);
        }
        _ => return Err(Failure::invalid(argument, format!("has the unknown type {code}"))),
    };
    Ok(element.into())
}
