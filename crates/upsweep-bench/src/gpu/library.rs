//! Opens one of the libraries that nvcc builds from `peers/`.

use std::ffi::{CStr, c_char, c_int};
use std::path::Path;

use anyhow::{Context, Result, bail};

/// A `cudaError_t`.
pub type Status = c_int;

pub struct Library {
    /// Never unloaded: the CUDA runtime inside it registers exit handlers.
    library: &'static libloading::Library,
}

impl Library {
    pub fn open(path: &Path, ordinal: usize) -> Result<Self> {
        // SAFETY: the library is this project's own, and loading it only registers its kernels.
        let library = unsafe { libloading::Library::new(path) }.with_context(|| {
            format!("cannot open {}, which `cargo xtask peers` builds", path.display())
        })?;
        let library = Self { library: Box::leak(Box::new(library)) };
        // SAFETY: this is the signature in peer.cuh.
        let open = unsafe { library.function::<extern "C" fn(c_int) -> Status>("peer_open") }?;
        library.check(open(ordinal.try_into()?))?;
        Ok(library)
    }

    /// # Safety
    ///
    /// `F` must be the function's pointer type.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller vouches for the type, and the library outlives the pointer.
        let symbol = unsafe { self.library.get::<F>(name) };
        Ok(*symbol.with_context(|| format!("the peer library has no {name}"))?)
    }

    pub fn check(&self, status: Status) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        type Describe = extern "C" fn(Status) -> *const c_char;
        // SAFETY: this is the signature in peer.cuh, and the runtime's descriptions are static.
        let text = unsafe { CStr::from_ptr(self.function::<Describe>("peer_describe")?(status)) };
        bail!("CUDA runtime: {}", text.to_string_lossy())
    }
}
