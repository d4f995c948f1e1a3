//! The types of a program's values.

use std::fmt;

macro_rules! types {
    ($($variant:ident $name:literal $size:literal;)*) => {
        /// The type of a value. It prints as its Rust name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Type {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Type {
            /// Every type.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The bytes of one value.
            #[inline]
            pub const fn size(self) -> usize {
                match self { $(Self::$variant => $size,)* }
            }

            const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

types! {
    Bool "bool" 1;
    I8 "i8" 1;
    U8 "u8" 1;
    I16 "i16" 2;
    U16 "u16" 2;
    I32 "i32" 4;
    U32 "u32" 4;
    I64 "i64" 8;
    U64 "u64" 8;
    F16 "f16" 2;
    BF16 "bf16" 2;
    F32 "f32" 4;
    F64 "f64" 8;
}

impl Type {
    /// Whether it is one of the four floats.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::BF16 | Self::F32 | Self::F64)
    }

    /// Whether it is one of the eight integers.
    pub const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    /// The type that an array holds it as: a `bool` is a `u8`.
    pub const fn stored(self) -> Self {
        if matches!(self, Self::Bool) { Self::U8 } else { self }
    }

    pub(crate) const fn is_half(self) -> bool {
        matches!(self, Self::F16 | Self::BF16)
    }

    /// A word with every bit that a value can have.
    pub(crate) const fn mask(self) -> u64 {
        if matches!(self, Self::Bool) { 1 } else { u64::MAX >> (64 - 8 * self.size()) }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}
