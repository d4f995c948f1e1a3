//! Counts the commonest of bare keys instead of moving them.
//!
//! A sample fills a small hash table. One pass then counts the keys that are in it and sets the rest
//! aside. Only those are sorted, and the counted ones are written in between them.

use std::ops::Range;
use std::slice;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::classifier::scattered;
use super::columns::Columns;
use super::keys::Unsigned;
use super::leaf;
use super::split::Sorter;
use crate::backend::cpu::{Team, prefetch};

/// The most keys in the table, which with their counts stay in the L2 cache.
pub(super) const MOST_SLOTS: usize = 1 << 15;

/// The keys of a first look, which is all that keys with few repeats cost.
const FIRST_SAMPLES: usize = 2048;

/// Each sample misses the cache, so it is asked for so many turns ahead.
const LEAD: usize = 32;

/// A key that was counted.
pub(super) struct CommonKey {
    bits: u64,
    count: usize,
    /// How many of the counted keys go before it, and how many of the rest.
    counted_before: usize,
    others_before: AtomicUsize,
}

impl CommonKey {
    fn place(&self) -> Range<usize> {
        let start = self.counted_before + self.others_before.load(Relaxed);
        start..start + self.count
    }
}

/// One key to a slot, in a power of two of them. A slot that holds another slot's key is empty.
struct Table<'a, K>(&'a mut [K]);

impl<K: Unsigned> Table<'_, K> {
    #[inline(always)]
    fn slot(&self, key: K) -> usize {
        // Vectors multiply only halves.
        let [low, high] = [key.to_u64() as u32, (key.to_u64() >> 32) as u32];
        let mixed = (low ^ low >> 15).wrapping_add(high.wrapping_mul(0x85eb_ca6b));
        (mixed.wrapping_mul(0x9e37_79b1) >> (32 - MOST_SLOTS.ilog2())) as usize & (self.0.len() - 1)
    }

    /// Lets `samples` of the keys contend for their slots, as in a vote for a majority. Returns how
    /// many of the later half found theirs taken by their like.
    fn elect(&mut self, keys: &[K], samples: usize, votes: &mut [u32]) -> usize {
        self.0.fill(K::default());
        votes.fill(0);
        let mut hits = 0;
        // Each half goes through all the keys, so that neighbours that are alike do not count.
        for half in 0..2 {
            hits = 0;
            let mut upcoming = scattered(keys.len(), samples / 2, half).skip(LEAD);
            for key in scattered(keys.len(), samples / 2, half).map(|index| keys[index]) {
                prefetch(keys.as_ptr().wrapping_add(upcoming.next().unwrap_or(0)).cast());
                let slot = self.slot(key);
                let is_held = self.0[slot] == key;
                let gains = is_held || votes[slot] <= 1;
                hits += usize::from(is_held);
                self.0[slot] = if gains { key } else { self.0[slot] };
                votes[slot] = if is_held { votes[slot] + 1 } else { votes[slot].max(2) - 1 };
            }
        }
        hits
    }

    /// Empties the slots of keys that the sample had once, if it had few twice: they are rare then.
    fn drop_strays(&mut self, votes: &[u32]) {
        let with = |count| votes.iter().filter(|&&votes| votes == count).count();
        if with(2) < with(1) / 16 {
            let strays = self.0.iter_mut().zip(votes).filter(|(_, votes)| **votes == 1);
            strays.for_each(|(key, _)| *key = K::default());
        }
    }

    /// The key that has nearly all the votes of repeated keys, as zero has after a ReLU.
    fn dominant(&self, votes: &[u32]) -> Option<K> {
        let repeats: u32 = votes.iter().map(|votes| votes.saturating_sub(1)).sum();
        let slot = votes.iter().position(|&votes| votes > repeats - repeats / 8)?;
        Some(self.0[slot])
    }

    /// Counts the keys that it holds, copies the others to `rest`, and returns their number. A
    /// `dominant` key stands for all that it holds, which spares the lookups.
    #[inline(always)]
    fn sift(&self, dominant: Option<K>, keys: &[K], counts: &mut [u32], rest: &mut [K]) -> usize {
        const BATCH: usize = u64::BITS as usize;
        let set_bits = |mut bits: u64| {
            (0..bits.count_ones()).map(move |_| {
                let lowest = bits.trailing_zeros() as usize % BATCH;
                bits &= bits - 1;
                lowest
            })
        };
        counts.fill(0);
        let (mut slots, mut kept) = ([0; BATCH], 0);
        let (batches, tail) = keys.as_chunks::<BATCH>();
        // In separate loops, so that hashing is vectorised and no load waits for a store's address.
        for keys in batches {
            let held;
            if let Some(dominant) = dominant {
                held = places_of(dominant, keys);
                counts[self.slot(dominant)] += held.count_ones();
            } else {
                slots.iter_mut().zip(keys).for_each(|(slot, &key)| *slot = self.slot(key) as u32);
                let is_held =
                    |index: usize| u64::from(self.0[slots[index] as usize] == keys[index]);
                held = (0..BATCH).rfold(0, |held, index| 2 * held + is_held(index));
                set_bits(held).for_each(|index| counts[slots[index] as usize] += 1);
            }
            let places = &mut rest[kept..][..held.count_zeros() as usize];
            places.iter_mut().zip(set_bits(!held)).for_each(|(place, index)| *place = keys[index]);
            kept += places.len();
        }
        for &key in tail {
            if dominant.unwrap_or(self.0[self.slot(key)]) == key {
                counts[self.slot(key)] += 1;
            } else {
                rest[kept] = key;
                kept += 1;
            }
        }
        kept
    }
}

