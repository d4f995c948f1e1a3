//! Lookups, with many buckets on their way from memory at once. While most keys are missing, they
//! ask the filter first.

use std::iter::repeat_with;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use arrayvec::ArrayVec;

use super::bucket::{Bucket, hash_each};
use super::{BATCH, KEYS_PER_WORKER, filter};
use crate::backend::cpu::{self, Cpu, HostArray, Simd};
use crate::composed::hash::job::Query;
use crate::composed::hash::layout::Word;

/// How many keys ahead a bucket is asked for.
const LEAD: usize = 24;

pub(super) fn look_up<K: Word, V: Word, const SLOTS: usize>(
    cpu: &Cpu,
    Query { layout, missing, of_empty }: Query,
    [table, keys, values, found]: [HostArray; 4],
    count: usize,
) {
    let (buckets, filter) = Bucket::<K, V, SLOTS>::split_table(layout, table.read());
    let (keys, values) = (&keys.read::<K>()[..count], &mut values.write::<V>()[..count]);
    let found =
        found.write::<u8>().chunks_mut(KEYS_PER_WORKER).map(Some).chain(repeat_with(|| None));
    let (missing, of_empty) = (V::from_low_bits(missing), of_empty.get().map(V::from_low_bits));
    let search = Search { simd: cpu.simd, buckets, filter, missing, of_empty };
    let last_mostly_missed = AtomicBool::new(true);
    let team = cpu.team(cpu.workers(count / KEYS_PER_WORKER));
    let tasks = values.chunks_mut(KEYS_PER_WORKER).zip(found).enumerate();
    team.for_each_part(tasks, &|(task, (values, mut found))| {
        let mut mostly_missed = last_mostly_missed.load(Relaxed);
        let (mut hashes, mut unwanted_flags) = ([K::EMPTY; BATCH + LEAD], [0; BATCH]);
        for (batch, values) in values.chunks_mut(BATCH).enumerate() {
            let (start, len) = (task * KEYS_PER_WORKER + batch * BATCH, values.len());
            let found = match &mut found {
                Some(flags) => &mut flags[batch * BATCH..][..len],
                None => &mut unwanted_flags[..len],
            };
            let upcoming = keys.as_ptr().wrapping_add(start + 2 * BATCH);
            cpu::prefetch_range(upcoming.cast(), BATCH * size_of::<K>());
            hash_each(search.simd, &keys[start..], &mut hashes, layout.seed);
            match mostly_missed {
                true => search.through_filter(&hashes[..len], values, found),
                false => search.in_buckets(&hashes, values, found),
            }
            mostly_missed = 2 * found.iter().map(|&flag| u16::from(flag)).sum::<u16>() < len as u16;
        }
        last_mostly_missed.store(mostly_missed, Relaxed);
    });
}

struct Search<'a, K, V, const SLOTS: usize> {
    simd: Simd,
    buckets: &'a [Bucket<K, V, SLOTS>],
    filter: &'a [u32],
    missing: V,
    of_empty: Option<V>,
}

impl<K: Word, V: Word, const SLOTS: usize> Search<'_, K, V, SLOTS> {
    #[inline(always)]
    fn prefetch(&self, hash: K) {
        cpu::prefetch(self.buckets.as_ptr().wrapping_add(hash.scaled_to(self.filter.len())).cast());
    }

    /// The value and the flag.
    #[inline(always)]
    fn find(&self, hash: K) -> (V, u8) {
        let value = match hash {
            _ if hash == K::EMPTY => self.of_empty,
            _ => Bucket::find(&self.buckets[hash.scaled_to(self.filter.len())..], hash),
        };
        (value.unwrap_or(self.missing), value.is_some().into())
    }

    /// `hashes` go on for [`LEAD`] more than the outputs.
    fn in_buckets(&self, hashes: &[K], values: &mut [V], found: &mut [u8]) {
        for ((value, found), window) in values.iter_mut().zip(found).zip(hashes.windows(LEAD + 1)) {
            self.prefetch(window[LEAD]);
            (*value, *found) = self.find(window[0]);
        }
    }

    fn through_filter(&self, hashes: &[K], values: &mut [V], found: &mut [u8]) {
        let upcoming = values.as_ptr().wrapping_add(2 * BATCH);
        cpu::prefetch_range(upcoming.cast(), size_of_val(values));
        let mut candidates = ArrayVec::<usize, BATCH>::new();
        filter::for_each_candidate(self.simd, self.filter, hashes, |index| {
            self.prefetch(hashes[index]);
            candidates.push(index);
        });
        values.fill(self.missing);
        found.fill(0);
        for &index in &candidates {
            (values[index], found[index]) = self.find(hashes[index]);
        }
    }
}
