//! Moving a tile between a strided array and a dense buffer.

use std::ops::Range;
use std::slice;

use arrayvec::ArrayVec;

use crate::backend::cpu::SharedPtr;
use crate::base::element::with_word;
use crate::primitives::axis::job::Lines;
use crate::primitives::axis::walk::{INPUT, OUTPUT};
use crate::primitives::reduction::cpu::MOST_LANES;

/// Shorter rows are quicker item by item than by `memcpy`.
const LEAST_COPIED_BYTES: usize = 64;

/// Where some neighbouring lanes lie in the input and the output.
pub(super) struct Band {
    starts: ArrayVec<[isize; 2], MOST_LANES>,
    strides: [isize; 2],
    /// Whether each lane starts right after the one before.
    is_adjacent: [bool; 2],
}

impl Band {
    pub fn new() -> Self {
        Self { starts: ArrayVec::new(), strides: [0; 2], is_adjacent: [false; 2] }
    }

    pub fn set(&mut self, lines: &Lines, first: usize, lanes: usize) {
        let fastest = lines.lanes.fastest();
        self.starts.clear();
        while self.starts.len() < lanes {
            let lane = first + self.starts.len();
            let (start, count) = (lines.lanes.places(lane), fastest.len - lane % fastest.len);
            let steps = 0..count.min(lanes - self.starts.len()) as isize;
            self.starts
                .extend(steps.map(|it| {
                    [INPUT, OUTPUT].map(|side| start[side] + it * fastest.strides[side])
                }));
        }
        self.strides = lines.along.strides;
        self.is_adjacent = [INPUT, OUTPUT]
            .map(|side| self.starts.windows(2).all(|it| it[1][side] == it[0][side] + 1));
    }

    pub fn lanes(&self) -> usize {
        self.starts.len()
    }

    /// Where `rows` start, if they lie in the array as in a buffer.
    fn dense(
        &self,
        side: usize,
        array: SharedPtr,
        size: usize,
        rows: &Range<usize>,
    ) -> Option<*mut u8> {
        let is_dense = self.is_adjacent[side]
            && (rows.len() == 1 || self.strides[side] == self.lanes() as isize);
        let start = self.starts[0][side] + rows.start as isize * self.strides[side];
        is_dense.then(|| array.get().wrapping_offset(start * size as isize))
    }

    /// The items of `rows`: where they lie, or else in `buffer`.
    ///
    /// # Safety
    /// They lie within `array`, whose items have `size` bytes, and nothing writes them for `'a`.
    pub unsafe fn read<'a>(
        &self,
        side: usize,
        array: SharedPtr,
        size: usize,
        rows: Range<usize>,
        buffer: &'a mut [u8],
    ) -> &'a [u8] {
        let buffer = &mut buffer[..rows.len() * self.lanes() * size];
        // SAFETY: either way just those items are read.
        unsafe {
            if let Some(start) = self.dense(side, array, size, &rows) {
                return slice::from_raw_parts(start, buffer.len());
            }
            with_word!(size, W => self.transfer::<W, false>(side, array.get().cast(), rows, bytemuck::cast_slice_mut(buffer)));
        }
        buffer
    }

    /// Has `fill` write the output's items of `rows`: where they lie, or else through `buffer`.
    ///
    /// # Safety
    /// They lie within `array`, whose items have `size` bytes, and nothing else uses them.
    pub unsafe fn write(
        &self,
        array: SharedPtr,
        size: usize,
        rows: Range<usize>,
        buffer: &mut [u8],
        fill: &mut dyn FnMut(&mut [u8]),
    ) {
        let buffer = &mut buffer[..rows.len() * self.lanes() * size];
        // SAFETY: either way just those items are written.
        unsafe {
            if let Some(start) = self.dense(OUTPUT, array, size, &rows) {
                return fill(slice::from_raw_parts_mut(start, buffer.len()));
            }
            fill(buffer);
            with_word!(size, W => self.transfer::<W, true>(OUTPUT, array.get().cast(), rows, bytemuck::cast_slice_mut(buffer)));
        }
    }

    /// # Safety
    /// The items of `rows` lie within `array`, and are free to be read or, if it `STORES`, written.
    unsafe fn transfer<W: Copy, const STORES: bool>(
        &self,
        side: usize,
        array: *mut W,
        rows: Range<usize>,
        buffer: &mut [W],
    ) {
        let copy = |place: isize, own: &mut [W]| {
            // SAFETY: `own` stands for as many items of the band, from `place` on.
            let (items, len, own) = (unsafe { array.offset(place) }, own.len(), own.as_mut_ptr());
            // SAFETY: the buffer is no part of the array.
            unsafe {
                if STORES {
                    own.copy_to_nonoverlapping(items, len)
                } else {
                    items.copy_to_nonoverlapping(own, len)
                }
            }
        };
        let copies_rows =
            self.is_adjacent[side] && self.lanes() * size_of::<W>() >= LEAST_COPIED_BYTES;
        for (row, own) in rows.zip(buffer.chunks_exact_mut(self.lanes())) {
            let step = row as isize * self.strides[side];
            if copies_rows {
                copy(self.starts[0][side] + step, own);
            } else {
                own.iter_mut()
                    .zip(&self.starts)
                    .for_each(|(item, start)| copy(start[side] + step, slice::from_mut(item)));
            }
        }
    }
}
