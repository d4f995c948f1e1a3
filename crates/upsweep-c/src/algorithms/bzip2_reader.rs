//! The `.bz2` decoder.

use std::ffi::c_void;
use std::io::{self, BufRead, Read};
use std::sync::Mutex;

use upsweep::text::bzip2::Decoder;

use crate::handle::{self, Object};
use crate::memory::{answer, required};
use crate::runtime::device::upsweep_device;
use crate::status::*;

/// Reads what `.bz2` streams hold, decoding their blocks side by side on the CPU.
pub struct upsweep_bzip2_reader(Mutex<Decoder<Source>>);

impl Object for upsweep_bzip2_reader {
    const KIND: &str = "reader";
}

/// Puts up to `capacity` bytes into `buffer`, and their number into `len`: 0 only at the end of the
/// input. To report a failure, it leaves `len` as it is.
pub type upsweep_read_callback = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        buffer: *mut c_void,
        capacity: usize,
        len: *mut usize,
    ),
>;

/// The callback of the call that is under way.
struct Source {
    read: upsweep_read_callback,
    context: *mut c_void,
}

// SAFETY: each call sets the context anew, and uses it only on the caller's thread.
unsafe impl Send for Source {}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (read, mut len) = (self.read.expect("the call has checked it"), usize::MAX);
        // SAFETY: the callback came with this context, and the buffer has so many bytes.
        unsafe { read(self.context, buffer.as_mut_ptr().cast(), buffer.len(), &mut len) };
        if len <= buffer.len() { Ok(len) } else { Err(io::Error::other("the source failed")) }
    }
}

/// Makes a reader. A CPU device gives its threads.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_bzip2_reader_create(
    device: *const upsweep_device,
    reader: Option<&mut *mut upsweep_bzip2_reader>,
) -> upsweep_status {
    handle::create(reader, || {
        let source = Source { read: None, context: std::ptr::null_mut() };
        Ok(upsweep_bzip2_reader(Mutex::new(Decoder::new(&handle::get(device)?.0, source))))
    })
}

/// Puts up to `capacity` decoded bytes into the host memory at `output`, and their number into
/// `len`: 0 at the end. It gets compressed bytes from `source`, on this thread and during this call.
/// Damaged data gives `UPSWEEP_ERROR_INVALID_DATA`. After that or the source's failure, every read
/// fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_bzip2_reader_read(
    reader: *const upsweep_bzip2_reader,
    source: upsweep_read_callback,
    context: *mut c_void,
    output: *mut c_void,
    capacity: usize,
    len: Option<&mut usize>,
) -> upsweep_status {
    answer(len, || {
        let reader = handle::get(reader)?;
        let output = required("output", std::ptr::NonNull::new(output.cast::<u8>()))?;
        if capacity == 0 {
            return Err(Failure::invalid("capacity", "is 0, which would look like the end"));
        }
        let mut decoder = handle::exclusive::<upsweep_bzip2_reader, _>(&reader.0)?;
        *decoder.get_mut() = Source { read: Some(required("source", source)?), context };
        let decoded = decoder.fill_buf()?;
        let len = decoded.len().min(capacity);
        // SAFETY: the caller gives room for `capacity` bytes, which cannot be the decoder's own.
        unsafe { output.as_ptr().copy_from_nonoverlapping(decoded.as_ptr(), len) };
        decoder.consume(len);
        Ok(len)
    })
}

/// Once a read has given 0: how many bytes followed the last stream, or 0 if all were zeros.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_bzip2_reader_ignored_bytes(
    reader: *const upsweep_bzip2_reader,
    bytes: Option<&mut u64>,
) -> upsweep_status {
    answer(bytes, || {
        let reader = handle::get(reader)?;
        Ok(handle::exclusive::<upsweep_bzip2_reader, _>(&reader.0)?.ignored_bytes())
    })
}

/// Destroys the reader.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_bzip2_reader_destroy(
    reader: *mut upsweep_bzip2_reader,
) -> upsweep_status {
    handle::destroy(reader)
}
