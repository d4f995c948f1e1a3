//! The host's side of `elementwise.cuh`. Its shape was chosen on an H100.

use super::{Address, Gpu, KernelSpec, Source, Target};
use crate::base::{Error, Mirrored, Result};

const THREADS: usize = 256;

/// One instantiation of a kernel that does the same for each index.
pub(crate) struct Elementwise {
    pub spec: KernelSpec,
    tile_items: u64,
}

impl Elementwise {
    /// A thread holds a few items of `item_bytes`, enough to keep memory busy.
    pub fn new(
        source: &'static Source,
        target: Target,
        item_bytes: usize,
        more: impl FnOnce(KernelSpec) -> KernelSpec,
    ) -> Self {
        Self::with_rows(source, target, (32 / item_bytes).clamp(1, 16), more)
    }

    /// A thread holds so many items.
    pub fn with_rows(
        source: &'static Source,
        target: Target,
        rows: usize,
        more: impl FnOnce(KernelSpec) -> KernelSpec,
    ) -> Self {
        let spec =
            more(KernelSpec::new(source, target.without_gain(), THREADS).number("ROWS", rows));
        Self { spec, tile_items: (THREADS * rows) as u64 }
    }

    /// Queues the kernel for up to `capacity` indices, and with one block even for none.
    ///
    /// # Safety
    /// As for [`Gpu::launch`].
    pub unsafe fn launch(self, gpu: &Gpu, capacity: u64, arguments: &impl Mirrored) -> Result<()> {
        let blocks = i32::try_from(capacity.div_ceil(self.tile_items).max(1))
            .map_err(|_| Error::invalid("the array", "has 2^39 items or more"))?;
        let [kernel] = gpu.kernels([self.spec])?;
        // SAFETY: the kernel leaves out indices past its length, so only the arguments matter.
        unsafe { gpu.launch(&kernel, blocks as u32, arguments) }
    }
}

/// The widest words in which items of `bytes` can move at all these addresses.
pub(crate) fn word_bytes(bytes: usize, addresses: &[Address]) -> usize {
    1 << addresses.iter().fold(bytes as Address | 16, |all, address| all | address).trailing_zeros()
}
