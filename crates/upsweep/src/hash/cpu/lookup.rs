//! Lookups, with many buckets on their way from memory at once.

use std::slice;

use super::bucket::{Bucket, hash_each};
use super::{BATCH, KEYS_PER_WORKER};
use crate::cpu::{self, Cpu, SharedPtr};
use crate::hash::layout::Word;
use crate::hash::lookup::Query;

/// How many keys ahead a bucket is asked for.
const LEAD: usize = 24;

/// # Safety
/// The arrays are the query's table, then `count` keys, values and flags. The flags may be null.
pub(super) unsafe fn look_up<K: Word, V: Word, const SLOTS: usize>(
    cpu: &Cpu,
    Query { layout, missing, of_empty }: Query,
    [buckets, keys, values, found]: [SharedPtr; 4],
    count: usize,
) {
    // SAFETY: the caller's contract.
    let (buckets, keys) = unsafe {
        (
            slice::from_raw_parts(
                buckets.get().cast::<Bucket<K, V, SLOTS>>(),
                layout.bucket_count(),
            ),
            slice::from_raw_parts(keys.get().cast::<K>(), count),
        )
    };
    let (missing, of_empty) = (V::from_low_bits(missing), of_empty.get().map(V::from_low_bits));
    let simd = cpu.simd;
    cpu.team(cpu.workers(count / KEYS_PER_WORKER)).for_each_stripe(0..count, &|_, stripe| {
        let (values, found, homes) = (values.get().cast::<V>(), found.get(), layout.homes);
        let mut hashes = [K::EMPTY; BATCH + LEAD];
        for start in stripe.clone().step_by(BATCH) {
            hash_each(simd, &keys[start..], &mut hashes, layout.seed);
            for (index, window) in (start..stripe.end).zip(hashes.windows(LEAD + 1)) {
                cpu::prefetch(buckets.as_ptr().wrapping_add(window[LEAD].share(homes)).cast());
                let value = match window[0] {
                    hash if hash == K::EMPTY => of_empty,
                    hash => Bucket::find(&buckets[hash.share(homes)..], hash),
                };
                // SAFETY: the index is in this worker's stripe of the outputs.
                unsafe {
                    values.add(index).write(value.unwrap_or(missing));
                    if !found.is_null() {
                        found.add(index).write(value.is_some().into());
                    }
                }
            }
        }
    });
}
