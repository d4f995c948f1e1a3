//! What a GPU job runs with: a stream, kernels and scratch memory.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, MutexGuard};
use std::thread;

use bytemuck::Pod;
use upsweep_cuda::{
    Command, Copy2d, Current, Function, HostFunction, KernelArguments, Launch, Memset,
};

use super::kernel::Kernel;
use super::scratch::Stack;
use super::staging::{Direction, Stretch};
use super::stream::Workspace;
use super::{Address, CudaStream, KernelSpec, Signals, Status, Target};
use crate::base::error::Fault;
use crate::base::{Error, Mirrored, Result};

/// One job's hold on a GPU stream. The job cannot tell whether its work is queued or recorded.
pub(crate) struct Gpu<'a> {
    pub stream: &'a CudaStream,
    pub target: Target,
    pub(super) stack: Stack<'a>,
    pub(super) workspace: MutexGuard<'a, Workspace>,
    /// Where work goes instead of to the stream.
    pub(super) recording: Option<RefCell<Vec<Command>>>,
    /// Whether the job has given the stream any work yet.
    pub(super) has_queued: Cell<bool>,
    /// Whether a kernel of the job may find bad data, and then leave its outputs unwritten.
    pub(super) may_give_up: Cell<bool>,
    pub(super) _current: Current,
}

