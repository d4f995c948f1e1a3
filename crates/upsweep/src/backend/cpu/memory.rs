//! Host allocations that fail with an error instead of ending the process.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use memmap2::{MmapMut, MmapRaw};

use crate::base::account::{Account, Charge};
use crate::base::{Error, Result};

/// From this size on, memory is mapped, so that it can get huge pages.
const HUGE_PAGE_BYTES: usize = 2 << 20;

/// Initialised bytes.
pub(crate) struct HostMemory {
    storage: Storage,
    _charge: Option<Charge>,
}

enum Storage {
    Heap(NonNull<u8>, Layout),
    Mapped(MmapRaw),
}

// SAFETY: this owns its bytes as a `Box` does.
unsafe impl Send for HostMemory {}
// SAFETY: a shared reference gives only a raw pointer.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    /// The same as a GPU's allocations have.
    pub const ALIGNMENT: usize = 256;

    pub fn zeroed(bytes: usize) -> Result<Self> {
        let charge = Account::of_host().charge(bytes)?;
        let mut memory = Self::uncounted(bytes)?;
        memory._charge = Some(charge.confirm());
        Ok(memory)
    }

    /// Zeros that the CPU's limit does not cover, since they serve another device.
    pub fn uncounted(bytes: usize) -> Result<Self> {
        let storage = if bytes < HUGE_PAGE_BYTES { Self::on_heap(bytes) } else { Self::map(bytes) };
        let storage = storage.ok_or_else(|| Error::out_of_host_memory(bytes))?;
        Ok(Self { storage, _charge: None })
    }

    fn on_heap(bytes: usize) -> Option<Storage> {
        let layout = Layout::from_size_align(bytes.max(1), Self::ALIGNMENT).ok()?;
        // SAFETY: the size is not zero.
        NonNull::new(unsafe { alloc::alloc_zeroed(layout) })
            .map(|start| Storage::Heap(start, layout))
    }

    fn map(bytes: usize) -> Option<Storage> {
        let map = MmapMut::map_anon(bytes).ok()?;
        // Only a hint: without huge pages, first touches and scattered writes are slower.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Some(Storage::Mapped(map.into()))
    }

    pub fn as_ptr(&self) -> *mut u8 {
        match &self.storage {
            Storage::Heap(start, _) => start.as_ptr(),
            Storage::Mapped(map) => map.as_mut_ptr(),
        }
    }

    pub fn as_mut_slice(&mut self) -> &mut [u8] {
        // SAFETY: the bytes are initialised and ours, and `self` stays borrowed.
        unsafe { std::slice::from_raw_parts_mut(self.as_ptr(), self.bytes()) }
    }

    pub fn bytes(&self) -> usize {
        match &self.storage {
            Storage::Heap(_, layout) => layout.size(),
            Storage::Mapped(map) => map.len(),
        }
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        if let Storage::Heap(start, layout) = self.storage {
            // SAFETY: it was allocated with this layout.
            unsafe { alloc::dealloc(start.as_ptr(), layout) };
        }
    }
}
