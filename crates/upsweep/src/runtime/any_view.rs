//! Arrays whose items' type is a run-time value: what every algorithm's real entry takes.

use std::ops::Range;

use bytemuck::Pod;

use super::{Buffer, Operand, Pitched, Stream, View, ViewMut};
use crate::base::length::Length;
use crate::base::{Error, ItemType, Result};

/// A [`View`] that carries its items' type. The [module](crate::dynamic) has an example.
#[derive(Clone, Copy, Debug)]
pub struct AnyView<'a> {
    bytes: View<'a, u8>,
    item: ItemType,
    /// Kept, because a division would show in the time of a small call.
    len: usize,
}

/// A [`ViewMut`] that carries its items' type. The [module](crate::dynamic) has an example.
#[derive(Debug)]
pub struct AnyViewMut<'a>(AnyView<'a>);

/// A [`Buffer`] that carries its items' type. The [module](crate::dynamic) has an example.
#[derive(Debug)]
pub struct AnyBuffer {
    bytes: Buffer<u8>,
    item: ItemType,
}

impl<'a> AnyView<'a> {
    /// A view of a slice, a buffer or a typed view.
    #[inline]
    pub fn new<T: Pod>(items: impl Into<View<'a, T>>) -> Self {
        let items = items.into();
        Self { bytes: View::new(items.region), item: ItemType::of::<T>(), len: items.len() }
    }

    /// Takes bytes as items, if their number and alignment suit the type.
    pub fn from_bytes(bytes: impl Into<View<'a, u8>>, item: impl Into<ItemType>) -> Result<Self> {
        let (mut bytes, item) = (bytes.into(), item.into());
        if bytes.is_empty() {
            // An empty slice of bytes points anywhere, but a job makes an aligned one of its pointer.
            bytes.region.start =
                bytes.region.start.map_addr(|it| it.next_multiple_of(item.alignment()));
        }
        bytes.region.holding(item.size(), item.alignment())?;
        Ok(Self { bytes, item, len: bytes.len() / item.size() })
    }

    /// The items' bytes, which [`View::cast`] can give a Rust type.
    pub fn bytes(self) -> View<'a, u8> {
        self.bytes
    }

    /// The items' type.
    #[inline]
    pub fn item(self) -> ItemType {
        self.item
    }

    /// The number of items.
    #[inline]
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether there are no items.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    pub(crate) fn slice(self, Range { start, end }: Range<usize>) -> Result<Self> {
        if start > end || end > self.len {
            return Err(Error::OutOfRange { start, end, len: self.len });
        }
        let bytes = self.bytes.slice(start * self.item.size()..end * self.item.size())?;
        Ok(Self { bytes, len: end - start, ..self })
    }

    #[inline]
    pub(crate) fn to_read(self, name: &'static str) -> Operand<'a> {
        Operand::read(name, self.bytes)
    }

    /// The bytes that a GPU must copy to use it: all of a host slice, and none of a buffer.
    #[inline]
    pub(crate) fn host_bytes(self) -> usize {
        if self.bytes.region.owner.is_none() { self.bytes.region.bytes } else { 0 }
    }

    /// Those bytes.
    pub(crate) fn host_slice(self) -> &'a [u8] {
        match self.host_bytes() {
            0 => &[],
            // SAFETY: a view without an owner borrows a slice.
            bytes => unsafe { std::slice::from_raw_parts(self.bytes.region.start, bytes) },
        }
    }
}

impl<'a> AnyViewMut<'a> {
    /// A view of a slice, a buffer or a typed view.
    #[inline]
    pub fn new<T: Pod>(items: impl Into<ViewMut<'a, T>>) -> Self {
        Self(AnyView::new(View::<T>::new(items.into().region)))
    }

    /// Takes bytes as items, if their number and alignment suit the type.
    pub fn from_bytes(
        bytes: impl Into<ViewMut<'a, u8>>,
        item: impl Into<ItemType>,
    ) -> Result<Self> {
        AnyView::from_bytes(View::<u8>::new(bytes.into().region), item).map(Self)
    }

    /// The items' bytes, which [`ViewMut::cast`] can give a Rust type.
    #[inline]
    pub fn bytes(self) -> ViewMut<'a, u8> {
        ViewMut::new(self.0.bytes.region)
    }

    /// The items' type.
    #[inline]
    pub fn item(&self) -> ItemType {
        self.0.item
    }

    /// The number of items.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn as_view(&self) -> AnyView<'_> {
        self.0
    }

    /// A view that outlasts this borrow, for a call that works in place a chunk at a time.
    ///
    /// # Safety
    /// No item may be read through it while that item is being written.
    pub(crate) unsafe fn alias(&self) -> AnyView<'a> {
        self.0
    }

    pub(crate) fn part(&mut self, range: Range<usize>) -> Result<AnyViewMut<'_>> {
        self.0.slice(range).map(AnyViewMut)
    }

    /// Its first `len` items.
    pub(crate) fn first(self, len: usize) -> Result<Self> {
        self.0.slice(0..len).map(Self)
    }

    /// As an operand that the job overwrites whole.
    #[inline]
    pub(crate) fn into_write(self, name: &'static str) -> Operand<'a> {
        Operand::write(name, self.bytes())
    }

    /// As one that the job overwrites up to `length`.
    #[inline]
    pub(crate) fn into_write_up_to(self, name: &'static str, length: Length) -> Operand<'a> {
        Operand::write_up_to(name, self.bytes(), length)
    }

    /// As one whose items before the job matter.
    #[inline]
    pub(crate) fn into_update(self, name: &'static str) -> Operand<'a> {
        Operand::update(name, self.bytes())
    }
}

impl AnyBuffer {
    /// [`Stream::zeros`], for items that are aligned to at most 256 bytes.
    pub fn zeros(stream: &Stream, item: impl Into<ItemType>, len: usize) -> Result<Self> {
        Self::allocated(item.into(), len, |bytes| stream.zeros(bytes))
    }

    pub(crate) fn for_overwriting(stream: &Stream, item: ItemType, len: usize) -> Result<Self> {
        Self::allocated(item, len, |bytes| stream.for_overwriting(bytes))
    }

    fn allocated(
        item: ItemType,
        len: usize,
        allocate: impl FnOnce(usize) -> Result<Buffer<u8>>,
    ) -> Result<Self> {
        let overflow =
            || Error::invalid("len", format!("of {len} items of {item} overflows a size"));
        let bytes = allocate(len.checked_mul(item.size()).ok_or_else(overflow)?)?;
        AnyView::from_bytes(&bytes, item)?;
        Ok(Self { bytes, item })
    }

    /// The items, for reading.
    pub fn view(&self) -> AnyView<'_> {
        let len = self.bytes.len() / self.item.size();
        AnyView { bytes: (&self.bytes).into(), item: self.item, len }
    }

    /// The items, for writing.
    pub fn view_mut(&mut self) -> AnyViewMut<'_> {
        AnyViewMut(self.view())
    }
}

/// [`Stream::fill`], or with `rows` [`Stream::fill_2d`].
pub fn fill(stream: &Stream, items: AnyViewMut, rows: Option<Pitched>, value: &[u8]) -> Result<()> {
    let (rows, value) =
        (rows.unwrap_or(Pitched::flat(items.len())), items.item().value("value", value)?);
    stream.fill_bytes(AnyViewMut(items.0.slice(0..rows.span())?).bytes(), rows, value)
}