impl Gpu<'_> {
    /// Runs `job`. If NVRTC refuses a built-in kernel of it, it starts again with the pack's, which
    /// may differ in shape. Once it has queued work, that needs its inputs to be `intact`.
    #[inline]
    pub fn run(
        &mut self,
        job: &dyn Fn(&mut Gpu) -> Result<()>,
        intact: impl FnOnce() -> bool,
    ) -> Result<()> {
        self.has_queued.set(false);
        let result = self.step(|gpu| job(gpu));
        let Err(Error::Compile { .. }) = result else { return result };
        let usable = self.stream.device.usable(self.target);
        if usable == self.target || (self.has_queued.get() && !intact()) {
            return result;
        }
        self.target = usable;
        self.recording.iter().for_each(|recording| recording.borrow_mut().clear());
        job(self)
    }

    /// The memory through which blocks signal each other, with room for `slot_words`. It starts as
    /// zeros and keeps its state from call to call, so no call has to clear it.
    pub fn signals(&mut self, slot_words: usize) -> Result<Signals> {
        self.workspace.signals(self.stream, Signals::bytes(slot_words)).map(Signals::within)
    }

    /// What a kernel needs to report `fault`, which the stream's next wait then gives as an error.
    pub fn status(&self, fault: Fault) -> Result<Status> {
        self.may_give_up.set(true);
        self.status_of_part(fault)
    }

    /// The same for a fault after which the other results are still good.
    pub fn status_of_part(&self, fault: Fault) -> Result<Status> {
        Ok(self.stream.own_status()?.for_reporting(fault))
    }

    /// Gives the fault that has spoilt the job's outputs, for which it waits if there can be one.
    pub fn check_outputs(&self) -> Result<()> {
        match self.may_give_up.get() {
            true => self.stream.synchronize().and_then(|()| self.stream.take_fault()),
            false => Ok(()),
        }
    }

    /// The kernels that `specs` describe. Those not yet loaded are compiled side by side.
    pub fn kernels<const N: usize>(&self, specs: [KernelSpec; N]) -> Result<[Arc<Kernel>; N]> {
        self.stream.device.kernels.get(&self.stream.device, specs)
    }

    /// Does a `step` of the job. On a first call, the kernel of a `later` one is compiled meanwhile.
    pub fn step_before<T>(
        &mut self,
        later: KernelSpec,
        step: impl FnOnce(&mut Gpu) -> Result<T>,
    ) -> Result<T> {
        let device = &self.stream.device;
        if device.kernels.has(&later) {
            return self.step(step);
        }
        thread::scope(|scope| {
            // Only a head start: whatever fails here is tried again, and reported, when it is needed.
            let _ =
                thread::Builder::new().spawn_scoped(scope, || device.kernels.get(device, [later]));
            self.step(step)
        })
    }

    /// Queues `blocks` blocks of a kernel whose one parameter is `arguments`.
    ///
    /// # Safety
    /// The kernel must be sound for this value.
    pub unsafe fn launch<A: Mirrored>(
        &self,
        kernel: &Kernel,
        blocks: u32,
        arguments: &A,
    ) -> Result<()> {
        kernel.source.check_arguments::<A>()?;
        let launch = Launch { grid: [blocks, 1, 1], ..kernel.shape };
        if self.recording.is_none() {
            let arguments = [std::ptr::from_ref(arguments).cast()];
            // SAFETY: this is the kernel's one parameter, of the type that its `Source` names, and
            // sound for it.
            return Ok(unsafe { kernel.function.launch(self.queue(), launch, &arguments) }?);
        }
        let mut values = KernelArguments::default();
        values.push(bytemuck::bytes_of(arguments));
        // SAFETY: this is the kernel's one parameter, of the type that its `Source` names, and
        // sound for it.
        unsafe { self.launch_function(&kernel.function, launch, &values) }
    }

    /// Queues any kernel.
    ///
    /// # Safety
    /// The kernel must be sound for these arguments.
    pub unsafe fn launch_function(
        &self,
        function: &Function,
        launch: Launch,
        arguments: &KernelArguments,
    ) -> Result<()> {
        // SAFETY: the kernel is sound for these values, whether it is launched now or recorded.
        unsafe {
            match self.recording {
                None => Ok(function.launch(self.queue(), launch, &arguments.pointers())?),
                Some(_) => {
                    self.enqueue(Command::Kernel(function.clone(), launch, arguments.clone()))
                }
            }
        }
    }

    /// Queues a call on the host.
    pub fn call(&self, function: HostFunction) -> Result<()> {
        // SAFETY: a captured stream is only ever given recordings, which keep their commands.
        unsafe {
            match self.recording {
                None => Ok(self.queue().call_once(Arc::new(function))?),
                Some(_) => self.enqueue(Command::Host(Arc::new(function))),
            }
        }
    }

    /// Queues a command.
    ///
    /// # Safety
    /// Its memory must stay valid, and free of conflicting use, until it has run.
    pub unsafe fn enqueue(&self, command: Command) -> Result<()> {
        match &self.recording {
            // SAFETY: the command's memory stays valid, and free of conflicting use, until it has
            // run.
            None => unsafe { self.queue().enqueue(&command) }?,
            Some(recording) => recording.borrow_mut().push(command),
        }
        Ok(())
    }

    /// Queues a copy.
    ///
    /// # Safety
    /// As for [`Gpu::enqueue`].
    pub unsafe fn copy(&self, from: Address, to: Address, bytes: usize) -> Result<()> {
        if bytes > 0 {
            // SAFETY: the command touches just the two ranges, which last until it has run.
            unsafe { self.enqueue(Command::Copy(Copy2d::flat(from, to, bytes))) }?;
        }
        Ok(())
    }

    /// Queues the zeroing of 32-bit words.
    ///
    /// # Safety
    /// As for [`Gpu::enqueue`].
    pub unsafe fn clear(&self, destination: Address, words: usize) -> Result<()> {
        let zeros =
            Memset { destination, pitch: 0, value: 0, element_size: 4, width: words, height: 1 };
        // SAFETY: the command touches just these words, which last until it has run.
        if words == 0 { Ok(()) } else { unsafe { self.enqueue(Command::Memset(zeros)) } }
    }

    /// Copies from pageable host memory. A recording is refused.
    ///
    /// # Safety
    /// As for [`Gpu::copy`].
    pub unsafe fn upload(&self, from: Address, to: Address, bytes: usize) -> Result<()> {
        // SAFETY: `from` is the host's range and `to` the device's, and both last until the next
        // wait.
        unsafe { self.upload_stretches(&[Stretch { from, to, bytes }]) }
    }

    /// [`Self::upload`] of each. Short ones that are long together share the staging threads.
    ///
    /// # Safety
    /// As for that, and no stretch is empty unless all are.
    pub unsafe fn upload_stretches(&self, stretches: &[Stretch]) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe { self.stage(Direction::ToDevice, stretches) }
    }

    /// Copies to pageable host memory.
    ///
    /// # Safety
    /// As for [`Gpu::copy`].
    pub unsafe fn download(&self, from: Address, to: Address, bytes: usize) -> Result<()> {
        // SAFETY: `from` is the device's range and `to` the host's, and both last until the next
        // wait.
        unsafe { self.stage(Direction::ToHost, &[Stretch { from, to, bytes }]) }
    }

    /// Reads a value once the work that is queued has run. A recording has none, and is refused.
    ///
    /// # Safety
    /// `address` holds a `T`.
    pub unsafe fn fetch<T: Pod>(&self, address: Address) -> Result<T> {
        let mut value = T::zeroed();
        // SAFETY: both ends have this size, and the wait comes before `value` goes.
        let queued = unsafe { self.download(address, &raw mut value as Address, size_of::<T>()) };
        queued.and(self.stream.synchronize()).map(|()| value)
    }

    unsafe fn stage(&self, direction: Direction, stretches: &[Stretch]) -> Result<()> {
        if stretches.iter().all(|it| it.bytes == 0) {
            return Ok(());
        }
        if self.recording.is_some() {
            return Err(Error::not_capturable("a call that waits for its own results"));
        }
        self.has_queued.set(true);
        // SAFETY: both ranges last until the next wait, and lie on the sides that `direction` says.
        unsafe { self.stream.device.staging.copy(&self.stream.timeline, direction, stretches) }
    }

    fn queue(&self) -> &upsweep_cuda::Stream {
        self.has_queued.set(true);
        &self.stream.timeline.stream
    }
}
