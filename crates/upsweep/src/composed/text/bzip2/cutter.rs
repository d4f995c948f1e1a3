//! Cuts the input into blocks, each as full as the code of its runs allows. This and the checksums
//! are the host's work on every device.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crc32fast::Hasher;

use super::batch::Batch;
use super::runs;
use crate::backend::cpu::{CpuDevice, Simd, Team, fallible};
use crate::base::{Result, lock};

/// Threads measure the input in pieces, so that one thread need only go through those that a block
/// ends in.
const PIECE_BYTES: usize = 16 << 10;
const PIECES_PER_WORKER: usize = 32;

pub(super) struct Cutter {
    host: CpuDevice,
    block_bytes: usize,
    /// The block that the last input has begun.
    open: Vec<u8>,
    open_checksum: Hasher,
    stream_checksum: u32,
}

/// The input that goes into one block, and that block's length with it.
struct Cut {
    input: Range<usize>,
    len: usize,
}

impl Cutter {
    pub fn new(host: CpuDevice, block_bytes: usize) -> Self {
        Self {
            host,
            block_bytes,
            open: Vec::new(),
            open_checksum: Hasher::new(),
            stream_checksum: 0,
        }
    }

    pub fn stream_checksum(&self) -> u32 {
        self.stream_checksum
    }

    /// Fills `batch` with the blocks that `input` completes. No run goes on past `input`.
    pub fn cut(&mut self, input: &[u8], is_last: bool, mut batch: Batch) -> Result<Batch> {
        let workers = input.len() / (PIECE_BYTES * PIECES_PER_WORKER);
        let team = self.host.team(workers.min(self.host.threads()));
        let cuts = self.find_cuts(team, input)?;
        let held = self.open.len();
        if !is_last {
            fallible::reserve(&mut self.open, self.block_bytes - held)?;
        }
        if cuts.len() == 1 && !is_last {
            self.open.resize(cuts[0].len, 0);
            fill(self.host.simd, input, &mut self.open[held..], &mut self.open_checksum);
            batch.reset(self.block_bytes, 0)?;
            return Ok(batch);
        }

        batch.reset(self.block_bytes, cuts.len())?;
        let mut buffers = batch
            .bytes
            .chunks_mut(self.block_bytes)
            .zip(&cuts)
            .map(|(buffer, cut)| &mut buffer[..cut.len]);
        let (held, first) = buffers.next().expect("there is a cut").split_at_mut(self.open.len());
        held.copy_from_slice(&self.open);
        let blocks = std::iter::once((first, std::mem::take(&mut self.open_checksum)))
            .chain(buffers.map(|buffer| (buffer, Hasher::new())))
            .map(Mutex::new);
        let blocks = fallible::collect(blocks)?;
        team.for_each(cuts.len(), &|_, block| {
            let (buffer, checksum) = &mut *lock(&blocks[block]);
            fill(self.host.simd, &input[cuts[block].input.clone()], buffer, checksum);
        });
        let mut checksums =
            fallible::collect(blocks.into_iter().map(|block| lock(&block).1.clone()))?;

        self.open.clear();
        let last = cuts.len() - 1;
        if !is_last || cuts[last].len == 0 {
            self.open.extend(&batch.bytes[last * self.block_bytes..][..cuts[last].len]);
            self.open_checksum = checksums.remove(last);
        }
        for (cut, checksum) in cuts.iter().zip(checksums) {
            let checksum = checksum.finalize().reverse_bits();
            self.stream_checksum = self.stream_checksum.rotate_left(1) ^ checksum;
            batch.push(cut.len, checksum);
        }
        Ok(batch)
    }

    /// The first cut goes on with the open block, and the last may have room left.
    fn find_cuts(&self, team: Team, input: &[u8]) -> Result<Vec<Cut>> {
        // A piece ends with a run, so that it is coded as it would be in the whole.
        let next_piece = |before: &Range<usize>| {
            let last = input.len().min(before.end + PIECE_BYTES).checked_sub(1)?;
            (before.end < input.len()).then(|| before.end..last + runs::run_len(&input[last..]))
        };
        let pieces = fallible::collect(std::iter::successors(next_piece(&(0..0)), next_piece))?;
        let coded = fallible::collect(pieces.iter().map(|_| AtomicUsize::new(0)))?;
        team.for_each(pieces.len(), &|_, piece| {
            coded[piece].store(runs::fit(&input[pieces[piece].clone()], usize::MAX).1, Relaxed);
        });

        let (mut cuts, mut open) = (Vec::new(), Cut { input: 0..0, len: self.open.len() });
        for (mut piece, coded) in pieces.into_iter().zip(coded) {
            let mut coded = coded.into_inner();
            while open.len + coded > self.block_bytes {
                let (taken, fitted) = runs::fit(&input[piece.clone()], self.block_bytes - open.len);
                (piece.start, coded) = (piece.start + taken, coded - fitted);
                let full = Cut { input: open.input.start..piece.start, len: open.len + fitted };
                fallible::push(&mut cuts, full)?;
                open = Cut { input: piece.start..piece.start, len: 0 };
            }
            (open.input.end, open.len) = (piece.end, open.len + coded);
        }
        fallible::push(&mut cuts, open)?;
        Ok(cuts)
    }
}

/// bzip2's checksum is the usual CRC-32 with every bit order reversed.
fn fill(simd: Simd, input: &[u8], buffer: &mut [u8], checksum: &mut Hasher) {
    runs::encode(input, buffer);
    let mut reversed = [0; 4096];
    for part in input.chunks(reversed.len()) {
        let reversed = &mut reversed[..part.len()];
        simd.vectorize(
            #[inline(always)]
            || reversed.iter_mut().zip(part).for_each(|(to, from)| *to = from.reverse_bits()),
        );
        checksum.update(reversed);
    }
}
