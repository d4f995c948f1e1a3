//! The fill that the driver does itself.

use bytemuck::Pod;
use upsweep_cuda::Command;

use super::fill_on_cpu;
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::{Error, Result};
use crate::runtime::{Job, Operand, Pitched, ViewMut};

/// The parameters of a [memset node](crate::graph::Node::memset).
///
/// The element in row `r` and column `c` lies `r * pitch + c * element_size` bytes into the
/// destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memset {
    /// Only the low `element_size` bytes count.
    pub value: u32,
    /// 1, 2 or 4 bytes. The destination must start at a multiple of it.
    pub element_size: usize,
    /// The elements in a row; at least 1.
    pub width: usize,
    /// The number of rows; at least 1.
    pub height: usize,
    /// The bytes from row to row: a multiple of `element_size`, and no less than a row. Ignored if
    /// there is one row.
    pub pitch: usize,
}

impl Memset {
    /// The job with its value masked, and the part of `destination` that it spans.
    pub(in crate::runtime) fn check<T: Pod>(
        self,
        destination: ViewMut<'_, T>,
    ) -> Result<(Self, Operand<'_>)> {
        let Self { element_size: size, width, height, pitch, .. } = self;
        let refuse = |argument, problem: String| Err(Error::invalid(argument, problem));
        if !matches!(size, 1 | 2 | 4) {
            return refuse("element_size", format!("is {size}, but must be 1, 2 or 4"));
        }
        if width == 0 || height == 0 {
            return refuse(if width == 0 { "width" } else { "height" }, "must not be 0".to_owned());
        }
        if !destination.region.start.addr().is_multiple_of(size) {
            return refuse("destination", format!("does not start at a multiple of {size} bytes"));
        }
        if height > 1 && !pitch.is_multiple_of(size) {
            return refuse(
                "pitch",
                format!("is {pitch}, no multiple of the element size of {size}"),
            );
        }
        let Some(row_bytes) = width.checked_mul(size) else {
            return refuse(
                "width",
                format!("of {width} elements of {size} bytes overflows a size"),
            );
        };
        let rows = Pitched::new(row_bytes, height, if height > 1 { pitch } else { row_bytes })?;
        let spanned = destination.cast::<u8>()?.into_slice(..rows.span())?;
        let value = self.value & (u32::MAX >> (32 - 8 * size));
        Ok((Self { value, ..self }, Operand::update("destination", spanned)))
    }
}

impl Job<1> for Memset {
    const NAME: &str = "memset";

    fn run_on_cpu(&self, cpu: &mut Cpu, [items]: [HostArray; 1]) -> Result<()> {
        let size = self.element_size;
        let rows = Pitched::new(self.width, self.height, self.width.max(self.pitch / size))?;
        fill_on_cpu(cpu, items, rows, &self.value.to_le_bytes()[..size]);
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, [destination]: [Address; 1]) -> Result<()> {
        let Self { value, element_size, width, height, pitch } = *self;
        let pitch = if height > 1 { pitch } else { 0 };
        let element_size = element_size as u32;
        let memset =
            upsweep_cuda::Memset { destination, pitch, value, element_size, width, height };
        // SAFETY: the operand spans these rows.
        unsafe { gpu.enqueue(Command::Memset(memset)) }
    }
}
