//! The jobs that pack and unpack the blocks of codes.

use std::ops::Range;

use super::{cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::Result;
use crate::runtime::Job;

/// Writes each block at its offset, into words that are zero. Without words, it writes each
/// block's size in place of its offset.
pub(super) struct Pack {
    pub len: usize,
}

impl Job<4> for Pack {
    const NAME: &str = "pack codes";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [symbols, codes, offsets, words]: [HostArray; 4],
    ) -> Result<()> {
        let (symbols, codes) = (symbols.read(), &codes.read().as_chunks().0[0]);
        match words.is_absent() {
            true => cpu::measure(cpu, symbols, codes, offsets.write()),
            false => cpu::pack(cpu, symbols, codes, offsets.read(), words.write()),
        }
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, arrays: [Address; 4]) -> Result<()> {
        // SAFETY: there are so many symbols, 256 codes, and any words are as many as were measured.
        unsafe { cuda::pack(gpu, arrays, self.len) }
    }
}

pub(super) struct Unpack {
    pub len: usize,
    /// The words that hold them.
    pub blocks: Range<usize>,
}

impl Job<4> for Unpack {
    const NAME: &str = "unpack codes";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [tree, offsets, words, symbols]: [HostArray; 4],
    ) -> Result<()> {
        let words = &words.read()[..self.blocks.end];
        cpu::unpack(
            cpu,
            &tree.read()[0],
            offsets.read(),
            (words, self.blocks.start),
            symbols.write(),
        )
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, arrays: [Address; 4]) -> Result<()> {
        // SAFETY: there is a tree, an offset for each block, and so many words and symbols.
        unsafe { cuda::unpack(gpu, arrays, self.len, &self.blocks) }
    }
}
