//! Devices and their contexts.

use std::ffi::{CStr, c_int};
use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::Arc;

use crate::Result;
use crate::driver::{Driver, Handle, call};

/// The number of GPUs that the driver sees.
pub fn device_count() -> Result<usize> {
    let driver = Driver::get()?;
    let mut count = 0;
    // SAFETY: `count` is writable.
    unsafe { call!(driver, cuDeviceGetCount(&mut count)) }?;
    Ok(count as usize)
}

/// The newest CUDA version that the driver supports, as (major, minor).
pub fn driver_version() -> Result<(u32, u32)> {
    let driver = Driver::get()?;
    let mut version = 0;
    // SAFETY: `version` is writable.
    unsafe { call!(driver, cuDriverGetVersion(&mut version)) }?;
    Ok((version as u32 / 1000, version as u32 % 1000 / 10))
}

/// A `CUdevice_attribute`.
#[derive(Clone, Copy, Debug)]
pub struct Attribute(pub i32);

impl Attribute {
    /// The number of multiprocessors.
    pub const MULTIPROCESSORS: Self = Self(16);
    /// The major number of the compute capability.
    pub const CAPABILITY_MAJOR: Self = Self(75);
    /// The minor number of the compute capability.
    pub const CAPABILITY_MINOR: Self = Self(76);
    /// Whether stream-ordered allocation works.
    pub const MEMORY_POOLS: Self = Self(115);
}

/// A device's primary context, which CUDA's runtime API and its libraries also use.
pub struct Context {
    pub(crate) driver: &'static Driver,
    pub(crate) device: c_int,
    raw: Handle,
}

// SAFETY: the driver lets any thread use a context, also at the same time.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    /// Retains the primary context of GPU `ordinal`.
    pub fn primary(ordinal: usize) -> Result<Arc<Self>> {
        let driver = Driver::get()?;
        let (mut device, mut raw) = (0, null_mut());
        // SAFETY: the outputs are writable, and the driver checks the ordinal.
        unsafe {
            call!(driver, cuDeviceGet(&mut device, ordinal.try_into().unwrap_or(c_int::MAX)))?;
            call!(driver, cuDevicePrimaryCtxRetain(&mut raw, device))?;
        }
        Ok(Arc::new(Self { driver, device, raw }))
    }

    /// The `CUcontext`.
    pub fn raw(&self) -> Handle {
        self.raw
    }

    /// The card's name.
    pub fn name(&self) -> Result<String> {
        let mut name = [0; 256];
        // SAFETY: the driver writes at most 255 bytes, so the last one stays a terminator.
        unsafe {
            call!(self.driver, cuDeviceGetName(name.as_mut_ptr(), 255, self.device))?;
            Ok(CStr::from_ptr(name.as_ptr()).to_string_lossy().into_owned())
        }
    }

    /// Reads an attribute of the card.
    pub fn attribute(&self, attribute: Attribute) -> Result<i32> {
        let mut value = 0;
        // SAFETY: `value` is writable, and the driver checks the attribute's number.
        unsafe { call!(self.driver, cuDeviceGetAttribute(&mut value, attribute.0, self.device)) }?;
        Ok(value)
    }

    /// The card's free and total memory, in bytes.
    pub fn memory(&self) -> Result<(usize, usize)> {
        let _current = self.enter()?;
        let (mut free, mut total) = (0, 0);
        // SAFETY: the outputs are writable.
        unsafe { call!(self.driver, cuMemGetInfo_v2(&mut free, &mut total)) }?;
        Ok((free, total))
    }

    /// Makes this the thread's context until the guard drops. Nesting costs next to nothing.
    pub fn enter(&self) -> Result<Current> {
        let mut previous = null_mut();
        // SAFETY: `previous` is writable.
        unsafe { call!(self.driver, cuCtxGetCurrent(&mut previous)) }?;
        let pushed = previous != self.raw;
        if pushed {
            // SAFETY: the context is retained.
            unsafe { call!(self.driver, cuCtxPushCurrent_v2(self.raw)) }?;
        }
        Ok(Current { driver: self.driver, pushed, capture_mode: None, _thread: PhantomData })
    }

    /// Like [`Self::enter`], for allocating, freeing, loading and waiting. While any thread
    /// captures a graph in the default mode, such calls would fail and spoil its capture, unless
    /// this thread exempts itself.
    pub(crate) fn enter_relaxed(&self) -> Result<Current> {
        const RELAXED: c_int = 2;
        let mut current = self.enter()?;
        let mut mode = RELAXED;
        // SAFETY: `mode` is a valid mode and writable.
        unsafe { call!(self.driver, cuThreadExchangeStreamCaptureMode(&mut mode)) }?;
        current.capture_mode = Some(mode);
        Ok(current)
    }

    /// Runs a handle's destructor in this context. A failure is dropped: it means that the context
    /// is broken, which every later call reports.
    pub(crate) fn release(&self, destroy: impl FnOnce(&Driver) -> c_int) {
        if let Ok(_current) = self.enter_relaxed() {
            destroy(self.driver);
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: this pairs with the retain, and every handle keeps its context alive.
        unsafe { (self.driver.cuDevicePrimaryCtxRelease_v2)(self.device) };
    }
}

/// Restores the thread's previous context when dropped.
pub struct Current {
    driver: &'static Driver,
    pushed: bool,
    capture_mode: Option<c_int>,
    _thread: PhantomData<Handle>,
}

impl Drop for Current {
    fn drop(&mut self) {
        if let Some(mode) = &mut self.capture_mode {
            // SAFETY: `mode` came from the driver, on this thread.
            unsafe { (self.driver.cuThreadExchangeStreamCaptureMode)(mode) };
        }
        if self.pushed {
            // SAFETY: this pairs with the push, on the same thread.
            unsafe { (self.driver.cuCtxPopCurrent_v2)(&mut null_mut()) };
        }
    }
}
