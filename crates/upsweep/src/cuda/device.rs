//! An opened GPU: its context, memory pool and loaded kernels.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use upsweep_cuda::{Attribute, Context, MemoryPool, Nvrtc};

use super::kernel::LoadedKernels;
use super::staging::Staging;
use super::timeline::Timeline;
use super::{Address, Target};
use crate::runtime::lock;
use crate::{Error, Result};

const OLDEST_ARCHITECTURE: u32 = 75;

/// The pool keeps freed memory for reuse while it holds less than this share of the card's.
const KEPT_SHARE: usize = 16;

pub(crate) struct CudaDevice {
    pub ordinal: usize,
    pub name: String,
    pub(super) context: Arc<Context>,
    pub(super) multiprocessors: u32,
    pub(super) kernels: LoadedKernels,
    pub(super) staging: Staging,
    pub(super) pool: MemoryPool,
    architecture: u32,
}

impl CudaDevice {
    /// Opens a GPU. It stays open, because a context takes a quarter of a second to make.
    pub fn open(ordinal: usize) -> Result<Arc<Self>> {
        static OPENED: Mutex<BTreeMap<usize, Arc<CudaDevice>>> = Mutex::new(BTreeMap::new());
        let mut opened = lock(&OPENED);
        if let Some(device) = opened.get(&ordinal) {
            return Ok(device.clone());
        }
        let device = Arc::new(Self::new(ordinal)?);
        opened.insert(ordinal, device.clone());
        Ok(device)
    }

    fn new(ordinal: usize) -> Result<Self> {
        let unavailable = |reason: String| Err(Error::Unavailable { reason });
        let count = upsweep_cuda::device_count()?;
        if ordinal >= count {
            return unavailable(format!("there is no cuda:{ordinal}: the GPU count is {count}"));
        }
        let nvrtc = Nvrtc::get()?;
        let context = Context::primary(ordinal)?;
        let name = context.name()?;
        let major = context.attribute(Attribute::CAPABILITY_MAJOR)?;
        let minor = context.attribute(Attribute::CAPABILITY_MINOR)?;
        let architecture = (10 * major + minor) as u32;
        let card = format!("cuda:{ordinal} ({name}) has compute capability {major}.{minor}");
        if architecture < OLDEST_ARCHITECTURE {
            return unavailable(format!("{card}, but Upsweep needs 7.5 or later"));
        }
        if !nvrtc.supports(architecture) {
            let (major, minor) = nvrtc.version();
            return unavailable(format!("{card}, too new for NVRTC {major}.{minor}; update NVRTC"));
        }
        let (_, total_bytes) = context.memory()?;
        Ok(Self {
            ordinal,
            name,
            multiprocessors: context.attribute(Attribute::MULTIPROCESSORS)? as u32,
            kernels: LoadedKernels::default(),
            staging: Staging::default(),
            pool: MemoryPool::new(&context, (total_bytes / KEPT_SHARE) as u64)?,
            context,
            architecture,
        })
    }

    pub fn native_target(&self) -> Target {
        Target { architecture: self.architecture, portable: false }
    }
}

/// Uninitialised GPU memory, allocated and freed in the order of one stream.
pub(crate) struct DeviceMemory {
    pub address: Address,
    pub bytes: usize,
    /// The stream that the free will be queued on.
    pub(super) timeline: Arc<Timeline>,
    device: Arc<CudaDevice>,
}

impl DeviceMemory {
    pub(super) fn new(
        device: &Arc<CudaDevice>,
        timeline: &Arc<Timeline>,
        bytes: usize,
    ) -> Result<Self> {
        let out_of_memory =
            || Error::OutOfMemory { device: format!("cuda:{}", device.ordinal), bytes };
        // The driver rounds sizes up, and calls those that overflow invalid.
        if isize::try_from(bytes).is_err() {
            return Err(out_of_memory());
        }
        let allocate = || device.pool.allocate(bytes.max(1), &timeline.stream);
        let mut address = allocate();
        if address.as_ref().is_err_and(upsweep_cuda::Error::is_out_of_memory) {
            // Queued frees and the pool's reserve may make room.
            timeline.stream.synchronize()?;
            device.pool.trim()?;
            address = allocate();
        }
        match address {
            Ok(address) => {
                Ok(Self { address, bytes, timeline: timeline.clone(), device: device.clone() })
            }
            Err(error) if error.is_out_of_memory() => Err(out_of_memory()),
            Err(error) => Err(error.into()),
        }
    }
}

impl Drop for DeviceMemory {
    fn drop(&mut self) {
        // SAFETY: only this stream has used the memory, or `History::defer_free` has made it wait
        // for the others. A failure means a broken context, which every later call reports.
        let _ = unsafe { self.device.pool.free(self.address, &self.timeline.stream) };
    }
}
