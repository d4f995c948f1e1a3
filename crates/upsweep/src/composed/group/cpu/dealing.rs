//! Few groups of single values, without a sort.
//!
//! A worker deals its stripe out to a small *hand* for each group, and totals a hand whenever it is full.
//! An item's place in its hand follows from its rank in its group, so a full hand is a block of the
//! group's tree. The hands that straddle two stripes are put together at the end.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::{cast_slice, cast_slice_mut};

use super::finish;
use crate::backend::cpu::{CACHE_LINE, Cpu, SharedPtr};
use crate::base::Result;
use crate::base::element::{Word, with_word};
use crate::composed::group::job::{BAD_INDEX, Indices, Reduce};
use crate::primitives::reduction::cpu::Values;

const HAND: usize = 128;
/// The line of each hand that is being filled stays in the L2 cache.
const MOST_GROUPS: usize = 4 << 10;
const ITEMS_PER_WORKER: usize = 1 << 17;
/// The items that are converted at a time.
const BATCH: usize = 256;

pub(super) fn suits(job: &Reduce, len: usize) -> bool {
    job.moves_values()
        && job.plan.means().is_none()
        && (1..=MOST_GROUPS.min(len / 16)).contains(&job.groups)
}

pub(super) fn reduce(
    cpu: &mut Cpu,
    job: &Reduce,
    by: &Indices,
    indices: &[u8],
    items: &[u8],
    output: &mut [u8],
) -> Result<()> {
    let (values, len, groups) =
        (Values::new(cpu.simd, job.plan), indices.len() / by.bytes, job.groups);
    let team = cpu.team(cpu.workers(len / ITEMS_PER_WORKER.max(4 * HAND * groups)));
    let (size, pitch) = (values.size, groups.next_multiple_of(CACHE_LINE));
    let own_bytes = 2 * groups * HAND * size;
    let [ranks, cursors, hands, totals] = cpu.scratch([
        (team.len() + 1) * pitch * size_of::<usize>(),
        team.len() * pitch * size_of::<usize>(),
        team.len() * own_bytes,
        (len / HAND + groups) * size,
    ])?;
    let [ranks, cursors] = [ranks, cursors].map(cast_slice_mut::<_, usize>);
    let indices_of = |first: usize, end: usize| &indices[first * by.bytes..end * by.bytes];

    let has_bad = AtomicBool::new(false);
    team.for_each_part(ranks.chunks_mut(pitch).skip(1).enumerate(), &|(worker, counts)| {
        let stripe = team.stripe(len, worker);
        counts.fill(0);
        let (indices, counts) = (indices_of(stripe.start, stripe.end), &mut counts[..by.reachable]);
        has_bad.fetch_or(
            with_word!(by.bytes, W => tally::<W>(cast_slice(indices), counts)).is_none(),
            Relaxed,
        );
    });
    if has_bad.into_inner() {
        return Err(BAD_INDEX.into());
    }
    // Row w becomes where worker w starts in each group, and the last row where the groups end. Each
    // group starts a new hand, so a rank also says where its hand's total goes.
    let mut rank = 0usize;
    for group in 0..groups {
        rank = rank.next_multiple_of(HAND);
        ranks[group] = rank;
        for row in ranks.chunks_mut(pitch).skip(1) {
            rank += row[group];
            row[group] = rank;
        }
    }

    let (ranks, shared_totals) = (&*ranks, SharedPtr::from(&mut *totals));
    let parts = hands.chunks_mut(own_bytes).zip(cursors.chunks_mut(pitch)).zip(ranks.chunks(pitch));
    team.for_each_part(parts.enumerate(), &|(worker, ((own, cursors), starts))| {
        let (hands, first_hands) = own.split_at_mut(own_bytes / 2);
        cursors.copy_from_slice(starts);
        let mut on_full = |group: usize, number: usize, hand: &mut [u8]| {
            if number * HAND < starts[group] {
                return first_hands[group * hand.len()..][..hand.len()].copy_from_slice(hand);
            }
            values.total(hand, 1);
            // SAFETY: the counts put every rank within the totals, and only this worker has dealt this hand.
            unsafe { shared_totals.get().add(number * size).copy_from_nonoverlapping(hand.as_ptr(), size) }
        };
        let (stripe, mut batch, item) = (team.stripe(len, worker), [0u64; BATCH], job.plan.input.size());
        for first in stripe.clone().step_by(BATCH) {
            let end = stripe.end.min(first + BATCH);
            let (indices, batch) = (indices_of(first, end), &mut cast_slice_mut(&mut batch)[..(end - first) * size]);
            values.load(&items[first * item..end * item], batch);
            with_word!(by.bytes, W => match size {
                4 => deal::<W, u32>(cast_slice(indices), cast_slice(batch), cursors, cast_slice_mut(hands), &mut on_full),
                _ => deal::<W, u64>(cast_slice(indices), cast_slice(batch), cursors, cast_slice_mut(hands), &mut on_full),
            });
        }
    });

    let mut joined = [0u64; HAND];
    let joined: &mut [u8] = &mut cast_slice_mut(&mut joined)[..HAND * size];
    for (group, output) in output.chunks_exact_mut(job.plan.output.size()).enumerate() {
        let (first, last) = (ranks[group], ranks[team.len() * pitch + group]);
        // Adds the items of these ranks to the hand that is being joined, and totals that if they end it.
        let mut join = |hand: &[u8], start: usize, end: usize| {
            let part = start % HAND * size..(start % HAND + end - start) * size;
            joined[part.clone()].copy_from_slice(&hand[part.clone()]);
            if start < end && (end == last || end.is_multiple_of(HAND)) {
                values.total(&mut joined[..part.end], 1);
                totals[start / HAND * size..][..size].copy_from_slice(&joined[..size]);
            }
        };
        for (worker, own) in hands.chunks(own_bytes).enumerate() {
            let (start, end) = (ranks[worker * pitch + group], ranks[(worker + 1) * pitch + group]);
            let (first_end, last_start) = (start.next_multiple_of(HAND), end / HAND * HAND);
            if first_end <= end {
                join(&own[(groups + group) * HAND * size..], start, first_end);
            }
            join(&own[group * HAND * size..], last_start.max(start), end);
        }
        let (total, spare) = joined[..2 * size].split_at_mut(size);
        if first == last {
            values.fill_with_nothing(total);
        } else {
            let own = &mut totals[first / HAND * size..last.div_ceil(HAND) * size];
            values.total(own, 1);
            total.copy_from_slice(&own[..size]);
        }
        finish(job, &values, last - first, [total, spare], output);
    }
    Ok(())
}

/// `None` if an index has no count.
fn tally<W: Word>(indices: &[W], counts: &mut [usize]) -> Option<()> {
    indices
        .iter()
        .try_for_each(|&index| counts.get_mut(index.into() as usize).map(|count| *count += 1))
}

/// Calls `on_full` with the group, the number and the values of each hand that fills.
fn deal<W: Word, V: Word>(
    indices: &[W],
    values: &[V],
    cursors: &mut [usize],
    hands: &mut [V],
    on_full: &mut dyn FnMut(usize, usize, &mut [u8]),
) {
    let hands = hands.as_chunks_mut::<HAND>().0;
    for (&index, &value) in indices.iter().zip(values) {
        let group = index.into() as usize;
        let (rank, hand) = (cursors[group], &mut hands[group]);
        (cursors[group], hand[rank % HAND]) = (rank + 1, value);
        if rank % HAND == HAND - 1 {
            on_full(group, rank / HAND, cast_slice_mut(hand));
        }
    }
}
