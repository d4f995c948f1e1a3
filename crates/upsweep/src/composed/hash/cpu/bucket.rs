//! One bucket, whose slots are taken from the first on, in no order of their hashes.

use std::{mem, slice};

use crate::backend::cpu::Simd;
use crate::composed::hash::layout::{Layout, Line, Word};

#[repr(C, align(64))]
pub(super) struct Bucket<K, V, const SLOTS: usize> {
    hashes: [K; SLOTS],
    values: [V; SLOTS],
}

/// A key's hash and its value.
#[derive(Clone, Copy)]
pub(super) struct Pair<K, V> {
    pub hash: K,
    pub value: V,
}

pub(super) enum Insertion<K, V> {
    Placed,
    /// The key was there already.
    Dropped,
    /// The buckets are full, and this pair belongs after them.
    Spilled(Pair<K, V>),
}

#[inline(always)]
pub(super) fn hash_each<K: Word>(simd: Simd, keys: &[K], hashes: &mut [K], seed: u64) {
    simd.vectorize(
        #[inline(always)]
        move || hashes.iter_mut().zip(keys).for_each(|(hash, key)| *hash = key.hash(seed)),
    );
}

impl<K: Word, V: Word, const SLOTS: usize> Bucket<K, V, SLOTS> {
    /// A table's buckets, and the filter that follows them.
    pub fn split_table(layout: Layout, table: &[Line]) -> (&[Self], &[u32]) {
        const { assert!(size_of::<Self>() == size_of::<Line>()) };
        let (lines, filter) = table.split_at(layout.bucket_count());
        // SAFETY: a bucket has the size and alignment of a line, and any words are valid in it.
        let buckets = unsafe { slice::from_raw_parts(lines.as_ptr().cast(), lines.len()) };
        (buckets, &bytemuck::cast_slice(filter)[..layout.homes])
    }

    /// The first slot that holds `hash`. Compilers do not find this use of SSE2 themselves, and
    /// wider vectors gain nothing on one cache line.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn slot_of(&self, hash: K) -> Option<usize> {
        use std::arch::x86_64::*;

        let halves = size_of::<K>() / 4;
        let mut equal = 0;
        // SAFETY: every x86-64 processor has SSE2, and the vectors lie within the bucket, all of
        // whose bytes were initialised when it was cleared.
        unsafe {
            let wanted = match halves {
                1 => _mm_set1_epi32(hash.into() as i32),
                _ => _mm_set1_epi64x(hash.into() as i64),
            };
            for vector in 0..(SLOTS * halves).div_ceil(4) {
                let held = std::ptr::from_ref(self).cast::<__m128i>().add(vector).read();
                let lanes = _mm_movemask_ps(_mm_castsi128_ps(_mm_cmpeq_epi32(held, wanted)));
                equal |= (lanes as u32) << (4 * vector);
            }
        }
        if halves == 2 {
            equal &= equal >> 1 & 0x5555;
        }
        let slot = equal.trailing_zeros() as usize / halves;
        (slot < SLOTS).then_some(slot)
    }

    /// The first slot that holds `hash`.
    #[cfg(not(target_arch = "x86_64"))]
    #[inline(always)]
    fn slot_of(&self, hash: K) -> Option<usize> {
        let equal = (0..SLOTS)
            .fold(0u32, |equal, slot| equal | u32::from(self.hashes[slot] == hash) << slot);
        (equal != 0).then_some(equal.trailing_zeros() as usize)
    }

    #[inline(always)]
    fn greatest(&self) -> K {
        self.hashes.into_iter().fold(K::zeroed(), K::max)
    }

    /// The value of `hash`, which is not the empty one, from its home on.
    #[inline(always)]
    pub fn find(buckets: &[Self], hash: K) -> Option<V> {
        for bucket in buckets {
            let slot = bucket.slot_of(hash);
            // Hits and misses take the same branch here, since they may come in any mix.
            let is_settled = slot.is_some() | (bucket.hashes[SLOTS - 1] == K::EMPTY);
            if is_settled || bucket.greatest() > hash {
                return slot.is_some().then_some(bucket.values[slot.unwrap_or(0)]);
            }
        }
        None
    }

    /// Inserts a pair, whose hash is not the empty one, into the buckets from its home on.
    #[inline(always)]
    pub fn insert(buckets: &mut [Self], mut pair: Pair<K, V>) -> Insertion<K, V> {
        for bucket in buckets {
            if bucket.slot_of(pair.hash).is_some() {
                return Insertion::Dropped;
            }
            if let Some(slot) = bucket.slot_of(K::EMPTY) {
                (bucket.hashes[slot], bucket.values[slot]) = (pair.hash, pair.value);
                return Insertion::Placed;
            }
            // The slot is `None` if the pair itself is the greatest.
            if let Some(slot) = bucket.slot_of(bucket.greatest().max(pair.hash)) {
                mem::swap(&mut bucket.hashes[slot], &mut pair.hash);
                mem::swap(&mut bucket.values[slot], &mut pair.value);
            }
        }
        Insertion::Spilled(pair)
    }
}
