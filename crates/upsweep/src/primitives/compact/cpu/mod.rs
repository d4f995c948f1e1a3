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

use bytemuck::Pod;

use self::gather::{SLACK_BYTES, gather};
use super::{Plan, Selector};
use crate::backend::cpu::{self, CACHE_LINE, Cpu, Published, SharedPtr, Simd};
use crate::base::Result;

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
pub(super) unsafe fn compact<T: Pod>(
    cpu: &mut Cpu,
    plan: &Plan,
    selector: &impl Selector<T>,
    arrays: [*mut u8; 3],
    len: usize,
) -> Result<usize> {
    if len == 0 {
        return Ok(0);
    }
    let (size, simd, [input, flags, output]) =
        (size_of::<T>(), cpu.simd, arrays.map(|array| SharedPtr::new(array)));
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
                let items = slice::from_raw_parts(input.get().cast::<T>().add(first), end - start);
                select(simd, selector, items, flags.get(), first, buffer.cast()) as u64
            }) as usize;
            if plan.backward {
                // SAFETY: the buffer holds that many items.
                unsafe { slice::from_raw_parts_mut(buffer.cast::<T>(), kept) }.reverse();
            }
            before +=
                counts[summed..chunk].iter().map(|count| count.wait() as usize).sum::<usize>();
            let [place, place_end] =
                [before, before + kept].map(|index| index.min(plan.room) * size);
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

/// Copies the selected ones of `items`, which start at index `first`, and gives their number.
///
/// # Safety
/// As for [`Selector::flags`], and `to` must have room for all items and [`SLACK_BYTES`].
unsafe fn select<T: Pod>(
    simd: Simd,
    selector: &impl Selector<T>,
    items: &[T],
    flags: *const u8,
    first: usize,
    to: *mut T,
) -> usize {
    simd.vectorize(
        #[inline(always)]
        || {
            let (mut spare, mut kept) = ([0; RUN_ITEMS], 0);
            for (index, run) in items.chunks(RUN_ITEMS).enumerate() {
                // SAFETY: the caller's contract.
                unsafe {
                    let flags = selector.flags(
                        run,
                        flags,
                        first + index * RUN_ITEMS,
                        &mut spare[..run.len()],
                    );
                    kept += gather(simd, run, flags, to.add(kept));
                }
            }
            kept
        },
    )
}
