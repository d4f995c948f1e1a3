//! The CPU's compaction, which reads its input once.
//!
//! Workers take chunks in order. Each gathers the selected items in a buffer that stays in its
//! cache, publishes their number, and copies them behind those of the earlier chunks.

mod gather;
#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::slice;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use self::gather::{SLACK_BYTES, gather};
use super::job::{CompactPlan, Keep};
use crate::backend::cpu::{self, CACHE_LINE, Cpu, Published, SharedPtr, Simd};
use crate::base::Result;
use crate::base::element::{with_item_size, with_word};

const CHUNK_BYTES: usize = 64 << 10;
/// The items whose flags are made at once.
const RUN_ITEMS: usize = 512;
/// The fewest chunks for a worker: less is over before another thread has woken.
const WORKER_CHUNKS: usize = 4;
/// With an input this large, the output would not stay in the last-level cache.
const STREAMING_BYTES: usize = 16 << 20;

/// Gives the number of selected items.
///
/// # Safety
/// The input, the flags and the output must have the plan's types, and the first two `len` items.
pub(super) unsafe fn compact(
    cpu: &mut Cpu,
    plan: &CompactPlan,
    keep: &Keep,
    arrays: [*mut u8; 3],
    len: usize,
) -> Result<usize> {
    if len == 0 {
        return Ok(0);
    }
    let (size, simd, [input, flags, output]) =
        (plan.item.size(), cpu.simd, arrays.map(|array| SharedPtr::new(array)));
    let chunk_len = len.min(CHUNK_BYTES / size);
    let chunks = len.div_ceil(chunk_len);
    let workers = cpu.workers(chunks / WORKER_CHUNKS);
    let buffer_bytes = (chunk_len * size + SLACK_BYTES).next_multiple_of(2 * CACHE_LINE);
    let [buffers, counts] =
        cpu.scratch([workers * buffer_bytes, chunks * size_of::<Published>()])?;
    let (buffers, counts) = (SharedPtr::from(buffers), Published::unset(counts));
    let tickets = AtomicUsize::new(0);

    cpu.team(workers).run(&|worker| {
        let (buffer, mut summed, mut before) =
            (buffers.get().wrapping_add(worker * buffer_bytes), 0, 0);
        for chunk in std::iter::repeat_with(|| tickets.fetch_add(1, Relaxed))
            .take_while(|&chunk| chunk < chunks)
        {
            let (start, end) = (chunk * chunk_len, len.min((chunk + 1) * chunk_len));
            let first = if plan.backward { len - end } else { start };
            // SAFETY: the chunk lies in the input, and the buffer is this worker's and holds one.
            let kept = counts[chunk].set_by(|| unsafe {
                let items =
                    slice::from_raw_parts(input.get().add(first * size), (end - start) * size);
                select(simd, plan, keep, items, (flags.get(), first), buffer) as u64
            }) as usize;
            before +=
                counts[summed..chunk].iter().map(|count| count.wait() as usize).sum::<usize>();
            let [place, place_end] =
                [before, before + kept].map(|index| index.min(plan.output_len) * size);
            // SAFETY: the place lies in the output, and behind those of all earlier chunks.
            unsafe {
                let (to, bytes) = (output.get().add(place), place_end - place);
                if len * size < STREAMING_BYTES {
                    to.copy_from_nonoverlapping(buffer, bytes);
                } else {
                    cpu::stream_bytes(simd, buffer, to, bytes);
                    cpu::finish_streaming();
                }
            }
            summed = chunk;
        }
    });
    Ok(counts.iter().map(|count| count.wait() as usize).sum())
}

/// Copies the selected ones of `items` to `to`, in the plan's direction, and gives their number.
///
/// # Safety
/// The job's flags must reach as far as the items, which start at index `first`. `to` must have
/// room for all items and [`SLACK_BYTES`].
unsafe fn select(
    simd: Simd,
    plan: &CompactPlan,
    keep: &Keep,
    items: &[u8],
    (flags, first): (*const u8, usize),
    to: *mut u8,
) -> usize {
    let (size, mut spare, mut kept) = (plan.item.size(), [0; RUN_ITEMS], 0);
    let len = items.len() / size;
    for start in (0..len).step_by(RUN_ITEMS) {
        let spare = &mut spare[..RUN_ITEMS.min(len - start)];
        let (run, first) = (&items[start * size..][..spare.len() * size], first + start);
        // SAFETY: the run's flags lie among the job's, and at most all its items go behind those kept.
        unsafe {
            let flags = match keep {
                Keep::Flagged { bytes: 1 } => slice::from_raw_parts(flags.add(first), spare.len()),
                Keep::Flagged { .. } => {
                    let words = slice::from_raw_parts(flags.cast::<u32>().add(first), spare.len());
                    let pairs = spare.iter_mut().zip(words);
                    simd.vectorize(
                        #[inline(always)]
                        || pairs.for_each(|(byte, &word)| *byte = (word != 0).into()),
                    );
                    spare
                }
                Keep::If(predicate) => {
                    predicate.apply(simd, run, spare);
                    spare
                }
            };
            kept += gather_run(simd, size, run, flags, to.add(kept * size));
        }
    }
    if plan.backward {
        // SAFETY: so many items have just been written there.
        reverse(unsafe { slice::from_raw_parts_mut(to, kept * size) }, size);
    }
    kept
}

/// [`gather`] for items of `size` bytes, on the same terms.
unsafe fn gather_run(simd: Simd, size: usize, items: &[u8], flags: &[u8], to: *mut u8) -> usize {
    if size <= 16 {
        return with_item_size!(size, SIZE => simd.vectorize(
            #[inline(always)]
            // SAFETY: the items are whole, and arrays of bytes need no alignment.
            move || unsafe { gather::<[u8; SIZE]>(simd, items.as_chunks().0, flags, to.cast()) },
        ));
    }
    items.chunks_exact(size).zip(flags).fold(0, |kept, (item, &flag)| {
        // SAFETY: no more have been kept than have been passed, and `to` has room for all.
        unsafe { to.add(kept * size).copy_from_nonoverlapping(item.as_ptr(), size) };
        kept + usize::from(flag != 0)
    })
}

/// The items lie in a worker's buffer, which is aligned.
fn reverse(items: &mut [u8], size: usize) {
    match size {
        1 | 2 | 4 | 8 => {
            with_word!(size, W => bytemuck::cast_slice_mut::<u8, W>(items).reverse())
        }
        _ => {
            let (front, back) = items.split_at_mut(items.len() / 2);
            let pairs = front.chunks_exact_mut(size).zip(back.rchunks_exact_mut(size));
            pairs.for_each(|(early, late)| early.swap_with_slice(late));
        }
    }
}
