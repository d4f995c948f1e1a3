//! The table of driver functions. Status codes stay integers, so a newer driver's codes are
//! harmless, and every symbol is resolved up front, so an older driver fails at once and by name.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use libloading::Library;

use crate::abi::{
    CopyParameters, Handle, HostEntry, HostParameters, KernelParameters, Memset, PoolProperties,
    Resource,
};
use crate::fork::{Lazy, Process};
use crate::{Error, Result};

const NOT_READY: c_int = 600;

const LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// Declares a struct of C function pointers that return a status, and how to fill it.
macro_rules! function_table {
    ($table:ident { $($name:ident($($argument:ty),*);)* }) => {
        #[allow(non_snake_case, dead_code)]
        pub(crate) struct $table {
            $(pub $name: unsafe extern "C" fn($($argument),*) -> std::ffi::c_int,)*
            library: libloading::Library,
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
                    library,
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

function_table!(Driver {
    cuInit(c_uint);
    cuDriverGetVersion(*mut c_int);
    cuGetErrorString(c_int, *mut *const c_char);
    cuThreadExchangeStreamCaptureMode(*mut c_int);

    cuDeviceGetCount(*mut c_int);
    cuDeviceGet(*mut c_int, c_int);
    cuDeviceGetByPCIBusId(*mut c_int, *const c_char);
    cuDeviceGetName(*mut c_char, c_int, c_int);
    cuDeviceGetAttribute(*mut c_int, c_int, c_int);
    cuDevicePrimaryCtxRetain(*mut Handle, c_int);
    cuDevicePrimaryCtxRelease_v2(c_int);
    cuDevicePrimaryCtxGetState(c_int, *mut c_uint, *mut c_int);
    cuDeviceCanAccessPeer(*mut c_int, c_int, c_int);
    cuCtxGetCurrent(*mut Handle);
    cuCtxGetDevice(*mut c_int);
    cuCtxGetId(Handle, *mut u64);
    cuCtxGetExecAffinity(*mut [c_uint; 2], c_int);
    cuCtxPushCurrent_v2(Handle);
    cuCtxPopCurrent_v2(*mut Handle);
    cuCtxSynchronize();
    cuCtxGetLimit(*mut usize, c_int);
    cuCtxSetLimit(c_int, usize);
    cuCtxGetCacheConfig(*mut c_int);
    cuCtxSetCacheConfig(c_int);
    cuCtxGetSharedMemConfig(*mut c_int);
    cuCtxSetSharedMemConfig(c_int);
    cuCtxGetStreamPriorityRange(*mut c_int, *mut c_int);
    cuCtxEnablePeerAccess(Handle, c_uint);
    cuCtxDisablePeerAccess(Handle);

    cuPointerGetAttributes(c_uint, *const c_int, *const *mut c_void, u64);
    cuMemGetInfo_v2(*mut usize, *mut usize);
    cuMemPoolCreate(*mut Handle, *const PoolProperties);
    cuMemPoolDestroy(Handle);
    cuMemPoolSetAttribute(Handle, c_int, *mut c_void);
    cuMemPoolGetAttribute(Handle, c_int, *mut c_void);
    cuMemPoolSetAccess(Handle, *const [c_int; 3], usize);
    cuMemPoolTrimTo(Handle, usize);
    cuMemAllocFromPoolAsync(*mut u64, usize, Handle, Handle);
    cuMemFreeAsync(u64, Handle);
    cuMemAlloc_v2(*mut u64, usize);
    cuMemFree_v2(u64);
    cuMemHostAlloc(*mut *mut c_void, usize, c_uint);
    cuMemFreeHost(*mut c_void);
    cuMemcpyAsync(u64, u64, usize, Handle);
    cuMemcpy3DAsync_v2(*const CopyParameters, Handle);
    cuMemsetD8Async(u64, u8, usize, Handle);
    cuMemsetD16Async(u64, u16, usize, Handle);
    cuMemsetD32Async(u64, u32, usize, Handle);
    cuMemsetD2D8Async(u64, usize, u8, usize, usize, Handle);
    cuMemsetD2D16Async(u64, usize, u16, usize, usize, Handle);
    cuMemsetD2D32Async(u64, usize, u32, usize, usize, Handle);

    cuStreamCreateWithPriority(*mut Handle, c_uint, c_int);
    cuStreamGetPriority(Handle, *mut c_int);
    cuStreamGetCtx(Handle, *mut Handle);
    cuStreamQuery(Handle);
    cuStreamGetCaptureInfo_v2(Handle, *mut c_int, *mut u64, *mut Handle, *mut Handle, *mut usize);
    cuLaunchHostFunc(Handle, HostEntry, *mut c_void);
    cuStreamDestroy_v2(Handle);
    cuStreamSynchronize(Handle);
    cuStreamWaitEvent(Handle, Handle, c_uint);
    cuEventCreate(*mut Handle, c_uint);
    cuEventDestroy_v2(Handle);
    cuEventRecord(Handle, Handle);
    cuEventQuery(Handle);
    cuEventSynchronize(Handle);
    cuEventElapsedTime(*mut f32, Handle, Handle);

    cuGraphCreate(*mut Handle, c_uint);
    cuGraphDestroy(Handle);
    cuGraphAddEmptyNode(*mut Handle, Handle, *const Handle, usize);
    cuGraphAddKernelNode(*mut Handle, Handle, *const Handle, usize, *const KernelParameters);
    cuGraphAddMemcpyNode(*mut Handle, Handle, *const Handle, usize, *const CopyParameters, Handle);
    cuGraphAddMemsetNode(*mut Handle, Handle, *const Handle, usize, *const Memset, Handle);
    cuGraphAddHostNode(*mut Handle, Handle, *const Handle, usize, *const HostParameters);
    cuGraphKernelNodeSetAttribute(Handle, c_int, *const [u64; 8]);
    cuGraphInstantiateWithFlags(*mut Handle, Handle, u64);
    cuGraphExecDestroy(Handle);
    cuGraphExecKernelNodeSetParams(Handle, Handle, *const KernelParameters);
    cuGraphExecMemcpyNodeSetParams(Handle, Handle, *const CopyParameters, Handle);
    cuGraphExecMemsetNodeSetParams(Handle, Handle, *const Memset, Handle);
    cuGraphLaunch(Handle, Handle);
    cuUserObjectCreate(*mut Handle, *mut c_void, HostEntry, c_uint, c_uint);
    cuUserObjectRelease(Handle, c_uint);
    cuGraphRetainUserObject(Handle, Handle, c_uint, c_uint);

    cuLinkCreate_v2(c_uint, *mut c_int, *mut *mut c_void, *mut Handle);
    cuLinkAddData_v2(
        Handle, c_int, *mut c_void, usize, *const c_char, c_uint, *mut c_int, *mut *mut c_void
    );
    cuLinkComplete(Handle, *mut *mut c_void, *mut usize);
    cuLinkDestroy(Handle);
    cuModuleLoadData(*mut Handle, *const c_void);
    cuModuleLoadDataEx(*mut Handle, *const c_void, c_uint, *mut c_int, *mut *mut c_void);
    cuModuleGetGlobal_v2(*mut u64, *mut usize, Handle, *const c_char);
    cuFuncGetAttribute(*mut c_int, c_int, Handle);
    cuFuncSetCacheConfig(Handle, c_int);
    cuFuncSetSharedMemConfig(Handle, c_int);
    cuOccupancyMaxPotentialBlockSize(*mut c_int, *mut c_int, Handle, Handle, usize, c_int);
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

type ParameterInfo = unsafe extern "C" fn(Handle, usize, *mut usize, *mut usize) -> c_int;
type ContextResource = unsafe extern "C" fn(Handle, *mut Resource, c_int) -> c_int;

/// The process in which we set about initialising the driver.
static STARTER: OnceLock<Process> = OnceLock::new();

/// Refuses the GPUs to the child of a process that has used them.
#[inline]
pub fn check_not_inherited() -> Result<()> {
    if STARTER.get().is_none_or(|starter| starter.is_current()) {
        return Ok(());
    }
    Err(Error::Unavailable(format!("no GPU can be used here: {FORK_ADVICE}")))
}

const FORK_ADVICE: &str = "CUDA does not work in the child of a fork once the parent has used it; \
    use the CPU, fork earlier, or start workers afresh (in Python, by the \"spawn\" method)";

impl Driver {
    /// The initialised driver, opened once for the process.
    pub(crate) fn get() -> Result<&'static Self> {
        // Not `Lazy`, since the driver may itself fork while it starts.
        static STARTED: OnceLock<Result<&Driver>> = OnceLock::new();
        let driver = Self::unstarted().as_ref().map_err(Clone::clone)?;
        if !STARTED.get().is_some_and(Result::is_err) {
            STARTER.get_or_init(Process::current);
            check_not_inherited()?;
        }
        STARTED.get_or_init(|| driver.start()).clone()
    }

    /// The driver, whose calls fail unless something in the process has initialised it.
    pub(crate) fn unstarted() -> &'static Result<Self> {
        static DRIVER: Lazy<Result<Driver>> = Lazy::new(Driver::open);
        &DRIVER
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
        unsafe { Self::resolve(library) }.map_err(|missing| {
            Error::Unavailable(format!(
                "the NVIDIA driver is too old: it lacks {missing}; install driver 525 or later"
            ))
        })
    }

    fn start(&self) -> Result<&Self> {
        // SAFETY: zero is the one valid flag.
        unsafe { call!(self, cuInit(0)) }.map_err(|error| {
            // Another library may have used it in the parent.
            let advice = match Process::current().is_forked() {
                true => format!(". {FORK_ADVICE}"),
                false => String::new(),
            };
            Error::Unavailable(format!(
                "the NVIDIA driver did not start: {error}; check that nvidia-smi lists a GPU and \
                 that CUDA_VISIBLE_DEVICES does not hide it{advice}"
            ))
        })?;
        Ok(self)
    }

    /// `cuFuncGetParamInfo`, which came with driver 550.
    pub(crate) fn parameter_info(&self) -> Option<ParameterInfo> {
        // SAFETY: the signature is that of `cuda.h`, and the library is never closed.
        unsafe { self.library.get("cuFuncGetParamInfo") }.ok().map(|symbol| *symbol)
    }

    /// `cuCtxGetDevResource`, which came with driver 550, as green contexts did.
    pub(crate) fn context_resource(&self) -> Option<ContextResource> {
        // SAFETY: the signature is that of `cuda.h`, and the library is never closed.
        unsafe { self.library.get("cuCtxGetDevResource") }.ok().map(|symbol| *symbol)
    }

    /// The answer of a query that says "not ready" instead of "no".
    pub(crate) fn readiness(&self, call: &'static str, code: c_int) -> Result<bool> {
        if code == NOT_READY { Ok(false) } else { self.check(call, code).map(|()| true) }
    }

    #[inline]
    pub(crate) fn check(&self, call: &'static str, code: c_int) -> Result<()> {
        if code == 0 { Ok(()) } else { Err(self.error(call, code)) }
    }

    #[cold]
    fn error(&self, call: &'static str, code: c_int) -> Error {
        if let Err(cause) = check_not_inherited() {
            return cause;
        }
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
