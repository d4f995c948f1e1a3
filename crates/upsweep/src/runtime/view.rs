//! Borrowed arrays: what every algorithm takes.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;

use bytemuck::Pod;

use super::allocation::{Allocation, Lease};
use super::{Buffer, ReadGuard, WriteGuard};
use crate::base::{Error, Result};

/// A range of bytes in a host slice or in an allocation.
#[derive(Clone, Copy)]
pub(super) struct Region<'a> {
    /// An address of the owner's device, or of the host if there is no owner.
    pub start: *mut u8,
    pub bytes: usize,
    pub owner: Option<&'a Arc<Allocation>>,
}

// SAFETY: a region is the address of plain bytes. The views that hold one borrow those bytes.
unsafe impl Send for Region<'_> {}
// SAFETY: sharing a region shares only an address: each use of it takes a borrow or a lease.
unsafe impl Sync for Region<'_> {}

impl<'a> Region<'a> {
    pub fn address(&self) -> u64 {
        self.start.expose_provenance() as u64
    }

    pub fn addresses(&self) -> Range<usize> {
        self.start.addr()..self.start.addr() + self.bytes
    }

    pub fn is_on_host(&self) -> bool {
        self.owner.is_none_or(|owner| owner.is_on_host())
    }

    /// Whether it is ordinary host memory, which a GPU can only copy while the host waits.
    pub fn is_pageable(&self) -> bool {
        self.owner.is_none_or(|owner| owner.device.is_cpu())
    }

    /// Refuses a region that is not made of whole items of this size and alignment.
    pub fn holding(self, size: usize, alignment: usize) -> Result<Self> {
        let problem = if !self.bytes.is_multiple_of(size) {
            format!("has {} bytes, which is no whole number of {size}-byte items", self.bytes)
        } else if self.start.addr() & (alignment - 1) != 0 {
            format!("does not start at a multiple of {alignment} bytes")
        } else {
            return Ok(self);
        };
        Err(Error::invalid("the view", problem))
    }

    /// Claims the region. A host slice needs no lease: its borrow says it all.
    #[inline]
    pub fn lease(&self, argument: &'static str, writes: bool) -> Result<Option<Lease<'a>>> {
        self.owner.map(|owner| owner.lease(argument, self.addresses(), writes)).transpose()
    }

    fn slice<T>(self, range: impl RangeBounds<usize>) -> Result<Self> {
        let len = self.bytes / size_of::<T>();
        let start = match range.start_bound() {
            Bound::Included(&first) => first,
            Bound::Excluded(before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => len,
        };
        if start > end || end > len {
            return Err(Error::OutOfRange { start, end, len });
        }
        let bytes = (end - start) * size_of::<T>();
        Ok(Self { start: self.start.wrapping_add(start * size_of::<T>()), bytes, ..self })
    }
}

/// An array that a call may read: a host slice, or part of a [`Buffer`].
///
/// Functions take `impl Into<View<T>>`, so `&[T]`, `&[T; N]`, `&Vec<T>` and `&Buffer<T>` all work.
/// Slices, arrays and vectors of `bool` are taken as bytes of 0 and 1.
#[derive(Clone, Copy)]
pub struct View<'a, T> {
    pub(super) region: Region<'a>,
    items: PhantomData<&'a [T]>,
}

/// An array that a call may write: a host slice, or part of a [`Buffer`].
///
/// Functions take `impl Into<ViewMut<T>>`, so `&mut [T]`, `&mut [T; N]`, `&mut Vec<T>`,
/// `&mut Buffer<T>` and `&mut ViewMut<T>` all work.
pub struct ViewMut<'a, T> {
    pub(super) region: Region<'a>,
    items: PhantomData<&'a mut [T]>,
}

impl<'a, T: Pod> View<'a, T> {
    pub(super) fn new(region: Region<'a>) -> Self {
        const { assert!(size_of::<T>() > 0, "items must have a size") };
        Self { region, items: PhantomData }
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.region.bytes / size_of::<T>()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.region.bytes == 0
    }

    /// The items in `range`, or [`Error::OutOfRange`].
    pub fn slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.region.slice::<T>(range).map(Self::new)
    }

    /// The same bytes as items of another type, if their number and alignment suit it.
    pub fn cast<U: Pod>(self) -> Result<View<'a, U>> {
        self.region.holding(size_of::<U>(), align_of::<U>()).map(View::new)
    }

    /// A second buffer over the same bytes, or `None` for a host slice. For the C API, whose
    /// handles borrow nothing: not part of the stable API.
    ///
    /// # Safety
    /// Nothing may be written through it that the view's lender relies on.
    #[doc(hidden)]
    pub unsafe fn alias(self) -> Option<Buffer<u8>> {
        let Region { owner, bytes, .. } = self.region;
        // SAFETY: the region is part of its owner, whose leases refuse uses that conflict.
        owner.map(|owner| unsafe { Buffer::within(owner.clone(), self.region.address(), bytes) })
    }

    /// Waits for the work that writes the items, and gives them as a slice. From a GPU's own
    /// memory, the slice is a copy.
    pub fn read(self) -> Result<ReadGuard<'a, T>> {
        ReadGuard::new(self)
    }

    /// The address of the first item, on its device. Upsweep does not know of work done through
    /// it: [`Stream::lend`](super::Stream::lend) tells it.
    pub fn raw_address(&self) -> u64 {
        self.region.address()
    }
}

