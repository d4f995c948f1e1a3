//! Plain memory that crosses the boundary: results, strings, lists, and structs that carry a size.

use std::ffi::{CStr, c_char, c_void};
use std::{ptr, slice};

use crate::status::*;

/// Bytes that the library made. A zero byte follows them, so text is also a C string.
#[repr(C)]
pub struct upsweep_bytes {
    /// The first byte.
    data: *mut c_char,
    /// Their number, without the zero.
    len: usize,
}

impl upsweep_bytes {
    const NONE: Self = Self { data: ptr::null_mut(), len: 0 };

    pub(crate) fn new(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let mut bytes = bytes.into();
        let len = bytes.len();
        bytes.try_reserve_exact(1).map_err(|_| Failure::out_of_memory())?;
        bytes.push(0);
        Ok(Self { data: Box::into_raw(bytes.into_boxed_slice()).cast(), len })
    }
}

/// Frees the bytes and clears the struct. A cleared struct, or NULL, is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_bytes_free(bytes: Option<&mut upsweep_bytes>) {
    if let Some(bytes) = bytes.filter(|bytes| !bytes.data.is_null()) {
        let whole = ptr::slice_from_raw_parts_mut(bytes.data.cast::<u8>(), bytes.len + 1);
        // SAFETY: `upsweep_bytes::new` made it of such a box.
        drop(unsafe { Box::from_raw(whole) });
        *bytes = upsweep_bytes::NONE;
    }
}

pub(crate) fn required<T>(argument: &str, pointer: Option<T>) -> Result<T> {
    pointer.ok_or_else(|| Failure::invalid(argument, "is null"))
}

/// Runs a function whose result goes to `place`.
pub(crate) fn answer<T>(place: Option<&mut T>, find: impl FnOnce() -> Result<T>) -> upsweep_status {
    guard(|| {
        let place = required("the place for the result", place)?;
        *place = find()?;
        Ok(())
    })
}

/// [`answer`] for bytes, which can be freed even if it fails.
pub(crate) fn answer_bytes<B: Into<Vec<u8>>>(
    mut place: Option<&mut upsweep_bytes>,
    find: impl FnOnce() -> Result<B>,
) -> upsweep_status {
    if let Some(place) = &mut place {
        **place = upsweep_bytes::NONE;
    }
    answer(place, || find().and_then(upsweep_bytes::new))
}

/// A `const char*`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub(crate) fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub(crate) fn get(&self, argument: &str) -> Result<&str> {
        required(argument, ptr::NonNull::new(self.0.cast_mut()))?;
        // SAFETY: a string that is not null ends with a zero.
        let text = unsafe { CStr::from_ptr(self.0) };
        text.to_str().map_err(|error| Failure::invalid(argument, format!("is not UTF-8: {error}")))
    }
}

/// # Safety
/// Unless null, `items` has `len` items that stay unchanged during `'a`.
pub(crate) unsafe fn list<'a, T>(argument: &str, items: *const T, len: usize) -> Result<&'a [T]> {
    if len == 0 {
        return Ok(&[]);
    }
    if items.is_null() || !items.is_aligned() || std::alloc::Layout::array::<T>(len).is_err() {
        return Err(Failure::invalid(argument, format!("cannot be {len} items at {items:p}")));
    }
    // SAFETY: it is aligned and not null, so it has `len` items, whose size does not overflow.
    Ok(unsafe { slice::from_raw_parts(items, len) })
}

/// # Safety
/// Unless null, `item` has so many bytes, which stay unchanged during `'a`.
pub(crate) unsafe fn item<'a>(item: *const c_void, bytes: usize) -> Option<&'a [u8]> {
    // SAFETY: it is not null, so it has these bytes, which need no alignment.
    (!item.is_null()).then(|| unsafe { slice::from_raw_parts(item.cast(), bytes) })
}

/// Copies a struct whose first field is its size, as the caller's header has it. Fields that one
/// side lacks must be zero, and null stands for all zeros.
///
/// # Safety
/// Zeros are a valid `T`. Unless null, `given` has as many bytes as it says.
pub(crate) unsafe fn sized<T>(argument: &str, given: *const T) -> Result<T> {
    const MOST_BYTES: usize = 4096;
    // SAFETY: only types of which zeros are a value come here.
    let mut copy: T = unsafe { std::mem::zeroed() };
    if given.is_null() {
        return Ok(copy);
    }
    // SAFETY: it is not null, and its first field is its size.
    let size = unsafe { given.cast::<usize>().read() };
    if !(size_of::<usize>()..=MOST_BYTES).contains(&size) || !size.is_multiple_of(align_of::<T>()) {
        return Err(Failure::invalid(argument, format!("has a size of {size}; set it to sizeof")));
    }
    let known = size.min(size_of::<T>());
    // SAFETY: it has `size` bytes. Any padding lies among the known bytes, which are only copied.
    let unknown = unsafe {
        ptr::copy_nonoverlapping(given.cast::<u8>(), (&raw mut copy).cast(), known);
        slice::from_raw_parts(given.cast::<u8>().add(known), size - known)
    };
    if unknown.iter().any(|&byte| byte != 0) {
        return Err(Failure::invalid(argument, "sets fields of a later release"));
    }
    Ok(copy)
}

/// The value that a constant of the header stands for.
pub(crate) fn choice<T: Copy>(argument: &str, number: u32, values: &[(u32, T)]) -> Result<T> {
    let unknown = || Failure::invalid(argument, format!("is {number}, which names nothing"));
    values.iter().find(|(known, _)| *known == number).map(|&(_, value)| value).ok_or_else(unknown)
}
