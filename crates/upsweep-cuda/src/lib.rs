//! The CUDA driver and NVRTC, opened at run time, and a disk cache of compiled kernels.
//!
//! This is the base of the `upsweep` crate's GPU back end and changes with it: depend on `upsweep`
//! instead. Handles here free themselves and make their context current for each call, but they
//! do not track which work uses which memory, so whatever touches device memory is `unsafe`.

mod abi;
mod cache;
mod capture;
mod command;
mod context;
mod driver;
mod error;
mod event;
mod foreign;
pub mod fork;
mod function;
mod graph;
mod host;
mod jit;
mod memory;
mod module;
mod nvrtc;
mod pack;
mod settings;
mod stream;

pub use abi::{DeviceAddress, Handle, Memset};
pub use cache::KernelCache;
pub use capture::Capture;
pub use command::{Command, Copy2d, KernelArguments};
pub use context::{Attribute, Context, Current, Lender, device_at, device_count, driver_version};
pub use driver::check_not_inherited;
pub use error::{Error, Result};
pub use event::Event;
pub use foreign::{Location, context_id, current_context, locate};
pub use function::{Function, Launch};
pub use graph::{ExecutableGraph, Graph, GraphNode};
pub use host::{HostFunction, outside_host_function};
pub use memory::{MemoryPool, PinnedMemory};
pub use module::Module;
pub use nvrtc::{Fingerprint, Nvrtc, Program};
pub use pack::KernelPack;
pub use stream::Stream;
