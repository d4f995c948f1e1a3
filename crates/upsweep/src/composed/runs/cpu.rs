//! Finding runs on the CPU. Each worker counts those that start in its stripe, and then lists them.

use std::ops::Range;
use std::slice;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::job::{Encode, Find};
use crate::backend::cpu::{Cpu, SharedPtr, Simd, Team};
use crate::base::element::{Word, with_word, write_index};

const KEYS_PER_WORKER: usize = 1 << 15;
/// Keys that are compared at a time, into a bit for each.
const BATCH: usize = 64;

pub(super) struct Census<'a> {
    job: &'a Find,
    team: Team<'a>,
    simd: Simd,
    /// The keys, the runs' keys and the count.
    arrays: [SharedPtr; 3],
    len: usize,
    /// The runs that start in each worker's stripe.
    counts: Vec<AtomicUsize>,
}

impl<'a> Census<'a> {
    /// # Safety
    /// The arrays are those of `job`, with `len` keys, for as long as the census lives.
    pub unsafe fn take(cpu: &Cpu<'a>, job: &'a Find, arrays: [*mut u8; 3], len: usize) -> Self {
        let team = cpu.team(cpu.workers(len / KEYS_PER_WORKER));
        let (arrays, counts) =
            (arrays.map(|array| SharedPtr::new(array)), team.workers().map(|_| 0.into()).collect());
        let census = Self { job, team, simd: cpu.simd, arrays, len, counts };
        team.for_each_stripe(0..len, &|worker, stripe| {
            let mut count = 0;
            with_word!(job.key_bytes, W => census.for_each_batch::<W>(stripe, |_, heads| count += heads.count_ones() as usize));
            census.counts[worker].store(count, Relaxed);
        });
        census
    }

    pub fn runs(&self) -> usize {
        self.runs_before(self.team.len())
    }

    fn runs_before(&self, worker: usize) -> usize {
        self.counts[..worker].iter().map(|count| count.load(Relaxed)).sum()
    }

    fn keys<W: Word>(&self) -> &[W] {
        // SAFETY: the contract of `take`, and the callers choose the keys' width.
        unsafe { slice::from_raw_parts(self.arrays[0].get().cast(), self.len) }
    }

    /// Calls `step(first, heads)` with a bit for each key from `first` on that starts a run.
    #[inline(always)]
    fn for_each_batch<W: Word>(&self, stripe: Range<usize>, step: impl FnMut(usize, u64)) {
        let equality = self.job.equality;
        if size_of::<W>() > 1 && equality.has_ties() {
            self.compare_batches(stripe, move |key: W| equality.representative(key), step);
        } else {
            self.compare_batches(stripe, |key: W| key, step);
        }
    }

    #[inline(always)]
    fn compare_batches<W: Word>(
        &self,
        stripe: Range<usize>,
        representative: impl Fn(W) -> W,
        mut step: impl FnMut(usize, u64),
    ) {
        let keys = self.keys::<W>();
        if stripe.contains(&0) {
            step(0, 1);
        }
        self.simd.vectorize(
            #[inline(always)]
            || {
                for first in (stripe.start.max(1)..stripe.end).step_by(BATCH) {
                    let (own, mut differs) =
                        (&keys[first..stripe.end.min(first + BATCH)], [0u8; BATCH]);
                    for ((differs, key), before) in
                        differs.iter_mut().zip(own).zip(&keys[first - 1..])
                    {
                        *differs = (representative(*key) != representative(*before)).into();
                    }
                    // The product gathers a bit from each byte.
                    let bytes = bytemuck::cast::<_, [u64; 8]>(differs)
                        .map(|word| (word.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8);
                    step(first, u64::from_le_bytes(bytes));
                }
            },
        );
    }

    /// Writes the count and, unless `offsets` is null, the runs that there is room for.
    ///
    /// # Safety
    /// There is an offset more than those runs.
    pub unsafe fn list(&self, offsets: *mut u8) {
        let (most_runs, offset_bytes) = (self.job.most_runs, self.job.offset_bytes());
        let [_, run_keys, count] = self.arrays;
        // SAFETY: the contracts, and each run is listed by one worker.
        unsafe {
            write_index(count.get(), self.job.count_bytes, 0, self.runs());
            if offsets.is_null() {
                return;
            }
            if self.runs() <= most_runs {
                write_index(offsets, offset_bytes, self.runs(), self.len);
            }
            let offsets = SharedPtr::new(offsets);
            self.team.for_each_stripe(0..self.len, &|worker, stripe| {
                let mut run = self.runs_before(worker);
                with_word!(self.job.key_bytes, W => self.for_each_batch::<W>(stripe, |first, mut heads| {
                    while heads != 0 && run <= most_runs {
                        let start = first + heads.trailing_zeros() as usize;
                        write_index(offsets.get(), offset_bytes, run, start);
                        if run < most_runs {
                            run_keys.get().cast::<W>().add(run).write(self.keys()[start]);
                        }
                        (run, heads) = (run + 1, heads & (heads - 1));
                    }
                }));
            });
        }
    }
}

/// # Safety
/// The arrays are the offsets of so many runs, and room for their lengths.
pub(super) unsafe fn measure(cpu: &Cpu, job: &Encode, arrays: [*mut u8; 2], runs: usize) {
    let [offsets, lengths] = arrays.map(|array| SharedPtr::new(array));
    // SAFETY: the caller's contract, and the lengths are in this worker's stripe.
    cpu.team(cpu.workers(runs / KEYS_PER_WORKER)).for_each_stripe(0..runs, &|_, stripe| unsafe {
        let offset = |run: usize| match job.find.offset_bytes() {
            4 => offsets.get().cast::<u32>().add(run).read() as usize,
            _ => offsets.get().cast::<u64>().add(run).read() as usize,
        };
        stripe.for_each(|run| {
            write_index(lengths.get(), job.length_bytes, run, offset(run + 1) - offset(run))
        });
    });
}
