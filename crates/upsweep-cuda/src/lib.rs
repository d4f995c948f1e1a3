//! The CUDA driver and NVRTC, opened at run time, and a disk cache of compiled kernels.
//!
//! This is the base of the `upsweep` crate's GPU back end and changes with it: depend on `upsweep`
//! instead. Handles here free themselves and make their context current for each call, but they
//! do not track which work uses which memory, so whatever touches device memory is `unsafe`.

mod cache;
mod context;
mod driver;
mod error;
mod memory;
mod module;
mod nvrtc;
mod stream;

pub use cache::KernelCache;
pub use context::{Attribute, Context, Current, device_count, driver_version};
pub use error::{Error, Result};
pub use memory::{DeviceAddress, MemoryPool, PinnedMemory};
pub use module::{Function, Launch, Module};
pub use nvrtc::{Nvrtc, Program};
pub use stream::{Event, Stream};
