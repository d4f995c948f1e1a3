//! Kernels, and launching them.

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;
use std::sync::Arc;

use crate::abi::Handle;
use crate::driver::call;
use crate::{Module, Result, Stream};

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
#[derive(Clone)]
pub struct Function {
    pub(crate) module: Arc<Module>,
    pub(crate) raw: Handle,
}

// SAFETY: the driver lets any thread use a function, also at the same time.
unsafe impl Send for Function {}
// SAFETY: the driver does its own locking, so calls through shared references may overlap.
unsafe impl Sync for Function {}

impl Module {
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

impl Function {
    /// The `CUfunction_attribute` that limits dynamic shared memory. It starts at 48 KiB.
    pub const MAX_DYNAMIC_SHARED_BYTES: i32 = 8;
    /// The `CUfunction_attribute` that asks for a percentage of the most shared memory.
    const SHARED_CARVE_OUT: i32 = 9;

    /// The `CUfunction`.
    pub fn raw(&self) -> Handle {
        self.raw
    }

    /// Reads a `CUfunction_attribute`.
    pub fn attribute(&self, attribute: i32) -> Result<i32> {
        let context = &self.module.context;
        let _current = context.enter_relaxed()?;
        let mut value = 0;
        // SAFETY: `value` is writable, the function is alive, and the driver checks the number.
        unsafe { call!(context.driver, cuFuncGetAttribute(&mut value, attribute, self.raw)) }?;
        Ok(value)
    }

    /// Sets a `CUfunction_attribute`.
    pub fn set_attribute(&self, attribute: i32, value: i32) -> Result<()> {
        let context = &self.module.context;
        let _current = context.enter_relaxed()?;
        // SAFETY: the function is alive, and the driver checks the numbers.
        unsafe { call!(context.driver, cuFuncSetAttribute(self.raw, attribute, value)) }
    }

    /// Sets a `CUfunc_cache`.
    pub fn set_cache_config(&self, config: i32) -> Result<()> {
        let context = &self.module.context;
        let _current = context.enter_relaxed()?;
        // SAFETY: the function is alive, and the driver checks the number.
        unsafe { call!(context.driver, cuFuncSetCacheConfig(self.raw, config)) }
    }

    /// Sets a `CUsharedconfig`.
    pub fn set_shared_config(&self, config: i32) -> Result<()> {
        let context = &self.module.context;
        let _current = context.enter_relaxed()?;
        // SAFETY: the function is alive, and the driver checks the number.
        unsafe { call!(context.driver, cuFuncSetSharedMemConfig(self.raw, config)) }
    }

    /// The size of each parameter, if the driver is new enough to tell.
    pub fn parameter_sizes(&self) -> Result<Option<Vec<usize>>> {
        let _current = self.module.context.enter_relaxed()?;
        Ok(self.module.context.driver.parameter_info().map(|info| {
            let size_of = |index| {
                let (mut offset, mut size) = (0, 0);
                // SAFETY: the outputs are writable, and the driver refuses an index past the last.
                (unsafe { info(self.raw, index, &mut offset, &mut size) } == 0).then_some(size)
            };
            (0..).map_while(size_of).collect()
        }))
    }

    /// The block size that keeps the most threads resident.
    pub fn best_block_size(&self, shared_bytes: u32) -> Result<u32> {
        let context = &self.module.context;
        let _current = context.enter_relaxed()?;
        let (mut blocks, mut threads, shared) = (0, 0, shared_bytes as usize);
        // SAFETY: the outputs are writable, and the function is alive.
        unsafe {
            call!(
                context.driver,
                cuOccupancyMaxPotentialBlockSize(
                    &mut blocks,
                    &mut threads,
                    self.raw,
                    null_mut(),
                    shared,
                    0
                )
            )
        }?;
        Ok(threads as u32)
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

    /// Returns the most blocks that a multiprocessor can hold, and makes them fit whichever cache
    /// preference the context is given. It asks for no more shared memory than that takes, since
    /// the rest is the L1 cache.
    pub fn reserve_shared_memory(&self, threads: u32, shared_bytes: u32) -> Result<u32> {
        let blocks_with = |percent| {
            self.set_attribute(Self::SHARED_CARVE_OUT, percent)?;
            self.blocks_per_multiprocessor(threads, shared_bytes)
        };
        let most = blocks_with(100)?;
        for percent in (1..=100).step_by(3) {
            if blocks_with(percent)? == most {
                break;
            }
        }
        Ok(most)
    }

    /// Queues the kernel, with the stream's context current. `arguments` holds a pointer to each of
    /// its parameters.
    ///
    /// # Safety
    /// The arguments must match the kernel's parameters, and the kernel must be sound for them.
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        launch: Launch,
        arguments: &[*const c_void],
    ) -> Result<()> {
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
