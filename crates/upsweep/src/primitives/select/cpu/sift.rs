//! The read of the keys, which lists the entries within each bracket and counts those below.

use std::ops::Range;
use std::sync::Mutex;

use arrayvec::ArrayVec;
use bytemuck::Zeroable;

use super::entry::{Entry, Key};
use crate::backend::cpu::{Simd, Team, prefetch_range};
use crate::base::key_map::KeyMap;
use crate::base::lock;
use crate::primitives::select::targets::MOST_TARGETS;

/// The keys that one mask stands for.
const RUN: usize = 32;
/// The keys that stay in the L1 cache while each bracket has its turn.
const CHUNK: usize = 2048;
/// The entries that a worker gathers for a list before it takes the lock.
const GATHERED: usize = 256;
/// The hardware's prefetcher stops at the end of each page.
const AHEAD_BYTES: usize = 4096;

/// The entries from `low` to `high`, both included, and what the read has found.
pub(super) struct Bracket<'a, E> {
    low: E,
    high: E,
    pub found: Mutex<Found<'a, E>>,
}

pub(super) struct Found<'a, E> {
    pub list: &'a mut [E],
    kept: usize,
    below: usize,
}

impl<'a, E: Entry> Bracket<'a, E> {
    pub fn new(low: E, high: E, list: &'a mut [E]) -> Self {
        Self { low, high, found: Mutex::new(Found { list, kept: 0, below: 0 }) }
    }
}

impl<E: Entry> Found<'_, E> {
    fn add(&mut self, entries: &[E]) {
        if let Some(places) = self.list.get_mut(self.kept..self.kept + entries.len()) {
            places.copy_from_slice(entries);
        }
        self.kept += entries.len();
    }

    /// The list and the rank of its least entry, if it has all of `ranks`.
    pub fn holding(&mut self, ranks: Range<usize>) -> Option<(&mut [E], usize)> {
        let has_them = self.below <= ranks.start && ranks.end <= self.below + self.kept;
        Some((self.list.get_mut(..self.kept).filter(|_| has_them)?, self.below))
    }
}

/// What a worker has found for one bracket, and not yet handed over.
struct Gathered<E> {
    entries: [E; GATHERED + RUN],
    len: usize,
    below: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Sieve<'a, K> {
    pub simd: Simd,
    pub map: KeyMap,
    pub keys: &'a [K],
    /// Greater images are those of NaNs.
    pub last_number: u64,
}

