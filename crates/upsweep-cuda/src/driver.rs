//! The table of driver functions. Status codes stay integers, so a newer driver's codes are
//! harmless, and every symbol is resolved up front, so an older driver fails at once and by name.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use libloading::Library;

use crate::{Error, Result};

pub(crate) type Handle = *mut c_void;

pub(crate) const OUT_OF_MEMORY: c_int = 2;
pub(crate) const NOT_READY: c_int = 600;

const LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// Declares a struct of C function pointers that return a status, and how to fill it.
macro_rules! function_table {
    ($table:ident { $($name:ident($($argument:ty),*);)* }) => {
        #[allow(non_snake_case)]
        pub(crate) struct $table {
            $(pub $name: unsafe extern "C" fn($($argument),*) -> std::ffi::c_int,)*
            _library: libloading::Library,
        }

        impl $table {
            /// Fails with the name of the first function that `library` lacks.
            ///
            /// # Safety
            /// The library's functions must have the declared signatures.
            unsafe fn resolve(
                library: libloading::Library,
            ) -> std::result::Result<Self, &'static str> {
                Ok(Self {
                    // SAFETY: the caller vouches for the signature, and the table owns the library.
                    $($name: *unsafe { library.get(stringify!($name)) }
                        .map_err(|_| stringify!($name))?,)*
                    _library: library,
                })
            }
        }
    };
}
pub(crate) use function_table;

/// Calls a driver function and turns its status into a `Result`. Needs an `unsafe` block.
macro_rules! call {
    ($driver:expr, $name:ident($($argument:expr),* $(,)?)) => {
        $driver.check(stringify!($name), ($driver.$name)($($argument),*))
    };
}
pub(crate) use call;

/// `CUmemPoolProps`.
#[repr(C)]
pub(crate) struct PoolProperties {
    pub allocation_type: c_int,
    pub handle_types: c_int,
    pub location_type: c_int,
    pub location_id: c_int,
    pub reserved: [u64; 9],
}

function_table!(Driver {
    cuInit(c_uint);
    cuDriverGetVersion(*mut c_int);
    cuGetErrorString(c_int, *mut *const c_char);
    cuThreadExchangeStreamCaptureMode(*mut c_int);

    cuDeviceGetCount(*mut c_int);
    cuDeviceGet(*mut c_int, c_int);
    cuDeviceGetName(*mut c_char, c_int, c_int);
    cuDeviceGetAttribute(*mut c_int, c_int, c_int);
    cuDevicePrimaryCtxRetain(*mut Handle, c_int);
    cuDevicePrimaryCtxRelease_v2(c_int);
    cuCtxGetCurrent(*mut Handle);
    cuCtxPushCurrent_v2(Handle);
    cuCtxPopCurrent_v2(*mut Handle);

    cuMemGetInfo_v2(*mut usize, *mut usize);
    cuMemPoolCreate(*mut Handle, *const PoolProperties);
    cuMemPoolDestroy(Handle);
    cuMemPoolSetAttribute(Handle, c_int, *mut c_void);
    cuMemPoolTrimTo(Handle, usize);
    cuMemAllocFromPoolAsync(*mut u64, usize, Handle, Handle);
    cuMemFreeAsync(u64, Handle);
    cuMemAlloc_v2(*mut u64, usize);
    cuMemFree_v2(u64);
    cuMemHostAlloc(*mut *mut c_void, usize, c_uint);
    cuMemFreeHost(*mut c_void);
    cuMemcpyAsync(u64, u64, usize, Handle);
    cuMemsetD8Async(u64, u8, usize, Handle);

    cuStreamCreate(*mut Handle, c_uint);
    cuStreamDestroy_v2(Handle);
    cuStreamSynchronize(Handle);
    cuStreamWaitEvent(Handle, Handle, c_uint);
    cuEventCreate(*mut Handle, c_uint);
    cuEventDestroy_v2(Handle);
    cuEventRecord(Handle, Handle);
    cuEventQuery(Handle);
    cuEventSynchronize(Handle);

    cuModuleLoadData(*mut Handle, *const c_void);
    cuModuleUnload(Handle);
    cuModuleGetFunction(*mut Handle, Handle, *const c_char);
    cuFuncSetAttribute(Handle, c_int, c_int);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(*mut c_int, Handle, c_int, usize);
    cuLaunchKernel(
        Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle,
        *mut *mut c_void, *mut *mut c_void
    );
    cuLaunchCooperativeKernel(
        Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut *mut c_void
    );
});

impl Driver {
    /// The initialised driver, opened once for the process.
    pub(crate) fn get() -> Result<&'static Self> {
        static DRIVER: OnceLock<Result<Driver>> = OnceLock::new();
        DRIVER.get_or_init(Self::open).as_ref().map_err(Clone::clone)
    }

    fn open() -> Result<Self> {
        // SAFETY: the driver's initialisers have no preconditions.
        let library = unsafe { Library::new(LIBRARY) }.map_err(|_| {
            Error::Unavailable(format!(
                "no NVIDIA driver: {LIBRARY} could not be loaded; to use an NVIDIA GPU, install \
                 driver 525 or later"
            ))
        })?;
        // SAFETY: the table's signatures are those of `cuda.h`.
        let driver = unsafe { Self::resolve(library) }.map_err(|missing| {
            Error::Unavailable(format!(
                "the NVIDIA driver is too old: it lacks {missing}; install driver 525 or later"
            ))
        })?;
        // SAFETY: zero is the one valid flag.
        unsafe { call!(driver, cuInit(0)) }.map_err(|error| {
            Error::Unavailable(format!(
                "the NVIDIA driver did not start: {error}; check that nvidia-smi lists a GPU and \
                 that CUDA_VISIBLE_DEVICES does not hide it"
            ))
        })?;
        Ok(driver)
    }

    #[inline]
    pub(crate) fn check(&self, call: &'static str, code: c_int) -> Result<()> {
        if code == 0 { Ok(()) } else { Err(self.error(call, code)) }
    }

    #[cold]
    fn error(&self, call: &'static str, code: c_int) -> Error {
        let mut text = std::ptr::null();
        // SAFETY: on success the driver points `text` at a static C string.
        let description = unsafe {
            match (self.cuGetErrorString)(code, &mut text) {
                0 => CStr::from_ptr(text).to_string_lossy().into_owned(),
                _ => "unknown error".to_owned(),
            }
        };
        Error::Driver { call, code, description }
    }
}
