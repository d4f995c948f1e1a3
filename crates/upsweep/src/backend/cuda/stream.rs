//! A GPU stream and the memory that its calls share.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use upsweep_cuda::{Capture, Command, Lender, Memset, Stream, outside_host_function};

use super::scratch::Stack;
use super::timeline::Timeline;
use super::{CudaDevice, DeviceMemory, Gpu, History, ScratchAllocator, StatusWord, Target};
use crate::base::{Result, lock};

pub(crate) struct CudaStream {
    pub timeline: Arc<Timeline>,
    pub device: Arc<CudaDevice>,
    /// Where scratch memory comes from instead of the workspace.
    pub allocator: Option<Box<dyn ScratchAllocator>>,
    target: Target,
    workspace: Mutex<Workspace>,
    /// What the last call in someone else's capture used, with that capture's id.
    captured_workspace: Mutex<(u64, Weak<Workspace>)>,
    status: OnceLock<Arc<StatusWord>>,
    /// The words of graphs that were launched here.
    watched: Mutex<Vec<Arc<StatusWord>>>,
}

/// The memory that a stream's calls use in turn.
#[derive(Clone, Default)]
pub(super) struct Workspace {
    scratch: Option<Arc<DeviceMemory>>,
    signals: Option<Arc<DeviceMemory>>,
}

impl Workspace {
    pub fn scratch(&mut self, stream: &CudaStream, bytes: usize) -> Result<&DeviceMemory> {
        grow(&mut self.scratch, bytes, || stream.allocate(bytes))
    }

    pub fn signals(&mut self, stream: &CudaStream, bytes: usize) -> Result<&DeviceMemory> {
        grow(&mut self.signals, bytes, || stream.allocate_zeroed(bytes))
    }

    fn free_after(self, history: &History) {
        let parts = [self.scratch, self.signals].into_iter().flatten();
        parts.filter_map(Arc::into_inner).for_each(|memory| history.free(memory));
    }
}

/// Replaces `held` if it is too small. The old memory goes first, so that the new can reuse it.
fn grow(
    held: &mut Option<Arc<DeviceMemory>>,
    bytes: usize,
    allocate: impl FnOnce() -> Result<DeviceMemory>,
) -> Result<&DeviceMemory> {
    let large_enough = held.take().filter(|memory| memory.bytes >= bytes);
    let memory = large_enough.map_or_else(|| allocate().map(Arc::new), Ok)?;
    Ok(held.insert(memory))
}

impl CudaStream {
    pub fn new(device: &Arc<CudaDevice>, target: Target, stream: Stream) -> Result<Self> {
        Ok(Self {
            timeline: Timeline::new(stream)?,
            device: device.clone(),
            allocator: None,
            target,
            workspace: Mutex::default(),
            captured_workspace: Mutex::default(),
            status: OnceLock::new(),
            watched: Mutex::default(),
        })
    }

    /// A stream on which nothing else is queued.
    pub fn private(device: &Arc<CudaDevice>, target: Target) -> Result<Self> {
        Self::new(device, target, Stream::new(&device.context, 0)?)
    }

