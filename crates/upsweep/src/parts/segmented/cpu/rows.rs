//! Rows: workers share each of a few long ones, and take many by the batch.

use super::short_rows::{SHORT, ShortRows};
use super::{Array, Combiner, Computed};
use crate::backend::cpu::fold::CHUNK_BYTES;
use crate::backend::cpu::{Cpu, SharedPtr, finish_streaming, prefetch_range};
use crate::base::Result;
use crate::parts::segmented::{Goal, Rows};

/// Rows for each worker from which uneven shares cost less than working on one row together.
const WORKER_ROWS: usize = 4;

/// Chunks that a worker takes at a time, so that it reads memory in long runs.
const TASK_CHUNKS: usize = 4;

/// # Safety
/// The conditions of [`Array`] must hold for `whole`, which the rows lie in.
pub(super) unsafe fn fold<C: Combiner>(cpu: &mut Cpu, whole: Array<C>, rows: Rows) -> Result<()> {
    let (combiner, Rows { height, width, pitch }) = (whole.combiner, rows);
    if height == 0 || (width == 0 && whole.goal != Goal::Totals) {
        return Ok(());
    }
    let row = |row: usize| {
        let start = if width == 0 { 0 } else { row * pitch };
        let output = whole.output_at(if whole.goal == Goal::Totals { row } else { start });
        let [input, output] = [whole.input_at(start), output].map(SharedPtr::new);
        let computed = whole.computed.map(|it| Computed { first: start, ..it });
        Array { input, computed, output, len: width, ..whole }
    };
    let row_workers = combiner.workers(cpu, width);
    if row_workers > 1 && height < WORKER_ROWS * row_workers {
        // SAFETY: each row lies in the arrays, and the rows take turns.
        return (0..height).try_for_each(|number| unsafe { row(number).fold(&mut cpu.step()) });
    }
    let workers = combiner.workers(cpu, height * width);
    let [buffers] = cpu.scratch([workers * CHUNK_BYTES])?.map(SharedPtr::from);
    let task_rows = (TASK_CHUNKS * combiner.chunk_len() / width.max(1)).max(1);
    cpu.team(workers).for_each(height.div_ceil(task_rows), &|worker, task| {
        let buffer = buffers.get().wrapping_add(worker * CHUNK_BYTES);
        let own = task * task_rows..height.min((task + 1) * task_rows);
        // SAFETY: the rows and the buffer are this worker's.
        unsafe {
            if (1..=SHORT).contains(&width) {
                let rows = Rows { height: own.len(), ..rows };
                ShortRows::new(row(own.start), rows, buffer).fold();
            } else {
                own.for_each(|number| {
                    if whole.stream && whole.goal != Goal::Totals {
                        prefetch_ends(
                            whole.output_at((number + 1) * pitch),
                            width * combiner.size(),
                        );
                    }
                    row(number).fold_alone(buffer);
                });
            }
        }
        finish_streaming();
    });
    Ok(())
}

/// A row's first group of vectors, and any ragged one at its end, are not streamed. Their stores would
/// hold up the others while they wait for their lines.
fn prefetch_ends(row: *const u8, bytes: usize) {
    const GROUP_BYTES: usize = 512;
    let ragged = bytes % GROUP_BYTES;
    prefetch_range(row, GROUP_BYTES.min(bytes) + 1);
    prefetch_range(row.wrapping_add(bytes - ragged), ragged + 1);
}
