//! Fills a table part by part. The pairs are first split by their hashes, stably, so that each
//! part's buckets stay in one core's cache while its pairs go in.

use std::ops::Range;
use std::slice;
use std::sync::Mutex;

use super::bucket::{Bucket, Insertion, Pair, hash_each};
use super::sieve::Sieve;
use super::{BATCH, KEYS_PER_WORKER, filter};
use crate::backend::cpu::{self, CACHE_LINE, Cpu, HostArray, SharedPtr, Simd, Team, fallible};
use crate::base::{Result, lock};
use crate::composed::hash::layout::{Entry, Layout, Line, Outcome, Word};

/// Half the L2 cache of most cores.
const PART_BUCKETS: usize = (256 << 10) / CACHE_LINE;
/// With more, the split loses more than the smaller parts gain.
const MOST_PARTS: usize = 1024;
/// How many pairs ahead a bucket is asked for, and the pairs themselves.
const BUCKET_LEAD: usize = 12;
const PAIR_LEAD: usize = 256;

/// What is left to do once parts have been filled.
struct Remainder<K, V> {
    placed: usize,
    /// The distinct pairs that belong after their part's last bucket.
    spilled: Vec<Pair<K, V>>,
    of_empty: Option<V>,
}

impl<K, V> Remainder<K, V> {
    const NONE: Self = Self { placed: 0, spilled: Vec::new(), of_empty: None };

    fn join(mut self, other: Self) -> Result<Self> {
        fallible::reserve(&mut self.spilled, other.spilled.len())?;
        self.spilled.extend(other.spilled);
        Ok(Self {
            placed: self.placed + other.placed,
            of_empty: self.of_empty.or(other.of_empty),
            ..self
        })
    }
}

pub(super) fn fill<K: Word, V: Word, const SLOTS: usize>(
    cpu: &mut Cpu,
    layout: Layout,
    [keys, values, table]: [HostArray; 3],
    count: usize,
) -> Result<Outcome> {
    let workers = cpu.workers(count / KEYS_PER_WORKER);
    let parts = layout.homes.div_ceil(PART_BUCKETS).max(workers).min(MOST_PARTS);
    let [pairs] = cpu.scratch([count * size_of::<Pair<K, V>>()])?.map(SharedPtr::from);
    let (keys, values) = (&keys.read::<K>()[..count], &values.read::<V>()[..count]);
    let buckets =
        table.shared(layout.bucket_count() * size_of::<Line>() + layout.homes * size_of::<u32>());
    let team = cpu.team(workers);
    let split = Split { team, simd: cpu.simd, seed: layout.seed, parts, keys };
    // SAFETY: the scratch memory has room for every pair.
    let starts = unsafe { split.run(values, pairs) }?;

    let buckets_in = |range: Range<usize>| {
        let first = buckets.get().cast::<Bucket<K, V, SLOTS>>().wrapping_add(range.start);
        std::ptr::slice_from_raw_parts_mut(first, range.len())
    };
    let filter_of = |homes: Range<usize>| {
        let first = buckets.get().wrapping_add(layout.bucket_count() * size_of::<Line>());
        std::ptr::slice_from_raw_parts_mut(
            first.cast::<u32>().wrapping_add(homes.start),
            homes.len(),
        )
    };
    let remainder = Mutex::new(Ok(Remainder::NONE));
    team.for_each(parts, &|_, part| {
        let first = part * layout.homes / parts;
        let is_last = part + 1 == parts;
        let end = if is_last { layout.bucket_count() } else { (part + 1) * layout.homes / parts };
        // SAFETY: the split has written the part's pairs, and no other part has these homes.
        let (pairs, buckets, filter) = unsafe {
            let pairs = pairs.get().cast::<Pair<K, V>>().add(starts[part]);
            let (buckets, filter) =
                (buckets_in(first..end), filter_of(first..end.min(layout.homes)));
            buckets.cast::<Bucket<K, V, SLOTS>>().write_bytes(u8::MAX, buckets.len());
            filter.cast::<u32>().write_bytes(0, filter.len());
            let pairs = slice::from_raw_parts(pairs, starts[part + 1] - starts[part]);
            (pairs, &mut *buckets, &mut *filter)
        };
        let usable = buckets.len() - usize::from(is_last);
        let own = fill_part(pairs, &mut buckets[..usable], filter, first, layout.homes);
        let mut remainder = lock(&remainder);
        let so_far = std::mem::replace(&mut *remainder, Ok(Remainder::NONE));
        *remainder = so_far.and_then(|so_far| so_far.join(own));
    });

    let remainder = lock(&remainder);
    let Remainder { placed, spilled, of_empty } = remainder.as_ref().map_err(Clone::clone)?;
    // SAFETY: the workers are done. The last bucket stays empty.
    let (buckets, filter) = unsafe {
        (&mut *buckets_in(0..layout.bucket_count() - 1), &mut *filter_of(0..layout.homes))
    };
    let overflows = spilled.iter().any(|&pair| {
        let home = pair.hash.scaled_to(layout.homes);
        filter[home] |= filter::bits_of(pair.hash);
        matches!(Bucket::insert(&mut buckets[home..], pair), Insertion::Spilled(_))
    });
    Ok(Outcome {
        entries: (placed + spilled.len() + usize::from(of_empty.is_some())) as u64,
        overflows: overflows.into(),
        of_empty: Entry::new(of_empty.map(V::into)),
    })
}

