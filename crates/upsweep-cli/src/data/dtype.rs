//! The types of items.

use std::fmt;

use clap::ValueEnum;
use upsweep::{Element, ElementType};

/// An element type, under Rust's name and NumPy's.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Dtype {
    #[value(alias = "int8")]
    I8,
    #[value(alias = "uint8")]
    U8,
    #[value(alias = "int16")]
    I16,
    #[value(alias = "uint16")]
    U16,
    #[value(alias = "int32")]
    I32,
    #[value(alias = "uint32")]
    U32,
    #[value(alias = "int64")]
    I64,
    #[value(alias = "uint64")]
    U64,
    #[value(alias = "float16")]
    F16,
    #[value(alias = "bfloat16")]
    Bf16,
    #[value(alias = "float32")]
    F32,
    #[value(alias = "float64")]
    F64,
}

/// Evaluates `$body` with `$T` as the Rust type of a [`Dtype`], to parse or print it.
macro_rules! with_type {
    ($dtype:expr, $T:ident => $body:expr) => {
        with_type!($dtype, $T => $body; I8 i8, U8 u8, I16 i16, U16 u16, I32 i32, U32 u32, I64 i64,
            U64 u64, F32 f32, F64 f64, F16 half::f16, Bf16 half::bf16)
    };
    ($dtype:expr, $T:ident => $body:expr; $($variant:ident $type:ty),*) => {
        match $dtype {
            $($crate::data::Dtype::$variant => {
                type $T = $type;
                $body
            })*
        }
    };
}
pub(crate) use with_type;

impl Dtype {
    pub fn element(self) -> ElementType {
        with_type!(self, T => T::TYPE)
    }

    /// The bytes of one item.
    pub fn size(self) -> usize {
        self.element().size()
    }

    pub fn is_float(self) -> bool {
        self.element().integers().is_none()
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.to_possible_value().expect("no variant is hidden").get_name())
    }
}
