//! The CPU's split is a counting sort by bucket. Every worker counts the buckets of its stripe,
//! then moves its items to the places that all the counts leave for it.
//!
//! Writing to too many buckets at once would outgrow the cache. So large bucket numbers are cut
//! into digits, with a pass for each.

use std::ops::Range;
use std::slice;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::Pod;

use super::job::{BAD_BUCKET, BucketOf, Pass, Split, passes};
use crate::backend::cpu::{self, CACHE_LINE, Cpu, HostArray, SharedPtr, Simd, Team};
use crate::base::Result;
use crate::base::element::{with_item_size, write_index};

/// A pass keeps two lines of each digit's keys and values in the L2 cache.
const MOST_DIGIT_BITS: u32 = 11;
/// Keys classified at a time: they and their buckets stay in the L1 cache.
const BATCH: usize = 512;
/// With so few digits, a batch's lines are asked for by digit rather than by item.
const FEW_DIGITS: usize = 64;
const ITEMS_PER_WORKER: usize = 1 << 15;

/// A worker's places in the output for one digit.
#[derive(Clone, Copy, Default)]
struct Cursor {
    /// The next free place, among the keys and among the values.
    next: [usize; 2],
    end: usize,
}

#[inline(always)]
fn classify_each<K: Pod>(keys: &[u8], buckets: &mut [u32], bucket_of: impl Fn(K) -> u32) {
    for (key, bucket) in keys.chunks_exact(size_of::<K>()).zip(buckets) {
        *bucket = bucket_of(bytemuck::pod_read_unaligned(key));
    }
}

/// Replaces each bucket by one of its digits, and returns the greatest bucket.
#[inline(always)]
fn keep_digits(buckets: &mut [u32], shift: u32, mask: u32) -> u32 {
    let mut greatest = 0;
    for bucket in buckets {
        greatest = greatest.max(*bucket);
        *bucket = *bucket >> shift & mask;
    }
    greatest
}

pub(super) fn split(cpu: &mut Cpu, job: &Split, operands: [HostArray; 5]) -> Result<()> {
    let [keys, values, split_keys, split_values, offsets] = operands;
    let [keys, split_keys] = [keys, split_keys].map(|it| it.shared(job.len * job.key_bytes));
    let [values, split_values] =
        [values, split_values].map(|it| it.shared(job.len * job.value_bytes));
    let offsets = offsets.write();
    let digits @ (pass_count, digit_bits) = job.digits(MOST_DIGIT_BITS);
    let workers = cpu.workers(job.len.max(job.last_bucket as usize) / ITEMS_PER_WORKER);
    // Whole cache lines for each worker.
    let cursors_per_worker = (1usize << digit_bits).next_multiple_of(16);
    let [key_bytes, value_bytes] = job.spare_bytes(pass_count);
    let sizes = [key_bytes, value_bytes, workers * cursors_per_worker * size_of::<Cursor>()];
    let [spare_keys, spare_values, cursors] = cpu.scratch(sizes)?.map(SharedPtr::from);
    let (simd, team, digit_mask) = (cpu.simd, cpu.team(workers), (1 << digit_bits) - 1);
    let splitter = Splitter { job, simd, team, digit_mask, cursors, cursors_per_worker };

    // SAFETY: the arrays and the spare ones have the job's items, and each step ends before the next.
    unsafe {
        for pass in
            passes(digits, [keys, values], [spare_keys, spare_values], [split_keys, split_values])
        {
            splitter.count(pass)?;
            splitter.place_cursors();
            if pass_count == 1 {
                for (bucket, cursor) in
                    splitter.cursors(0)[..=job.last_bucket as usize].iter().enumerate()
                {
                    write_index(offsets, job.offset_bytes, bucket, cursor.next[0]);
                }
            }
            splitter.move_items(pass);
        }
        if pass_count > 1 {
            splitter.find_offsets(split_keys, offsets);
        }
    }
    write_index(offsets, job.offset_bytes, job.last_bucket as usize + 1, job.len);
    Ok(())
}

