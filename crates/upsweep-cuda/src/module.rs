//! Loaded code.

use std::ffi::CStr;
use std::ptr::null_mut;
use std::sync::Arc;

use crate::abi::Handle;
use crate::driver::call;
use crate::jit::JitRun;
use crate::{Context, DeviceAddress, Result};

/// Code that is loaded into a context.
pub struct Module {
    pub(crate) context: Arc<Context>,
    pub(crate) raw: Handle,
}

// SAFETY: the driver lets any thread use a module, also at the same time.
unsafe impl Send for Module {}
// SAFETY: the driver does its own locking, so calls through shared references may overlap.
unsafe impl Sync for Module {}

impl Module {
    /// Loads a cubin.
    ///
    /// # Safety
    /// `image` must be whole: the driver takes its length from its own header.
    pub unsafe fn load(context: &Arc<Context>, image: &[u8]) -> Result<Arc<Self>> {
        let _current = context.enter_relaxed()?;
        let mut raw = null_mut();
        // SAFETY: `raw` is writable, and the caller vouches for the image.
        unsafe { call!(context.driver, cuModuleLoadData(&mut raw, image.as_ptr().cast())) }?;
        Ok(Arc::new(Self { context: context.clone(), raw }))
    }

    /// Loads PTX, a cubin or a fat binary with (`CUjit_option`, value) pairs, and gives the log.
    ///
    /// # Safety
    /// A binary must be whole, and each option must take a number.
    pub unsafe fn load_with(
        context: &Arc<Context>,
        image: &[u8],
        options: &[(i32, usize)],
    ) -> Result<(Arc<Self>, String)> {
        let _current = context.enter_relaxed()?;
        let terminated = [image, &[0]].concat();
        let (mut run, mut raw) = (JitRun::new(options), null_mut());
        let (count, names, values) = run.options();
        // SAFETY: `raw` is writable, text is terminated, and the caller vouches for the rest.
        let loaded = unsafe {
            call!(
                context.driver,
                cuModuleLoadDataEx(&mut raw, terminated.as_ptr().cast(), count, names, values)
            )
        };
        let ((), log) = run.finish("the module", loaded)?;
        Ok((Arc::new(Self { context: context.clone(), raw }), log))
    }

    /// The address and size of a `__device__` or `__constant__` variable.
    pub fn global(&self, name: &CStr) -> Result<(DeviceAddress, usize)> {
        let _current = self.context.enter_relaxed()?;
        let (mut address, mut bytes) = (0, 0);
        // SAFETY: the outputs are writable, and the module is alive.
        unsafe {
            call!(
                self.context.driver,
                cuModuleGetGlobal_v2(&mut address, &mut bytes, self.raw, name.as_ptr())
            )
        }?;
        Ok((address, bytes))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the module is ours, and its functions keep it alive.
        unsafe { self.context.release(self.context.driver.cuModuleUnload, self.raw) };
    }
}
