//! From a block's BWT to its symbols: move-to-front over the values that occur, in which a run of
//! zeros becomes the binary digits of its length plus one, the lowest first and without the leading
//! 1. Those are symbols 0 and 1, and any other position is one more than itself.

use crate::composed::text::bzip2::block::{Block, GROUP_SYMBOLS, MOST_SYMBOLS, PADDING};
use crate::composed::text::mtf::cpu::List;

/// Gives the symbols, in whole groups, and each one's count, and notes the alphabet and their number
/// in `block`. `buffer` has a group more than `transformed` has bytes.
pub(super) fn make<'a>(
    transformed: &[u8],
    buffer: &'a mut [u16],
    block: &mut Block,
) -> (&'a [u16], [u32; MOST_SYMBOLS]) {
    let mut occurs = [false; 256];
    transformed.iter().for_each(|&byte| occurs[usize::from(byte)] = true);
    let alphabet = || (0..=u8::MAX).filter(|&byte| occurs[usize::from(byte)]);
    alphabet().for_each(|byte| block.alphabet[usize::from(byte / 32)] |= 1 << (byte % 32));

    let (mut count, mut run_start) = (0, 0);
    let mut put = |index: usize, symbol: u16| {
        let (mut number, mut place) = (index - run_start + 1, count);
        count += number.ilog2() as usize;
        // Four digits are written whether they are needed or not, which nearly always saves a branch.
        loop {
            let digits = ((number as u64 % 16) * 0x2000_4000_8001) & 0x0001_0001_0001_0001;
            buffer[place..place + 4].copy_from_slice(&bytemuck::cast::<_, [u16; 4]>(digits));
            (number, place) = (number >> 4, place + 4);
            if place >= count {
                break;
            }
        }
        buffer[count] = symbol;
        (count, run_start) = (count + 1, index + 1);
    };
    List::starting_with(alphabet())
        .for_each_move(transformed, |index, position| put(index, u16::from(position) + 1));
    put(transformed.len(), block.symbol_kinds() as u16 - 1);

    block.symbol_count = count as u32;
    let mut counts = [0; MOST_SYMBOLS];
    buffer[..count].iter().for_each(|&symbol| counts[usize::from(symbol)] += 1);
    let symbols = &mut buffer[..count.next_multiple_of(GROUP_SYMBOLS)];
    symbols[count..].fill(PADDING);
    (symbols, counts)
}
