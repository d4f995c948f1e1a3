//! Streams and events.

use std::ptr::null_mut;
use std::sync::Arc;

use crate::driver::{Handle, NOT_READY, call};
use crate::{Context, DeviceAddress, Result};

/// An ordered queue of GPU work that does not synchronise with the default stream.
pub struct Stream {
    pub(crate) context: Arc<Context>,
    raw: Handle,
}

// SAFETY: the driver lets any thread use a stream, also at the same time.
unsafe impl Send for Stream {}
// SAFETY: as above.
unsafe impl Sync for Stream {}

impl Stream {
    /// Creates a stream.
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        const NON_BLOCKING: u32 = 1;
        let _current = context.enter()?;
        let mut raw = null_mut();
        // SAFETY: `raw` is writable.
        unsafe { call!(context.driver, cuStreamCreate(&mut raw, NON_BLOCKING)) }?;
        Ok(Self { context: context.clone(), raw })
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
        unsafe { call!(self.context.driver, cuEventRecord(event.raw, self.raw)) }
    }

    /// Holds later work back until `event` has happened.
    pub fn wait(&self, event: &Event) -> Result<()> {
        let _current = self.context.enter()?;
        // SAFETY: both handles are alive.
        unsafe { call!(self.context.driver, cuStreamWaitEvent(self.raw, event.raw, 0)) }
    }

    /// Queues a copy between any two kinds of memory, the host's included.
    ///
    /// # Safety
    /// Both ranges must stay valid, and free of conflicting use, until the copy has run.
    pub unsafe fn copy(&self, from: DeviceAddress, to: DeviceAddress, bytes: usize) -> Result<()> {
        let _current = self.context.enter()?;
        // SAFETY: the caller vouches for the ranges.
        unsafe { call!(self.context.driver, cuMemcpyAsync(to, from, bytes, self.raw)) }
    }

    /// Queues the clearing of device memory.
    ///
    /// # Safety
    /// The range must stay valid, and free of other use, until it is cleared.
    pub unsafe fn zero(&self, address: DeviceAddress, bytes: usize) -> Result<()> {
        let _current = self.context.enter()?;
        // SAFETY: the caller vouches for the range.
        unsafe { call!(self.context.driver, cuMemsetD8Async(address, 0, bytes, self.raw)) }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: the stream is ours. The driver still finishes what is queued.
        self.context.release(|driver| unsafe { (driver.cuStreamDestroy_v2)(self.raw) });
    }
}

/// A point in a stream. One that was never recorded counts as having happened.
pub struct Event {
    context: Arc<Context>,
    raw: Handle,
}

// SAFETY: the driver lets any thread use an event, also at the same time.
unsafe impl Send for Event {}
// SAFETY: as above.
unsafe impl Sync for Event {}

impl Event {
    /// Creates an event that keeps no time, the cheapest kind.
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        const DISABLE_TIMING: u32 = 2;
        let _current = context.enter()?;
        let mut raw = null_mut();
        // SAFETY: `raw` is writable.
        unsafe { call!(context.driver, cuEventCreate(&mut raw, DISABLE_TIMING)) }?;
        Ok(Self { context: context.clone(), raw })
    }

    /// Whether the event has happened.
    pub fn is_done(&self) -> Result<bool> {
        let _current = self.context.enter_relaxed()?;
        // SAFETY: the event is alive.
        match unsafe { (self.context.driver.cuEventQuery)(self.raw) } {
            NOT_READY => Ok(false),
            code => self.context.driver.check("cuEventQuery", code).map(|()| true),
        }
    }

    /// Waits until the event has happened.
    pub fn synchronize(&self) -> Result<()> {
        let _current = self.context.enter_relaxed()?;
        // SAFETY: the event is alive.
        unsafe { call!(self.context.driver, cuEventSynchronize(self.raw)) }
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is ours. Streams that wait for it are not affected.
        self.context.release(|driver| unsafe { (driver.cuEventDestroy_v2)(self.raw) });
    }
}
