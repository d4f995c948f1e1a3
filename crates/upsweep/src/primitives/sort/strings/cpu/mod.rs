//! The CPU's string sort. All workers take on a large group together; one worker finishes a smaller
//! group, depth first, while its strings are in the cache.

mod text;

use std::ops::Range;
use std::slice;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use self::text::{KEY_BYTES, Text, goes_on};
use super::job::{StringSort, key_plan};
use crate::backend::cpu::{Cpu, Team, fallible};
use crate::base::element::write_index;
use crate::base::order::Order;
use crate::base::{Result, lock};
use crate::parts::segments::BAD_OFFSETS;
use crate::primitives::sort::cpu::RangeSorter;

/// Groups up to this size are sorted by insertion.
const TINY_GROUP: usize = 24;
/// Groups up to this size do not repay waking the other workers.
const LONE_GROUP: usize = 1 << 14;
const PARTS_PER_WORKER: usize = 32;
/// How many strings ahead to fetch bytes. Their offsets are fetched twice as far ahead.
const LOOKAHEAD: usize = 16;

pub(super) fn sort<O: Copy + Sync + Into<u64>>(
    cpu: &mut Cpu,
    job: &StringSort,
    bytes: &[u8],
    offsets: &[O],
    indices: &mut [u8],
) -> Result<()> {
    let (count, terminator) = (job.count, job.terminator);
    let offset_count = count + usize::from(terminator.is_none());
    let text =
        Text { bytes: &bytes[..job.byte_count], offsets: &offsets[..offset_count], terminator };
    let valid = AtomicBool::new(true);
    cpu.team(cpu.workers(count / LONE_GROUP)).for_each_stripe(0..offset_count, &|_, mut stripe| {
        valid.fetch_and(stripe.all(|index| text.is_valid(index)), Relaxed);
    });
    if !valid.into_inner() {
        return Err(BAD_OFFSETS.into());
    }
    if count == 0 {
        return Ok(());
    }

    let pairs = RangeSorter::new(cpu, &key_plan(job.order)?, count)?;
    let team = cpu.team(pairs.workers());
    let sorter =
        Sorter { text, pairs, flip: if job.order == Order::Ascending { 0 } else { u64::MAX } };
    // SAFETY: stripes do not overlap, and each step ends before the next begins.
    unsafe {
        team.for_each_stripe(0..count, &|_, stripe| {
            sorter
                .items(stripe.clone())
                .1
                .iter_mut()
                .zip(stripe)
                .for_each(|(to, string)| *to = string as u32);
        });
        sorter.sort_together(team, count)?;
        team.fill_stripes(count, [(indices, job.index_bytes)], |stripe, [indices]| {
            for (place, &string) in sorter.items(stripe).1.iter().enumerate() {
                write_index(indices, job.index_bytes, place, string as usize);
            }
        });
    }
    Ok(())
}

/// Places in the order, whose strings agree in their first `depth` bytes.
#[derive(Clone)]
struct Group {
    places: Range<usize>,
    depth: usize,
}

/// Places that are sorted by their keys, whose ties are yet to be broken from `depth` on.
struct Ties {
    places: Range<usize>,
    depth: usize,
    /// Where prefetching goes on.
    fetched: usize,
}

/// Each unsafe method needs its places, and the spaces of its workers, to itself.
struct Sorter<'a, O> {
    text: Text<'a, O>,
    /// A key and a string's number for each place.
    pairs: RangeSorter,
    /// Makes the keys of a descending sort ascend.
    flip: u64,
}

impl<'a, O: Copy + Sync + Into<u64>> Sorter<'a, O> {
    #[inline]
    unsafe fn items(&self, places: Range<usize>) -> (&'a mut [u64], &'a mut [u32]) {
        let ([keys, strings], len) = (self.pairs.at(places.start), places.len());
        // SAFETY: the places are the caller's, in aligned and initialised scratch memory.
        unsafe {
            (
                slice::from_raw_parts_mut(keys.cast(), len),
                slice::from_raw_parts_mut(strings.cast(), len),
            )
        }
    }

    unsafe fn sort_together(&self, team: Team, count: usize) -> Result<()> {
        let outcome = Mutex::new(Ok(()));
        let most_alone = LONE_GROUP.max(count / (4 * team.len()));
        let large = Mutex::new(vec![Group { places: 0..count, depth: 0 }]);
        let take = || lock(&large).pop();
        while let Some(group) = take() {
            // SAFETY: the parts do not overlap, and are cut before any worker changes a key.
            unsafe {
                let Ties { places, depth, .. } = self.sort_by_keys(team, group);
                let parts = self.cut_between_ties(places, team.len() * PARTS_PER_WORKER);
                team.for_each(parts.len(), &|worker, part| {
                    let places = parts[part].clone();
                    // A stack on the heap, because groups can nest as deep as strings are long.
                    let mut stack = vec![Ties { fetched: places.start, places, depth }];
                    while let Some(ties) = stack.last_mut() {
                        match self.next_group(ties) {
                            None => drop(stack.pop()),
                            Some(group) if group.places.len() > most_alone => {
                                lock(&large).push(group)
                            }
                            Some(group) => {
                                let ties = self.sort_by_keys(Team::alone(worker), group);
                                if let Err(error) = fallible::push(&mut stack, ties) {
                                    return *lock(&outcome) = Err(error);
                                }
                            }
                        }
                    }
                });
            }
        }
        lock(&outcome).clone()
    }

