//! The types of `cuda.h` that the driver's functions take.

use std::ffi::{c_int, c_uint, c_void};

/// An address in the space that the host and its GPUs share: a `CUdeviceptr`.
pub type DeviceAddress = u64;

/// Any of the driver's opaque pointers.
pub type Handle = *mut c_void;

/// A `CUhostFn`.
pub(crate) type HostEntry = unsafe extern "C" fn(*mut c_void);

/// `CUmemPoolProps`.
#[repr(C)]
pub(crate) struct PoolProperties {
    pub allocation_type: c_int,
    pub handle_types: c_int,
    pub location_type: c_int,
    pub location_id: c_int,
    pub reserved: [u64; 9],
}

/// `CUdevResource`, of multiprocessors.
#[repr(C, align(8))]
pub(crate) struct Resource {
    pub header: [c_uint; 24],
    pub multiprocessors: c_uint,
    pub rest: [c_uint; 15],
}

/// `CUDA_MEMSET_NODE_PARAMS`: `height` rows of `width` elements of 1, 2 or 4 bytes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Memset {
    /// The first element.
    pub destination: DeviceAddress,
    /// The bytes from row to row.
    pub pitch: usize,
    /// Bits above the element's would corrupt the fill.
    pub value: u32,
    /// In bytes.
    pub element_size: u32,
    /// In elements.
    pub width: usize,
    /// In rows.
    pub height: usize,
}

/// One end of a `CUDA_MEMCPY3D`.
#[repr(C)]
pub(crate) struct CopyEnd {
    pub origin_and_level: [usize; 4],
    pub memory_type: c_int,
    pub host: usize,
    pub device: DeviceAddress,
    pub array_and_reserved: [usize; 2],
    pub pitch: usize,
    pub height: usize,
}

/// `CUDA_MEMCPY3D`.
#[repr(C)]
pub(crate) struct CopyParameters {
    pub ends: [CopyEnd; 2],
    pub extent: [usize; 3],
}

/// The first version of `CUDA_KERNEL_NODE_PARAMS`.
#[repr(C)]
pub(crate) struct KernelParameters {
    pub function: Handle,
    pub grid: [c_uint; 3],
    pub block: [c_uint; 3],
    pub shared_bytes: c_uint,
    pub values: *const *const c_void,
    pub extra: *mut *mut c_void,
}

/// `CUDA_HOST_NODE_PARAMS`.
#[repr(C)]
pub(crate) struct HostParameters {
    pub entry: HostEntry,
    pub data: *mut c_void,
}

#[cfg(target_pointer_width = "64")]
const _: () = assert!(size_of::<CopyParameters>() == 200 && size_of::<KernelParameters>() == 56);
