//! Loaded code, and launching it.

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;
use std::sync::Arc;

use crate::driver::{Handle, call};
use crate::{Context, Result, Stream};

/// A cubin loaded into a context.
pub struct Module {
    context: Arc<Context>,
    raw: Handle,
}

// SAFETY: the driver lets any thread use a module, also at the same time.
unsafe impl Send for Module {}
// SAFETY: as above.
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

    /// Looks up a kernel by its linker name.
    pub fn function(self: &Arc<Self>, name: &CStr) -> Result<Function> {
        let _current = self.context.enter_relaxed()?;
        let mut raw = null_mut();
        // SAFETY: `raw` is writable, and the module is alive.
        unsafe {
            call!(self.context.driver, cuModuleGetFunction(&mut raw, self.raw, name.as_ptr()))
        }?;
        Ok(Function { module: self.clone(), raw })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the module is ours, and its functions keep it alive.
        self.context.release(|driver| unsafe { (driver.cuModuleUnload)(self.raw) });
    }
}

/// The shape of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    /// Blocks along x, y and z.
    pub grid: [u32; 3],
    /// Threads of a block along x, y and z.
    pub block: [u32; 3],
    /// Dynamic shared memory of a block.
    pub shared_bytes: u32,
    /// Whether all blocks must run at once, so that they may wait for each other freely.
    pub cooperative: bool,
}

/// A kernel of a loaded module.
pub struct Function {
    module: Arc<Module>,
    raw: Handle,
}

// SAFETY: the driver lets any thread use a function, also at the same time.
unsafe impl Send for Function {}
// SAFETY: as above.
unsafe impl Sync for Function {}

impl Function {
    /// Raises the limit on dynamic shared memory, which starts at 48 KiB.
    pub fn allow_shared_bytes(&self, bytes: u32) -> Result<()> {
        const MAX_DYNAMIC_SHARED: i32 = 8;
        let context = &self.module.context;
        let _current = context.enter_relaxed()?;
        // SAFETY: the function is alive, and the driver checks the value.
        unsafe {
            call!(context.driver, cuFuncSetAttribute(self.raw, MAX_DYNAMIC_SHARED, bytes as i32))
        }
    }

    /// How many blocks of this size one multiprocessor runs at once.
    pub fn blocks_per_multiprocessor(&self, threads: u32, shared_bytes: u32) -> Result<u32> {
        let context = &self.module.context;
        let _current = context.enter_relaxed()?;
        let (mut blocks, threads, shared) = (0, threads as i32, shared_bytes as usize);
        // SAFETY: `blocks` is writable, and the function is alive.
        unsafe {
            call!(
                context.driver,
                cuOccupancyMaxActiveBlocksPerMultiprocessor(&mut blocks, self.raw, threads, shared)
            )
        }?;
        Ok(blocks as u32)
    }

    /// Queues the kernel. `arguments` holds a pointer to each of its parameters.
    ///
    /// # Safety
    /// The arguments must match the kernel's parameters, and the kernel must be sound for them.
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        launch: Launch,
        arguments: &[*const c_void],
    ) -> Result<()> {
        let _current = stream.context.enter()?;
        let driver = stream.context.driver;
        let Launch { grid: [gx, gy, gz], block: [bx, by, bz], shared_bytes: shared, .. } = launch;
        let (kernel, queue) = (self.raw, stream.raw());
        let values = arguments.as_ptr().cast_mut().cast();
        // SAFETY: the caller vouches for the arguments, which the driver only reads.
        unsafe {
            if launch.cooperative {
                call!(
                    driver,
                    cuLaunchCooperativeKernel(
                        kernel, gx, gy, gz, bx, by, bz, shared, queue, values
                    )
                )
            } else {
                let extra = null_mut();
                call!(
                    driver,
                    cuLaunchKernel(kernel, gx, gy, gz, bx, by, bz, shared, queue, values, extra)
                )
            }
        }
    }
}
