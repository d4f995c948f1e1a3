//! The work that a stream queues or a graph holds, and its forms for the driver.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::abi::{CopyEnd, CopyParameters, HostParameters, KernelParameters, Memset};
use crate::driver::call;
use crate::{DeviceAddress, Function, HostFunction, Launch, Result, Stream, host};

/// One piece of work.
pub enum Command {
    /// A launch.
    Kernel(Function, Launch, KernelArguments),
    /// A fill.
    Memset(Memset),
    /// A copy.
    Copy(Copy2d),
    /// A call on the host.
    Host(Arc<HostFunction>),
}

/// The values of a kernel's parameters.
#[derive(Clone, Default)]
pub struct KernelArguments {
    bytes: SmallVec<[u8; 64]>,
    sizes: SmallVec<[usize; 8]>,
}

impl KernelArguments {
    /// Adds the next parameter's value.
    pub fn push(&mut self, value: &[u8]) {
        self.bytes.extend_from_slice(value);
        self.sizes.push(value.len());
    }

    /// The size of each value.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// A pointer to each value. The driver copies them by bytes, so they need no alignment.
    pub fn pointers(&self) -> SmallVec<[*const c_void; 8]> {
        let mut next = self.bytes.as_ptr();
        let take = |&size: &usize| {
            let value = next.cast();
            next = next.wrapping_add(size);
            value
        };
        self.sizes.iter().map(take).collect()
    }
}

/// A copy of `height` rows between any two kinds of memory. Pitches must be below 2^31.
#[derive(Clone, Copy)]
pub struct Copy2d {
    /// The source's first byte, and its bytes from row to row.
    pub from: (DeviceAddress, usize),
    /// The same for the destination.
    pub to: (DeviceAddress, usize),
    /// In bytes.
    pub width: usize,
    /// In rows.
    pub height: usize,
}

impl Copy2d {
    /// A copy of one row.
    pub fn flat(from: DeviceAddress, to: DeviceAddress, bytes: usize) -> Self {
        Self { from: (from, 0), to: (to, 0), width: bytes, height: 1 }
    }

    pub(crate) fn parameters(&self) -> CopyParameters {
        const UNIFIED: c_int = 4;
        let is_flat = self.height == 1;
        let end = |(device, pitch)| CopyEnd {
            origin_and_level: [0; 4],
            memory_type: UNIFIED,
            host: 0,
            device,
            array_and_reserved: [0; 2],
            pitch: if is_flat { 0 } else { pitch },
            height: if is_flat { 0 } else { self.height },
        };
        CopyParameters { ends: [self.from, self.to].map(end), extent: [self.width, self.height, 1] }
    }
}

impl KernelParameters {
    pub fn new(function: &Function, launch: &Launch, values: &[*const c_void]) -> Self {
        let Launch { grid, block, shared_bytes, .. } = *launch;
        Self {
            function: function.raw,
            grid,
            block,
            shared_bytes,
            values: values.as_ptr(),
            extra: null_mut(),
        }
    }
}

impl HostParameters {
    pub fn new(function: &Arc<HostFunction>) -> Self {
        Self { entry: host::run_borrowed, data: Arc::as_ptr(function).cast_mut().cast() }
    }
}

impl Stream {
    /// Queues a command.
    ///
    /// # Safety
    /// Its memory, and a host function, must stay valid, and free of conflicting use, until it has
    /// run. A kernel must be sound for its arguments.
    pub unsafe fn enqueue(&self, command: &Command) -> Result<()> {
        let _current = self.context.enter()?;
        let (driver, queue) = (self.context.driver, self.raw());
        // SAFETY: the command's memory lasts until it has run, and its context is current.
        unsafe {
            match command {
                Command::Kernel(function, launch, arguments) => {
                    function.launch(self, *launch, &arguments.pointers())
                }
                Command::Memset(memset) => self.memset(memset),
                Command::Copy(Copy2d { from, to, width, height: 1 }) => {
                    self.copy(from.0, to.0, *width)
                }
                Command::Copy(copy) => call!(driver, cuMemcpy3DAsync_v2(&copy.parameters(), queue)),
                Command::Host(function) => {
                    let HostParameters { entry, data } = HostParameters::new(function);
                    call!(driver, cuLaunchHostFunc(queue, entry, data))
                }
            }
        }
    }

    /// Queues one call of `function`.
    ///
    /// # Safety
    /// The stream must not be capturing, since a replay would release the function again.
    pub unsafe fn call_once(&self, function: Arc<HostFunction>) -> Result<()> {
        let _current = self.context.enter()?;
        let data = Arc::into_raw(function).cast_mut();
        // SAFETY: the call owns `data` if it is queued, and otherwise we still do.
        unsafe {
            call!(
                self.context.driver,
                cuLaunchHostFunc(self.raw(), host::run_and_release, data.cast())
            )
            .inspect_err(|_| drop(Arc::from_raw(data)))
        }
    }

    unsafe fn memset(&self, memset: &Memset) -> Result<()> {
        let Memset { destination: to, pitch, value, element_size, width, height } = *memset;
        let (driver, queue) = (self.context.driver, self.raw());
        let (byte, half) = (value as u8, value as u16);
        // SAFETY: the rows are those of a command that `enqueue` was given, and the call fits their
        // width.
        unsafe {
            match (element_size, height) {
                (1, 1) => call!(driver, cuMemsetD8Async(to, byte, width, queue)),
                (2, 1) => call!(driver, cuMemsetD16Async(to, half, width, queue)),
                (_, 1) => call!(driver, cuMemsetD32Async(to, value, width, queue)),
                (1, _) => call!(driver, cuMemsetD2D8Async(to, pitch, byte, width, height, queue)),
                (2, _) => call!(driver, cuMemsetD2D16Async(to, pitch, half, width, height, queue)),
                _ => call!(driver, cuMemsetD2D32Async(to, pitch, value, width, height, queue)),
            }
        }
    }
}
