//! Casts as steps of another algorithm's job.

pub(crate) use super::cpu::cast as cast_on_cpu;
use super::cuda::{self, Function};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::{ElementType, Result};

/// # Safety
/// The arrays have these types, and this length.
pub(crate) unsafe fn cast_on_gpu(
    gpu: &Gpu,
    (from, input): (ElementType, Address),
    (to, output): (ElementType, Address),
    length: DeviceLength,
) -> Result<()> {
    // SAFETY: a cast has one input, of the type that it is compiled for.
    unsafe { cuda::map(gpu, &Function::Cast(from, to), [input, 0, output], length) }
}
