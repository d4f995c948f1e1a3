//! Upsweep's built-in kernels as compressed PTX, which the driver compiles by itself.
//!
//! The crate embeds the file that `UPSWEEP_KERNEL_PACK` names when it is built, and
//! `upsweep-precompile --pack` writes that file. Without the variable, it embeds nothing.

mod numbering;
pub mod pack;

static PACK: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/kernels.pack"));

/// Lets GPUs that are opened from now on work without NVRTC, unless nothing was embedded. It does
/// no other work, and may be called again.
pub fn install() {
    if !PACK.is_empty() {
        upsweep_cuda::KernelPack::install(|fingerprint| pack::find(PACK, fingerprint));
    }
}
