//! Counts or lists runs. Each worker takes those that start in its stripe.

use std::ops::Range;
use std::slice;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::KEYS_PER_WORKER;
use crate::cpu::{Cpu, SharedPtr};
use crate::hash::Span;
use crate::hash::layout::Word;

/// # Safety
/// The arrays are the operands of `FindRuns`, with values of `value_bytes`.
pub(super) unsafe fn find<K: Word>(
    cpu: &Cpu,
    value_bytes: usize,
    [sorted, keys, values, run_count]: [SharedPtr; 4],
    count: usize,
) {
    // SAFETY: the caller's contract.
    let sorted = unsafe { slice::from_raw_parts(sorted.get().cast::<K>(), count) };
    let next_start = |index: usize| match index {
        0 => 0,
        _ => index + sorted[index..].partition_point(|&key| key == sorted[index - 1]),
    };
    let whole_runs = |stripe: Range<usize>| next_start(stripe.start)..next_start(stripe.end);

    let team = cpu.team(cpu.workers(count / KEYS_PER_WORKER));
    let counts: Vec<_> = team.workers().map(|_| AtomicUsize::new(0)).collect();
    team.for_each_stripe(0..count, &|worker, stripe| {
        let later = stripe.start.max(1).min(stripe.end)..stripe.end;
        let before = &sorted[later.start.saturating_sub(1)..];
        let starts = sorted[later.clone()].iter().zip(before).filter(|(key, before)| key != before);
        counts[worker].store(starts.count() + stripe.len() - later.len(), Relaxed);
    });
    let runs_before = |worker: usize| counts[..worker].iter().map(|own| own.load(Relaxed)).sum();
    if !run_count.get().is_null() {
        let total: usize = runs_before(team.len());
        // SAFETY: the caller's contract.
        return unsafe { run_count.get().cast::<u64>().write(total as u64) };
    }

    team.for_each_stripe(0..count, &|worker, stripe| {
        let own = whole_runs(stripe);
        let mut start = own.start;
        for (number, run) in (runs_before(worker)..).zip(sorted[own].chunk_by(K::eq)) {
            let span = Span { start: start as u32, count: run.len() as u32 };
            start += run.len();
            // SAFETY: the lists have room for every run, and this one is this worker's.
            unsafe {
                keys.get().cast::<K>().add(number).write(run[0]);
                match value_bytes {
                    4 => values.get().cast::<u32>().add(number).write(number as u32),
                    _ => values.get().cast::<Span>().add(number).write(span),
                }
            }
        }
    });
}
