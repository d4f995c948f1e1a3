//! Captures that someone else has begun on a stream.

use std::ffi::c_void;
use std::ptr::null_mut;

use crate::abi::Handle;
use crate::driver::call;
use crate::host::as_host_function;
use crate::{Lender, Result, Stream};

/// A capture in progress.
pub struct Capture<'a> {
    /// Unique in the process.
    pub id: u64,
    stream: &'a Stream,
    /// Null once the capture has been spoilt.
    graph: Handle,
}

impl Stream {
    /// The capture that the stream is part of, if any. Its context must be current.
    #[inline]
    pub fn capture(&self) -> Result<Option<Capture<'_>>> {
        let (mut status, mut id, mut graph) = (0, 0, null_mut());
        // SAFETY: the outputs are writable or null, and the stream is alive.
        unsafe {
            call!(
                self.context.driver,
                cuStreamGetCaptureInfo_v2(
                    self.raw(),
                    &mut status,
                    &mut id,
                    &mut graph,
                    null_mut(),
                    null_mut()
                )
            )
        }?;
        Ok((status != 0).then_some(Capture { id, stream: self, graph }))
    }
}

impl Capture<'_> {
    /// Keeps `kept` until the graph, its copies and their launches are all gone. It is then dropped
    /// as in a host function.
    pub fn keep(&self, kept: Lender) -> Result<()> {
        const NO_DESTRUCTOR_SYNC: u32 = 1;
        unsafe extern "C" fn release(kept: *mut c_void) {
            // SAFETY: the driver passes the box below, once.
            as_host_function(|| drop(unsafe { Box::from_raw(kept.cast::<Lender>()) }));
        }

        let _current = self.stream.context.enter_relaxed()?;
        let driver = self.stream.context.driver;
        let (kept, mut object) = (Box::into_raw(Box::new(kept)), null_mut());
        // SAFETY: the box is ours until the object exists, and our reference to that goes last.
        unsafe {
            call!(
                driver,
                cuUserObjectCreate(&mut object, kept.cast(), release, 1, NO_DESTRUCTOR_SYNC)
            )
            .inspect_err(|_| drop(Box::from_raw(kept)))?;
            let retained = call!(driver, cuGraphRetainUserObject(self.graph, object, 1, 0));
            (driver.cuUserObjectRelease)(object, 1);
            retained
        }
    }
}
