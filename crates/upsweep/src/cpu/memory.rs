//! Host allocations that fail with an error instead of ending the process.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use memmap2::{MmapMut, MmapRaw};

use crate::{Error, Result};

/// From this size on, memory is mapped, so that it can get huge pages.
const HUGE_PAGE_BYTES: usize = 2 << 20;

/// Initialised bytes, reached only through raw pointers.
pub(crate) enum HostMemory {
    Heap(NonNull<u8>, Layout),
    Mapped(MmapRaw),
}

// SAFETY: this owns its bytes and hands out only a raw pointer.
unsafe impl Send for HostMemory {}
// SAFETY: as above.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    /// The same as a GPU's allocations have.
    pub const ALIGNMENT: usize = 256;

    pub fn zeroed(bytes: usize) -> Result<Self> {
        let memory = if bytes < HUGE_PAGE_BYTES { Self::on_heap(bytes) } else { Self::map(bytes) };
        memory.ok_or_else(|| Error::out_of_host_memory(bytes))
    }

    fn on_heap(bytes: usize) -> Option<Self> {
        let layout = Layout::from_size_align(bytes.max(1), Self::ALIGNMENT).ok()?;
        // SAFETY: the size is not zero.
        NonNull::new(unsafe { alloc::alloc_zeroed(layout) }).map(|start| Self::Heap(start, layout))
    }

    fn map(bytes: usize) -> Option<Self> {
        let map = MmapMut::map_anon(bytes).ok()?;
        // Only a hint: without huge pages, first touches and scattered writes are slower.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Some(Self::Mapped(map.into()))
    }

    pub fn as_ptr(&self) -> *mut u8 {
        match self {
            Self::Heap(start, _) => start.as_ptr(),
            Self::Mapped(map) => map.as_mut_ptr(),
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Heap(_, layout) => layout.size(),
            Self::Mapped(map) => map.len(),
        }
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        if let Self::Heap(start, layout) = *self {
            // SAFETY: it was allocated with this layout.
            unsafe { alloc::dealloc(start.as_ptr(), layout) };
        }
    }
}
