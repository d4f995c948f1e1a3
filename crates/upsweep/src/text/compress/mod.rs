//! CUDPP's compression: a BWT in suffix order, move-to-front, and one Huffman code in blocks.

mod code;
mod cpu;
pub(super) mod cuda;
#[cfg(test)]
mod tests;

use self::code::{Code, Tree};
use super::{BwtOrder, bwt, check_lengths, inverse_bwt, inverse_move_to_front, move_to_front};
use crate::cpu::Cpu;
use crate::cuda::{Address, Gpu};
use crate::error::check_length;
use crate::runtime::{Job, Operand};
use crate::{Buffer, Error, Op, Result, Stream, View, ViewMut, histogram, reduce, scan};

/// The bytes of the text that a block of codes covers.
const BLOCK_SYMBOLS: usize = 4096;

/// A text in CUDPP's layout. Every later release will read these fields as this one does.
#[derive(Debug)]
pub struct Compressed {
    /// The BWT's index.
    pub index: u32,
    /// How often each value comes out of move-to-front. The Huffman code follows from it.
    pub histogram: [u32; 256],
    /// Where each block starts among the words. A block covers 4096 bytes, or the last ones.
    pub offsets: Buffer<u32>,
    /// The blocks. Each is the number of its further words, then its codes, from the most
    /// significant bit on, and zeros to fill the last word.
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
/// assert_eq!(compressed.words.to_vec()?, [1, 0x98aa_0000]);
///
/// let mut restored = vec![0; compressed.text_len()];
/// text::decompress(&stream, &compressed, &mut restored)?;
/// assert_eq!(restored, b"banana\0");
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn compress<'a>(stream: &Stream, text: impl Into<View<'a, u8>>) -> Result<Compressed> {
    compress_in_order(stream, text.into(), BwtOrder::Suffixes)
}

/// [`compress`] with either BWT, for the CUDPP look-alike. [`decompress`] undoes only suffix order.
#[doc(hidden)]
pub fn compress_in_order(stream: &Stream, text: View<u8>, order: BwtOrder) -> Result<Compressed> {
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
        return Ok(Compressed { index, histogram, offsets, words: stream.zeros(0)? });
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
    scan::exclusive_in_place(stream, &mut offsets, Op::Add)?;
    let mut words = stream.zeros(word_count as usize)?;
    pack(&mut offsets, Operand::update("words", (&mut words).into()))?;
    stream.synchronize()?;
    Ok(Compressed { index, histogram, offsets, words })
}

/// Restores the text that [`compress`] was given. `text` has its [length](Compressed::text_len).
/// The call waits.
///
/// Damage gives [`Error::InvalidData`]. The layout has no checksum, but the blocks must fit their
/// offsets, their codes the histogram, and the BWT its index, which damage by chance seldom leaves
/// true.
pub fn decompress<'a>(
    stream: &Stream,
    compressed: &Compressed,
    text: impl Into<ViewMut<'a, u8>>,
) -> Result<()> {
    let (text, len) = (text.into(), compressed.text_len());
    let Compressed { index, histogram: counts, offsets, words } = compressed;
    stream.refuse_capture("decompressing")?;
    let require =
        |holds: bool, problem| if holds { Ok(()) } else { Err(Error::InvalidData { problem }) };
    let fits = len <= super::MOST_BYTES
        && offsets.len() == len.div_ceil(BLOCK_SYMBOLS)
        && words.is_empty() == (len == 0);
    require(fits, "the stream is damaged: its histogram does not fit its number of blocks")?;
    require((*index as usize) < len.max(1), "the stream is damaged: its index lies past its end")?;
    check_length("text", text.len(), len)?;
    if len == 0 {
        return Ok(());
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
    stream.submit(Unpack { len, word_count: words.len() }, operands)?;
    let is_as_counted = histogram(stream, &symbols)? == *counts;
    require(is_as_counted, "the stream is damaged: its codes do not match its histogram")?;
    inverse_move_to_front(stream, &symbols, &mut transformed)?;
    drop(symbols);
    inverse_bwt(stream, &transformed, *index as usize, text, BwtOrder::Suffixes)
}

fn histogram(stream: &Stream, symbols: &Buffer<u8>) -> Result<[u32; 256]> {
    let mut counts = [0; 256];
    histogram::count(stream, symbols, &mut counts, histogram::Options::default())?;
    Ok(counts)
}

/// Writes each block at its offset, into words that are zero. Without words, it writes each
/// block's size in place of its offset.
struct Pack {
    len: usize,
}

impl Job<4> for Pack {
    const NAME: &str = "pack codes";

    unsafe fn run_on_cpu(&self, cpu: &mut Cpu, arrays: [*mut u8; 4]) -> Result<()> {
        // SAFETY: there are so many symbols, 256 codes, and room for the blocks as measured.
        unsafe { cpu::pack(cpu, arrays, self.len) };
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, arrays: [Address; 4]) -> Result<()> {
        // SAFETY: as above.
        unsafe { cuda::pack(gpu, arrays, self.len) }
    }
}

struct Unpack {
    len: usize,
    word_count: usize,
}

impl Job<4> for Unpack {
    const NAME: &str = "unpack codes";

    unsafe fn run_on_cpu(&self, cpu: &mut Cpu, arrays: [*mut u8; 4]) -> Result<()> {
        // SAFETY: there is a tree, an offset for each block, and so many words and symbols.
        unsafe { cpu::unpack(cpu, arrays, self.len, self.word_count) }
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, arrays: [Address; 4]) -> Result<()> {
        // SAFETY: as above.
        unsafe { cuda::unpack(gpu, arrays, self.len, self.word_count) }
    }
}
