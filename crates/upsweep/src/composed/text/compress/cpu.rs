//! Packing and unpacking blocks of codes on the CPU.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::BLOCK_SYMBOLS;
use super::DAMAGED_CODES;
use super::code::{Code, END_SYMBOL, Tree};
use crate::backend::cpu::{Cpu, Team};
use crate::base::Result;
use crate::composed::text::bits::BitWriter;

const BLOCKS_PER_WORKER: usize = 8;

fn team<'a>(cpu: &Cpu<'a>, blocks: usize) -> Team<'a> {
    cpu.team(cpu.workers(blocks / BLOCKS_PER_WORKER))
}

/// Finds the words that each block takes: one for their number, and then its codes.
pub(super) fn measure(cpu: &Cpu, symbols: &[u8], codes: &[Code; 256], word_counts: &mut [u32]) {
    let team = team(cpu, word_counts.len());
    team.fill_stripes(word_counts.len(), [(word_counts, 1)], |blocks, [word_counts]| {
        let blocks = symbols.chunks(BLOCK_SYMBOLS).skip(blocks.start);
        for (count, symbols) in word_counts.iter_mut().zip(blocks) {
            let bits = symbols.iter().map(|&symbol| codes[usize::from(symbol)].bits);
            *count = 1 + bits.sum::<u64>().div_ceil(32) as u32;
        }
    });
}

/// The offsets leave each block the words that were measured for it.
pub(super) fn pack(
    cpu: &Cpu,
    symbols: &[u8],
    codes: &[Code; 256],
    offsets: &[u32],
    mut words: &mut [u32],
) {
    let blocks = symbols.chunks(BLOCK_SYMBOLS).zip(offsets).rev().map(|(symbols, &offset)| {
        (symbols, words.split_off_mut(offset as usize..).expect("the offsets ascend"))
    });
    team(cpu, offsets.len()).for_each_part(blocks, &|(symbols, words)| {
        let mut writer = BitWriter::default();
        writer.put(0, u32::BITS);
        let codes = symbols.iter().map(|&symbol| codes[usize::from(symbol)]);
        codes.for_each(|code| writer.put_wide(code.value, code.bits as u32));
        writer.pad();
        let own = writer.words();
        own[0] = own.len() as u32 - 1;
        words[..own.len()].copy_from_slice(own);
    });
}

/// The blocks are `words` from `first_word` on.
pub(super) fn unpack(
    cpu: &Cpu,
    tree: &Tree,
    offsets: &[u32],
    (words, first_word): (&[u32], usize),
    symbols: &mut [u8],
) -> Result<()> {
    let offsets = &offsets[..symbols.len().div_ceil(BLOCK_SYMBOLS)];
    let is_damaged = AtomicBool::new(offsets[0] as usize != first_word);
    let blocks = symbols.chunks_mut(BLOCK_SYMBOLS).enumerate();
    team(cpu, offsets.len()).for_each_part(blocks, &|(block, symbols)| {
        let end = offsets.get(block + 1).map_or(words.len(), |&next| next as usize);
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
