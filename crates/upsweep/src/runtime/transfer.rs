//! Copies within a device, and between it and the host.

use bytemuck::Pod;

use super::{Job, Operand, Stream, View, ViewMut};
use crate::cpu::Cpu;
use crate::cuda::{Address, Gpu};
use crate::error::check_length;
use crate::{Device, Error, Result};

impl Stream {
    /// Copies `source` to `destination`, which must have the same length. Each is host memory or
    /// memory of this stream's device.
    pub fn copy<'a, T: Pod>(
        &self,
        source: impl Into<View<'a, T>>,
        destination: impl Into<ViewMut<'a, T>>,
    ) -> Result<()> {
        let (source, destination) = (source.into(), destination.into());
        check_length("destination", destination.len(), source.len())?;
        let job = Transfer {
            bytes: source.region.bytes,
            from_host: source.region.is_on_host(),
            to_host: destination.region.is_on_host(),
        };
        self.submit(
            job,
            [Operand::read("source", source), Operand::write("destination", destination)],
        )
    }
}

impl<T: Pod> View<'_, T> {
    /// Waits for the work that writes the items, and copies them to the host.
    pub fn to_vec(self) -> Result<Vec<T>> {
        let mut items = bytemuck::try_zeroed_vec(self.len())
            .map_err(|()| Error::out_of_host_memory(self.region.bytes))?;
        // A stream of its own, so that the copy queues behind no unrelated work.
        let stream = match self.region.owner {
            Some(owner) => owner.device.stream()?,
            None => Device::cpu().stream()?,
        };
        stream.copy(self, &mut items)?;
        Ok(items)
    }
}

struct Transfer {
    bytes: usize,
    from_host: bool,
    to_host: bool,
}

impl Job<2> for Transfer {
    const STAGED: bool = false;

    unsafe fn run_on_cpu(&self, _: &mut Cpu, [from, to]: [*mut u8; 2]) -> Result<()> {
        // SAFETY: the operands are distinct host arrays of this size.
        unsafe { to.copy_from_nonoverlapping(from, self.bytes) };
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, [from, to]: [Address; 2]) -> Result<()> {
        // SAFETY: the operands have this size, and the flags say which are on the host.
        unsafe {
            match (self.from_host, self.to_host) {
                (true, false) => gpu.upload(from, to, self.bytes),
                (false, true) => gpu.download(from, to, self.bytes),
                _ => gpu.copy(from, to, self.bytes),
            }
        }
    }
}