impl<K: Key> Sieve<'_, K> {
    /// Fills the brackets' lists, and gives the number of NaNs.
    pub fn sift(&self, team: Team, brackets: &[Bracket<K::Entry>]) -> usize {
        let nans = Mutex::new(0);
        team.for_each_stripe(0..self.keys.len(), &|_, stripe| {
            let nothing = || Gathered { entries: [Zeroable::zeroed(); _], len: 0, below: 0 };
            let mut gathered: ArrayVec<_, MOST_TARGETS> =
                brackets.iter().map(|_| nothing()).collect();
            let mut own_nans = 0;
            for start in stripe.clone().step_by(CHUNK) {
                let chunk = start..stripe.end.min(start + CHUNK);
                for (bracket, gathered) in brackets.iter().zip(&mut gathered) {
                    self.sift_chunk(chunk.clone(), bracket, gathered);
                }
                own_nans += self.count_nans(chunk);
            }
            for (bracket, gathered) in brackets.iter().zip(&gathered) {
                let mut found = lock(&bracket.found);
                found.add(&gathered.entries[..gathered.len]);
                found.below += gathered.below;
            }
            *lock(&nans) += own_nans;
        });
        *lock(&nans)
    }

    fn count_nans(&self, chunk: Range<usize>) -> usize {
        if self.last_number == u64::MAX {
            return 0;
        }
        // The last number's image is twice the magnitude of infinity.
        let infinity = K::from_low_bits(self.last_number / 2);
        let (keys, all_but_sign) = (&self.keys[chunk], u64::MAX >> (65 - 8 * size_of::<K>()));
        self.simd.vectorize(
            #[inline(always)]
            move || {
                let is_nan = |&key: &K| K::from_low_bits(key.into() & all_but_sign) > infinity;
                let add = |sum: K, key| K::from_low_bits(sum.into() + u64::from(is_nan(key)));
                keys.iter().fold(K::zeroed(), add).into() as usize
            },
        )
    }

    /// A key with the image of an end of the bracket is inside or outside by its index. So between
    /// the ends' indices, the images alone decide.
    fn sift_chunk(
        &self,
        Range { mut start, end }: Range<usize>,
        bracket: &Bracket<K::Entry>,
        gathered: &mut Gathered<K::Entry>,
    ) {
        let greatest: u64 = K::from_low_bits(u64::MAX).into();
        let (low, high) = (bracket.low, bracket.high);
        while start < end {
            let cuts = [low.index(), high.index() + 1].into_iter();
            let part = start..cuts.filter(|&cut| cut > start).fold(end, usize::min);
            let least = low.image().checked_add((start < low.index()).into());
            let most = high.image().min(greatest).checked_sub((start > high.index()).into());
            start = part.end;
            let Some(least) = least.filter(|&least| least <= greatest) else {
                gathered.below += part.len();
                continue;
            };
            // An empty range of images keeps none.
            let (least, most) = match most {
                Some(most) => (least, most),
                None if least == 0 => continue,
                None => (least, 0),
            };
            let images = [least, most].map(K::from_low_bits);
            match least {
                0 => self.sift_part::<false>(part, images, bracket, gathered),
                _ => self.sift_part::<true>(part, images, bracket, gathered),
            }
        }
    }

    fn sift_part<const HAS_BELOW: bool>(
        &self,
        part: Range<usize>,
        [least, most]: [K; 2],
        bracket: &Bracket<K::Entry>,
        gathered: &mut Gathered<K::Entry>,
    ) {
        let (map, keys) = (self.map, &self.keys[part.clone()]);
        let (runs, rest) = keys.as_chunks::<RUN>();
        // All masks are made first, since the branches of gathering would hold up the vectors.
        let mut masks = [0u32; CHUNK / RUN + 1];
        gathered.below += self.simd.vectorize(
            #[inline(always)]
            || {
                let mut below = 0;
                for (mask, run) in masks.iter_mut().zip(runs) {
                    let ahead = run.as_ptr().cast::<u8>().wrapping_add(AHEAD_BYTES);
                    prefetch_range(ahead, size_of_val(run));
                    *mask = classify::<K, HAS_BELOW>(&map, run, [least, most], &mut below);
                }
                masks[runs.len()] = classify::<K, HAS_BELOW>(&map, rest, [least, most], &mut below);
                below as usize
            },
        );
        for (run, &mask) in masks[..=runs.len()].iter().enumerate() {
            let mut left = mask;
            while left != 0 {
                let place = run * RUN + left.trailing_zeros() as usize;
                gathered.entries[gathered.len] = keys[place].entry(&map, part.start + place);
                gathered.len += 1;
                left &= left - 1;
            }
            if gathered.len >= GATHERED {
                lock(&bracket.found).add(&gathered.entries[..std::mem::take(&mut gathered.len)]);
            }
        }
    }
}

/// Gives a bit for each key whose image lies from `least` to `most`, and counts those below.
#[inline(always)]
fn classify<K: Key, const HAS_BELOW: bool>(
    map: &KeyMap,
    run: &[K],
    [least, most]: [K; 2],
    below: &mut u32,
) -> u32 {
    let (mut under, mut up_to) = (0u32, 0u32);
    for (bit, &key) in run.iter().enumerate() {
        let image = map.image(key);
        under |= u32::from(HAS_BELOW && image < least) << bit;
        up_to |= u32::from(image <= most) << bit;
    }
    *below += under.count_ones();
    up_to & !under
}
