//! The types and constants of `cudpp.h`. Its enums are numbers here, because callers leave them
//! unset or cast integers to them.

use std::ffi::c_void;

use upsweep::scan::Direction;
use upsweep::{ElementType, Op};
use upsweep_compat::{Failure, Result};

pub type Handle = usize;
pub type In = *const c_void;
pub type Out = *mut c_void;

/// `CUDPP_INVALID_HANDLE`.
pub const NO_HANDLE: Handle = 0xC0DA_BAD1;

pub mod algorithm {
    pub const SCAN: u32 = 0;
    pub const SEGMENTED_SCAN: u32 = 1;
    pub const COMPACT: u32 = 2;
    pub const REDUCE: u32 = 3;
    pub const SORT_RADIX: u32 = 4;
    pub const SORT_MERGE: u32 = 5;
    pub const SORT_STRING: u32 = 6;
    pub const SPMVMULT: u32 = 7;
    pub const RAND_MD5: u32 = 8;
    pub const TRIDIAGONAL: u32 = 9;
    pub const COMPRESS: u32 = 10;
    pub const LISTRANK: u32 = 11;
    pub const BWT: u32 = 12;
    pub const MTF: u32 = 13;
    pub const SA: u32 = 14;
    pub const MULTISPLIT: u32 = 15;
}

pub mod option {
    pub const FORWARD: u32 = 0x1;
    pub const BACKWARD: u32 = 0x2;
    pub const EXCLUSIVE: u32 = 0x4;
    pub const INCLUSIVE: u32 = 0x8;
    pub const KEYS_ONLY: u32 = 0x20;
    pub const KEY_VALUE_PAIRS: u32 = 0x40;
}

/// `CUDPPConfiguration`. A field may be looked at only by an algorithm that needs it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Configuration {
    pub algorithm: u32,
    op: u32,
    datatype: u32,
    options: u32,
    pub bucket_mapper: u32,
}

impl Configuration {
    pub fn has(&self, options: u32) -> bool {
        self.options & options == options
    }

    pub fn direction(&self) -> Direction {
        if self.has(option::BACKWARD) { Direction::Backward } else { Direction::Forward }
    }

    pub fn op(&self) -> Result<Op> {
        let op = [Op::Add, Op::Mul, Op::Min, Op::Max].get(self.op as usize).copied();
        op.ok_or(Failure::Argument("the operator is unknown"))
    }

    pub fn element(&self) -> Result<ElementType> {
        use ElementType::*;
        let char = if std::ffi::c_char::MIN == 0 { U8 } else { I8 };
        let types = [char, U8, I16, U16, I32, U32, F32, F64, I64, U64];
        types
            .get(self.datatype as usize)
            .copied()
            .ok_or(Failure::Argument("the datatype is unknown"))
    }
}
