//! Decodes blocks side by side. A block does not record its length, so each place that holds a
//! block's magic number is decoded, and a walk through the stream picks those that are blocks.

mod block;
mod window;

use std::io::{self, BufRead, Read};
use std::sync::Mutex;
use std::{fmt, mem};

use self::block::Block;
use self::window::Window;
use super::{END_MAGIC, LEVEL_BYTES};
use crate::backend::cpu::{CpuDevice, Simd};
use crate::base::error::Fault;
use crate::base::{Error, lock};
use crate::runtime::{Backend, Device};

const BLOCK_MAGIC: u64 = 0x3141_5926_5359;

/// Threads wait at the end of a batch for half a block on average.
const THREAD_BLOCKS: usize = 6;
const MOST_BATCH_BLOCKS: usize = 128;

const NOT_BZ2: Fault = Fault::new("the data is not .bz2");
const CUT_SHORT: Fault = Fault::new("the .bz2 data is cut short");
const DAMAGED: Fault = Fault::new("the .bz2 data is damaged");
const WRONG_CHECKSUM: Fault = Fault::new("the .bz2 data is damaged: a checksum does not match");
const LOST_STREAM: Fault =
    Fault::new("a later .bz2 stream has a damaged header, or other bytes before it");

/// Reads what the `.bz2` streams of `R` hold, one after another.
///
/// It decodes on the CPU's threads, whatever the device, in memory that depends on their number
/// alone. No byte is given before its block's checksum has matched. Data that is damaged or cut short
/// gives an error that holds [`Error::InvalidData`]. After an error, every call fails.
///
/// It reads `R` ahead, and to its end. Bytes after the last stream are
/// [ignored](Self::ignored_bytes), unless they hold a block, which would be lost.
pub struct Decoder<R> {
    host: CpuDevice,
    window: Window<R>,
    place: Place,
    /// The batch, in the input's order, and then the spare blocks of earlier ones.
    blocks: Vec<Block>,
    /// The block that is being read.
    current: Option<usize>,
    /// Each worker's.
    scratch: Vec<Mutex<Vec<u32>>>,
    has_failed: bool,
}

#[derive(Clone, Copy)]
enum Place {
    Start,
    InStream { block_bytes: usize, checksum: u32 },
    AfterStream,
    End { ignored_bytes: u64 },
}

impl<R: Read> Decoder<R> {
    /// A CPU device gives the threads. With a GPU they are those of rayon's current pool.
    pub fn new(device: &Device, reader: R) -> Self {
        let host = match &device.0 {
            Backend::Cpu(cpu) => cpu.clone(),
            Backend::Cuda(..) => CpuDevice::new(Simd::best(), None),
        };
        Self {
            host,
            window: Window::new(reader),
            place: Place::Start,
            blocks: Vec::new(),
            current: None,
            scratch: Vec::new(),
            has_failed: false,
        }
    }

    /// Once a read has given 0: how many bytes followed the last stream, or 0 if all were zeros.
    pub fn ignored_bytes(&self) -> u64 {
        if let Place::End { ignored_bytes } = self.place { ignored_bytes } else { 0 }
    }

    /// The reader. Bytes that are taken from it are lost to the decoder.
    pub fn get_mut(&mut self) -> &mut R {
        &mut self.window.reader
    }

    /// Walks on until the current block has bytes to give, or the input ends.
    fn advance(&mut self) -> io::Result<()> {
        while !self.current.is_some_and(|current| self.blocks[current].refill()) {
            self.current = None;
            self.place = match self.place {
                Place::Start | Place::AfterStream => self.start_stream()?,
                Place::InStream { block_bytes, checksum } => self.step(block_bytes, checksum)?,
                Place::End { .. } => break,
            };
        }
        Ok(())
    }

