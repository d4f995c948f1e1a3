//! A histogram on the CPU: each worker counts a stripe by itself, and then they add up the counts.

use std::slice;

use super::job::{BAD_BIN, Histogram};
use crate::backend::cpu::{CACHE_LINE, Cpu, SharedPtr};
use crate::base::Result;
use crate::base::element::{Word, with_word, write_index};

const ITEMS_PER_WORKER: usize = 1 << 15;
/// Few counts come in several copies, so that equal bins in a row do not wait for each other.
const COPIES: usize = 4;
const MOST_COPIED: usize = 512;

/// # Safety
/// The arrays are `len` bins and the counts of `job`.
pub(super) unsafe fn count(
    cpu: &mut Cpu,
    job: &Histogram,
    arrays: [*mut u8; 2],
    len: usize,
) -> Result<()> {
    let [bins, counts] = arrays.map(|array| SharedPtr::new(array));
    // A worker has more items than counts, which bounds their memory.
    let workers = cpu.workers(len / ITEMS_PER_WORKER.max(2 * job.reachable));
    let copies = if job.reachable <= MOST_COPIED { COPIES } else { 1 };
    // The last slot takes the bins that are out of range.
    let own_len = ((job.reachable + 1) * copies).next_multiple_of(CACHE_LINE);
    let [scratch] = cpu.scratch([workers * own_len * size_of::<usize>()])?.map(SharedPtr::from);
    let team = cpu.team(workers);
    // SAFETY: the caller's contract, and each worker has a part of the scratch memory.
    team.for_each_stripe(0..len, &|worker, stripe| unsafe {
        let own = slice::from_raw_parts_mut(scratch.get().cast::<usize>().add(worker * own_len), own_len);
        own.fill(0);
        with_word!(job.bin_bytes, W => {
            let bins = &slice::from_raw_parts(bins.get().cast::<W>(), len)[stripe];
            if copies == 1 { tally::<W, 1>(bins, job.reachable, own) } else { tally::<W, COPIES>(bins, job.reachable, own) }
        });
    });

    // SAFETY: the workers are done with it.
    let all = unsafe { slice::from_raw_parts(scratch.get().cast::<usize>(), workers * own_len) };
    let total = |slot: usize| {
        all.chunks(own_len).flat_map(|own| &own[slot * copies..][..copies]).sum::<usize>()
    };
    if total(job.reachable) > 0 {
        return Err(BAD_BIN.into());
    }
    cpu.team(cpu.workers(job.counts / ITEMS_PER_WORKER)).for_each_stripe(
        0..job.counts,
        &|_, stripe| {
            for bin in stripe {
                // SAFETY: the caller's contract, and the count is in this worker's stripe.
                unsafe {
                    write_index(counts.get(), job.count_bytes, bin, total(bin.min(job.reachable)))
                };
            }
        },
    );
    Ok(())
}

fn tally<W: Word, const COPIES: usize>(bins: &[W], reachable: usize, counts: &mut [usize]) {
    let mut add = |turns: &[W]| {
        for (copy, &bin) in turns.iter().enumerate() {
            counts[bin.into().min(reachable as u64) as usize * COPIES + copy] += 1;
        }
    };
    let (whole, rest) = bins.as_chunks::<COPIES>();
    whole.iter().for_each(|turns| add(turns));
    add(rest);
}
