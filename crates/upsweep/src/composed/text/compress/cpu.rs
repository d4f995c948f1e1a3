//! Packing and unpacking blocks of codes on the CPU.

use std::ops::Range;
use std::slice;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::BLOCK_SYMBOLS;
use super::DAMAGED_CODES;
use super::code::{Code, END_SYMBOL, Tree};
use crate::backend::cpu::{Cpu, SharedPtr};
use crate::base::Result;
use crate::composed::text::bits::BitWriter;

const BLOCKS_PER_WORKER: usize = 8;

/// Calls `step(block, its symbols)` for every block.
fn for_each_block(cpu: &Cpu, len: usize, step: impl Fn(usize, Range<usize>) + Sync) {
    let blocks = len.div_ceil(BLOCK_SYMBOLS);
    cpu.team(cpu.workers(blocks / BLOCKS_PER_WORKER)).for_each_stripe(0..blocks, &|_, stripe| {
        stripe.for_each(|block| {
            step(block, block * BLOCK_SYMBOLS..len.min((block + 1) * BLOCK_SYMBOLS))
        });
    });
}

/// # Safety
/// The arrays are the operands of a `Pack` of `len` symbols.
pub(super) unsafe fn pack(cpu: &Cpu, arrays: [*mut u8; 4], len: usize) {
    let [symbols, codes, offsets, words] = arrays.map(|array| SharedPtr::new(array));
    // SAFETY: the caller's contract.
    let (symbols, codes) =
        unsafe { (slice::from_raw_parts(symbols.get(), len), &*codes.get().cast::<[Code; 256]>()) };
    for_each_block(cpu, len, |block, range| {
        let codes = symbols[range].iter().map(|&symbol| codes[usize::from(symbol)]);
        // SAFETY: the caller's contract, and no other worker has this block.
        let (offset, words) =
            (unsafe { &mut *offsets.get().cast::<u32>().add(block) }, words.get().cast::<u32>());
        if words.is_null() {
            *offset = 1 + codes.map(|code| code.bits).sum::<u64>().div_ceil(32) as u32;
            return;
        }
        let mut writer = BitWriter::default();
        writer.put(0, u32::BITS);
        codes.for_each(|code| writer.put_wide(code.value, code.bits as u32));
        writer.pad();
        let own = writer.words();
        own[0] = own.len() as u32 - 1;
        // SAFETY: the offsets leave each block the room that was measured for it.
        unsafe { words.add(*offset as usize).copy_from_nonoverlapping(own.as_ptr(), own.len()) };
    });
}

/// # Safety
/// The arrays are the operands of an `Unpack` of these sizes.
pub(super) unsafe fn unpack(
    cpu: &Cpu,
    arrays: [*mut u8; 4],
    len: usize,
    blocks: &Range<usize>,
) -> Result<()> {
    let word_count = blocks.end;
    let [tree, offsets, words, symbols] = arrays.map(|array| SharedPtr::new(array));
    // SAFETY: the caller's contract.
    let (tree, offsets, words) = unsafe {
        (
            &*tree.get().cast::<Tree>(),
            slice::from_raw_parts(offsets.get().cast::<u32>(), len.div_ceil(BLOCK_SYMBOLS)),
            slice::from_raw_parts(words.get().cast::<u32>(), word_count),
        )
    };
    let is_damaged = AtomicBool::new(offsets[0] as usize != blocks.start);
    for_each_block(cpu, len, |block, range| {
        let end = offsets.get(block + 1).map_or(word_count, |&next| next as usize);
        // SAFETY: the caller's contract, and no other worker has this block.
        let symbols =
            unsafe { slice::from_raw_parts_mut(symbols.get().add(range.start), range.len()) };
        let own = words.get(offsets[block] as usize..end);
        if !own.is_some_and(|own| unpack_block(tree, own, symbols)) {
            is_damaged.store(true, Relaxed);
        }
    });
    if is_damaged.into_inner() { Err(DAMAGED_CODES.into()) } else { Ok(()) }
}

/// Says whether the block is sound.
fn unpack_block(tree: &Tree, block: &[u32], symbols: &mut [u8]) -> bool {
    let Some((&word_count, words)) = block.split_first() else { return false };
    // The 64 bits from `place` on, with zeros past the block's end.
    let window = |place: usize| {
        let word = |index: usize| u64::from(words.get(place / 32 + index).copied().unwrap_or(0));
        (word(0) << 32 | word(1)) << (place % 32) | word(2) << (place % 32) >> 32
    };
    let (mut place, mut has_end) = (0, false);
    for symbol in symbols {
        let (leaf, bits) = tree.decode(window(place));
        has_end |= leaf == END_SYMBOL;
        (*symbol, place) = (leaf as u8, place + bits as usize);
    }
    !has_end && [word_count as usize, place.div_ceil(32)] == [words.len(); 2] && window(place) == 0
}