impl<'a, T: Pod> ViewMut<'a, T> {
    pub(super) fn new(region: Region<'a>) -> Self {
        const { assert!(size_of::<T>() > 0, "items must have a size") };
        Self { region, items: PhantomData }
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.as_view().len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.as_view().is_empty()
    }

    /// The same items, for reading.
    pub fn as_view(&self) -> View<'_, T> {
        View::new(self.region)
    }

    /// The items in `range`, or [`Error::OutOfRange`].
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        ViewMut::from(self).into_slice(range)
    }

    pub(super) fn into_slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.region.slice::<T>(range).map(Self::new)
    }

    /// The same bytes as items of another type, if their number and alignment suit it.
    pub fn cast<U: Pod>(self) -> Result<ViewMut<'a, U>> {
        self.region.holding(size_of::<U>(), align_of::<U>()).map(ViewMut::new)
    }

    /// The items before `middle` and the rest, or [`Error::OutOfRange`].
    ///
    /// ```
    /// # let stream = upsweep::Device::best().stream()?;
    /// let mut items = stream.upload(&[1, 2, 0, 0])?;
    /// let (front, mut back) = items.slice_mut(..)?.split_at(2)?;
    /// assert!(front.len() == 2 && !back.is_empty());
    /// let front = front.as_view();
    /// assert!(front.len() == 2 && !front.is_empty());
    /// stream.copy(front, &mut back)?;
    /// let mut guard = back.write()?;
    /// guard[1] = 5;
    /// guard.finish()?;
    /// assert_eq!(items.to_vec()?, [1, 2, 1, 5]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn split_at(self, middle: usize) -> Result<(Self, Self)> {
        let (head, tail) = (self.region.slice::<T>(..middle)?, self.region.slice::<T>(middle..)?);
        Ok((Self::new(head), Self::new(tail)))
    }

    /// Waits for the work that uses the items, and gives them as a mutable slice. From a GPU's
    /// own memory, the slice is a copy, which goes back when the guard drops.
    pub fn write(self) -> Result<WriteGuard<'a, T>> {
        WriteGuard::new(self)
    }
}

impl<'a, T: Pod> From<&'a [T]> for View<'a, T> {
    fn from(items: &'a [T]) -> Self {
        let start = items.as_ptr().cast_mut().cast();
        Self::new(Region { start, bytes: size_of_val(items), owner: None })
    }
}

impl<'a, T: Pod> From<&'a mut [T]> for ViewMut<'a, T> {
    fn from(items: &'a mut [T]) -> Self {
        let bytes = size_of_val(items);
        Self::new(Region { start: items.as_mut_ptr().cast(), bytes, owner: None })
    }
}

impl<'a, T: Pod, const N: usize> From<&'a [T; N]> for View<'a, T> {
    fn from(items: &'a [T; N]) -> Self {
        items.as_slice().into()
    }
}

impl<'a, T: Pod, const N: usize> From<&'a mut [T; N]> for ViewMut<'a, T> {
    fn from(items: &'a mut [T; N]) -> Self {
        items.as_mut_slice().into()
    }
}

impl<'a, T: Pod> From<&'a Vec<T>> for View<'a, T> {
    fn from(items: &'a Vec<T>) -> Self {
        items.as_slice().into()
    }
}

impl<'a, T: Pod> From<&'a mut Vec<T>> for ViewMut<'a, T> {
    fn from(items: &'a mut Vec<T>) -> Self {
        items.as_mut_slice().into()
    }
}

impl<'a> From<&'a [bool]> for View<'a, u8> {
    fn from(flags: &'a [bool]) -> Self {
        bytemuck::cast_slice::<bool, u8>(flags).into()
    }
}

impl<'a, const N: usize> From<&'a [bool; N]> for View<'a, u8> {
    fn from(flags: &'a [bool; N]) -> Self {
        flags.as_slice().into()
    }
}

impl<'a> From<&'a Vec<bool>> for View<'a, u8> {
    fn from(flags: &'a Vec<bool>) -> Self {
        flags.as_slice().into()
    }
}

impl<'a, T: Pod> From<&'a Buffer<T>> for View<'a, T> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        Self::new(buffer.region())
    }
}

impl<'a, T: Pod> From<&'a mut Buffer<T>> for ViewMut<'a, T> {
    fn from(buffer: &'a mut Buffer<T>) -> Self {
        Self::new(buffer.region())
    }
}

impl<'a, T: Pod> From<&'a ViewMut<'_, T>> for View<'a, T> {
    fn from(view: &'a ViewMut<'_, T>) -> Self {
        view.as_view()
    }
}

impl<'a, T: Pod> From<&'a mut ViewMut<'_, T>> for ViewMut<'a, T> {
    fn from(view: &'a mut ViewMut<'_, T>) -> Self {
        Self::new(view.region)
    }
}

impl<T: Pod> fmt::Debug for View<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("View").field("len", &self.len()).finish_non_exhaustive()
    }
}

impl<T: Pod> fmt::Debug for ViewMut<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("ViewMut").field("len", &self.len()).finish_non_exhaustive()
    }
}
