//! Streams.

use std::ptr::null_mut;
use std::sync::Arc;

use crate::abi::Handle;
use crate::driver::call;
use crate::{Context, DeviceAddress, Event, Lender, Result};

/// An ordered queue of GPU work.
pub struct Stream {
    pub(crate) context: Arc<Context>,
    raw: Handle,
    lender: Option<Lender>,
}

// SAFETY: the driver lets any thread use a stream, also at the same time.
unsafe impl Send for Stream {}
// SAFETY: the driver does its own locking, so calls through shared references may overlap.
unsafe impl Sync for Stream {}

impl Stream {
    /// Creates a stream that does not synchronise with the default stream. The driver clamps
    /// `priority`.
    pub fn new(context: &Arc<Context>, priority: i32) -> Result<Self> {
        const NON_BLOCKING: u32 = 1;
        let _current = context.enter()?;
        let mut raw = null_mut();
        // SAFETY: `raw` is writable.
        unsafe {
            call!(context.driver, cuStreamCreateWithPriority(&mut raw, NON_BLOCKING, priority))
        }?;
        Ok(Self { context: context.clone(), raw, lender: None })
    }

    /// Borrows a stream, or gives `None` if it is not one of `context`.
    ///
    /// # Safety
    /// `raw` must be a `CUstream` that is alive whenever the result is used.
    pub unsafe fn borrowed(
        context: &Arc<Context>,
        raw: Handle,
        lender: Lender,
    ) -> Result<Option<Self>> {
        let _current = context.enter()?;
        let mut owner = null_mut();
        // SAFETY: `owner` is writable, and the caller vouches for the stream.
        unsafe { call!(context.driver, cuStreamGetCtx(raw, &mut owner)) }?;
        Ok((owner == context.raw()).then(|| Self {
            context: context.clone(),
            raw,
            lender: Some(lender),
        }))
    }

    /// Whether the stream is someone else's.
    pub fn is_borrowed(&self) -> bool {
        self.lender.is_some()
    }

    /// The priority in effect. Lower numbers go first.
    pub fn priority(&self) -> Result<i32> {
        let _current = self.context.enter()?;
        let mut priority = 0;
        // SAFETY: `priority` is writable, and the stream is alive.
        unsafe { call!(self.context.driver, cuStreamGetPriority(self.raw, &mut priority)) }?;
        Ok(priority)
    }

    /// Whether everything queued has run.
    pub fn is_done(&self) -> Result<bool> {
        let _current = self.context.enter_relaxed()?;
        let driver = self.context.driver;
        // SAFETY: the stream is alive.
        driver.readiness("cuStreamQuery", unsafe { (driver.cuStreamQuery)(self.raw) })
    }

    /// The `CUstream`.
    pub fn raw(&self) -> Handle {
        self.raw
    }

    /// The stream's context.
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// Waits for everything queued.
    pub fn synchronize(&self) -> Result<()> {
        let _current = self.context.enter_relaxed()?;
        // SAFETY: the stream is alive.
        unsafe { call!(self.context.driver, cuStreamSynchronize(self.raw)) }
    }

    /// Makes `event` stand for everything queued so far.
    pub fn record(&self, event: &Event) -> Result<()> {
        let _current = self.context.enter()?;
        // SAFETY: both handles are alive.
        unsafe { call!(self.context.driver, cuEventRecord(event.raw(), self.raw)) }
    }

    /// Holds later work back until `event` has happened.
    pub fn wait(&self, event: &Event) -> Result<()> {
        let _current = self.context.enter()?;
        // SAFETY: both handles are alive.
        unsafe { call!(self.context.driver, cuStreamWaitEvent(self.raw, event.raw(), 0)) }
    }

    /// Queues a copy between any two kinds of memory, the host's included.
    ///
    /// # Safety
    /// Both ranges must stay valid, and free of conflicting use, until the copy has run.
    pub unsafe fn copy(&self, from: DeviceAddress, to: DeviceAddress, bytes: usize) -> Result<()> {
        let _current = self.context.enter()?;
        // SAFETY: both ranges last until the copy has run, and the driver finds their kind from the
        // addresses.
        unsafe { call!(self.context.driver, cuMemcpyAsync(to, from, bytes, self.raw)) }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.lender.is_none() {
            // SAFETY: the stream is ours. The driver still finishes what is queued.
            unsafe { self.context.release(self.context.driver.cuStreamDestroy_v2, self.raw) };
        }
    }
}