/// `buckets` and `filter` are empty, and are the table's from `first` on.
fn fill_part<K: Word, V: Word, const SLOTS: usize>(
    pairs: &[Pair<K, V>],
    buckets: &mut [Bucket<K, V, SLOTS>],
    filter: &mut [u32],
    first: usize,
    homes: usize,
) -> Remainder<K, V> {
    let mut own = Remainder::NONE;
    for (index, &pair) in pairs.iter().enumerate() {
        cpu::prefetch(pairs.as_ptr().wrapping_add(index + PAIR_LEAD).cast());
        if let Some(upcoming) = pairs.get(index + BUCKET_LEAD) {
            let home = upcoming.hash.scaled_to(homes) - first;
            cpu::prefetch_for_store(buckets.as_ptr().wrapping_add(home).cast());
        }
        let home = pair.hash.scaled_to(homes) - first;
        // A home on the border may be the next part's, and then the pair spills.
        if let Some(word) = filter.get_mut(home) {
            *word |= filter::bits_of(pair.hash);
        }
        if pair.hash == K::EMPTY {
            own.of_empty.get_or_insert(pair.value);
            continue;
        }
        match Bucket::insert(&mut buckets[home..], pair) {
            Insertion::Placed => own.placed += 1,
            Insertion::Dropped => {}
            // Once a key has spilled, so does each of its repeats.
            Insertion::Spilled(pair) if own.spilled.iter().any(|old| old.hash == pair.hash) => {}
            Insertion::Spilled(pair) => own.spilled.push(pair),
        }
    }
    own
}

struct Split<'a, K> {
    team: Team<'a>,
    simd: Simd,
    seed: u64,
    parts: usize,
    keys: &'a [K],
}

impl<K: Word> Split<'_, K> {
    /// Calls `step(index, hash)` for the keys of a stripe, less some repeats, always the same.
    #[inline(always)]
    fn for_each_hash(&self, stripe: Range<usize>, mut step: impl FnMut(usize, K)) {
        let (mut hashes, mut sieve) = ([K::EMPTY; BATCH], Sieve::new());
        for start in stripe.clone().step_by(BATCH) {
            let batch = start..stripe.end.min(start + BATCH);
            let upcoming = self.keys.as_ptr().wrapping_add(start + 2 * BATCH);
            cpu::prefetch_range(upcoming.cast(), size_of_val(&hashes));
            hash_each(self.simd, &self.keys[batch.clone()], &mut hashes, self.seed);
            sieve.for_each(&hashes[..batch.len()], |index, hash| step(start + index, hash));
        }
    }

    /// Groups the pairs by part, and gives where each part starts, and last their count.
    ///
    /// # Safety
    /// `pairs` has room for one for each key.
    unsafe fn run<V: Word>(&self, values: &[V], pairs: SharedPtr) -> Result<Vec<usize>> {
        let parts = self.parts;
        let cursors = self.team.workers().map(|_| fallible::zeros(parts).map(Mutex::new));
        let cursors: Vec<Mutex<Vec<usize>>> = cursors.collect::<Result<_>>()?;
        self.team.for_each_stripe(0..self.keys.len(), &|worker, stripe| {
            let counts = &mut lock(&cursors[worker])[..];
            self.for_each_hash(stripe, |_, hash| counts[hash.scaled_to(parts)] += 1);
        });

        let mut starts = fallible::zeros(parts + 1)?;
        let mut counts: Vec<_> = cursors.iter().map(lock).collect();
        for part in 0..parts {
            let claim =
                |start, counts: &mut [usize]| start + std::mem::replace(&mut counts[part], start);
            starts[part + 1] = counts.iter_mut().fold(starts[part], |start, own| claim(start, own));
        }
        drop(counts);

        self.team.for_each_stripe(0..self.keys.len(), &|worker, stripe| {
            let (cursors, pairs) =
                (&mut lock(&cursors[worker])[..], pairs.get().cast::<Pair<K, V>>());
            self.for_each_hash(stripe, |index, hash| {
                let cursor = &mut cursors[hash.scaled_to(parts)];
                let place = pairs.wrapping_add(*cursor);
                *cursor += 1;
                cpu::prefetch_for_store(place.cast::<u8>().wrapping_add(CACHE_LINE));
                // SAFETY: the counts of the same keys have made this place this worker's.
                unsafe { place.write(Pair { hash, value: values[index] }) };
            });
        });
        Ok(starts)
    }
}
