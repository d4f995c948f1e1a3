//! Copies within a device, between devices, and to and from the host.

use bytemuck::Pod;
use upsweep_cuda::{Command, Copy2d};

use super::stream::Queue;
use super::{Job, Operand, Pitched, Stream, View, ViewMut};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::error::check_length;
use crate::base::{Error, Result};

/// The bytes of a copy or a fill that are worth waking a thread for. With more, a lone thread's
/// source and destination outgrow its second-level cache before it gets help.
pub(super) const BYTES_PER_WORKER: usize = 576 << 10;

impl Stream {
    /// Copies `source` to `destination`, which must have the same length. Each is host memory or
    /// memory of any device.
    pub fn copy<'a, T: Pod>(
        &self,
        source: impl Into<View<'a, T>>,
        destination: impl Into<ViewMut<'a, T>>,
    ) -> Result<()> {
        let (job, operands) = Transfer::flat(source.into(), destination.into())?;
        self.transfer(job, operands)
    }

    /// Copies between 2-D arrays of the same width and height, and leaves the padding as it is.
    pub fn copy_2d<'a, T: Pod>(
        &self,
        source: impl Into<View<'a, T>>,
        source_rows: Pitched,
        destination: impl Into<ViewMut<'a, T>>,
        destination_rows: Pitched,
    ) -> Result<()> {
        let (job, operands) =
            Transfer::pitched(source.into(), source_rows, destination.into(), destination_rows)?;
        self.transfer(job, operands)
    }

    fn transfer(&self, job: Transfer, operands: [Operand; 2]) -> Result<()> {
        let gpu_owner = operands
            .iter()
            .filter_map(|operand| operand.region.owner)
            .find(|owner| !owner.device.is_cpu());
        match (&self.queue, gpu_owner) {
            (Queue::Cpu(_), Some(owner)) => {
                let stream = owner.device.stream()?;
                stream.submit(job, operands)?;
                stream.synchronize()
            }
            _ => self.submit(job, operands),
        }
    }
}

impl<T: Pod> View<'_, T> {
    /// Waits for the work that writes the items, and copies them to the host.
    pub fn to_vec(self) -> Result<Vec<T>> {
        let mut items = bytemuck::try_zeroed_vec(self.len())
            .map_err(|()| Error::out_of_host_memory(self.region.bytes))?;
        match self.region.owner.filter(|owner| !owner.is_on_host()) {
            Some(owner) => {
                owner.check_not_captured()?;
                // A stream of its own, so that the copy queues behind no unrelated work.
                owner.device.stream()?.copy(self, &mut items)?;
            }
            None => items.copy_from_slice(&self.read()?),
        }
        Ok(items)
    }
}

pub(super) struct Transfer {
    /// In bytes.
    from: Pitched,
    to: Pitched,
    from_pageable: bool,
    to_pageable: bool,
}

impl Transfer {
    pub fn flat<'a, T: Pod>(
        source: View<'a, T>,
        destination: ViewMut<'a, T>,
    ) -> Result<(Self, [Operand<'a>; 2])> {
        check_length("destination", destination.len(), source.len())?;
        let rows = Pitched::flat(source.len());
        Self::pitched(source, rows, destination, rows)
    }

    pub fn pitched<'a, T: Pod>(
        source: View<'a, T>,
        from: Pitched,
        destination: ViewMut<'a, T>,
        to: Pitched,
    ) -> Result<(Self, [Operand<'a>; 2])> {
        let [wanted, given] = [from, to].map(|rows| (rows.height(), rows.width()));
        if wanted != given {
            let problem = format!(
                "has {} rows of {}, but the source {} of {}",
                given.0, given.1, wanted.0, wanted.1
            );
            return Err(Error::invalid("destination", problem));
        }
        let (source, destination) =
            (source.slice(..from.span())?, destination.into_slice(..to.span())?);
        let job = Self {
            from: from.in_bytes(size_of::<T>()),
            to: to.in_bytes(size_of::<T>()),
            from_pageable: source.region.is_pageable(),
            to_pageable: destination.region.is_pageable(),
        };
        Ok((job, [Operand::read("source", source), Operand::write("destination", destination)]))
    }
}

impl Job<2> for Transfer {
    const NAME: &str = "copy";
    const TAKES_ANY_MEMORY: bool = true;

    fn run_on_cpu(&self, cpu: &mut Cpu, [from, to]: [HostArray; 2]) -> Result<()> {
        let (from, to) = (from.read::<u8>(), to.shared(self.to.span()));
        let bytes = self.from.width() * self.from.height();
        cpu.team(cpu.workers(bytes / BYTES_PER_WORKER)).for_each_stripe(0..bytes, &|_, stripe| {
            self.from.for_each_piece(stripe, |row, columns| {
                let piece = &from[row * self.from.pitch()..][columns.clone()];
                let to = to.get().wrapping_add(row * self.to.pitch() + columns.start);
                // SAFETY: the piece lies in the destination's rows, and in this worker's stripe.
                unsafe { to.copy_from_nonoverlapping(piece.as_ptr(), piece.len()) };
            });
        });
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, [from, to]: [Address; 2]) -> Result<()> {
        let (width, height) = (self.from.width(), self.from.height());
        let (from, to) = ((from, self.from.pitch()), (to, self.to.pitch()));
        if height > 1 && i32::try_from(from.1.max(to.1)).is_ok() {
            // SAFETY: the operands span these rows.
            return unsafe { gpu.enqueue(Command::Copy(Copy2d { from, to, width, height })) };
        }
        // The driver takes no larger pitch, but then the rows are few.
        (0..height).try_for_each(|row| {
            let [from, to] = [from, to].map(|(first, pitch)| first + (row * pitch) as Address);
            // SAFETY: the row lies in both operands, and the flags say which operands are pageable.
            unsafe {
                match (self.from_pageable, self.to_pageable) {
                    (true, false) => gpu.upload(from, to, width),
                    (false, true) => gpu.download(from, to, width),
                    _ => gpu.copy(from, to, width),
                }
            }
        })
    }
}
