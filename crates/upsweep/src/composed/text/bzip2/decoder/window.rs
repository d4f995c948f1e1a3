//! The compressed bytes that are in memory, and the places among them where a block may start.
//! Places are bits, counted from the start of the input.

use std::io::{self, Read};

use pbz2_core::{MAX_COMPRESSED_BLOCK_BYTES, MarkerKind, Scanner};

use super::{CUT_SHORT, LOST_STREAM, bad_data, with_backend};
use crate::backend::cpu::fallible;

const PART_BYTES: usize = 1 << 18;

#[derive(Clone, Copy)]
pub(super) struct Held<'a> {
    pub bytes: &'a [u8],
    pub first_bit: u64,
}

pub(super) struct Window<R> {
    pub reader: R,
    /// How far the stream has been walked. It only grows, and nothing before it is needed again.
    pub position: u64,
    bytes: Vec<u8>,
    first_bit: u64,
    scanner: Scanner,
    /// Where a block's magic number was seen, in ascending order.
    starts: Vec<u64>,
    has_ended: bool,
}

impl<R: Read> Window<R> {
    pub fn new(reader: R) -> Self {
        Self {
            reader,
            position: 0,
            bytes: Vec::new(),
            first_bit: 0,
            scanner: Scanner::new(),
            starts: Vec::new(),
            has_ended: false,
        }
    }

    pub fn held(&self) -> Held<'_> {
        Held { bytes: &self.bytes, first_bit: self.first_bit }
    }

    /// So many bytes from the position's on, or fewer at the end of the input.
    pub fn next_bytes(&mut self, len: usize) -> io::Result<&[u8]> {
        while !self.has_ended && self.bytes.len() < self.passed_bytes() + len {
            self.read_part()?;
        }
        let ahead = &self.bytes[self.passed_bytes()..];
        Ok(&ahead[..len.min(ahead.len())])
    }

    /// Up to 56 bits from the position on.
    pub fn next_bits(&mut self, count: usize) -> io::Result<u64> {
        let end = (self.position % 8) as usize + count;
        let bytes = self.next_bytes(end.div_ceil(8))?;
        let spare = (8 * bytes.len()).checked_sub(end).ok_or_else(|| bad_data(CUT_SHORT))?;
        let word = bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
        Ok(word >> spare & ((1 << count) - 1))
    }

    /// Up to `most` places where a block may start, the position first. The window then holds the
    /// longest block that could start at each.
    pub fn block_starts(&mut self, most: usize) -> io::Result<Vec<u64>> {
        loop {
            let ahead = self.starts_ahead();
            let starts = &ahead[..most.min(ahead.len())];
            let last = starts.last().expect("the walk has found a magic number here");
            let needed = ((last - self.first_bit) / 8) as usize + MAX_COMPRESSED_BLOCK_BYTES;
            if self.has_ended || self.bytes.len() > needed {
                return Ok(starts.to_vec());
            }
            self.read_part()?;
        }
    }

    /// Passes the rest of the input, and gives its length, or 0 if it is all zeros.
    pub fn skip_padding(&mut self) -> io::Result<u64> {
        let (start, mut is_zeros) = (self.position, true);
        loop {
            let part = self.next_bytes(PART_BYTES)?;
            let len = part.len() as u64;
            is_zeros &= part.iter().all(|&byte| byte == 0);
            // A magic number is found only once its last byte is read, perhaps a part later.
            if self.starts.last().is_some_and(|&last| last >= start) {
                return Err(bad_data(LOST_STREAM));
            }
            if len == 0 {
                return Ok(if is_zeros { 0 } else { (self.position - start) / 8 });
            }
            self.position += 8 * len;
        }
    }

    fn passed_bytes(&self) -> usize {
        ((self.position - self.first_bit) / 8) as usize
    }

    fn starts_ahead(&self) -> &[u64] {
        &self.starts[self.starts.partition_point(|&start| start < self.position)..]
    }

    fn read_part(&mut self) -> io::Result<()> {
        // Waiting until half has been passed moves each byte once on average.
        let passed = self.passed_bytes();
        if 2 * passed >= self.bytes.len() {
            self.bytes.drain(..passed);
            self.first_bit += 8 * passed as u64;
            self.starts.drain(..self.starts.len() - self.starts_ahead().len());
        }
        fallible::reserve(&mut self.bytes, PART_BYTES)?;
        let len = (&mut self.reader).take(PART_BYTES as u64).read_to_end(&mut self.bytes)?;
        self.has_ended = len < PART_BYTES;

        let (part, mut kept) = (&self.bytes[self.bytes.len() - len..], Ok(()));
        with_backend!(backend => self.scanner.scan(backend, part, |marker| {
            if marker.kind == MarkerKind::Block && kept.is_ok() {
                kept = fallible::push(&mut self.starts, marker.bit);
            }
        }));
        Ok(kept?)
    }
}
