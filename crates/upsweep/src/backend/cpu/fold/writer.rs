//! Stores the groups of a scan, past the cache if the output is large.
//!
//! Some cores stream parts of lines at little over half their speed, and outputs are seldom aligned.
//! So groups pass through a stage, and leave it as whole lines. What a group leaves over waits there
//! for the next.

use std::mem::MaybeUninit;

use super::Vector;
use super::group::{GROUP, Group, store_group};
use crate::backend::cpu::{self, CACHE_LINE};

/// An output this large would not stay in the last-level cache beside its input.
pub(crate) const STREAMING_BYTES: usize = 16 << 20;

/// How far ahead to ask for a large output's lines, where they are not streamed.
const PREFETCH_BYTES: isize = 2048;

/// Whether to store `bytes` past the cache. In place, the lines are in it already.
#[inline]
pub(crate) fn streams(input: *const u8, output: *const u8, bytes: usize) -> bool {
    bytes >= STREAMING_BYTES && input != output
}

/// Room for a group of the widest vectors, and a line on either side.
#[repr(align(64))]
pub(super) struct Stage(MaybeUninit<[u8; (GROUP + 2) * CACHE_LINE]>);

impl Stage {
    #[inline(always)]
    pub fn new() -> Self {
        Self(MaybeUninit::uninit())
    }
}

pub(super) struct Writer<'a> {
    stage: &'a mut Stage,
    stream: bool,
    backward: bool,
    /// Where the last group went, if it passed the stage.
    last: Option<*mut u8>,
}

impl<'a> Writer<'a> {
    #[inline(always)]
    pub fn new(stage: &'a mut Stage, stream: bool, backward: bool) -> Self {
        Self { stage, stream, backward, last: None }
    }

    /// # Safety
    /// `to` is valid for a group and adjoins the last one, in the scan's direction. The processor
    /// has `V`'s instructions, and [`Writer::finish`] and [`cpu::finish_streaming`] come before anything
    /// else reads the output.
    #[inline(always)]
    pub unsafe fn put<V: Vector>(&mut self, vectors: &Group<V>, to: *mut u8) {
        let group_bytes = GROUP * V::BYTES;
        // SAFETY: the lines lie within this group and the last one, in the output and on the stage.
        unsafe {
            if !self.stream {
                return store_group(vectors, to);
            }
            if !V::streams() {
                let distance = if self.backward { -PREFETCH_BYTES } else { PREFETCH_BYTES };
                cpu::prefetch_range(to.wrapping_offset(distance), group_bytes);
                return store_group(vectors, to);
            }
            let staged = self.staged();
            store_group(vectors, staged);
            if self.last.replace(to).is_none() {
                store_group(vectors, to);
            } else {
                let shift = self.shift(to);
                for start in (0..group_bytes).step_by(V::BYTES) {
                    V::load(staged.add(start).offset(shift)).stream(to.add(start).offset(shift));
                }
            }
            let line_vectors = CACHE_LINE / V::BYTES;
            for index in 0..line_vectors {
                if self.backward {
                    vectors[index].store(staged.add(group_bytes + index * V::BYTES));
                } else {
                    let place = staged.sub(CACHE_LINE).add(index * V::BYTES);
                    vectors[GROUP - line_vectors + index].store(place);
                }
            }
        }
    }

    /// # Safety
    /// `V` is the vector that was put.
    #[inline(always)]
    pub unsafe fn finish<V: Vector>(mut self) {
        let Some(to) = self.last else { return };
        let left = self.shift(to).unsigned_abs();
        let start = if self.backward { 0 } else { GROUP * V::BYTES - left };
        // SAFETY: these bytes are of the last group, which is still on the stage.
        unsafe { to.add(start).copy_from_nonoverlapping(self.staged().add(start), left) };
    }

    #[inline(always)]
    fn staged(&mut self) -> *mut u8 {
        self.stage.0.as_mut_ptr().cast::<u8>().wrapping_add(CACHE_LINE)
    }

    /// From a group to the lines that it completes.
    #[inline(always)]
    fn shift(&self, to: *mut u8) -> isize {
        if self.backward {
            (to.addr().wrapping_neg() % CACHE_LINE) as isize
        } else {
            -((to.addr() % CACHE_LINE) as isize)
        }
    }
}
