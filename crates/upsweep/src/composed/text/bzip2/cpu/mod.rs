//! The CPU's blocks. A thread takes one through every stage, while it is in that core's cache.

mod huffman;
mod symbols;
mod tables;

use std::slice;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::Zeroable;

use super::batch::EncodeBlocks;
use super::block::{Block, GROUP_SYMBOLS, most_groups};
use crate::backend::cpu::{Cpu, SharedPtr, Simd, Team};
use crate::base::{Result, lock};
use crate::composed::text::bits::BitWriter;
use crate::composed::text::suffix::cpu::transform_rotations;

/// Each needs six blocks' bytes of memory.
const MOST_WORKERS: usize = 64;

/// # Safety
/// The operands are those that `job` was made for.
pub(super) unsafe fn encode(
    cpu: &mut Cpu,
    job: EncodeBlocks,
    operands: [*mut u8; 5],
) -> Result<()> {
    let [bytes, offsets, blocks, selectors, words] = operands.map(|array| SharedPtr::new(array));
    let EncodeBlocks { count, block_bytes, .. } = job;
    let workers = cpu.workers(count.min(MOST_WORKERS));
    let (own_words, groups) = (block_bytes * 3 / 2, most_groups(block_bytes));
    let [scratch] = cpu.scratch([workers * own_words * size_of::<u32>()])?.map(SharedPtr::from);
    // SAFETY: the caller's contract.
    let (bytes, offsets) = unsafe {
        (
            slice::from_raw_parts(bytes.get(), count * block_bytes),
            slice::from_raw_parts(offsets.get().cast::<u32>(), count + 1),
        )
    };
    let (claimed, outcome, simd) = (AtomicUsize::new(0), Mutex::new(Ok(())), cpu.simd);
    cpu.team(workers).for_each(count, &|worker, number| {
        let text =
            &bytes[number * block_bytes..][..(offsets[number + 1] - offsets[number]) as usize];
        // SAFETY: these are this worker's scratch memory, and this block's selectors.
        let (scratch, selectors) = unsafe {
            (
                slice::from_raw_parts_mut(
                    scratch.get().cast::<u32>().add(worker * own_words),
                    own_words,
                ),
                slice::from_raw_parts_mut(selectors.get().add(number * groups), groups),
            )
        };
        let (block, mut codes) = match encode_block(simd, text, scratch, selectors) {
            Ok(encoded) => encoded,
            Err(error) => return *lock(&outcome) = Err(error),
        };
        let codes = codes.words();
        let first_word = claimed.fetch_add(codes.len(), Relaxed);
        // SAFETY: the record is this block's, and there are words for the longest codes of all.
        unsafe {
            blocks
                .get()
                .cast::<Block>()
                .add(number)
                .write(Block { first_word: first_word as u32, ..block });
            words
                .get()
                .cast::<u32>()
                .add(first_word)
                .copy_from_nonoverlapping(codes.as_ptr(), codes.len());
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
