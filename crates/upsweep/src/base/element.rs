//! Element types: traits for the typed surface, and a run-time descriptor for everything below it.

use std::any::TypeId;
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use bytemuck::Pod;
use half::{bf16, f16};

use crate::base::{Error, Result};

mod sealed {
    pub trait Sealed {}
    pub trait Widens<Wide> {}
}

/// A type that can be sorted: an integer of 8 to 64 bits, or a float of 16 to 64.
pub trait Element: Pod + Send + Sync + sealed::Sealed {
    /// The type as a run-time value.
    const TYPE: ElementType;
}

/// A type that scans and reductions compute in: every [`Element`] but `f16` and `bf16`.
pub trait Number: Element + WidensTo<Self> {}

/// An integer [`Element`].
pub trait Integer: Number {}

/// A type of indices, offsets and counts: an integer of 32 or 64 bits.
///
/// A negative index or offset is bad data, like one that is too great. A call refuses a type that
/// could not count the items that it must number or point into.
pub trait Index: Integer {}

/// A type of flags, which are set unless they are zero: an integer of 8 or 32 bits. A slice of `bool`
/// converts to a [view](crate::View) of `u8`.
pub trait Flag: Element {}

/// Says that `Wide` is this type itself, or a wider type of its kind that holds all its values:
/// `u8` widens to `u32` and `i16`, but `i8` not to `u32`, and no integer to a float.
pub trait WidensTo<Wide>: Element + sealed::Widens<Wide> {}

macro_rules! element_types {
    ($($variant:ident $type:ident $kind:ident => $($wide:ident)*;)*) => {
        /// An [`Element`] type as a run-time value. It prints as, and parses from, its Rust name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ElementType {
            $(#[doc = concat!("`", stringify!($type), "`")] $variant,)*
        }

        impl ElementType {
            /// Every element type.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The bytes of one element.
            ///
            /// ```
            /// assert_eq!("bf16".parse::<upsweep::ElementType>()?.size(), 2);
            /// # Ok::<(), upsweep::Error>(())
            /// ```
            #[inline]
            pub const fn size(self) -> usize {
                match self { $(Self::$variant => size_of::<$type>(),)* }
            }

            /// That of `T`, if it is an element. The comparisons fold away.
            #[inline]
            pub(crate) fn of<T: 'static>() -> Option<Self> {
                $(if TypeId::of::<T>() == TypeId::of::<$type>() {
                    return Some(Self::$variant);
                })*
                None
            }

            pub(crate) const fn name(self) -> &'static str {
                match self { $(Self::$variant => stringify!($type),)* }
            }

            #[inline]
            pub(crate) const fn kind(self) -> Kind {
                match self { $(Self::$variant => Kind::$kind,)* }
            }

            /// The types that this one [`WidensTo`].
            #[inline]
            pub(crate) const fn widenings(self) -> &'static [Self] {
                match self { $(Self::$variant => &[$(<$wide>::TYPE),*],)* }
            }
        }

        $(
            impl sealed::Sealed for $type {}
            impl Element for $type {
                const TYPE: ElementType = ElementType::$variant;
            }
            $(
                impl sealed::Widens<$wide> for $type {}
                impl WidensTo<$wide> for $type {}
            )*
        )*
    };
}

element_types! {
    I8 i8 Signed => i8 i16 i32 i64;
    U8 u8 Unsigned => u8 u16 u32 u64 i16 i32 i64;
    I16 i16 Signed => i16 i32 i64;
    U16 u16 Unsigned => u16 u32 u64 i32 i64;
    I32 i32 Signed => i32 i64;
    U32 u32 Unsigned => u32 u64 i64;
    I64 i64 Signed => i64;
    U64 u64 Unsigned => u64;
    F16 f16 Float => f32 f64;
    BF16 bf16 Float => f32 f64;
    F32 f32 Float => f32 f64;
    F64 f64 Float => f64;
}

macro_rules! implement {
    ($trait:ident for $($type:ty)*) => { $(impl $trait for $type {})* };
}
implement!(Number for i8 u8 i16 u16 i32 u32 i64 u64 f32 f64);
implement!(Integer for i8 u8 i16 u16 i32 u32 i64 u64);
implement!(Index for i32 u32 i64 u64);
implement!(Flag for i8 u8 i32 u32);

/// How a type's bits are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Signed,
    Unsigned,
    Float,
}

