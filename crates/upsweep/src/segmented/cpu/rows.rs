//! Rows: workers share each of a few long ones, and take many by the batch.

use std::ops::Range;

use super::{Array, Combiner, ShortRows};
use crate::Result;
use crate::cpu::fold::CHUNK_BYTES;
use crate::cpu::{Cpu, SharedPtr};
use crate::segmented::{Goal, Rows};

/// Narrower rows are over before vectors pay.
const SHORT: usize = 64;

/// Rows for each worker from which uneven shares cost less than working on one row together.
const WORKER_ROWS: usize = 4;

/// # Safety
/// The conditions of [`Array`] must hold for `whole`, which the rows lie in.
pub(super) unsafe fn fold<C: Combiner>(cpu: &mut Cpu, whole: Array<C>, rows: Rows) -> Result<()> {
    let (combiner, Rows { height, width, .. }) = (whole.combiner, rows);
    if height == 0 || (width == 0 && whole.goal != Goal::Totals) {
        return Ok(());
    }
    let table = Table { whole, rows };
    let row_workers = combiner.workers(cpu, width);
    if row_workers > 1 && height < WORKER_ROWS * row_workers {
        // SAFETY: the caller's contract.
        return (0..height).try_for_each(|row| unsafe { table.row(row).fold(cpu) });
    }
    let workers = combiner.workers(cpu, height * width);
    let buffers = SharedPtr::new(cpu.scratch(workers * CHUNK_BYTES)?);
    let batch = (combiner.chunk_len() / width.max(1)).max(1);
    cpu.team(workers).for_each(height.div_ceil(batch), &|worker, task| {
        let buffer = buffers.get().wrapping_add(worker * CHUNK_BYTES);
        let batch = task * batch..height.min((task + 1) * batch);
        // SAFETY: the rows and the buffer are this worker's.
        unsafe {
            if (1..SHORT).contains(&width) {
                table.fold_short(batch, buffer);
            } else {
                batch.for_each(|row| table.row(row).fold_alone(buffer));
            }
        }
    });
    Ok(())
}

struct Table<'a, C> {
    whole: Array<'a, C>,
    rows: Rows,
}

impl<'a, C: Combiner> Table<'a, C> {
    fn output_pitch(&self) -> usize {
        if self.whole.goal == Goal::Totals { 1 } else { self.rows.pitch }
    }

    fn row(&self, row: usize) -> Array<'a, C> {
        let start = if self.rows.width == 0 { 0 } else { row * self.rows.pitch };
        Array {
            input: SharedPtr::new(self.whole.input_at(start)),
            output: SharedPtr::new(self.whole.output_at(row * self.output_pitch())),
            len: self.rows.width,
            ..self.whole
        }
    }

    /// # Safety
    /// The rows must have a chunk of items at most, and they and `buffer` be this worker's.
    unsafe fn fold_short(&self, batch: Range<usize>, buffer: *mut u8) {
        let (Array { combiner, goal, backward, .. }, Rows { width, pitch, .. }) =
            (&self.whole, self.rows);
        let first = self.row(batch.start);
        // SAFETY: the caller's contract.
        unsafe {
            let (input, input_pitch) = if combiner.input_size() == combiner.size() {
                (first.input.get().cast_const(), pitch)
            } else if pitch == width {
                (combiner.widened(first.input.get(), batch.len() * width, buffer), width)
            } else {
                for row in 0..batch.len() {
                    let wide = buffer.add(row * width * combiner.size());
                    combiner.widened(first.input_at(row * pitch), width, wide);
                }
                (buffer.cast_const(), width)
            };
            combiner.fold_rows(ShortRows {
                input,
                output: first.output.get(),
                height: batch.len(),
                width,
                input_pitch,
                output_pitch: self.output_pitch(),
                goal: *goal,
                backward: *backward,
                initial: combiner.initial(),
            });
        }
    }
}
