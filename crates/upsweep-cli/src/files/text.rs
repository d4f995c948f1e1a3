//! Text and its lines. It stays bytes, so that cells in any encoding that extends ASCII are kept.

use std::iter;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8};

pub struct Text {
    pub bytes: Vec<u8>,
    /// Whether a byte order mark has been taken off.
    pub was_marked: bool,
}

impl Text {
    /// UTF-16 with a byte order mark becomes UTF-8.
    pub fn decode(mut bytes: Vec<u8>) -> Self {
        let mark = Encoding::for_bom(&bytes);
        match mark {
            Some((encoding, len)) if encoding == UTF_8 => drop(bytes.drain(..len)),
            Some((encoding, _)) => bytes = encoding.decode(&bytes).0.into_owned().into(),
            None => {}
        }
        Self { bytes, was_marked: mark.is_some() }
    }
}

/// The line that goes on from `start`, without its end.
#[inline]
pub fn line_at(text: &[u8], start: usize) -> Range<usize> {
    start..memchr::memchr2(b'\n', b'\r', &text[start..]).map_or(text.len(), |len| start + len)
}

/// Where the next line starts, after one that ends at `end`.
#[inline]
pub fn after_line_end(text: &[u8], end: usize) -> usize {
    if text[end..].starts_with(b"\r\n") { end + 2 } else { text.len().min(end + 1) }
}

/// The lines from `start` on.
pub fn lines(text: &[u8], start: usize) -> impl Iterator<Item = Range<usize>> {
    let from = |start: usize| (start < text.len()).then(|| line_at(text, start));
    iter::successors(from(start), move |line| from(after_line_end(text, line.end)))
}

/// Cuts the text from `start` on after line ends, into pieces that are each worth a thread's while.
pub fn pieces(text: &[u8], start: usize) -> Vec<Range<usize>> {
    const PIECE_BYTES: usize = 1 << 18;
    let end = |start: usize| line_at(text, text.len().min(start + PIECE_BYTES)).end;
    let from = |start: usize| (start < text.len()).then(|| start..after_line_end(text, end(start)));
    iter::successors(from(start), |piece| from(piece.end)).collect()
}

/// The line on which the byte at `place` lies, from 1.
pub fn line_number(text: &[u8], place: usize) -> usize {
    let ends = memchr::memchr2_iter(b'\n', b'\r', &text[..place]);
    1 + ends.filter(|&end| !text[end..].starts_with(b"\r\n")).count()
}

/// The start of `text`, quoted for a message.
pub fn excerpt(text: impl AsRef<[u8]>) -> String {
    let text = String::from_utf8_lossy(text.as_ref());
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
