//! Steps that the GPU algorithms share: on the host here, and on the device in the `.cuh` files.

mod context;
mod device;
pub(crate) mod elementwise;
mod history;
mod kernel;
mod memory;
mod signals;
mod staging;
mod status;
mod stream;
pub(crate) mod tile_fold;
mod timeline;

pub(crate) use context::Gpu;
pub(crate) use device::CudaDevice;
pub(crate) use history::History;
pub(crate) use kernel::{DeviceLength, Kernel, KernelSpec, Source, Target, embed};
pub(crate) use memory::DeviceMemory;
pub(crate) use signals::Signals;
pub(crate) use status::{Status, StatusWord};
pub(crate) use stream::CudaStream;
pub(crate) use upsweep_cuda::DeviceAddress as Address;