struct Splitter<'a> {
    job: &'a Split,
    simd: Simd,
    team: Team<'a>,
    digit_mask: u32,
    cursors: SharedPtr,
    cursors_per_worker: usize,
}

impl<'a> Splitter<'a> {
    /// # Safety
    /// Nothing else uses this worker's cursors while the slice lives.
    unsafe fn cursors(&self, worker: usize) -> &'a mut [Cursor] {
        let first =
            self.cursors.get().cast::<Cursor>().wrapping_add(worker * self.cursors_per_worker);
        // SAFETY: the scratch memory is aligned, initialised, and has so many for each worker.
        unsafe { slice::from_raw_parts_mut(first, self.cursors_per_worker) }
    }

    /// Gives the buckets of the keys from `start` on.
    ///
    /// # Safety
    /// `keys` has one for each of `buckets`.
    unsafe fn classify(&self, keys: SharedPtr, start: usize, buckets: &mut [u32]) {
        let size = self.job.key_bytes;
        // SAFETY: there is a key from `start` on for each bucket.
        let keys =
            unsafe { slice::from_raw_parts(keys.get().add(start * size), buckets.len() * size) };
        let (first, mask) = match &self.job.bucket_of {
            BucketOf::Function(function, _) => return function.apply(self.simd, keys, buckets),
            BucketOf::Bits(bits) => (bits.start, self.job.last_bucket),
        };
        // An empty range may start at the key's width, and then its mask is zero.
        self.simd.vectorize(
            #[inline(always)]
            move || match size {
                1 => classify_each(keys, buckets, move |key: u8| u32::from(key) >> first & mask),
                2 => classify_each(keys, buckets, move |key: u16| u32::from(key) >> first & mask),
                4 => classify_each(keys, buckets, move |key: u32| key.wrapping_shr(first) & mask),
                _ => classify_each(keys, buckets, move |key: u64| {
                    key.wrapping_shr(first) as u32 & mask
                }),
            },
        );
    }

    /// Calls `step(start, digits)` for each batch, and returns the greatest bucket.
    ///
    /// # Safety
    /// The pass's keys are valid over `stripe`.
    unsafe fn for_each_batch(
        &self,
        pass: Pass<SharedPtr>,
        stripe: Range<usize>,
        mut step: impl FnMut(usize, &[u32]),
    ) -> u32 {
        let (mut batch, mut greatest) = ([0; BATCH], 0);
        let (shift, mask) = (pass.shift, self.digit_mask);
        let are_digits =
            matches!(self.job.bucket_of, BucketOf::Bits(_)) && self.job.last_bucket <= mask;
        for start in stripe.clone().step_by(BATCH) {
            let batch = &mut batch[..BATCH.min(stripe.end - start)];
            let upcoming =
                pass.from[0].get().wrapping_add((start + 2 * BATCH) * self.job.key_bytes);
            cpu::prefetch_range(upcoming, BATCH * self.job.key_bytes);
            // SAFETY: the batch lies within the stripe.
            unsafe { self.classify(pass.from[0], start, batch) };
            let buckets = &mut *batch;
            if !are_digits {
                greatest = greatest.max(self.simd.vectorize(
                    #[inline(always)]
                    move || keep_digits(buckets, shift, mask),
                ));
            }
            step(start, batch);
        }
        greatest
    }

    /// Leaves each cursor's count in its `end`.
    unsafe fn count(&self, pass: Pass<SharedPtr>) -> Result<()> {
        let out_of_range = AtomicBool::new(false);
        self.team.for_each_stripe(0..self.job.len, &|worker, stripe| {
            // SAFETY: the cursors are this worker's, and the stripe lies within the keys.
            let greatest = unsafe {
                let cursors = self.cursors(worker);
                cursors.fill(Cursor::default());
                self.for_each_batch(pass, stripe, |_, digits| {
                    digits.iter().for_each(|&digit| cursors[digit as usize].end += 1);
                })
            };
            out_of_range.fetch_or(greatest > self.job.last_bucket, Relaxed);
        });
        if out_of_range.into_inner() { Err(BAD_BUCKET.into()) } else { Ok(()) }
    }

    unsafe fn place_cursors(&self) {
        let mut start = 0;
        for digit in 0..=self.digit_mask as usize {
            for worker in self.team.workers() {
                // SAFETY: no worker is running.
                let cursor = unsafe { &mut self.cursors(worker)[digit] };
                *cursor = Cursor { next: [start; 2], end: start + cursor.end };
                start = cursor.end;
            }
        }
    }

    unsafe fn move_items(&self, pass: Pass<SharedPtr>) {
        let sizes = [self.job.key_bytes, self.job.value_bytes];
        // SAFETY: stripes lie within the input, and the workers' cursors partition the output.
        self.team.for_each_stripe(0..self.job.len, &|worker, stripe| unsafe {
            let cursors = self.cursors(worker);
            self.for_each_batch(pass, stripe, |start, digits| {
                for (column, size) in sizes.into_iter().enumerate().filter(|&(_, size)| size > 0) {
                    let (from, to) =
                        (pass.from[column].get().add(start * size), pass.to[column].get());
                    let has_few = (self.digit_mask as usize) < FEW_DIGITS;
                    if has_few {
                        let bytes = 2 * BATCH * size / (self.digit_mask as usize + 1);
                        for cursor in &cursors[..=self.digit_mask as usize] {
                            let next = to.wrapping_add(cursor.next[column] * size + bytes / 2);
                            cpu::prefetch_range(next, bytes);
                        }
                    }
                    with_item_size!(size, SIZE => match has_few {
                        true => scatter::<SIZE, false>(digits, from, to, cursors, column),
                        false => scatter::<SIZE, true>(digits, from, to, cursors, column),
                    });
                }
            });
        });
    }

    /// Finds where each bucket starts among the split keys, by galloping from the one before.
    unsafe fn find_offsets(&self, keys: SharedPtr, offsets: &mut [u8]) {
        let &Split { len, last_bucket, offset_bytes, .. } = self.job;
        self.team.fill_stripes(
            last_bucket as usize + 1,
            [(offsets, offset_bytes)],
            |buckets, [offsets]| {
                let mut start = 0;
                for (place, bucket) in buckets.enumerate() {
                    let is_earlier = |index: usize| {
                        let mut found = [0];
                        // SAFETY: only indices below `len` are asked for.
                        unsafe { self.classify(keys, index, &mut found) };
                        (found[0] as usize) < bucket
                    };
                    let mut step = 1;
                    while start + step <= len && is_earlier(start + step - 1) {
                        start += step;
                        step *= 2;
                    }
                    while step > 1 {
                        step /= 2;
                        if start + step <= len && is_earlier(start + step - 1) {
                            start += step;
                        }
                    }
                    write_index(offsets, offset_bytes, place, start);
                }
            },
        );
    }
}

/// # Safety
/// `from` has an item for each of `digits`, and the cursors are this thread's places in `to`.
#[inline(never)]
unsafe fn scatter<const SIZE: usize, const PREFETCHES: bool>(
    digits: &[u32],
    from: *const u8,
    to: *mut u8,
    cursors: &mut [Cursor],
    column: usize,
) {
    let claim = |digit: u32| {
        let cursor = &mut cursors[digit as usize];
        let place = cursor.next[column];
        // Only a function that contradicts itself takes a cursor to its end.
        (place < cursor.end).then(|| {
            cursor.next[column] = place + 1;
            place
        })
    };
    cpu::claim_and_put(digits, claim, |index, place| {
        let Some(place) = place else { return };
        // SAFETY: the place lies before the cursor's end, so it is this thread's, and `from` has
        // this item.
        unsafe {
            let to = to.add(place * SIZE);
            if PREFETCHES {
                cpu::prefetch_for_store(to.wrapping_add(CACHE_LINE));
            }
            to.copy_from_nonoverlapping(from.add(index * SIZE), SIZE);
        }
    });
}
