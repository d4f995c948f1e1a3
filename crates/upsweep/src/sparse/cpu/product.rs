//! The product. Workers take chunks of the slots, and finish each row that ends in theirs but the
//! first. One thread then joins those to their earlier parts. Chunks have a fixed length, so the
//! result does not depend on the number of threads.

use std::num::Wrapping;
use std::ops::{Add, Mul, Range};
use std::slice;

use bytemuck::Pod;

use crate::cpu::{CACHE_LINE, Cpu, SharedPtr, Team, prefetch, prefetch_range};
use crate::element::Scalar;
use crate::sparse::Product;
use crate::sparse::slots::{ENDS_ROW, NO_COLUMN, SHARE_SLOTS};
use crate::{ElementType, Result};

const CHUNK_SLOTS: usize = 64 * SHARE_SLOTS;
/// The fewest chunks for a worker: less is over before another thread has woken.
const WORKER_CHUNKS: usize = 2;
/// How many slots ahead the matrix is asked for, and scattered items of `x`.
const MATRIX_AHEAD: usize = 512;
const X_AHEAD: usize = 64;

trait Ring: Pod + Sync + PartialEq + Add<Output = Self> + Mul<Output = Self> {}
impl<T: Pod + Sync + PartialEq + Add<Output = T> + Mul<Output = T>> Ring for T {}

/// # Safety
/// The operands must be the job's.
pub unsafe fn multiply(cpu: &mut Cpu, job: &Product, operands: [*mut u8; 7]) -> Result<()> {
    let multiply = match job.arithmetic {
        ElementType::F32 => multiply_as::<f32>,
        ElementType::F64 => multiply_as::<f64>,
        ElementType::U32 => multiply_as::<Wrapping<u32>>,
        _ => multiply_as::<Wrapping<u64>>,
    };
    // SAFETY: the caller's contract, and the type has the layout of the operands' items.
    unsafe { multiply(cpu, job, operands) }
}

unsafe fn multiply_as<T: Ring>(cpu: &mut Cpu, job: &Product, operands: [*mut u8; 7]) -> Result<()> {
    let [columns, values, first_rows, strip_starts, strip_columns, x, y] = operands;
    let chunks = job.slots.div_ceil(CHUNK_SLOTS);
    let copies = cpu.scratch(job.copy_bytes() + chunks * size_of::<Margins<T>>())?;
    let margins = SharedPtr::new(copies.wrapping_add(job.copy_bytes()));
    let team = cpu.team(cpu.workers(chunks / WORKER_CHUNKS));
    let scalar =
        |scalar: Scalar| bytemuck::pod_read_unaligned(&scalar.0.to_le_bytes()[..size_of::<T>()]);

    // SAFETY: the matrix has these slots and shares, and the strips cover `x`.
    let rows = unsafe {
        let mut x = slice::from_raw_parts(x.cast::<T>(), job.width);
        if let Some(bits) = job.strip_bits {
            let starts =
                slice::from_raw_parts(strip_starts.cast(), x.len().div_ceil(1 << bits) + 1);
            let len = starts[starts.len() - 1] as usize;
            let columns = slice::from_raw_parts(strip_columns.cast(), len);
            gather(team, x, bits, starts, columns, SharedPtr::new(copies));
            x = slice::from_raw_parts(copies.cast(), len);
        }
        Rows::<T> {
            columns: slice::from_raw_parts(columns.cast(), job.slots),
            values: slice::from_raw_parts(values.cast(), job.slots),
            first_rows: slice::from_raw_parts(
                first_rows.cast(),
                job.slots.div_ceil(SHARE_SLOTS) + 1,
            ),
            x,
            y: SharedPtr::new(y),
            alpha: scalar(job.alpha),
            beta: scalar(job.beta),
        }
    };
    let chunk_slots = |chunk| chunk * CHUNK_SLOTS..job.slots.min((chunk + 1) * CHUNK_SLOTS);
    let margins_of = |chunk| margins.get().cast::<Margins<T>>().wrapping_add(chunk);

    // SAFETY: a chunk has its own rows and margins.
    team.for_each(chunks, &|_, chunk| unsafe {
        margins_of(chunk).write(match job.is_scattered {
            true => rows.sum_chunk::<true>(chunk_slots(chunk)),
            false => rows.sum_chunk::<false>(chunk_slots(chunk)),
        });
    });
    let mut open = T::zeroed();
    for chunk in 0..chunks {
        // SAFETY: the margins are written, and a row that ends lies in `y`.
        unsafe {
            let Margins { head, tail } = margins_of(chunk).read();
            if let Some(head) = head {
                rows.finish(rows.first_rows[chunk_slots(chunk).start / SHARE_SLOTS], open + head);
                open = T::zeroed();
            }
            open = open + tail;
        }
    }
    Ok(())
}

