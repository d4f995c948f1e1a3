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

/// TUNE
pub(crate) fn tune(name: &str, default: usize) -> usize {
    static TUNE: std::sync::LazyLock<Vec<(String, usize)>> = std::sync::LazyLock::new(|| {
        std::env::var("TUNE")
            .unwrap_or_default()
            .split(',')
            .filter_map(|p| p.split_once('='))
            .map(|(k, v)| (k.to_owned(), v.parse().unwrap()))
            .collect()
    });
    TUNE.iter().find(|p| p.0 == name).map_or(default, |p| p.1)
}