/// A bit for each of the keys that equals `wanted`.
#[inline(always)]
fn places_of<K: Unsigned>(wanted: K, keys: &[K; 64]) -> u64 {
    // The comparisons are vectorised, and a product gathers eight of their bytes into one.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; 64];
    flags.iter_mut().zip(keys).for_each(|(flag, &key)| *flag = u8::from(key == wanted));
    let eights = flags.as_chunks().0.iter().map(|&eight| u64::from_le_bytes(eight));
    eights.rfold(0, |bits, eight| bits << 8 | eight.wrapping_mul(GATHER) >> 56)
}

impl Sorter {
    /// Sorts all the keys, unless too few of them are common. Returns whether it did.
    ///
    /// # Safety
    /// As for [`Sorter::sort`] of the whole array, whose keys are `K`s, and the shape has slots.
    pub unsafe fn sort_by_counting<K: Unsigned>(&self, team: Team, input: Columns) -> bool {
        let (workspace, len) = (&self.workspace, self.workspace.shape.len);
        let slots = workspace.shape.common_slots();
        let keys_of = |columns: Columns, range: Range<usize>| {
            // SAFETY: each use below is of a part of the array or the blocks that is not written.
            unsafe { slice::from_raw_parts(columns.keys.at(range.start).cast::<K>(), range.len()) }
        };
        let keys_to = |columns: Columns, range: Range<usize>| {
            // SAFETY: each use below is of one worker's stripe of the output or the blocks.
            unsafe {
                slice::from_raw_parts_mut(columns.keys.at(range.start).cast::<K>(), range.len())
            }
        };
        // SAFETY: a leaf's two arrays have a word for each slot, and are idle until the rest are
        // sorted. Each worker uses its own counts, and the leader reads them all afterwards.
        let counts_of = |worker| unsafe {
            slice::from_raw_parts_mut(workspace.leaf_space(worker).words.cast::<u32>(), slots)
        };
        let leader = team.workers().start;
        // SAFETY: likewise, and a word is as wide as a key.
        let mut table = Table(unsafe {
            slice::from_raw_parts_mut(workspace.leaf_space(leader).spare.cast::<K>(), slots)
        });

        // Counting pays from about a third of the keys. The other workers wait for the samples.
        let (first, all) =
            (FIRST_SAMPLES.min(slots), (len / 64 / team.len()).clamp(slots / 2, 4 * slots));
        if table.elect(keys_of(input, 0..len), first, counts_of(leader)) < first / 64
            || table.elect(keys_of(input, 0..len), all, counts_of(leader)) < all / 6
        {
            return false;
        }
        let dominant = table.dominant(counts_of(leader));
        table.drop_strays(counts_of(leader));

        // SAFETY: a worker's listings are idle too, and hold a word.
        let kept_by = |worker| unsafe {
            AtomicUsize::from_ptr(workspace.split_space(worker).listings.cast())
        };
        team.for_each_stripe(0..len, &|worker, stripe| {
            let rest = keys_to(workspace.blocks, stripe.clone());
            let kept = self.keys.simd.vectorize(
                #[inline(always)]
                || table.sift(dominant, keys_of(input, stripe), counts_of(worker), rest),
            );
            kept_by(worker).store(kept, Relaxed);
        });
        let kept_before = |end| (leader..end).map(|worker| kept_by(worker).load(Relaxed)).sum();
        team.for_each_stripe(0..len, &|worker, stripe| {
            let place = kept_before(worker)..kept_before(worker + 1);
            let rest = keys_of(workspace.blocks, stripe.start..stripe.start + place.len());
            keys_to(self.output, place).copy_from_slice(rest);
        });
        let others: usize = kept_before(team.workers().end);

        // SAFETY: nothing else uses this part of the workspace, which has one for each slot.
        let common = unsafe { slice::from_raw_parts_mut(workspace.common_keys(), slots) };
        let mut found = 0;
        for (slot, key) in table.0.iter().enumerate() {
            let count = team.workers().map(|worker| counts_of(worker)[slot] as usize).sum();
            common[found] = CommonKey {
                bits: key.to_u64(),
                count,
                counted_before: 0,
                others_before: others.into(),
            };
            found += usize::from(count > 0);
        }
        let (common, image) = (&mut common[..found], self.keys.to_image::<K>());
        common.sort_unstable_by_key(|key| image(K::narrow(key.bits)));
        let mut counted = 0;
        for key in common.iter_mut() {
            (key.counted_before, counted) = (counted, counted + key.count);
        }

        // SAFETY: the rest lie at the start of the output, and the table is no longer needed.
        unsafe {
            if others > workspace.shape.leaf_len {
                self.sort(team, self.output, 0..others, 0);
            } else if others > 0 {
                let space = workspace.leaf_space(leader);
                leaf::sort(self.keys, space, self.output, self.output, others, &mut |_| {});
            }
        }
        team.for_each_stripe(0..others, &|_, stripe| {
            let to = keys_to(workspace.blocks, stripe.clone());
            set_aside(common, keys_of(self.output, 0..others), stripe.start, to, &image);
        });
        let rest = keys_of(workspace.blocks, 0..others);
        team.for_each_stripe(0..len, &|_, stripe| {
            interleave(common, rest, stripe.start, keys_to(self.output, stripe));
        });
        true
    }
}