/// Copies items of `x` strip by strip, as `strips.rs` describes.
///
/// # Safety
/// Each column must lie in its strip of `x`, and `copies` must have room for as many items.
unsafe fn gather<T: Ring>(
    team: Team,
    x: &[T],
    strip_bits: u32,
    starts: &[u32],
    columns: &[u16],
    copies: SharedPtr,
) {
    team.for_each_stripe(0..columns.len(), &|_, stripe| {
        for (strip, bounds) in x.chunks(1 << strip_bits).zip(starts.windows(2)) {
            let places = stripe.start.max(bounds[0] as usize)..stripe.end.min(bounds[1] as usize);
            if places.len() * CACHE_LINE > size_of_val(strip) {
                prefetch_range(strip.as_ptr().cast(), size_of_val(strip));
            }
            for place in places {
                // SAFETY: the caller's contract, and the place is in this worker's stripe.
                unsafe {
                    let item = *strip.get_unchecked(usize::from(*columns.get_unchecked(place)));
                    copies.get().cast::<T>().add(place).write(item);
                }
            }
        }
    });
}

/// The parts of a chunk's sum that belong to rows which other chunks may have a part of.
struct Margins<T> {
    /// Up to the first end of a row.
    head: Option<T>,
    /// After the last end of a row, or else everything.
    tail: T,
}

/// A valid matrix, and vectors that fit it.
#[derive(Clone, Copy)]
struct Rows<'a, T> {
    columns: &'a [u32],
    values: &'a [T],
    first_rows: &'a [u32],
    x: &'a [T],
    y: SharedPtr,
    alpha: T,
    beta: T,
}

impl<T: Ring> Rows<'_, T> {
    /// # Safety
    /// `slots` must start a share, and no other thread may work on them.
    #[inline(never)]
    unsafe fn sum_chunk<const SCATTERED: bool>(self, slots: Range<usize>) -> Margins<T> {
        let mut slot = slots.start;
        // SAFETY: the caller's contract.
        let mut next_row = || unsafe { self.sum_row::<SCATTERED>(&mut slot, slots.end) };
        let head = match next_row() {
            Ok(head) => Some(head),
            Err(tail) => return Margins { head: None, tail },
        };
        let mut row = self.first_rows[slots.start / SHARE_SLOTS];
        loop {
            row += 1;
            match next_row() {
                // SAFETY: the row ends in this chunk.
                Ok(sum) => unsafe { self.finish(row, sum) },
                Err(tail) => return Margins { head, tail },
            }
        }
    }

    /// Sums from `slot` to the end of its row, or as an error up to `end`, if that comes first.
    #[inline(always)]
    unsafe fn sum_row<const SCATTERED: bool>(
        self,
        slot: &mut usize,
        end: usize,
    ) -> std::result::Result<T, T> {
        prefetch(self.columns.as_ptr().wrapping_add(*slot + MATRIX_AHEAD).cast());
        prefetch(self.values.as_ptr().wrapping_add(*slot + MATRIX_AHEAD).cast());
        // Two sums take turns, so that a long row does not wait for each addition.
        let (mut sum, mut other) = (T::zeroed(), T::zeroed());
        while *slot < end {
            if SCATTERED && let Some(ahead) = self.columns.get(*slot + X_AHEAD) {
                prefetch(self.x.as_ptr().wrapping_add((ahead & !ENDS_ROW) as usize).cast());
            }
            // SAFETY: the slot is one of the matrix's.
            let (column, value) =
                unsafe { (*self.columns.get_unchecked(*slot), *self.values.get_unchecked(*slot)) };
            // SAFETY: only a real column is asked for, and each lies in `x`.
            let product = |column: u32| value * unsafe { *self.x.get_unchecked(column as usize) };
            *slot += 1;
            if column >= ENDS_ROW {
                let column = column & !ENDS_ROW;
                return Ok(if column == NO_COLUMN { sum } else { sum + product(column) + other });
            }
            (sum, other) = (other, sum + product(column));
        }
        Err(sum + other)
    }

    #[inline(always)]
    unsafe fn finish(self, row: u32, sum: T) {
        // SAFETY: the caller vouches that the row lies in `y`, and is its own.
        let y = unsafe { &mut *self.y.get().cast::<T>().add(row as usize) };
        let scaled = self.alpha * sum;
        *y = if self.beta == T::zeroed() { scaled } else { scaled + self.beta * *y };
    }
}
