use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use rayon::ThreadPool;

use super::Stream;
use super::stream::Queue;
use crate::backend::cpu::{CpuDevice, CpuStream, Simd};
use crate::backend::cuda::{CudaDevice, CudaStream, Target};
use crate::base::{Error, Result};

/// The CPU or one GPU. Clones are cheap, and equal devices share their memory.
///
/// It prints as, and parses from, `cpu` or `cuda:N`. `cuda` is `cuda:0`, and `auto` is the choice
/// of [`Device::best`], except that an unusable `UPSWEEP_DEVICE` is an error. A GPU's PCI address, as in
/// `cuda:00000000:3B:00.0`, names it whatever the numbering.
///
/// ```
/// # use upsweep::Device;
/// for device in Device::list() {
///     println!("{device} is {}, and GPU {:?}", device.name(), device.cuda_ordinal());
/// }
/// if let Err(reason) = Device::cuda_count() {
///     println!("there is no GPU: {reason}");
/// }
///
/// let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
/// assert!(Device::cpu_with_pool(pool.into()).name().contains("2 threads"));
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Clone)]
pub struct Device(pub(crate) Backend);

#[derive(Clone)]
pub(crate) enum Backend {
    Cpu(CpuDevice),
    Cuda(Arc<CudaDevice>, Target),
}

impl Device {
    /// The device that `UPSWEEP_DEVICE` names, or else the first usable GPU. It never fails: if
    /// that device cannot be used, this is the CPU.
    pub fn best() -> Self {
        Self::automatic().unwrap_or_else(|_| Self::cpu())
    }

    /// The CPU, on the current rayon pool.
    pub fn cpu() -> Self {
        Self(Backend::Cpu(CpuDevice::new(Simd::best(), None)))
    }

    /// The CPU, on the given rayon pool.
    pub fn cpu_with_pool(pool: Arc<ThreadPool>) -> Self {
        Self(Backend::Cpu(CpuDevice::new(Simd::best(), Some(pool))))
    }

    /// GPU number `ordinal`, in its primary context.
    ///
    /// This needs the NVIDIA driver, a card of compute capability 7.5 or later, and NVRTC 12 or
    /// 13, from the CUDA toolkit or the `nvidia-cuda-nvrtc` wheel. `UPSWEEP_NVRTC` may name that
    /// library or its folder.
    ///
    /// # Errors
    /// [`Error::Unavailable`] says which of them is missing, and what to install.
    pub fn cuda(ordinal: usize) -> Result<Self> {
        CudaDevice::open(ordinal).map(Self::of_gpu)
    }

    pub(super) fn of_gpu(gpu: Arc<CudaDevice>) -> Self {
        let target = gpu.native_target();
        Self(Backend::Cuda(gpu, target))
    }

    /// The CPU, then every usable GPU.
    pub fn list() -> Vec<Self> {
        std::iter::once(Self::cpu()).chain(Self::usable_gpus()).collect()
    }

    /// The number of GPUs that the driver sees, usable or not.
    ///
    /// # Errors
    /// [`Error::Unavailable`] if there is no working driver.
    pub fn cuda_count() -> Result<usize> {
        Ok(upsweep_cuda::device_count()?)
    }

    /// The GPU's number, or `None` for the CPU.
    pub fn cuda_ordinal(&self) -> Option<usize> {
        match &self.0 {
            Backend::Cpu(_) => None,
            Backend::Cuda(gpu, _) => Some(gpu.ordinal),
        }
    }

    /// A name for people: the card's, or the CPU's thread count and instruction set.
    pub fn name(&self) -> String {
        match &self.0 {
            Backend::Cpu(cpu) => cpu.name(),
            Backend::Cuda(gpu, _) => gpu.name.clone(),
        }
    }

    /// Creates a stream on this device.
    pub fn stream(&self) -> Result<Stream> {
        self.stream_with_priority(0)
    }

    /// Creates a stream whose work goes ahead of that of streams with higher numbers. `priority`
    /// is clamped to [`Device::stream_priorities`].
    ///
    /// ```
    /// # use upsweep::Device;
    /// let Ok(gpu) = Device::cuda(0) else { return Ok(()) };
    /// let priority = *gpu.stream_priorities()?.start();
    /// assert_eq!(gpu.stream_with_priority(priority)?.priority()?, priority);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn stream_with_priority(&self, priority: i32) -> Result<Stream> {
        let queue = match &self.0 {
            Backend::Cpu(cpu) => Queue::Cpu(CpuStream::new(cpu.clone())),
            Backend::Cuda(gpu, target) => {
                let stream = upsweep_cuda::Stream::new(&gpu.context, priority)?;
                Queue::Cuda(CudaStream::new(gpu, *target, stream)?)
            }
        };
        Stream::new(self, queue)
    }

    #[inline]
    pub(crate) fn is_cpu(&self) -> bool {
        matches!(self.0, Backend::Cpu(_))
    }

    /// The GPU, for `what` has no meaning on the CPU.
    pub(super) fn gpu(&self, what: &'static str) -> Result<&Arc<CudaDevice>> {
        match &self.0 {
            Backend::Cpu(_) => Err(Error::not_on_cpu(what)),
            Backend::Cuda(gpu, _) => Ok(gpu),
        }
    }

    /// Refuses an `argument` that belongs to another device.
    #[inline]
    pub(crate) fn check_owns(&self, argument: &'static str, owner: &Self) -> Result<()> {
        if self == owner {
            return Ok(());
        }
        let (mut owner, device) = (owner.to_string(), self.to_string());
        if owner == device {
            owner.insert_str(0, "another context of ");
        }
        Err(Error::WrongDevice { argument, owner, device })
    }

    fn usable_gpus() -> impl Iterator<Item = Self> {
        (0..Self::cuda_count().unwrap_or(0)).filter_map(|ordinal| Self::cuda(ordinal).ok())
    }

    fn automatic() -> Result<Self> {
        match std::env::var("UPSWEEP_DEVICE").as_deref() {
            Ok("" | "auto") | Err(_) => Ok(Self::usable_gpus().next().unwrap_or_else(Self::cpu)),
            Ok(name) => Self::named("UPSWEEP_DEVICE", name),
        }
    }

    fn named(argument: &'static str, name: &str) -> Result<Self> {
        let ordinal = match name.strip_prefix("cuda:") {
            Some(address) if address.contains(':') => Some(upsweep_cuda::device_at(address)?),
            number => number.and_then(|number| number.parse().ok()),
        };
        match (name, ordinal) {
            ("auto", _) => Self::automatic(),
            ("cpu", _) => Ok(Self::cpu()),
            ("cuda", _) => Self::cuda(0),
            (_, Some(ordinal)) => Self::cuda(ordinal),
            _ => Err(Error::invalid(
                argument,
                format!("`{name}` is none of auto, cpu, cuda, cuda:N, cuda:PCI_BUS_ID"),
            )),
        }
    }
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::named("the device", name)
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Backend::Cpu(_), Backend::Cpu(_)) => true,
            (Backend::Cuda(one, _), Backend::Cuda(other, _)) => Arc::ptr_eq(one, other),
            _ => false,
        }
    }
}

impl Eq for Device {}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.cuda_ordinal() {
            None => formatter.pad("cpu"),
            Some(ordinal) => formatter.pad(&format!("cuda:{ordinal}")),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{self} ({})", self.name())
    }
}
