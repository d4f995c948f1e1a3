use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::sync::Arc;

use bytemuck::Pod;

use super::allocation::{Allocation, Memory};
use super::stream::Queue;
use super::view::Region;
use super::{Device, ReadGuard, Stream, View, ViewMut, WriteGuard};
use crate::cpu::HostMemory;
use crate::{Error, Result};

/// An array that lives on a device. [`Stream::zeros`] and [`Stream::upload`] make one.
///
/// It may be dropped while work on it is still queued: the memory is freed after that work.
pub struct Buffer<T> {
    allocation: Arc<Allocation>,
    len: usize,
    items: PhantomData<T>,
}

impl Stream {
    /// Allocates a buffer of `len` zeros.
    pub fn zeros<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        self.allocate(len, true)
    }

    /// Allocates a buffer that holds a copy of `items`.
    pub fn upload<T: Pod>(&self, items: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.allocate(items.len(), false)?;
        self.copy(items, &mut buffer)?;
        Ok(buffer)
    }

    fn allocate<T: Pod>(&self, len: usize, zeroed: bool) -> Result<Buffer<T>> {
        const { assert!(align_of::<T>() <= HostMemory::ALIGNMENT, "items are aligned too widely") };
        let size = size_of::<T>();
        let bytes = len.checked_mul(size).ok_or_else(|| {
            Error::invalid("len", format!("of {len} items of {size} bytes overflows a size"))
        })?;
        let memory = match &self.queue {
            Queue::Cpu(_) => Memory::Host(HostMemory::zeroed(bytes)?),
            Queue::Cuda(cuda) if zeroed => Memory::Cuda(cuda.allocate_zeroed(bytes)?),
            Queue::Cuda(cuda) => Memory::Cuda(cuda.allocate(bytes)?),
        };
        let allocation = Arc::new(Allocation::new(self.device().clone(), memory));
        Ok(Buffer { allocation, len, items: PhantomData })
    }
}

impl<T: Pod> Buffer<T> {
    /// The number of items.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The device that holds the items.
    pub fn device(&self) -> &Device {
        &self.allocation.device
    }

    /// The items in `range`, for reading, or [`Error::OutOfRange`].
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        View::from(self).slice(range)
    }

    /// The items in `range`, for writing, or [`Error::OutOfRange`].
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        ViewMut::from(self).into_slice(range)
    }

    /// [`View::read`] of the whole buffer.
    pub fn read(&self) -> Result<ReadGuard<'_, T>> {
        View::from(self).read()
    }

    /// [`ViewMut::write`] of the whole buffer.
    pub fn write(&mut self) -> Result<WriteGuard<'_, T>> {
        ViewMut::from(self).write()
    }

    /// [`View::to_vec`] of the whole buffer.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        View::from(self).to_vec()
    }

    /// [`View::raw_address`] of the whole buffer.
    pub fn raw_address(&self) -> u64 {
        View::from(self).raw_address()
    }

    pub(super) fn region(&self) -> Region<'_> {
        let bytes = self.len * size_of::<T>();
        Region { start: self.allocation.start(), bytes, owner: Some(&self.allocation) }
    }
}

impl<T: Pod> fmt::Debug for Buffer<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Buffer")
            .field("len", &self.len)
            .field("device", self.device())
            .finish()
    }
}
