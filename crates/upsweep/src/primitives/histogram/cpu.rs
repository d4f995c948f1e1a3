//! A histogram on the CPU: each worker counts some pieces by itself, and then they add up the counts.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::{cast_slice, cast_slice_mut};

use super::job::{BAD_BIN, Histogram};
use crate::backend::cpu::{CACHE_LINE, Cpu, prefetch};
use crate::base::Result;
use crate::base::element::{Word, with_word, write_index};

const ITEMS_PER_WORKER: usize = 1 << 15;
/// Few counts come in several copies, so that equal bins in a row do not wait for each other.
const COPIES: usize = 4;
const MOST_COPIED: usize = 512;
const PIECE: usize = 1 << 16;
const PREFETCH_BYTES: usize = 4096;

pub(super) fn count(cpu: &mut Cpu, job: &Histogram, bins: &[u8], counts: &mut [u8]) -> Result<()> {
    let size = job.bin_bytes;
    count_runs(cpu, job, bins.len() / size, counts, &|it, tally| {
        tally(&bins[it.start * size..it.end * size])
    })
}

/// Gives the bins of a piece to a function, in runs of any length.
type Runs<'a> = dyn Fn(Range<usize>, &mut dyn FnMut(&[u8])) + Sync + 'a;

pub(super) fn count_runs(
    cpu: &mut Cpu,
    job: &Histogram,
    len: usize,
    counts: &mut [u8],
    runs: &Runs,
) -> Result<()> {
    // A worker has more items than counts, which bounds their memory.
    let workers = cpu.workers(len / ITEMS_PER_WORKER.max(2 * job.reachable));
    let copies = if job.reachable <= MOST_COPIED { COPIES } else { 1 };
    // The last slot takes the bins that are out of range.
    let own_len = ((job.reachable + 1) * copies).next_multiple_of(CACHE_LINE);
    let [all] =
        cpu.scratch([workers * own_len * size_of::<usize>()])?.map(cast_slice_mut::<_, usize>);
    let (piece, taken) = (PIECE.min(len.div_ceil(workers)), AtomicUsize::new(0));
    cpu.team(workers).for_each_part(all.chunks_mut(own_len), &|own| {
        own.fill(0);
        let starts = std::iter::repeat_with(|| taken.fetch_add(piece, Relaxed));
        for start in starts.take_while(|&start| start < len) {
            runs(start..len.min(start + piece), &mut |bins| {
                with_word!(job.bin_bytes, W => match copies {
                    1 => tally::<W, 1>(cast_slice(bins), job.reachable, own),
                    _ => tally::<W, COPIES>(cast_slice(bins), job.reachable, own),
                })
            });
        }
    });

    let total = |slot: usize| {
        all.chunks(own_len).flat_map(|own| &own[slot * copies..][..copies]).sum::<usize>()
    };
    if total(job.reachable) > 0 {
        return Err(BAD_BIN.into());
    }
    let team = cpu.team(cpu.workers(job.counts / ITEMS_PER_WORKER));
    team.fill_stripes(job.counts, [(counts, job.count_bytes)], |stripe, [counts]| {
        for (place, bin) in stripe.enumerate() {
            write_index(counts, job.count_bytes, place, total(bin.min(job.reachable)));
        }
    });
    Ok(())
}

fn tally<W: Word, const COPIES: usize>(bins: &[W], reachable: usize, counts: &mut [usize]) {
    const BATCH: usize = 16;
    let slots = &mut counts.as_chunks_mut::<COPIES>().0[..=reachable];
    let mut add = |batch: &[W]| {
        for (turn, &bin) in batch.iter().enumerate() {
            // SAFETY: the last slot is number `reachable`.
            let slot =
                unsafe { slots.get_unchecked_mut(bin.into().min(reachable as u64) as usize) };
            slot[turn % COPIES] += 1;
        }
    };
    let (batches, rest) = bins.as_chunks::<BATCH>();
    for batch in batches {
        prefetch(batch.as_ptr().cast::<u8>().wrapping_add(PREFETCH_BYTES));
        add(batch);
    }
    add(rest);
}