impl ElementType {
    /// The values of an integer type, or `None` for a float.
    ///
    /// ```
    /// assert_eq!(upsweep::ElementType::I8.integers(), Some(-128..=127));
    /// assert_eq!(upsweep::ElementType::I8.integer(&[255]), Some(-1));
    /// ```
    pub fn integers(self) -> Option<RangeInclusive<i128>> {
        let greatest = i128::from(self.greatest());
        let least = if self.kind() == Kind::Signed { -greatest - 1 } else { 0 };
        (self.kind() != Kind::Float).then_some(least..=greatest)
    }

    /// The value of an integer's bytes, or `None` for a float or the wrong number of bytes.
    pub fn integer(self, bytes: &[u8]) -> Option<i128> {
        let greatest = *self.integers().filter(|_| bytes.len() == self.size())?.end();
        let bits = i128::from(Scalar::from_bytes(bytes).0);
        Some(if bits > greatest { bits - (1 << self.bits()) } else { bits })
    }

    /// The greatest value of an integer type.
    #[inline]
    pub(crate) fn greatest(self) -> u64 {
        self.all_ones() >> u32::from(self.kind() == Kind::Signed)
    }

    /// The unsigned integer of the same width.
    pub(crate) fn unsigned(self) -> Self {
        [Self::U8, Self::U16, Self::U32, Self::U64][self.size().ilog2() as usize]
    }

    pub(crate) const fn bits(self) -> u32 {
        8 * self.size() as u32
    }

    /// A word with every bit of the type set.
    pub(crate) const fn all_ones(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub(crate) const fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for ElementType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|known| known.name() == name).ok_or_else(|| {
            let known: Vec<_> = Self::ALL.iter().map(|known| known.name()).collect();
            Error::invalid("the element type", format!("`{name}` is none of {}", known.join(", ")))
        })
    }
}

/// One element of any type, in the low bytes of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scalar(pub u64);

const _: () = assert!(cfg!(target_endian = "little"), "GPUs share their host's little-endian data");

impl Scalar {
    #[inline]
    pub(crate) fn new<T: Element>(value: T) -> Self {
        Self::from_bytes(bytemuck::bytes_of(&value))
    }

    /// There are at most eight.
    #[inline]
    pub(crate) fn from_bytes(bytes: &[u8]) -> Self {
        let mut word = [0; 8];
        word[..bytes.len()].copy_from_slice(bytes);
        Self(u64::from_le_bytes(word))
    }
}

/// An unsigned word, as which inner loops see every type of its width.
pub(crate) trait Word: Pod + Ord + Into<u64> + Send + Sync {
    fn from_low_bits(bits: u64) -> Self;
}

macro_rules! words {
    ($($type:ty)*) => {$(
        impl Word for $type {
            #[inline(always)]
            fn from_low_bits(bits: u64) -> Self {
                bits as Self
            }
        }
    )*};
}
words!(u8 u16 u32 u64);

/// Evaluates `$body` with `$W` as the [`Word`] of so many bytes.
macro_rules! with_word {
    ($bytes:expr, $W:ident => $body:expr) => {
        match $bytes {
            1 => with_word!(@as u8, $W => $body),
            2 => with_word!(@as u16, $W => $body),
            4 => with_word!(@as u32, $W => $body),
            _ => with_word!(@as u64, $W => $body),
        }
    };
    (@as $type:ty, $W:ident => $body:expr) => {{
        type $W = $type;
        $body
    }};
}
pub(crate) use with_word;

/// Item `place` of an array of an [`Index`] of so many bytes, taken as unsigned.
#[inline(always)]
pub(crate) fn read_index(indices: &[u8], bytes: usize, place: usize) -> u64 {
    match bytes {
        4 => u32::from_ne_bytes(indices.as_chunks().0[place]).into(),
        _ => u64::from_ne_bytes(indices.as_chunks().0[place]),
    }
}

/// Sets item `place` of an array of an [`Index`] of so many bytes.
#[inline(always)]
pub(crate) fn write_index(indices: &mut [u8], bytes: usize, place: usize, index: usize) {
    match bytes {
        4 => indices.as_chunks_mut().0[place] = (index as u32).to_ne_bytes(),
        _ => indices.as_chunks_mut().0[place] = (index as u64).to_ne_bytes(),
    }
}

/// Runs `$body` with `$size` as a constant, for sizes from 1 to 16.
macro_rules! with_item_size {
    ($value:expr, $size:ident => $body:expr) => {
        with_item_size!(@ $value, $size, $body, 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16)
    };
    (@ $value:expr, $size:ident, $body:expr, $($each:literal)*) => {
        match $value {
            $($each => {
                const $size: usize = $each;
                $body
            })*
            size => unreachable!("items of {size} bytes"),
        }
    };
}
pub(crate) use with_item_size;
