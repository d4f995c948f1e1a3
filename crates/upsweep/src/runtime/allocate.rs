//! Making buffers.

use bytemuck::Pod;
use upsweep_cuda::PinnedMemory;

use super::allocation::{Allocation, Memory};
use super::stream::Eager;
use super::{Buffer, Pitched, Stream};
use crate::backend::cpu::HostMemory;
use crate::backend::cuda::History;
use crate::base::account::Account;
use crate::base::{Error, Result};

impl Stream {
    /// Allocates a buffer of `len` zeros, in the stream's order and from the device's pool.
    ///
    /// During a capture the buffer is allocated at once, and each replay clears it again.
    pub fn zeros<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        if let Some(queue) = self.eager()? {
            return self.allocate(queue, len, true);
        }
        let mut buffer = self.device().stream()?.zeros(len)?;
        self.fill(&mut buffer, T::zeroed())?;
        Ok(buffer)
    }

    /// Allocates `len` unspecified items, which must be written before a user can see them.
    pub(crate) fn for_overwriting<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        self.allocate(self.eager_for("an allocation")?, len, false)
    }

    /// A new buffer, for the forms of the algorithms that return their output. `write` overwrites it.
    pub(crate) fn output<T: Pod>(
        &self,
        len: usize,
        write: impl FnOnce(&mut Buffer<T>) -> Result<()>,
    ) -> Result<Buffer<T>> {
        // A GPU finds bad data late, and may then leave items unwritten.
        let mut output = self.zeros(len)?;
        write(&mut output).map(|()| output)
    }

    /// Allocates `height` rows of `width` zeros, each row starting at a multiple of 256 bytes.
    pub fn zeros_2d<T: Pod>(&self, width: usize, height: usize) -> Result<(Buffer<T>, Pitched)> {
        let step =
            HostMemory::ALIGNMENT >> (size_of::<T>() | HostMemory::ALIGNMENT).trailing_zeros();
        let pitch = width.checked_next_multiple_of(step).ok_or_else(|| overflow::<T>(width))?;
        let len = Pitched::new(pitch, height, pitch)?.span();
        Ok((self.zeros(len)?, Pitched::new(width, height, pitch)?))
    }

    /// Allocates a buffer that holds a copy of `items`.
    pub fn upload<T: Pod>(&self, items: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.allocate(self.eager_for("an upload")?, items.len(), false)?;
        self.copy(items, &mut buffer)?;
        Ok(buffer)
    }

    /// Allocates `len` zeros in host memory that the device reaches directly. Copies to and from
    /// it are only queued, graphs may hold it, and its guards copy nothing. Any call takes it, at
    /// the speed of the bus. On the CPU it is an ordinary buffer.
    ///
    /// It counts as the CPU's [memory](super::Device::memory_usage). Making one is slow, and
    /// dropping one waits for the GPU.
    pub fn pinned<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let Ok(gpu) = self.device().gpu("pinning") else {
            return self.device().stream()?.zeros(len);
        };
        let bytes = byte_count::<T>(len)?;
        let charge = Account::of_host().charge(bytes)?;
        let pinned = PinnedMemory::new(&gpu.context, bytes.max(1)).map_err(|error| match error
            .is_out_of_memory()
        {
            true => Error::out_of_host_memory(bytes),
            false => error.into(),
        })?;
        let start = pinned.as_ptr();
        let memory = Memory::Pinned(pinned, charge.confirm());
        let allocation = Allocation::new(self.device(), memory, History::of_pinned_memory());
        // SAFETY: the memory is new, has this size, and starts a page.
        unsafe {
            start.write_bytes(0, bytes);
            Ok(Buffer::within(allocation, start.expose_provenance() as u64, len))
        }
    }

    fn allocate<T: Pod>(&self, queue: Eager, len: usize, zeroed: bool) -> Result<Buffer<T>> {
        let bytes = byte_count::<T>(len)?;
        let (address, memory, history) = match queue {
            Eager::Cpu(_) => {
                let memory = HostMemory::zeroed(bytes)?;
                (
                    memory.as_ptr().expose_provenance() as u64,
                    Memory::Host(memory),
                    History::default(),
                )
            }
            Eager::Cuda(cuda) => {
                let memory =
                    if zeroed { cuda.allocate_zeroed(bytes) } else { cuda.allocate(bytes) }?;
                (memory.address, Memory::Cuda(memory), History::starting_on(cuda))
            }
        };
        // SAFETY: the memory has this size, and the widest alignment that items may have.
        Ok(unsafe { Buffer::within(Allocation::new(self.device(), memory, history), address, len) })
    }
}

pub(super) fn byte_count<T>(len: usize) -> Result<usize> {
    const { assert!(align_of::<T>() <= HostMemory::ALIGNMENT, "items are aligned too widely") };
    len.checked_mul(size_of::<T>()).ok_or_else(|| overflow::<T>(len))
}

fn overflow<T>(len: usize) -> Error {
    Error::invalid("len", format!("of {len} items of {} bytes overflows a size", size_of::<T>()))
}
