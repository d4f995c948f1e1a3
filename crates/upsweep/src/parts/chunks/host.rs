//! What a call in chunks keeps on the host, and the way from there to its outputs.

use crate::backend::cpu::{HostMemory, fallible};
use crate::base::error::check_length;
use crate::base::{ItemType, Result};
use crate::runtime::{AnyView, AnyViewMut, Stream};

/// Items that any stream takes as a host slice. `UPSWEEP_MEMORY_LIMIT` caps the CPU too, and would refuse
/// them just when they are needed, so they are not counted.
pub(crate) struct HostItems {
    memory: HostMemory,
    item: ItemType,
    len: usize,
}

impl HostItems {
    pub fn zeros(item: ItemType, len: usize) -> Result<Self> {
        Ok(Self { memory: HostMemory::uncounted(len.saturating_mul(item.size()))?, item, len })
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the memory is initialised and at least this long, and is written only through `&mut self`.
        unsafe { std::slice::from_raw_parts(self.memory.as_ptr(), self.len * self.item.size()) }
    }

    pub fn view(&self) -> AnyView<'_> {
        AnyView::from_bytes(self.bytes(), self.item).expect("the memory is aligned for any item")
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.memory.as_mut_slice()[..self.len * self.item.size()]
    }

    pub fn view_mut(&mut self) -> AnyViewMut<'_> {
        let item = self.item;
        AnyViewMut::from_bytes(self.bytes_mut(), item).expect("the memory is aligned for any item")
    }
}

pub(crate) fn copy_items(stream: &Stream, from: AnyView, to: AnyViewMut) -> Result<()> {
    stream.copy(from.bytes(), to.bytes())
}

/// Stores numbers as indices of 32 or 64 bits, which the caller has found wide enough.
pub(crate) fn write_indices(
    stream: &Stream,
    numbers: &[u64],
    (name, output): (&'static str, AnyViewMut),
) -> Result<()> {
    check_length(name, output.len(), numbers.len())?;
    if output.item().size() == size_of::<u64>() {
        return copy_items(stream, AnyView::new(numbers), output);
    }
    let narrow = fallible::collect(numbers.iter().map(|&number| number as u32))?;
    copy_items(stream, AnyView::new(&narrow), output)
}