    /// About `count` parts of sorted places, which keep equal keys together.
    unsafe fn cut_between_ties(&self, mut places: Range<usize>, count: usize) -> Vec<Range<usize>> {
        let least_len = places.len().div_ceil(count).max(4 * LOOKAHEAD);
        let mut parts = Vec::new();
        while !places.is_empty() {
            // SAFETY: the places are the caller's.
            let (keys, _) = unsafe { self.items(places.clone()) };
            let last = keys[least_len.min(keys.len()) - 1] ^ self.flip;
            let end = places.start + keys.partition_point(|key| key ^ self.flip <= last);
            parts.push(places.start..end);
            places.start = end;
        }
        parts
    }

    /// Takes the next strings from `ties` whose keys are equal, and which go on.
    #[inline]
    unsafe fn next_group(&self, ties: &mut Ties) -> Option<Group> {
        let first = ties.places.start;
        // SAFETY: the places are the caller's.
        let (keys, strings) = unsafe { self.items(ties.places.clone()) };
        let start = keys.windows(2).position(|pair| pair[0] == pair[1] && goes_on(pair[0]))?;
        let end = start + keys[start..].iter().take_while(|&&key| key == keys[start]).count();

        // Most groups are too small to hide their own cache misses, so those before them do it.
        let ahead = ties.fetched.max(first + end) - first..(end + LOOKAHEAD).min(keys.len());
        for index in ahead.clone() {
            strings.get(index + LOOKAHEAD).inspect(|&&string| self.text.prefetch_offset(string));
            if keys[index - 1] == keys[index] || keys.get(index + 1) == Some(&keys[index]) {
                self.text.prefetch_bytes(strings[index], ties.depth);
            }
        }
        (ties.places.start, ties.fetched) = (first + end, first + ahead.end);
        Some(Group { places: first + start..first + end, depth: ties.depth })
    }

    /// Sorts a group by the first key in which its strings differ or end.
    unsafe fn sort_by_keys(&self, team: Team, Group { places, mut depth }: Group) -> Ties {
        // SAFETY: the places are the caller's, and stripes do not overlap.
        unsafe {
            loop {
                if team.len() == 1 {
                    self.fill_keys(places.clone(), depth);
                } else {
                    team.for_each_stripe(places.clone(), &|_, stripe| {
                        self.fill_keys(stripe, depth)
                    });
                }
                depth += KEY_BYTES;
                let (keys, _) = self.items(places.clone());
                if keys.iter().any(|&key| key != keys[0]) {
                    break;
                }
                if keys.len() == 1 || !goes_on(keys[0]) {
                    return Ties { places: places.end..places.end, depth, fetched: places.end };
                }
                depth = self.skip_shared(team, places.clone(), depth);
            }
            if places.len() <= TINY_GROUP {
                self.insertion_sort(places.clone());
            } else {
                self.pairs.sort(team, places.clone());
            }
        }
        Ties { fetched: places.start, places, depth }
    }

    #[inline]
    unsafe fn fill_keys(&self, places: Range<usize>, depth: usize) {
        // SAFETY: the places are the caller's.
        let (keys, strings) = unsafe { self.items(places) };
        for (index, (key, &string)) in keys.iter_mut().zip(&*strings).enumerate() {
            if let Some(&far) = strings.get(index + 2 * LOOKAHEAD) {
                self.text.prefetch_offset(far);
            }
            if let Some(&near) = strings.get(index + LOOKAHEAD) {
                self.text.prefetch_bytes(near, depth);
            }
            *key = self.text.key(string, depth);
        }
    }

    /// The depth at which the strings first differ or end. The reach doubles, so that no string is
    /// read much further than all of them agree.
    unsafe fn skip_shared(&self, team: Team, places: Range<usize>, mut depth: usize) -> usize {
        // SAFETY: the places are the caller's.
        let strings = &*unsafe { self.items(places) }.1;
        let mut reach = 32;
        loop {
            let least = AtomicUsize::new(reach);
            team.for_each_stripe(1..strings.len(), &|_, stripe| {
                let shorten = |most, &string| self.text.shared([strings[0], string], depth, most);
                least.fetch_min(strings[stripe].iter().fold(reach, shorten), Relaxed);
            });
            let shared = least.into_inner();
            depth += shared;
            if shared < reach {
                return depth;
            }
            reach *= 2;
        }
    }

    #[inline]
    unsafe fn insertion_sort(&self, places: Range<usize>) {
        // SAFETY: the places are the caller's.
        let (keys, strings) = unsafe { self.items(places) };
        for next in 1..keys.len() {
            let (key, string, mut hole) = (keys[next], strings[next], next);
            while hole > 0 && keys[hole - 1] ^ self.flip > key ^ self.flip {
                (keys[hole], strings[hole]) = (keys[hole - 1], strings[hole - 1]);
                hole -= 1;
            }
            (keys[hole], strings[hole]) = (key, string);
        }
    }
}
