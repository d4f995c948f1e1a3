//! Blocks that go through the block sort, move-to-front and the entropy coding together.

use super::block::{Block, GROUP_SYMBOLS, MOST_CODE_BITS, most_groups, most_header_bits};
use super::{cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray, fallible};
use crate::backend::cuda::{Address, Gpu};
use crate::base::Result;
use crate::composed::text::bits::BitWriter;
use crate::runtime::{Job, Operand, Stream};

#[derive(Default)]
pub(super) struct Batch {
    /// Each block has the room of a full one.
    pub bytes: Vec<u8>,
    block_bytes: usize,
    /// The bytes in the blocks before each, and last in all.
    offsets: Vec<u32>,
    checksums: Vec<u32>,
}

impl Batch {
    /// Leaves no blocks, and room for `count`.
    pub fn reset(&mut self, block_bytes: usize, count: usize) -> Result<()> {
        if self.bytes.len() < count * block_bytes {
            self.bytes = Vec::new();
            // Later batches may have a few more blocks, and pages cost nothing until they are used.
            self.bytes = fallible::zeros((count + count / 4) * block_bytes)?;
        }
        (self.block_bytes, self.offsets) = (block_bytes, vec![0]);
        self.checksums.clear();
        fallible::reserve(&mut self.offsets, count)?;
        fallible::reserve(&mut self.checksums, count)
    }

    /// Counts in the next block, whose bytes are in place.
    pub fn push(&mut self, len: usize, checksum: u32) {
        self.offsets.push(self.offsets[self.checksums.len()] + len as u32);
        self.checksums.push(checksum);
    }

    pub fn is_empty(&self) -> bool {
        self.checksums.is_empty()
    }

    /// The blocks as they stand in the stream.
    pub fn encode(&self, stream: &Stream) -> Result<BitWriter> {
        let (count, block_bytes) = (self.checksums.len(), self.block_bytes);
        let job = EncodeBlocks { count, block_bytes, total_bytes: self.offsets[count] as usize };
        let groups = most_groups(block_bytes);
        let mut blocks = fallible::zeros::<Block>(count)?;
        let mut selectors = fallible::zeros::<u8>(count * groups)?;
        let most_bits = (job.total_bytes + count * GROUP_SYMBOLS) * usize::from(MOST_CODE_BITS);
        let mut words = stream.for_overwriting::<u32>(most_bits / 32)?;
        let operands = [
            Operand::read("the blocks", self.bytes[..count * block_bytes].into()),
            Operand::read("their offsets", (&self.offsets).into()),
            Operand::write("their records", (&mut blocks).into()),
            Operand::update("their selectors", (&mut selectors).into()),
            Operand::write("their codes", (&mut words).into()),
        ];
        stream.submit(job, operands)?;

        let used: u32 = blocks.iter().map(|block| block.code_bits.div_ceil(32)).sum();
        let words = words.slice(..used as usize)?.read()?;
        let mut bits = BitWriter::default();
        bits.reserve(32 * words.len() + count * most_header_bits(groups))?;
        for ((block, selectors), &checksum) in
            blocks.iter().zip(selectors.chunks(groups)).zip(&self.checksums)
        {
            block.write_header(checksum, selectors, &mut bits);
            bits.append(&words[block.first_word as usize..], block.code_bits as usize);
        }
        Ok(bits)
    }
}

/// Gives each block its record and its selectors, and whole words for its codes, which the blocks
/// claim from the first on, in any order.
#[derive(Clone, Copy)]
pub(super) struct EncodeBlocks {
    pub count: usize,
    pub block_bytes: usize,
    pub total_bytes: usize,
}

impl Job<5> for EncodeBlocks {
    const NAME: &str = "encode blocks";

    fn run_on_cpu(&self, cpu: &mut Cpu, operands: [HostArray; 5]) -> Result<()> {
        cpu::encode(cpu, *self, operands)
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 5]) -> Result<()> {
        // SAFETY: the operands are those of `Batch::encode`, sized for the longest blocks.
        unsafe { cuda::encode(gpu, *self, operands) }
    }
}
