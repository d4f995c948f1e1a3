//! The arrays that a CPU job is given.

use std::marker::PhantomData;
use std::{ptr, slice};

use bytemuck::Pod;

use super::SharedPtr;

/// An operand's memory, with its size and whether the job may write it. Asking for what it is not
/// is a bug in the job, and panics.
pub(crate) struct HostArray<'a> {
    /// Null for an optional array that was not given.
    start: *mut u8,
    bytes: usize,
    is_writable: bool,
    _borrow: PhantomData<&'a mut [u8]>,
}

impl<'a> HostArray<'a> {
    /// # Safety
    /// The bytes must be initialised host memory. For `'a`, nothing else may write them, nor read
    /// them if they are writable.
    #[inline]
    pub unsafe fn new(start: *mut u8, bytes: usize, is_writable: bool) -> Self {
        Self { start, bytes, is_writable, _borrow: PhantomData }
    }

    #[inline]
    pub fn is_absent(&self) -> bool {
        self.start.is_null()
    }

    /// Its items: none if it is absent.
    #[inline]
    pub fn read<T: Pod>(self) -> &'a [T] {
        // SAFETY: by the contract of `new`, nothing writes these bytes, and `self` is used up.
        bytemuck::cast_slice(unsafe { slice::from_raw_parts(self.first(), self.bytes) })
    }

    /// Its items: none if it is absent.
    #[inline]
    pub fn write<T: Pod>(self) -> &'a mut [T] {
        assert!(self.is_writable || self.bytes == 0, "a job writes an operand that it only reads");
        // SAFETY: by the contract of `new`, nothing else uses these bytes, and `self` is used up.
        bytemuck::cast_slice_mut(unsafe { slice::from_raw_parts_mut(self.first(), self.bytes) })
    }

    /// An empty array is aligned for any item, so that its bytes can be cast like any others.
    #[inline]
    fn first(&self) -> *mut u8 {
        if self.bytes == 0 { ptr::without_provenance_mut(1 << 12) } else { self.start }
    }

    /// The address of its first `bytes`, or null if it is absent. This is for loops that slices
    /// would slow or could not express: a scatter by several workers, or vectors that work in place.
    #[inline]
    pub fn address(self, bytes: usize) -> *mut u8 {
        assert!(bytes <= self.bytes || self.is_absent(), "a job reaches past its operand");
        self.start
    }

    /// [`HostArray::address`] for workers to share.
    #[inline]
    pub fn shared(self, bytes: usize) -> SharedPtr {
        SharedPtr::new(self.address(bytes))
    }
}

impl<'a> From<&'a mut [u8]> for HostArray<'a> {
    fn from(bytes: &'a mut [u8]) -> Self {
        // SAFETY: the borrow keeps all else from these bytes for `'a`.
        unsafe { Self::new(bytes.as_mut_ptr(), bytes.len(), true) }
    }
}

#[test]
fn an_array_gives_no_more_than_it_is() {
    let mut words = [1u32, 2];
    let start = words.as_mut_ptr().cast::<u8>();
    // SAFETY: each array is used up before the next is made, and `words` rests meanwhile.
    let array = move |is_writable| unsafe { HostArray::new(start, 8, is_writable) };
    array(true).write::<u32>()[1] = 5;
    assert_eq!(array(false).read::<u32>(), [1, 5]);
    assert!(std::panic::catch_unwind(|| array(false).write::<u32>().len()).is_err());
    assert!(std::panic::catch_unwind(|| array(true).address(9)).is_err());
}
