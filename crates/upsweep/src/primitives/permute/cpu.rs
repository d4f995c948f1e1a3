//! Gather and scatter on the CPU: `output[i] = input[indices[i]]`, or the other way round.
//!
//! Each move may miss the cache. So indices first become a batch of checked moves, whose far ends
//! are then asked for well ahead.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::job::{BAD_INDEX, Permute};
use crate::backend::cpu::{self, Cpu, HostArray, SharedPtr};
use crate::base::Result;
use crate::base::element::Word;
use crate::parts::segments::HostSegments;

const ITEMS_PER_WORKER: usize = 1 << 14;
const BATCH: usize = 1024;
const LEAD: usize = 24;
/// Each worker of a scatter reads every index, and keeps those in its own part of the output, so
/// that the last wins. With more workers that takes longer than their moves.
const MOST_SCATTER_WORKERS: usize = 16;

/// An index's number, and the place in the indexed array that it names.
type Move = (usize, usize);

pub(super) fn permute<I: Word>(
    cpu: &Cpu,
    job: &Permute,
    segments: HostSegments,
    indices: &[I],
    [input, output]: [HostArray; 2],
) -> Result<()> {
    let (len, count) = (job.queries.segmentation.len, indices.len());
    let [read, written] = if job.scatters { [count, len] } else { [len, count] };
    let arrays = [input.shared(read * job.item_bytes), output.shared(written * job.item_bytes)];
    let (workers, has_bad) = (cpu.workers(count / ITEMS_PER_WORKER), AtomicBool::new(false));
    // SAFETY: a batch has only moves that are in range, and whose outputs are this worker's.
    let perform = |moves: &[Move]| unsafe {
        match job.item_bytes {
            1 => move_items(job.scatters, arrays, moves, 1),
            2 => move_items(job.scatters, arrays, moves, 2),
            4 => move_items(job.scatters, arrays, moves, 4),
            8 => move_items(job.scatters, arrays, moves, 8),
            16 => move_items(job.scatters, arrays, moves, 16),
            bytes => move_items(job.scatters, arrays, moves, bytes),
        }
    };
    let work = |numbers: Range<usize>, places: Range<usize>| {
        let is_sound = for_each_batch(job, segments, indices, numbers, places, &perform);
        has_bad.fetch_or(!is_sound, Relaxed);
    };
    if job.scatters {
        cpu.team(workers.min(MOST_SCATTER_WORKERS))
            .for_each_stripe(0..len, &|_, places| work(0..count, places));
    } else {
        cpu.team(workers).for_each_stripe(0..count, &|_, numbers| work(numbers, 0..len));
    }
    if has_bad.into_inner() { Err(BAD_INDEX.into()) } else { Ok(()) }
}

/// Performs the moves of the indices with these `numbers` that name these `places`, in their order.
/// Says whether all those indices were in range.
fn for_each_batch<I: Word>(
    job: &Permute,
    segments: HostSegments,
    indices: &[I],
    numbers: Range<usize>,
    places: Range<usize>,
    perform: &dyn Fn(&[Move]),
) -> bool {
    let (mut moves, mut held, mut is_sound) = ([(0, 0); BATCH], 0, true);
    for (own, segment) in job.queries.parts(segments, numbers) {
        for (number, &index) in own.clone().zip(&indices[own]) {
            let is_in_range = index.into() < segment.len() as u64;
            let place = segment.start.wrapping_add(index.into() as usize);
            is_sound &= is_in_range;
            // Whose place it is cannot be predicted, so that takes no branch.
            moves[held] = (number, place);
            held += usize::from(is_in_range & (place.wrapping_sub(places.start) < places.len()));
            if held == BATCH {
                perform(&moves[..std::mem::take(&mut held)]);
            }
        }
    }
    perform(&moves[..held]);
    is_sound
}

/// # Safety
/// The moves lie within the arrays, and no other thread writes where they do.
#[inline(always)]
unsafe fn move_items(
    scatters: bool,
    [input, output]: [SharedPtr; 2],
    moves: &[Move],
    bytes: usize,
) {
    let indexed = if scatters { output.get() } else { input.get() };
    for (turn, &(number, place)) in moves.iter().enumerate() {
        if let Some((_, upcoming)) = moves.get(turn + LEAD) {
            cpu::prefetch(indexed.wrapping_add(upcoming * bytes));
        }
        let (from, to) = if scatters { (number, place) } else { (place, number) };
        // SAFETY: both items lie in their arrays, which are apart, and `to` is this thread's.
        unsafe {
            output
                .get()
                .add(to * bytes)
                .copy_from_nonoverlapping(input.get().add(from * bytes), bytes)
        };
    }
}
