//! CUDPP's compression: a BWT in suffix order, move-to-front, and one Huffman code in blocks.

mod code;
mod cpu;
pub(super) mod cuda;
mod job;
#[cfg(test)]
mod tests;

use self::code::{Code, Tree};
use self::job::{Pack, Unpack};
use super::checksum::crc32;
use super::{BwtOrder, bwt, check_lengths, inverse_bwt, inverse_move_to_front, move_to_front};
use crate::base::error::{Fault, check_length};
use crate::base::{Error, Op, Result};
use crate::primitives::{histogram, reduce, scan};
use crate::runtime::{Buffer, Operand, Stream, View, ViewMut};

const DAMAGED_CODES: Fault =
    Fault::new("the stream is damaged: a block's codes do not fill its words");

/// The bytes of the text that a block of codes covers.
const BLOCK_SYMBOLS: usize = 4096;

/// Marks a stream's first word as its version. Version 1 starts with a block's size, far below it.
const VERSION_MARK: u32 = 1 << 31;
const VERSION: u32 = 2;
/// The version, and the text's checksum.
const HEADER_WORDS: usize = 2;

/// A text in CUDPP's layout, with a checksum. Every later release will read these fields as this one does.
#[derive(Debug)]
pub struct Compressed {
    /// The BWT's index.
    pub index: u32,
    /// How often each value comes out of move-to-front. The Huffman code follows from it.
    pub histogram: [u32; 256],
    /// Where each block starts among the words. A block covers 4096 bytes, or the last ones.
    pub offsets: Buffer<u32>,
    /// The format's version and the text's CRC-32, which version 1 lacks, then the blocks. Each is
    /// the number of its further words, then its codes, from the most significant bit on, and zeros
    /// to fill the last word.
    pub words: Buffer<u32>,
}

impl Compressed {
    /// The bytes of the text.
    pub fn text_len(&self) -> usize {
        self.histogram.iter().fold(0, |sum, &count| sum.saturating_add(count as usize))
    }
}

/// Compresses `text` into buffers on the stream's device. The call waits.
///
/// ```
/// use upsweep::{Device, text};
///
/// let stream = Device::best().stream()?;
/// let compressed = text::compress(&stream, b"banana\0")?;
/// assert_eq!(compressed.words.to_vec()?[2..], [1, 0x98aa_0000]);
///
/// let mut restored = vec![0; compressed.text_len()];
/// text::decompress(&stream, &compressed, &mut restored)?;
/// assert_eq!(restored, b"banana\0");
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn compress<'a>(stream: &Stream, text: impl Into<View<'a, u8>>) -> Result<Compressed> {
    let text = text.into();
    // The checksum must be of the text that was compressed.
    let _held = stream.hold(&[Operand::read("text", text)])?;
    let mut compressed = compress_behind(stream, text, BwtOrder::Suffixes, HEADER_WORDS)?;
    let header = [VERSION_MARK | VERSION, crc32(stream, text)?];
    stream.copy(&header, compressed.words.slice_mut(..HEADER_WORDS)?)?;
    Ok(compressed)
}

/// Version 1 with either BWT, for the CUDPP look-alike. [`decompress`] undoes only suffix order.
#[doc(hidden)]
pub fn compress_bare(stream: &Stream, text: View<u8>, order: BwtOrder) -> Result<Compressed> {
    compress_behind(stream, text, order, 0)
}