    /// Takes the stream for one job, so that no other thread's launches come between its own.
    #[inline]
    pub fn context(&self) -> Result<Gpu<'_>> {
        let _current = self.device.context.enter()?;
        let workspace = lock(&self.workspace);
        Ok(Gpu {
            stream: self,
            target: self.device.usable(self.target),
            stack: Stack::default(),
            workspace,
            recording: None,
            has_queued: false.into(),
            may_give_up: false.into(),
            _current,
        })
    }

    /// The commands that `job` would queue. They use this stream's workspace, which is ready once
    /// the stream has been waited for, and moves if a later job needs more.
    pub fn record(&self, job: &dyn Fn(&mut Gpu) -> Result<()>) -> Result<Vec<Command>> {
        let mut gpu = self.context()?;
        gpu.recording = Some(RefCell::default());
        gpu.run(job, || false)?;
        Ok(gpu.recording.take().unwrap_or_default().into_inner())
    }

    /// Adds `job` to someone else's capture of this stream. Their graph gets the scratch memory
    /// that the job needs, and keeps that and `operands` alive.
    ///
    /// # Safety
    /// The job must be sound whenever their graph runs.
    pub unsafe fn join(
        &self,
        capture: &Capture,
        job: &dyn Fn(&mut Gpu) -> Result<()>,
        operands: Lender,
    ) -> Result<()> {
        let recorder = Self::private(&self.device, self.target)?;
        let mut earlier = lock(&self.captured_workspace);
        if let Some(workspace) = earlier.1.upgrade().filter(|_| earlier.0 == capture.id) {
            *lock(&recorder.workspace) = Workspace::clone(&workspace);
        }
        // The first time only grows the workspace.
        recorder.record(job)?;
        let commands = Arc::new(recorder.record(job)?);
        recorder.synchronize()?;
        self.watch(&recorder);
        let workspace = Arc::new(lock(&recorder.workspace).clone());
        *earlier = (capture.id, Arc::downgrade(&workspace));
        capture.keep(Box::new((
            commands.clone(),
            workspace,
            recorder.status.get().cloned(),
            operands,
        )))?;
        // SAFETY: the graph keeps all that the commands use, and the caller vouches for the rest.
        Ok(commands
            .iter()
            .try_for_each(|command| unsafe { self.timeline.stream.enqueue(command) })?)
    }

    pub fn synchronize(&self) -> Result<()> {
        Ok(self.timeline.stream.synchronize()?)
    }

    pub(super) fn own_status(&self) -> Result<&StatusWord> {
        if let Some(word) = self.status.get() {
            return Ok(word);
        }
        let word = Arc::new(StatusWord::new(&self.device)?);
        Ok(self.status.get_or_init(|| word))
    }

    /// Also reports the faults of the commands that `recorder` has recorded.
    #[inline]
    pub fn watch(&self, recorder: &Self) {
        let Some(word) = recorder.status.get() else { return };
        let mut watched = lock(&self.watched);
        if !watched.iter().any(|known| Arc::ptr_eq(known, word)) {
            watched.push(word.clone());
        }
    }

    /// Gives a fault that a kernel has reported, once if the stream is idle.
    pub fn take_fault(&self) -> Result<()> {
        let mut watched = lock(&self.watched);
        let words = self.status.get().into_iter().chain(&*watched);
        let fault = words.map(|word| word.take()).fold(Ok(()), Result::and);
        watched.retain(|word| Arc::strong_count(word) > 1);
        fault
    }

    pub fn allocate(&self, bytes: usize) -> Result<DeviceMemory> {
        DeviceMemory::new(&self.device, &self.timeline, bytes)
    }

    pub fn allocate_zeroed(&self, bytes: usize) -> Result<DeviceMemory> {
        let memory = self.allocate(bytes)?;
        let (destination, width) = (memory.address, bytes.max(1));
        let zeros = Memset { destination, pitch: 0, value: 0, element_size: 1, width, height: 1 };
        // SAFETY: the memory is new and never empty, and its free is queued on the same stream.
        unsafe { self.timeline.stream.enqueue(&Command::Memset(zeros)) }?;
        Ok(memory)
    }

    pub fn reserve_scratch(&self, bytes: usize) -> Result<()> {
        let mut gpu = self.context()?;
        gpu.reserve(bytes)?;
        self.timeline.advance();
        Ok(())
    }

    pub fn scratch_bytes(&self) -> usize {
        let workspace = lock(&self.workspace);
        workspace.scratch.iter().chain(&workspace.signals).map(|memory| memory.bytes).sum()
    }

    pub fn trim_scratch(&self) -> Result<()> {
        *self.context()?.workspace = Workspace::default();
        self.synchronize()?;
        Ok(self.device.pool.trim()?)
    }

    /// Frees the workspace behind the work in `history`, which used it from other streams.
    pub fn free_workspace_after(&self, history: &History) {
        std::mem::take(&mut *lock(&self.workspace)).free_after(history);
    }
}

impl Drop for CudaStream {
    fn drop(&mut self) {
        let (workspace, timeline) =
            (std::mem::take(&mut *lock(&self.workspace)), self.timeline.clone());
        outside_host_function(move || {
            // By now the stream may be gone or captured, so the free may need another.
            let mut history = History::default();
            history.record(&timeline, timeline.last_queued(), true);
            workspace.free_after(&history);
        });
    }
}
