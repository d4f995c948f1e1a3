//! Events.

use std::ptr::null_mut;
use std::sync::Arc;

use crate::abi::Handle;
use crate::driver::call;
use crate::{Context, Result};

/// A point in a stream. One that was never recorded counts as having happened.
pub struct Event {
    context: Arc<Context>,
    raw: Handle,
}

// SAFETY: the driver lets any thread use an event, also at the same time.
unsafe impl Send for Event {}
// SAFETY: the driver does its own locking, so calls through shared references may overlap.
unsafe impl Sync for Event {}

impl Event {
    /// Creates an event that keeps no time, the cheapest kind.
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        const DISABLE_TIMING: u32 = 2;
        Self::with_flags(context, DISABLE_TIMING)
    }

    /// Creates an event that notes when it happens.
    pub fn timed(context: &Arc<Context>) -> Result<Self> {
        Self::with_flags(context, 0)
    }

    fn with_flags(context: &Arc<Context>, flags: u32) -> Result<Self> {
        let _current = context.enter()?;
        let mut raw = null_mut();
        // SAFETY: `raw` is writable.
        unsafe { call!(context.driver, cuEventCreate(&mut raw, flags)) }?;
        Ok(Self { context: context.clone(), raw })
    }

    /// Whether the event has happened.
    pub fn is_done(&self) -> Result<bool> {
        let _current = self.context.enter_relaxed()?;
        let driver = self.context.driver;
        // SAFETY: the event is alive.
        driver.readiness("cuEventQuery", unsafe { (driver.cuEventQuery)(self.raw) })
    }

    /// The milliseconds from `earlier` to this. Both must be timed and have happened.
    pub fn milliseconds_since(&self, earlier: &Self) -> Result<f32> {
        let _current = self.context.enter_relaxed()?;
        let mut elapsed = 0.0;
        // SAFETY: `elapsed` is writable, and both events are alive.
        unsafe {
            call!(self.context.driver, cuEventElapsedTime(&mut elapsed, earlier.raw, self.raw))
        }?;
        Ok(elapsed)
    }

    pub(crate) fn raw(&self) -> Handle {
        self.raw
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
        unsafe { self.context.release(self.context.driver.cuEventDestroy_v2, self.raw) };
    }
}
