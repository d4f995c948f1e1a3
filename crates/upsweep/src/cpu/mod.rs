//! Steps that the CPU algorithms share.

mod context;
mod memory;
mod simd;

pub(crate) use context::{Cpu, CpuDevice, CpuStream};
pub(crate) use memory::HostMemory;
pub(crate) use simd::Simd;
