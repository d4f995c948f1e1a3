//! Finding runs on the CPU. Each worker counts those that start in its stripe, and then lists them.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::job::{Encode, Find};
use crate::backend::cpu::{Cpu, Simd, Team};
use crate::base::element::{Word, read_index, with_word, write_index};

const KEYS_PER_WORKER: usize = 1 << 15;
/// Keys that are compared at a time, into a bit for each.
const BATCH: usize = 64;

pub(super) struct Census<'a> {
    job: &'a Find,
    team: Team<'a>,
    simd: Simd,
    keys: &'a [u8],
    len: usize,
    /// The runs that start in each worker's stripe.
    counts: Vec<AtomicUsize>,
}

impl<'a> Census<'a> {
    /// Counts the runs among the first `len` keys.
    pub fn take(cpu: &Cpu<'a>, job: &'a Find, keys: &'a [u8], len: usize) -> Self {
        let team = cpu.team(cpu.workers(len / KEYS_PER_WORKER));
        let counts = team.workers().map(|_| 0.into()).collect();
        let census = Self { job, team, simd: cpu.simd, keys, len, counts };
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
        &bytemuck::cast_slice(self.keys)[..self.len]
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

    /// Writes the keys and starts of the first `most_runs` runs, and then the last one's end.
    pub fn list(&self, mut run_keys: &mut [u8], mut offsets: &mut [u8]) {
        let (&Find { most_runs, key_bytes, .. }, offset_bytes) =
            (self.job, self.job.offset_bytes());
        if self.runs() <= most_runs {
            write_index(offsets, offset_bytes, self.runs(), self.len);
        }
        let parts = self.team.workers().map(|worker| {
            let [before, after] = [worker, worker + 1].map(|worker| self.runs_before(worker));
            let own_below = |most: usize| after.min(most) - before.min(most);
            let run_keys = run_keys.split_off_mut(..own_below(most_runs) * key_bytes);
            let offsets = offsets.split_off_mut(..own_below(most_runs + 1) * offset_bytes);
            (worker, run_keys.zip(offsets).expect("the outputs take `most_runs`"))
        });
        self.team.for_each_part(parts, &|(worker, (run_keys, offsets))| {
            let stripe = self.team.stripe(self.len, worker);
            with_word!(key_bytes, W => match offset_bytes {
                4 => self.list_stripe::<W, u32>(stripe, run_keys, offsets),
                _ => self.list_stripe::<W, u64>(stripe, run_keys, offsets),
            })
        });
    }

    fn list_stripe<W: Word, O: Word>(
        &self,
        stripe: Range<usize>,
        run_keys: &mut [u8],
        offsets: &mut [u8],
    ) {
        let run_keys: &mut [W] = bytemuck::cast_slice_mut(run_keys);
        let offsets: &mut [O] = bytemuck::cast_slice_mut(offsets);
        let (keys, mut run) = (self.keys::<W>(), 0);
        self.for_each_batch::<W>(stripe, |first, mut heads| {
            while heads != 0 && run < offsets.len() {
                let start = first + heads.trailing_zeros() as usize;
                offsets[run] = O::from_low_bits(start as u64);
                if let Some(key) = run_keys.get_mut(run) {
                    *key = keys[start];
                }
                (run, heads) = (run + 1, heads & (heads - 1));
            }
        });
    }
}

pub(super) fn measure(cpu: &Cpu, job: &Encode, offsets: &[u8], lengths: &mut [u8], runs: usize) {
    let team = cpu.team(cpu.workers(runs / KEYS_PER_WORKER));
    let (offset_bytes, length_bytes) = (job.find.offset_bytes(), job.length_bytes);
    team.fill_stripes(runs, [(lengths, length_bytes)], |stripe, [lengths]| {
        let offset = |run: usize| read_index(offsets, offset_bytes, run) as usize;
        for (place, run) in stripe.enumerate() {
            write_index(lengths, length_bytes, place, offset(run + 1) - offset(run));
        }
    });
}