    fn start_stream(&mut self) -> io::Result<Place> {
        let is_first = matches!(self.place, Place::Start);
        match *self.window.next_bytes(4)? {
            [b'B', b'Z', b'h', digit @ b'1'..=b'9'] => {
                self.window.position += 32;
                let block_bytes = usize::from(digit - b'0') * LEVEL_BYTES;
                Ok(Place::InStream { block_bytes, checksum: 0 })
            }
            [b'B'] | [b'B', b'Z'] | [b'B', b'Z', b'h'] => Err(bad_data(CUT_SHORT)),
            _ if is_first => Err(bad_data(NOT_BZ2)),
            _ => Ok(Place::End { ignored_bytes: self.window.skip_padding()? }),
        }
    }

    /// Passes a block, which becomes the current one, or the stream's end.
    fn step(&mut self, block_bytes: usize, checksum: u32) -> io::Result<Place> {
        match self.window.next_bits(48)? {
            BLOCK_MAGIC => {
                let current = self.block_here()?;
                let summary = self.blocks[current].summary()?;
                if summary.coded_bytes > block_bytes {
                    return Err(bad_data(DAMAGED));
                }
                (self.current, self.window.position) = (Some(current), summary.end);
                let checksum = checksum.rotate_left(1) ^ summary.checksum;
                Ok(Place::InStream { block_bytes, checksum })
            }
            END_MAGIC => {
                self.window.position += 48;
                if self.window.next_bits(32)? != u64::from(checksum) {
                    return Err(bad_data(WRONG_CHECKSUM));
                }
                self.window.position = (self.window.position + 32).next_multiple_of(8);
                Ok(Place::AfterStream)
            }
            _ => Err(bad_data(DAMAGED)),
        }
    }

    /// The block at the window's position: one of this batch, or else the first of a new one.
    fn block_here(&mut self) -> io::Result<usize> {
        let start = Some(self.window.position);
        if let Some(known) = self.blocks.iter().position(|block| block.start() == start) {
            return Ok(known);
        }
        let threads = self.host.threads();
        let starts = self.window.block_starts((threads * THREAD_BLOCKS).min(MOST_BATCH_BLOCKS))?;
        let team = self.host.team(threads.min(starts.len()));
        self.blocks.resize_with(starts.len().max(self.blocks.len()), Block::default);
        self.scratch.resize_with(team.len().max(self.scratch.len()), Mutex::default);

        let (input, scratch) = (self.window.held(), &self.scratch);
        let blocks: Vec<_> = self.blocks.iter_mut().map(Mutex::new).collect();
        team.for_each(starts.len(), &|worker, task| {
            lock(&blocks[task]).decode(input, starts[task], &mut lock(&scratch[worker]));
        });
        Ok(0)
    }
}

fn bad_data(fault: Fault) -> io::Error {
    Error::from(fault).into()
}

impl<R: Read> BufRead for Decoder<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if mem::replace(&mut self.has_failed, true) {
            return Err(io::Error::other("an earlier error has broken the .bz2 stream"));
        }
        self.advance()?;
        self.has_failed = false;
        Ok(self.current.map_or(&[], |current| self.blocks[current].unread()))
    }

    fn consume(&mut self, len: usize) {
        if let Some(current) = self.current {
            self.blocks[current].consume(len);
        }
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(output)?;
        self.consume(len);
        Ok(len)
    }
}

impl<R> fmt::Debug for Decoder<R> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Decoder").finish_non_exhaustive()
    }
}

/// Evaluates `$body` with the fastest of `pbz2_core`'s back ends that this processor has.
macro_rules! with_backend {
    ($backend:ident => $body:expr) => {
        match fearless_simd::Level::new() {
            #[cfg(target_arch = "x86_64")]
            level if level.as_sse4_2().is_some() => {
                let $backend = pbz2_core::Vectorized(level.as_sse4_2().expect("it has SSE4.2"));
                $body
            }
            _ => {
                let $backend = pbz2_core::native();
                $body
            }
        }
    };
}
use with_backend;
