//! Streams.

use std::ffi::c_void;
use std::ptr;

use super::device::upsweep_device;
use crate::array::upsweep_array;
use crate::call::on_stream;
use crate::function::{Context, upsweep_host_callback, upsweep_release};
use crate::handle;
use crate::memory::{answer, required};
use crate::objects::{Queue, upsweep_stream};
use crate::status::*;

/// Creates a stream. Lower priorities are more urgent, and 0 is the usual one.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_stream_create(
    device: *const upsweep_device,
    priority: i32,
    stream: Option<&mut *mut upsweep_stream>,
) -> upsweep_status {
    handle::create(stream, || {
        Ok(upsweep_stream(Queue::Live(handle::get(device)?.0.stream_with_priority(priority)?)))
    })
}

/// A stream that queues its work on the caller's `CUstream` or `cudaStream_t`, the default streams
/// included. That must outlive every call on the result. While the caller captures it, calls join
/// the capture.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_stream_wrap(
    device: *const upsweep_device,
    cuda_stream: *mut c_void,
    stream: Option<&mut *mut upsweep_stream>,
) -> upsweep_status {
    handle::create(stream, || {
        // SAFETY: the caller vouches for the stream.
        let stream = unsafe { handle::get(device)?.0.stream_from_raw(cuda_stream) }?;
        Ok(upsweep_stream(Queue::Live(stream)))
    })
}

/// Destroys the stream. Its queued work still runs.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_stream_destroy(stream: *mut upsweep_stream) -> upsweep_status {
    handle::destroy(stream)
}

/// The `CUstream`, which is valid while the stream lives; NULL on the CPU and for a capture.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_stream_cuda(
    stream: *const upsweep_stream,
    cuda_stream: Option<&mut *mut c_void>,
) -> upsweep_status {
    answer(cuda_stream, || Ok(handle::get(stream)?.get().raw_handle().unwrap_or(ptr::null_mut())))
}

/// The priority in effect.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_stream_priority(
    stream: *const upsweep_stream,
    priority: Option<&mut i32>,
) -> upsweep_status {
    answer(priority, || Ok(handle::get(stream)?.get().priority()?))
}

/// Waits for all work queued so far, and reports, once, any invalid data that it found.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_stream_synchronize(stream: *const upsweep_stream) -> upsweep_status {
    on_stream(stream, |stream, _| Ok(stream.synchronize()?))
}

/// Whether all work queued so far has run. It reports errors as a wait does.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_stream_is_done(
    stream: *const upsweep_stream,
    is_done: Option<&mut u32>,
) -> upsweep_status {
    answer(is_done, || Ok(handle::get(stream)?.get().is_done()?.into()))
}

/// The scratch memory that the stream holds. It grows to what the hungriest call so far needed.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_stream_scratch_bytes(
    stream: *const upsweep_stream,
    bytes: Option<&mut usize>,
) -> upsweep_status {
    answer(bytes, || Ok(handle::get(stream)?.get().scratch_bytes()))
}

/// Grows the scratch memory ahead of the calls that will need it.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_stream_reserve_scratch(
    stream: *const upsweep_stream,
    bytes: usize,
) -> upsweep_status {
    on_stream(stream, |stream, _| Ok(stream.reserve_scratch(bytes)?))
}

/// Waits, and gives the scratch memory back to the system.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_stream_trim_scratch(stream: *const upsweep_stream) -> upsweep_status {
    on_stream(stream, |stream, _| Ok(stream.trim_scratch()?))
}

/// Runs `callback` when the work queued so far has run, and holds later work back until it returns.
/// `items` is NULL, or the part of a pinned buffer that it reads or writes.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_stream_on_host(
    stream: *const upsweep_stream,
    items: Option<&upsweep_array>,
    callback: upsweep_host_callback,
    context: *mut c_void,
    release: upsweep_release,
) -> upsweep_status {
    let context = Context::new(context, release);
    on_stream(stream, |stream, call| {
        let function = context.host_function(callback)?;
        Ok(match call.optional_output("items", items)? {
            None => stream.on_host(move || function(ptr::null_mut())),
            Some(mut items) => stream
                .on_host_with(items.bytes_mut(), move |items| function(items.as_mut_ptr().cast())),
        }?)
    })
}

/// Calls `callback` at once with the address of `items`, which are in a buffer. Work on them that it
/// queues on this stream's `CUstream` is ordered with all other use of them, as Upsweep's own is.
/// `writes` is 0 if that work only reads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_stream_lend(
    stream: *const upsweep_stream,
    items: Option<&upsweep_array>,
    writes: u32,
    callback: upsweep_host_callback,
    context: *mut c_void,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let (mut items, callback) =
            (call.output("items", items)?, required("the callback", callback)?);
        let loan = match writes {
            0 => stream.lend(items.bytes())?,
            _ => stream.lend_mut(items.bytes_mut())?,
        };
        // SAFETY: the caller gave the callback for this context.
        unsafe { callback(context, ptr::with_exposed_provenance_mut(loan.address() as usize)) };
        Ok(())
    })
}