/// Copies the sorted `rest` from `start` on. While each piece is in the cache, it finds the places of
/// the counted keys that fall there.
fn set_aside<K: Unsigned>(
    common: &[CommonKey],
    rest: &[K],
    start: usize,
    to: &mut [K],
    image: &impl Fn(K) -> K,
) {
    const PIECE: usize = 2048;
    let goes_before = |key: &CommonKey, other: &K| image(K::narrow(key.bits)) < image(*other);
    let is_placed =
        |key: &CommonKey| rest[..start].last().is_some_and(|last| goes_before(key, last));
    let mut common = common[common.partition_point(is_placed)..].iter().peekable();
    for (to, start) in to.chunks_mut(PIECE).zip((start..).step_by(PIECE)) {
        to.copy_from_slice(&rest[start..][..to.len()]);
        while let Some(key) = common.next_if(|key| goes_before(key, &to[to.len() - 1])) {
            let within = to.partition_point(|other| !goes_before(key, other));
            key.others_before.store(start + within, Relaxed);
        }
    }
}

/// Writes the sorted keys from the place `start` on.
fn interleave<K: Unsigned>(common: &[CommonKey], rest: &[K], start: usize, output: &mut [K]) {
    let end = start + output.len();
    let first = common.partition_point(|key| key.place().end <= start);
    let mut counted = common[..first].last().map_or(0, |key| key.counted_before + key.count);
    let mut place = start;
    for key in common[first..].iter().map(Some).chain([None]) {
        let run = key.map_or(end..end, CommonKey::place);
        let run = run.start.clamp(place, end)..run.end.min(end);
        if place < run.start {
            output[place - start..run.start - start]
                .copy_from_slice(&rest[place - counted..run.start - counted]);
        }
        let Some(key) = key.filter(|_| run.start < end) else { return };
        output[run.start - start..run.end - start].fill(K::narrow(key.bits));
        (place, counted) = (run.end, counted + key.count);
    }
}
