//! Steps that the GPU algorithms share: on the host here, and on the device in the `.cuh` files.

mod context;
mod device;
mod kernel;
mod signals;
mod staging;
pub(crate) mod tile_fold;
mod timeline;

pub(crate) use context::{CudaStream, Gpu};
pub(crate) use device::{CudaDevice, DeviceMemory};
pub(crate) use kernel::{DeviceLength, KernelSpec, Source, Target, embed};
pub(crate) use signals::Signals;
pub(crate) use timeline::History;
pub(crate) use upsweep_cuda::DeviceAddress as Address;
