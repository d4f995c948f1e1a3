//! The CPU's blocks. A thread takes one through every stage, while it is in that core's cache.

mod huffman;
mod symbols;
mod tables;

use std::sync::Mutex;

use bytemuck::Zeroable;

use super::batch::EncodeBlocks;
use super::block::{Block, GROUP_SYMBOLS, most_groups};
use crate::backend::cpu::{Cpu, HostArray, Simd, Team};
use crate::base::{Result, lock};
use crate::composed::text::bits::BitWriter;
use crate::composed::text::suffix::cpu::transform_rotations;

/// Each needs six blocks' bytes of memory.
const MOST_WORKERS: usize = 64;

pub(super) fn encode(cpu: &mut Cpu, job: EncodeBlocks, operands: [HostArray; 5]) -> Result<()> {
    let [bytes, offsets, records, selectors, words] = operands;
    let (bytes, offsets) = (bytes.read::<u8>(), offsets.read::<u32>());
    let EncodeBlocks { count, block_bytes, .. } = job;
    let (workers, own_words) = (cpu.workers(count.min(MOST_WORKERS)), block_bytes * 3 / 2);
    let [scratch] =
        cpu.scratch([workers * own_words * size_of::<u32>()])?.map(bytemuck::cast_slice_mut);
    let selectors = selectors.write::<u8>().chunks_mut(most_groups(block_bytes));
    let blocks = Mutex::new(records.write::<Block>().iter_mut().zip(selectors).zip(0..count));
    // Blocks claim words in the order in which they finish. There are enough for the longest codes.
    let words = Mutex::new((0, words.write::<u32>()));
    let (outcome, simd) = (Mutex::new(Ok(())), cpu.simd);
    cpu.team(workers).for_each_part(scratch.chunks_mut(own_words), &|scratch| {
        for ((record, selectors), number) in std::iter::from_fn(|| lock(&blocks).next()) {
            let text =
                &bytes[number * block_bytes..][..(offsets[number + 1] - offsets[number]) as usize];
            let (block, mut codes) = match encode_block(simd, text, scratch, selectors) {
                Ok(encoded) => encoded,
                Err(error) => return *lock(&outcome) = Err(error),
            };
            let (codes, (claimed, words)) = (codes.words(), &mut *lock(&words));
            *record = Block { first_word: *claimed as u32, ..block };
            words[*claimed..][..codes.len()].copy_from_slice(codes);
            *claimed += codes.len();
        }
    });
    lock(&outcome).clone()
}

/// `scratch` has one and a half words for each byte that a block can have.
fn encode_block(
    simd: Simd,
    text: &[u8],
    scratch: &mut [u32],
    selectors: &mut [u8],
) -> Result<(Block, BitWriter)> {
    let (suffixes, rest) = scratch.split_at_mut(scratch.len() / 3 * 2);
    let (turned, transformed) =
        bytemuck::cast_slice_mut::<_, u8>(rest).split_at_mut(suffixes.len());
    let transformed = &mut transformed[..text.len()];
    let index = transform_rotations(Team::alone(0), text, turned, suffixes, transformed)?;

    let mut block = Block { index: index as u32, ..Block::zeroed() };
    let buffer = bytemuck::cast_slice_mut(suffixes);
    let (symbols, counts) = symbols::make(transformed, buffer, &mut block);
    let groups = symbols.as_chunks::<GROUP_SYMBOLS>().0;
    let mut codes = simd.vectorize(
        #[inline(always)]
        || {
            tables::choose(groups, &counts, selectors, &mut block);
            tables::pack(groups, selectors, &block)
        },
    )?;
    block.code_bits = codes.len() as u32;
    codes.pad();
    Ok((block, codes))
}
