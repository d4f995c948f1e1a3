//! The CPU's compaction: an item that is kept goes to the place that is the number kept before it.
//!
//! Counting those first would read the input twice. Instead workers take chunks in order. Each
//! gathers the selected items in a buffer that stays in its cache, publishes their number, and
//! copies them behind those of the earlier chunks.

mod gather;
#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::mem::MaybeUninit;
use std::ops::Range;
use std::slice;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use self::gather::{SLACK_BYTES, gather};
use super::job::{CompactPlan, Keep};
use crate::backend::cpu::{self, CACHE_LINE, Cpu, HostArray, Published, Simd};
use crate::base::Result;
use crate::base::element::{with_item_size, with_word};
use crate::parts::program::HostExpression;

const CHUNK_BYTES: usize = 64 << 10;
/// The items whose flags are made at once.
const RUN_ITEMS: usize = 512;
/// The fewest chunks for a worker: less is over before another thread has woken.
const WORKER_CHUNKS: usize = 4;
/// With an input this large, the output would not stay in the last-level cache.
const STREAMING_BYTES: usize = 16 << 20;

/// Gives the number of selected items.
pub(super) fn compact(
    cpu: &mut Cpu,
    plan: &CompactPlan,
    keep: &Keep,
    [input, flags]: [&[u8]; 2],
    output: HostArray,
) -> Result<usize> {
    let (size, simd) = (plan.item.size(), cpu.simd);
    compact_chunks(cpu, plan, input.len() / size, output, &|chunk, to| {
        select(
            simd,
            size,
            keep,
            &input[chunk.start * size..chunk.end * size],
            (flags, chunk.start),
            to,
        )
    })
}

/// [`compact`] for an expression.
///
/// # Safety
/// It has `len` items, each of which is one of the plan's type and the `bool` that keeps it.
pub(super) unsafe fn filter(
    cpu: &mut Cpu,
    plan: &CompactPlan,
    expression: &HostExpression,
    len: usize,
    output: HostArray,
) -> Result<usize> {
    const RUN_WORDS: usize = 1 << 10;
    let (size, simd) = (plan.item.size(), cpu.simd);
    let run_len = 1 << (8 * RUN_WORDS / size).ilog2();
    compact_chunks(cpu, plan, len, output, &|chunk, to| {
        let mut memory = [MaybeUninit::<[u64; RUN_WORDS]>::uninit(); 2];
        let [items, flags] = memory.each_mut().map(|it| it.as_mut_ptr().cast::<u8>());
        chunk.clone().step_by(run_len).fold(0, |kept, start| {
            let len = run_len.min(chunk.end - start);
            // SAFETY: the run lies below the length, and fits both arrays, which it fills.
            let (items, flags) = unsafe {
                expression.write(start..start + len, [items, flags]);
                (slice::from_raw_parts(items, len * size), slice::from_raw_parts(flags, len))
            };
            kept + gather_run(simd, size, items, flags, &mut to[kept * size..])
        })
    })
}

/// Copies the selected items of a chunk to a buffer, in the array's order, and gives their number. The
/// buffer has room for all, and [`SLACK_BYTES`].
type Select<'a> = dyn Fn(Range<usize>, &mut [u8]) -> usize + Sync + 'a;

fn compact_chunks(
    cpu: &mut Cpu,
    plan: &CompactPlan,
    len: usize,
    output: HostArray,
    select: &Select,
) -> Result<usize> {
    if len == 0 {
        return Ok(0);
    }
    let (size, simd) = (plan.item.size(), cpu.simd);
    let output = output.shared(plan.output_len * size);
    let chunk_len = len.min(CHUNK_BYTES / size);
    let chunks = len.div_ceil(chunk_len);
    let workers = cpu.workers(chunks / WORKER_CHUNKS);
    let buffer_bytes = (chunk_len * size + SLACK_BYTES).next_multiple_of(2 * CACHE_LINE);
    let [buffers, counts] =
        cpu.scratch([workers * buffer_bytes, chunks * size_of::<Published>()])?;
    let (counts, tickets) = (Published::unset(counts), AtomicUsize::new(0));

    cpu.team(workers).for_each_part(buffers.chunks_mut(buffer_bytes), &|buffer| {
        let (mut summed, mut before) = (0, 0);
        for chunk in std::iter::repeat_with(|| tickets.fetch_add(1, Relaxed))
            .take_while(|&chunk| chunk < chunks)
        {
            let (start, end) = (chunk * chunk_len, len.min((chunk + 1) * chunk_len));
            let first = if plan.backward { len - end } else { start };
            let count = || {
                let kept = select(first..first + (end - start), buffer);
                if plan.backward {
                    reverse(&mut buffer[..kept * size], size);
                }
                kept as u64
            };
            let kept = counts[chunk].set_by(count) as usize;
            before +=
                counts[summed..chunk].iter().map(|count| count.wait() as usize).sum::<usize>();
            let [place, place_end] =
                [before, before + kept].map(|index| index.min(plan.output_len) * size);
            // SAFETY: the place lies in the output, and behind those of all earlier chunks.
            unsafe {
                let (to, bytes) = (output.get().add(place), place_end - place);
                if len * size < STREAMING_BYTES {
                    to.copy_from_nonoverlapping(buffer.as_ptr(), bytes);
                } else {
                    cpu::stream_bytes(simd, buffer.as_ptr(), to, bytes);
                    cpu::finish_streaming();
                }
            }
            summed = chunk;
        }
    });
    Ok(counts.iter().map(|count| count.wait() as usize).sum())
}

/// A [`Select`] for stored `items` of `size` bytes, which start at index `first` of the flags.
fn select(
    simd: Simd,
    size: usize,
    keep: &Keep,
    items: &[u8],
    (flags, first): (&[u8], usize),
    to: &mut [u8],
) -> usize {
    let (mut spare, mut kept) = ([0; RUN_ITEMS], 0);
    let len = items.len() / size;
    for start in (0..len).step_by(RUN_ITEMS) {
        let spare = &mut spare[..RUN_ITEMS.min(len - start)];
        let (run, first) = (&items[start * size..][..spare.len() * size], first + start);
        let flags = match keep {
            Keep::Flagged { bytes: 1 } => &flags[first..][..spare.len()],
            Keep::Flagged { .. } => {
                let words = &bytemuck::cast_slice::<u8, u32>(flags)[first..][..spare.len()];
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
        kept += gather_run(simd, size, run, flags, &mut to[kept * size..]);
    }
    kept
}

/// [`gather`] for items of `size` bytes.
fn gather_run(simd: Simd, size: usize, items: &[u8], flags: &[u8], to: &mut [u8]) -> usize {
    let to = &mut to[..items.len() + SLACK_BYTES];
    if size <= 16 {
        return with_item_size!(size, SIZE => simd.vectorize(
            #[inline(always)]
            // SAFETY: `to` takes all items and the slack, and arrays of bytes need no alignment.
            move || unsafe { gather::<[u8; SIZE]>(simd, items.as_chunks().0, flags, to.as_mut_ptr().cast()) },
        ));
    }
    items.chunks_exact(size).zip(flags).fold(0, |kept, (item, &flag)| {
        to[kept * size..][..size].copy_from_slice(item);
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
