//! Upsweep's algorithms on the slices and streams of the [`cudarc`] crate, without a copy.
//!
//! This needs the `cudarc` feature, which leaves the CUDA version and the way of linking to the
//! crate that depends on `cudarc` itself.
//!
//! ```no_run
//! use upsweep::cudarc::CudarcStream;
//! use upsweep::sort::{self, Order};
//!
//! let theirs = cudarc::driver::CudaContext::new(0)?.new_stream()?;
//! let mut keys = theirs.clone_htod(&[3u32, 1, 2])?;
//!
//! let stream = CudarcStream::new(&theirs)?;
//! stream.with_mut(&mut keys, |keys| sort::keys(&stream, keys, Order::Ascending))?;
//! assert_eq!(stream.with(&keys, |keys| upsweep::reduce::all(&stream, keys, upsweep::Op::Add))?, 6);
//! assert_eq!(theirs.clone_dtoh(&keys)?, [1, 2, 3]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::ops::Deref;
use std::sync::Arc;

use bytemuck::Pod;
use cudarc::driver::{CudaStream, DevicePtr, DevicePtrMut};

use super::allocation::Memory;
use super::stream::Eager;
use super::submit::hold_back;
use super::{Buffer, Device, Operand, Stream, View, ViewMut};
use crate::backend::cuda::CudaDevice;
use crate::base::{Error, Result};

/// A [`Stream`] that queues its work on one of cudarc's.
#[derive(Debug)]
pub struct CudarcStream {
    ours: Stream,
    theirs: Arc<CudaStream>,
}

impl CudarcStream {
    /// Wraps `stream`. Keep the result: it holds the scratch memory.
    pub fn new(stream: &Arc<CudaStream>) -> Result<Self> {
        const PER_THREAD: usize = 2;
        let (context, raw) = (stream.context(), stream.cu_stream());
        if raw.addr() == PER_THREAD {
            return Err(Error::invalid("stream", "is another one on each thread; use a plain one"));
        }
        // SAFETY: the lenders own the handles, and the stream is the same on every thread.
        let ours = unsafe {
            let gpu = CudaDevice::borrow(context.cu_ctx().cast(), Box::new(context.clone()))?;
            Device::of_gpu(gpu).borrow_stream(raw.cast(), Box::new(stream.clone()))?
        };
        Ok(Self { ours, theirs: stream.clone() })
    }

    /// Gives `work` a view of a `CudaSlice` or `CudaView`. Nest calls for several.
    pub fn with<T: Pod, R>(
        &self,
        slice: &impl DevicePtr<T>,
        work: impl FnOnce(View<T>) -> Result<R>,
    ) -> Result<R> {
        self.check_context(slice.stream())?;
        let (address, _their_record) = slice.device_ptr(&self.theirs);
        // SAFETY: the slice is borrowed throughout, and only read.
        let borrowed = unsafe { self.borrow(address, slice.len()) }?;
        work((&borrowed.buffer).into())
    }

    /// [`CudarcStream::with`] for work that writes.
    pub fn with_mut<T: Pod, R>(
        &self,
        slice: &mut impl DevicePtrMut<T>,
        work: impl FnOnce(ViewMut<T>) -> Result<R>,
    ) -> Result<R> {
        self.check_context(slice.stream())?;
        let len = slice.len();
        let (address, _their_record) = slice.device_ptr_mut(&self.theirs);
        // SAFETY: the slice is borrowed mutably throughout.
        let mut borrowed = unsafe { self.borrow(address, len) }?;
        work((&mut borrowed.buffer).into())
    }

    fn check_context(&self, stream: &CudaStream) -> Result<()> {
        let (theirs, device) = (stream.context(), self.device().to_string());
        if theirs.cu_ctx() == self.theirs.context().cu_ctx() {
            return Ok(());
        }
        let owner = format!("another context, of cuda:{}", theirs.ordinal());
        Err(Error::WrongDevice { argument: "slice", owner, device })
    }

    /// # Safety
    /// The items must be ours until the result drops.
    unsafe fn borrow<T: Pod>(&self, address: u64, len: usize) -> Result<Borrowed<'_, T>> {
        // SAFETY: no graph of ours can hold a scoped buffer, and `Borrowed` hands it back in order.
        let buffer =
            unsafe { self.ours.borrow_memory(address, len, Memory::Foreign { scoped: true }) }?;
        Ok(Borrowed { stream: self, buffer })
    }
}

impl Deref for CudarcStream {
    type Target = Stream;

    fn deref(&self) -> &Stream {
        &self.ours
    }
}

struct Borrowed<'a, T: Pod> {
    stream: &'a Stream,
    buffer: Buffer<T>,
}

impl<T: Pod> Drop for Borrowed<'_, T> {
    /// cudarc knows only its own stream, so that must wait for any other that used the items.
    fn drop(&mut self) {
        if let Ok(Some(Eager::Cuda(cuda))) = self.stream.eager() {
            // A failure means a broken context, in which nothing runs any more.
            let _ = hold_back(cuda, &[Operand::update("slice", (&mut self.buffer).into())]);
        }
    }
}