/// Leaves so many words before the first block.
fn compress_behind(
    stream: &Stream,
    text: View<u8>,
    order: BwtOrder,
    header_words: usize,
) -> Result<Compressed> {
    let len = text.len();
    check_lengths(("text", len), ("text", len))?;
    stream.refuse_capture("compressing")?;
    let (mut transformed, mut symbols) =
        (stream.for_overwriting(len)?, stream.for_overwriting(len)?);
    let index = bwt(stream, text, &mut transformed, order)? as u32;
    move_to_front(stream, &transformed, &mut symbols)?;
    let histogram = histogram(stream, &symbols)?;

    let blocks = len.div_ceil(BLOCK_SYMBOLS);
    let mut offsets = stream.for_overwriting(blocks)?;
    if len == 0 {
        return Ok(Compressed { index, histogram, offsets, words: stream.zeros(header_words)? });
    }
    let codes = stream.upload(&Tree::new(&histogram).codes())?;
    let pack = |offsets: &mut Buffer<u32>, words| {
        let (symbols, codes) = (
            Operand::read("symbols", (&symbols).into()),
            Operand::read::<Code>("codes", (&codes).into()),
        );
        stream.submit(
            Pack { len },
            [symbols, codes, Operand::update("offsets", offsets.into()), words],
        )
    };
    pack(&mut offsets, Operand::ABSENT)?;
    let word_count = reduce::all(stream, &offsets, Op::Add)?;
    let after_header = scan::Options::new(Op::Add).initial(header_words as u32);
    scan::exclusive_in_place(stream, &mut offsets, after_header)?;
    let mut words = stream.zeros(header_words + word_count as usize)?;
    pack(&mut offsets, Operand::update("words", (&mut words).into()))?;
    stream.synchronize()?;
    Ok(Compressed { index, histogram, offsets, words })
}

/// Restores the text that [`compress`] was given. `text` has its [length](Compressed::text_len).
/// The call waits.
///
/// Damage gives [`Error::InvalidData`], and may leave anything in `text`. A stream of version 1 has
/// no checksum, so only its structure is checked.
pub fn decompress<'a>(
    stream: &Stream,
    compressed: &Compressed,
    text: impl Into<ViewMut<'a, u8>>,
) -> Result<()> {
    let (mut text, len) = (text.into(), compressed.text_len());
    let Compressed { index, histogram: counts, offsets, words } = compressed;
    stream.refuse_capture("decompressing")?;
    let require = |holds: bool, problem| {
        if holds { Ok(()) } else { Err(Error::InvalidData { problem, index: None }) }
    };
    let checksum = stored_checksum(stream, words)?;
    let header_words = checksum.map_or(0, |_| HEADER_WORDS);
    let check = |text: View<u8>| {
        let holds = checksum.is_none() || checksum == Some(crc32(stream, text)?);
        require(holds, "the stream is damaged: its text does not match its checksum")
    };
    let fits = len <= super::MOST_BYTES
        && offsets.len() == len.div_ceil(BLOCK_SYMBOLS)
        && (words.len() == header_words) == (len == 0);
    require(fits, "the stream is damaged: its histogram does not fit its number of blocks")?;
    require((*index as usize) < len.max(1), "the stream is damaged: its index lies past its end")?;
    check_length("text", text.len(), len)?;
    if len == 0 {
        return check(text.as_view());
    }

    let (mut symbols, mut transformed) =
        (stream.for_overwriting(len)?, stream.for_overwriting(len)?);
    let tree = [Tree::new(counts)];
    let operands = [
        Operand::read("the tree", (&tree).into()),
        Operand::read("offsets", offsets.into()),
        Operand::read("words", words.into()),
        Operand::write("symbols", (&mut symbols).into()),
    ];
    stream.submit(Unpack { len, blocks: header_words..words.len() }, operands)?;
    let is_as_counted = histogram(stream, &symbols)? == *counts;
    require(is_as_counted, "the stream is damaged: its codes do not match its histogram")?;
    inverse_move_to_front(stream, &symbols, &mut transformed)?;
    drop(symbols);
    inverse_bwt(stream, &transformed, *index as usize, &mut text, BwtOrder::Suffixes)?;
    check(text.as_view())
}

/// `None` in a stream of version 1.
fn stored_checksum(stream: &Stream, words: &Buffer<u32>) -> Result<Option<u32>> {
    let mut header = [0; HEADER_WORDS];
    if words.len() >= HEADER_WORDS {
        stream.copy(words.slice(..HEADER_WORDS)?, &mut header)?;
    }
    match header {
        [first, _] if first < VERSION_MARK => Ok(None),
        [first, checksum] if first == VERSION_MARK | VERSION => Ok(Some(checksum)),
        _ => Err(Error::InvalidData {
            problem: "the stream is damaged, or of a later release",
            index: None,
        }),
    }
}

fn histogram(stream: &Stream, symbols: &Buffer<u8>) -> Result<[u32; 256]> {
    let mut counts = [0; 256];
    histogram::count(stream, symbols, &mut counts, histogram::Options::default())?;
    Ok(counts)
}
