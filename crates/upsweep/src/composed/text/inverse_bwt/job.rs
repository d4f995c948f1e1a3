//! The jobs that make a list of the rows.

use super::{cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::Result;
use crate::composed::text::BwtOrder;
use crate::runtime::Job;

/// Lowers a number that starts as `len` to the greatest that divides the length of every run.
pub(super) struct FindRepeats {
    pub len: usize,
}

impl Job<2> for FindRepeats {
    const NAME: &str = "find repeats";

    fn run_on_cpu(&self, _: &mut Cpu, [bytes, repeats]: [HostArray; 2]) -> Result<()> {
        repeats.write()[0] = cpu::repeats(bytes.read());
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, arrays: [Address; 2]) -> Result<()> {
        // SAFETY: there are so many bytes, and one `u32` that holds their number.
        unsafe { cuda::find_repeats(gpu, arrays, self.len) }
    }
}

/// Gives every `repeats`th row its successor among those, and its first byte.
///
/// A row's source is the row whose BWT byte is its first byte, which is the row of the rotation
/// one byte later. So the sources are the successors, and the row whose source is `index` is last.
/// Among suffixes that one is the shortest, so it comes first of those with its byte, and the ones
/// that it passes move down a row.
#[derive(Clone, Copy)]
pub(super) struct Links {
    pub rows: u32,
    pub repeats: u32,
    pub index: u32,
    pub order: BwtOrder,
}

impl Job<4> for Links {
    const NAME: &str = "link rows";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [bytes, sources, successors, firsts]: [HostArray; 4],
    ) -> Result<()> {
        cpu::link(cpu, *self, bytes.read(), sources.read(), successors.write(), firsts.write());
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, arrays: [Address; 4]) -> Result<()> {
        // SAFETY: the inputs have `rows * repeats` items and the outputs `rows`, and the sources
        // are indices of the bytes.
        unsafe { cuda::link(gpu, *self, arrays) }
    }
}
