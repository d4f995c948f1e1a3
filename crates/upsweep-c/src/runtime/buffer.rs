//! Buffers.

use std::ffi::c_void;
use std::ptr;

use upsweep::{Buffer, Stream};

use crate::handle;
use crate::memory::answer;
use crate::objects::upsweep_buffer;
use crate::objects::upsweep_stream;
use crate::status::*;

fn create(
    stream: *const upsweep_stream,
    buffer: Option<&mut *mut upsweep_buffer>,
    make: impl FnOnce(&Stream) -> upsweep::Result<Buffer<u8>>,
) -> upsweep_status {
    handle::create(buffer, || Ok(upsweep_buffer(make(handle::get(stream)?.get())?)))
}

/// Allocates zeros on the stream's device, at a multiple of 256 bytes.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_buffer_create(
    stream: *const upsweep_stream,
    bytes: usize,
    buffer: Option<&mut *mut upsweep_buffer>,
) -> upsweep_status {
    create(stream, buffer, |stream| stream.zeros(bytes))
}

/// Allocates zeros in host memory that the device reaches directly. Copies to and from it are only
/// queued, and graphs may hold it.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_buffer_create_pinned(
    stream: *const upsweep_stream,
    bytes: usize,
    buffer: Option<&mut *mut upsweep_buffer>,
) -> upsweep_status {
    create(stream, buffer, |stream| stream.pinned(bytes))
}

/// A buffer over the caller's memory on the stream's device, which it never frees. The memory must
/// stay valid until the buffer and the graphs that hold it are destroyed, and their work has run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_buffer_wrap(
    stream: *const upsweep_stream,
    address: *mut c_void,
    bytes: usize,
    buffer: Option<&mut *mut upsweep_buffer>,
) -> upsweep_status {
    let address = address.expose_provenance() as u64;
    // SAFETY: the caller vouches for the memory.
    create(stream, buffer, |stream| unsafe { stream.buffer_from_raw(address, bytes) })
}

/// Destroys the handle. The memory is freed after the queued work and the graphs that use it.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_buffer_destroy(buffer: *mut upsweep_buffer) -> upsweep_status {
    handle::destroy(buffer)
}

/// The buffer's size.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_buffer_bytes(
    buffer: *const upsweep_buffer,
    bytes: Option<&mut usize>,
) -> upsweep_status {
    answer(bytes, || Ok(handle::get(buffer)?.0.len()))
}

/// The address of the first byte, on its device. Upsweep does not know of work done through it:
/// wait for the stream first, or use `upsweep_stream_lend`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_buffer_address(
    buffer: *const upsweep_buffer,
    address: Option<&mut *mut c_void>,
) -> upsweep_status {
    answer(address, || {
        Ok(ptr::with_exposed_provenance_mut(handle::get(buffer)?.0.raw_address() as usize))
    })
}
