//! The type of an array's items as a run-time value, and the checks that calls make of it.

use std::alloc::Layout;
use std::fmt;

use bytemuck::Pod;

use crate::base::element::Kind;
use crate::base::{ElementType, Error, Result};

/// The widest item that scans, maps, gathers and compaction take.
pub(crate) const MOST_ITEM_BYTES: usize = 128;

/// The type of an array's items: an [`ElementType`], which converts into this, or plain bytes of
/// some size and alignment. The [module](crate::dynamic) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ItemType {
    size: u32,
    alignment_bits: u8,
    element: Option<ElementType>,
}

impl ItemType {
    /// That of a Rust type.
    #[inline]
    pub fn of<T: Pod>() -> Self {
        const { assert!(size_of::<T>() > 0 && size_of::<T>() <= u32::MAX as usize) };
        let alignment_bits = align_of::<T>().ilog2() as u8;
        Self { size: size_of::<T>() as u32, alignment_bits, element: ElementType::of::<T>() }
    }

    /// Items that are only moved, or given to a function. `alignment` is a power of two that
    /// divides `size`.
    pub fn plain(size: usize, alignment: usize) -> Result<Self> {
        match u32::try_from(size) {
            Ok(bytes @ 1..) if alignment.is_power_of_two() && size.is_multiple_of(alignment) => {
                Ok(Self { size: bytes, alignment_bits: alignment.ilog2() as u8, element: None })
            }
            _ => Err(Error::invalid(
                "an item",
                format!("cannot have {size} bytes, aligned to {alignment}"),
            )),
        }
    }

    /// The kind of number, or `None` for plain items.
    #[inline]
    pub fn element(self) -> Option<ElementType> {
        self.element
    }

    /// The bytes of an item.
    #[inline]
    pub fn size(self) -> usize {
        self.size as usize
    }

    /// What an item's address is a multiple of.
    #[inline]
    pub fn alignment(self) -> usize {
        1 << self.alignment_bits
    }

    #[inline]
    pub(crate) fn layout(self) -> Layout {
        Layout::from_size_align(self.size(), self.alignment()).expect("an item is below 4 GiB")
    }
}

/// Each check takes the name of the argument that has this type.
impl ItemType {
    #[cold]
    pub(crate) fn refusal(self, argument: &'static str, wanted: &str) -> Error {
        Error::invalid(argument, format!("has type {self}, but that must be {wanted}"))
    }

    /// An element type that `suits`, which `wanted` puts in words.
    #[inline]
    pub(crate) fn number_that(
        self,
        argument: &'static str,
        wanted: &str,
        suits: impl Fn(ElementType) -> bool,
    ) -> Result<ElementType> {
        self.element.filter(|&it| suits(it)).ok_or_else(|| self.refusal(argument, wanted))
    }

    #[inline]
    pub(crate) fn number(self, argument: &'static str) -> Result<ElementType> {
        self.number_that(argument, "a number", |_| true)
    }

    pub(crate) fn real(self, argument: &'static str) -> Result<ElementType> {
        self.number_that(argument, "f32 or f64", |it| it.kind() == Kind::Float && it.size() >= 4)
    }

    /// A number, or the unsigned one whose layout plain items have.
    pub(crate) fn word(self, argument: &'static str) -> Result<ElementType> {
        use ElementType::{U8, U16, U32, U64};
        let fits = |word: &ElementType| [self.size(), self.alignment()] == [word.size(); 2];
        let word = self.element.or_else(|| [U8, U16, U32, U64].into_iter().find(fits));
        word.ok_or_else(|| self.refusal(argument, "of 1, 2, 4 or 8 bytes, aligned to its size"))
    }

    /// The bytes of a [`Flag`](super::Flag).
    #[inline]
    pub(crate) fn flag(self, argument: &'static str) -> Result<usize> {
        let suits = |it: ElementType| it.kind() != Kind::Float && matches!(it.size(), 1 | 4);
        self.number_that(argument, "an integer of 8 or 32 bits", suits).map(ElementType::size)
    }

    /// An [`Index`](super::Index).
    #[inline]
    pub(crate) fn index(self, argument: &'static str) -> Result<ElementType> {
        let suits = |it: ElementType| it.kind() != Kind::Float && it.size() >= 4;
        self.number_that(argument, "an integer of 32 or 64 bits", suits)
    }

    /// The bytes of an index that a call writes, which may be as great as `greatest`.
    #[inline]
    pub(crate) fn index_up_to(self, argument: &'static str, greatest: usize) -> Result<usize> {
        let index = self.index(argument)?;
        if greatest as u64 > index.greatest() {
            return Err(Error::invalid(
                argument,
                format!("of type {index} cannot count to {greatest}"),
            ));
        }
        Ok(index.size())
    }

    /// The bytes of an index that a call reads, into `len` items. Jobs read every index as
    /// unsigned, so a negative one must then lie past the end.
    pub(crate) fn index_into(self, argument: &'static str, len: usize) -> Result<usize> {
        let is_signed = self.index(argument)?.kind() == Kind::Signed;
        self.index_up_to(argument, if is_signed { len } else { 0 })
    }

    /// The size, which must be at most `most_bytes`.
    #[inline]
    pub(crate) fn at_most(self, argument: &'static str, most_bytes: usize) -> Result<usize> {
        if self.size() > most_bytes {
            let problem = format!("has items of {} bytes; the most is {most_bytes}", self.size);
            return Err(Error::invalid(argument, problem));
        }
        Ok(self.size())
    }

    /// Refuses any type but `other`, that of `whose`.
    #[inline]
    pub(crate) fn like(self, argument: &'static str, whose: &str, other: Self) -> Result<()> {
        if self != other {
            return Err(self.refusal(argument, &format!("{other}, like {whose}")));
        }
        Ok(())
    }

    /// Refuses `bytes` unless they are as many as those of one item.
    #[inline]
    pub(crate) fn value<'a>(self, argument: &'static str, bytes: &'a [u8]) -> Result<&'a [u8]> {
        if bytes.len() != self.size() {
            return Err(Error::invalid(
                argument,
                format!("has {} bytes, but must be one {self}", bytes.len()),
            ));
        }
        Ok(bytes)
    }
}

impl From<ElementType> for ItemType {
    #[inline]
    fn from(element: ElementType) -> Self {
        let size = element.size() as u32;
        Self { size, alignment_bits: size.ilog2() as u8, element: Some(element) }
    }
}

impl fmt::Display for ItemType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.element {
            Some(element) => element.fmt(formatter),
            None => write!(formatter, "{} bytes aligned to {}", self.size, self.alignment()),
        }
    }
}
