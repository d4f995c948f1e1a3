//! A streaming encoder and decoder for `.bz2`, the format of Julian Seward's bzip2.
//!
//! ```
//! use std::io::{Read, Write};
//!
//! use upsweep::Device;
//! use upsweep::text::bzip2::{Decoder, Encoder};
//!
//! let mut encoder = Encoder::new(&Device::best(), Vec::new(), 9)?;
//! encoder.write_all(b"so much, so much, so much text")?;
//! assert!(encoder.get_ref().is_empty());
//! let compressed = encoder.finish()?;
//! assert!(compressed.starts_with(b"BZh9"));
//!
//! let (mut decoder, mut text) = (Decoder::new(&Device::best(), &compressed[..]), String::new());
//! decoder.read_to_string(&mut text)?;
//! assert_eq!((&*text, decoder.ignored_bytes()), ("so much, so much, so much text", 0));
//! assert!(decoder.get_mut().is_empty());
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! The encoder's output is one stream, whose bytes depend on the input and the level alone: not on
//! the device, its threads, or how the input is cut into writes.

mod batch;
mod block;
mod cpu;
pub(super) mod cuda;
mod cutter;
mod decoder;
mod lanes;
mod runs;
#[cfg(test)]
mod tests;

use std::{fmt, io};

use self::cutter::Cutter;
pub use self::decoder::Decoder;
use self::lanes::Lanes;
use super::bits::BitWriter;
use crate::backend::cpu::{CpuDevice, Simd, fallible};
use crate::base::{Error, Result};
use crate::runtime::{Backend, Device};

/// A block's bytes for each level.
const LEVEL_BYTES: usize = 100_000;
const END_MAGIC: u64 = 0x1772_4538_5090;
/// The end's magic number, and the stream's checksum.
const TRAILER_BITS: usize = 48 + 32;

/// The input of one batch on a GPU, which with 35 bytes for each takes a little over 1 GiB there.
const GPU_BATCH_BYTES: usize = 32 << 20;
/// On the CPU, threads wait at the end of a batch for half a block on average.
const CPU_THREAD_BYTES: usize = 12 * 9 * LEVEL_BYTES;
const MOST_CPU_BATCH_BYTES: usize = 160 << 20;

/// Compresses what is written to it into `W`.
///
/// The stream is whole only after [`finish`](Self::finish), so that work which is given up never
/// looks complete. [`flush`](io::Write::flush) passes on every full block, but does not end the
/// last one. After an error, every call fails.
#[must_use = "the stream is whole only after `finish`"]
pub struct Encoder<W> {
    writer: W,
    /// Input that waits for enough to make a batch.
    waiting: Vec<u8>,
    batch_bytes: usize,
    cutter: Cutter,
    lanes: Lanes,
    bits: BitWriter,
    has_failed: bool,
}

impl<W: io::Write> Encoder<W> {
    /// Starts a stream whose blocks have `level` times 100,000 bytes, for a level from 1 to 9.
    pub fn new(device: &Device, writer: W, level: u32) -> Result<Self> {
        if !(1..=9).contains(&level) {
            return Err(Error::invalid("level", format!("is {level}, but must be from 1 to 9")));
        }
        let (host, batch_bytes) = match &device.0 {
            Backend::Cpu(cpu) => {
                (cpu.clone(), (cpu.threads() * CPU_THREAD_BYTES).min(MOST_CPU_BATCH_BYTES))
            }
            Backend::Cuda(..) => (CpuDevice::new(Simd::best(), None), GPU_BATCH_BYTES),
        };
        let mut bits = BitWriter::default();
        bits.put(u32::from_be_bytes(*b"BZh0") + level, u32::BITS);
        Ok(Self {
            writer,
            waiting: Vec::new(),
            batch_bytes,
            cutter: Cutter::new(host, level as usize * LEVEL_BYTES),
            lanes: Lanes::new(device)?,
            bits,
            has_failed: false,
        })
    }

    /// Ends the stream, and gives the writer back, flushed.
    pub fn finish(mut self) -> io::Result<W> {
        self.attempt(|this| {
            this.encode_waiting(true)?;
            this.drain()?;
            this.bits.put_wide(END_MAGIC, 48);
            this.bits.put(this.cutter.stream_checksum(), u32::BITS);
            let bytes = this.bits.len().div_ceil(8);
            this.bits.pad();
            this.pass_on(bytes)?;
            this.writer.flush()
        })?;
        Ok(self.writer)
    }

    /// The writer. It lags behind the input by up to four batches.
    pub fn get_ref(&self) -> &W {
        &self.writer
    }

    fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> io::Result<T>) -> io::Result<T> {
        if self.has_failed {
            return Err(io::Error::other("an earlier error has broken the .bz2 stream"));
        }
        self.has_failed = true;
        let result = step(self)?;
        self.has_failed = false;
        Ok(result)
    }

    /// Sets the blocks of `input` on their way, and gives how many bytes it has taken. Unless they
    /// are the last, it leaves a run that more input might lengthen.
    fn encode(&mut self, input: &[u8], is_last: bool) -> io::Result<usize> {
        let taken = if is_last { input.len() } else { runs::settled_len(input) };
        let batch = self.cutter.cut(&input[..taken], is_last, self.lanes.spare_batch())?;
        if let Some(earlier) = self.lanes.start(batch)? {
            self.append(earlier)?;
        }
        Ok(taken)
    }

    fn encode_waiting(&mut self, is_last: bool) -> io::Result<()> {
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.drain(..self.encode(&waiting, is_last)?);
        self.waiting = waiting;
        Ok(())
    }

    fn drain(&mut self) -> io::Result<()> {
        while let Some(blocks) = self.lanes.finish_oldest()? {
            self.append(blocks)?;
        }
        Ok(())
    }

    /// Blocks join without a gap, at any bit.
    fn append(&mut self, mut blocks: BitWriter) -> io::Result<()> {
        let bits = blocks.len();
        blocks.pad();
        self.bits.reserve(bits + TRAILER_BITS)?;
        self.bits.append(blocks.words(), bits);
        let whole_words = self.bits.words().len();
        self.pass_on(4 * whole_words)
    }

    /// Writes so many bytes of the whole words, and drops all of those.
    fn pass_on(&mut self, bytes: usize) -> io::Result<()> {
        let words = self.bits.words();
        words.iter_mut().for_each(|word| *word = word.to_be());
        self.writer.write_all(&bytemuck::cast_slice(words)[..bytes])?;
        words.clear();
        Ok(())
    }
}

impl<W: io::Write> io::Write for Encoder<W> {
    fn write(&mut self, input: &[u8]) -> io::Result<usize> {
        self.attempt(|this| {
            // A whole batch needs no copy.
            if this.waiting.is_empty() && input.len() >= this.batch_bytes {
                return this.encode(&input[..this.batch_bytes], false);
            }
            let taken = input.len().min(this.batch_bytes - this.waiting.len());
            fallible::reserve(&mut this.waiting, taken)?;
            this.waiting.extend_from_slice(&input[..taken]);
            if this.waiting.len() == this.batch_bytes {
                this.encode_waiting(false)?;
            }
            Ok(taken)
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(|this| {
            this.encode_waiting(false)?;
            this.drain()?;
            this.writer.flush()
        })
    }
}

impl<W> fmt::Debug for Encoder<W> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Encoder").finish_non_exhaustive()
    }
}
