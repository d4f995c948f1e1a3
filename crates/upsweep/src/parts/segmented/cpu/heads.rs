//! Flags or offsets as a byte for each item of a chunk.

use std::ops::Range;
use std::{ptr, slice};

use crate::backend::cpu::SharedPtr;
use crate::parts::segments::HostSegments;

#[derive(Clone, Copy)]
pub(super) enum Heads<'a> {
    None,
    Flags { flags: SharedPtr, bytes: usize },
    Offsets { segments: HostSegments<'a>, count: usize },
}

impl Heads<'_> {
    /// Unless there are none, a byte for each index of `starts`: not zero if a segment starts there.
    /// They may be put in `spare`, which has that length.
    ///
    /// # Safety
    /// There must be `len` flags, and `starts` must end by `len + 1` and begin by `len`.
    pub unsafe fn at(self, starts: Range<usize>, len: usize, spare: &mut [u8]) -> Option<&[u8]> {
        let flagged = starts.end.min(len) - starts.start;
        match self {
            Self::None => return None,
            Self::Flags { flags, bytes: 1 } => {
                // SAFETY: these flags lie among the `len` that there are, and have this width.
                let flags =
                    unsafe { slice::from_raw_parts(flags.get().add(starts.start), flagged) };
                if flagged == starts.len() {
                    return Some(flags);
                }
                spare[..flagged].copy_from_slice(flags);
                spare[flagged..].fill(0);
            }
            Self::Flags { flags, .. } => {
                // SAFETY: these flags lie among the `len` that there are, and have this width.
                let words = unsafe {
                    slice::from_raw_parts(flags.get().cast::<u32>().add(starts.start), flagged)
                };
                for (byte, &word) in spare.iter_mut().zip(words) {
                    *byte = (word != 0).into();
                }
                spare[flagged..].fill(0);
            }
            Self::Offsets { segments, count } => {
                spare.fill(0);
                for offset in offsets_within(segments, count, starts.clone()) {
                    spare[segments.start(offset) - starts.start] = 1;
                }
            }
        }
        Some(spare)
    }

    /// The flags from item `index` on, and their size, to prefetch.
    pub fn ahead(self, index: usize) -> (*const u8, usize) {
        match self {
            Self::Flags { flags, bytes } => (flags.get().wrapping_add(index * bytes), bytes),
            _ => (ptr::null(), 0),
        }
    }
}

/// The numbers of the offsets of `count` segments that lie in `range`.
pub(super) fn offsets_within(
    segments: HostSegments,
    count: usize,
    range: Range<usize>,
) -> Range<usize> {
    segments.starting_before(range.start, count + 1)..segments.starting_before(range.end, count + 1)
}

/// How many items a scan of `heads` passes before its last head.
pub(super) fn before_last(heads: &[u8], backward: bool) -> Option<usize> {
    const STRIDE: usize = 512;
    static NO_HEADS: [u8; STRIDE] = [0; _];
    // A comparison of slices runs in the C library's widest vectors.
    let has_any = |part: &[u8]| part != &NO_HEADS[..part.len()];
    let is_head = |&head: &u8| head != 0;
    if backward {
        let start = STRIDE * heads.chunks(STRIDE).position(has_any)?;
        Some(heads.len() - 1 - start - heads[start..].iter().position(is_head)?)
    } else {
        let end = heads.len() - STRIDE * heads.rchunks(STRIDE).position(has_any)?;
        heads[..end].iter().rposition(is_head)
    }
}
