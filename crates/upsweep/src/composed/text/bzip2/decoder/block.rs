//! One block, decoded by `pbz2_core`.

use std::ops::Range;

use pbz2_core::{BlockOutput, Level, decode_block_into, decode_scratch_words};

use super::window::Held;
use super::{CUT_SHORT, DAMAGED, WRONG_CHECKSUM, with_backend};
use crate::backend::cpu::fallible;
use crate::base::{Error, Result};

/// Runs can expand a block to 46 MB. What does not fit here is expanded as it is read.
const TEXT_BYTES: usize = 3 << 19;

/// What the walk through the stream needs of a block.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    /// The bit after the block.
    pub end: u64,
    pub checksum: u32,
    /// Its length before runs are expanded, which the stream's level limits.
    pub coded_bytes: usize,
}

#[derive(Default)]
pub(super) struct Block {
    /// The bit at which it was decoded, and how that went.
    outcome: Option<(u64, Result<Summary>)>,
    text: Vec<u8>,
    unread: Range<usize>,
    /// The runs that follow `text`.
    rest: Option<(BlockOutput, Vec<u32>)>,
}

impl Block {
    pub fn start(&self) -> Option<u64> {
        self.outcome.as_ref().map(|&(start, _)| start)
    }

    pub fn summary(&self) -> Result<Summary> {
        self.outcome.clone().expect("only a decoded block is looked at").1
    }

    /// A failure is kept for later, because `start` may turn out to lie inside another block.
    pub fn decode(&mut self, input: Held, start: u64, scratch: &mut Vec<u32>) {
        self.outcome = Some((start, self.try_decode(input, start, scratch)));
    }

    fn try_decode(&mut self, input: Held, start: u64, scratch: &mut Vec<u32>) -> Result<Summary> {
        if scratch.is_empty() {
            *scratch = fallible::zeros(decode_scratch_words(Level::BEST))?;
        }
        if self.text.is_empty() {
            self.text = fallible::zeros(TEXT_BYTES)?;
        }
        let (from, to) = (start - input.first_bit, 8 * input.bytes.len() as u64);
        let mut output = with_backend!(backend => {
            decode_block_into(backend, input.bytes, from, to, Level::BEST, scratch)
        })
        .map_err(explain)?;

        (self.unread, self.rest) = (0..output.read(scratch, &mut self.text), None);
        if !output.is_finished() {
            let mut runs = fallible::zeros(output.byte_words())?;
            self.rest = Some((output.move_bytes(scratch, &mut runs).map_err(explain)?, runs));
            // The checksum covers all of the block, and has to match before any of it is given.
            let mut discarded = [0; 1 << 14];
            while output.read(scratch, &mut discarded) > 0 {}
        }
        Ok(Summary {
            end: input.first_bit + output.end_bit(),
            checksum: output.finish().map_err(explain)?,
            coded_bytes: output.block_length() as usize,
        })
    }

    /// Expands more runs if all text has been read, and says whether there is any to read.
    pub fn refill(&mut self) -> bool {
        if let (true, Some((output, runs))) = (self.unread.is_empty(), &mut self.rest) {
            self.unread = 0..output.read(runs, &mut self.text);
        }
        !self.unread.is_empty()
    }

    pub fn unread(&self) -> &[u8] {
        &self.text[self.unread.clone()]
    }

    pub fn consume(&mut self, len: usize) {
        self.unread.start += len.min(self.unread.len());
    }
}

fn explain(error: pbz2_core::Error) -> Error {
    match error {
        pbz2_core::Error::Truncated => CUT_SHORT.into(),
        pbz2_core::Error::BlockCrcMismatch => WRONG_CHECKSUM.into(),
        _ => DAMAGED.into(),
    }
}
