//! The CPU's merge sort. Each worker sorts pieces depth first, which keeps most merges in its
//! cache; then all share each remaining merge, cut into equal parts.
//!
//! Items go back and forth between the array and scratch memory, so the source of a merge stays
//! whole. A merge that finds the comparison inconsistent can therefore copy it as it is.

use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;
use smallvec::SmallVec;

use crate::backend::cpu::{Cpu, SharedPtr, Team};
use crate::base::Result;
use crate::parts::merge_path::taken_from_left;

/// The least work that repays waking a thread.
const WORKER_ITEMS: usize = 4096;
const LEAF_ITEMS: usize = 8;

/// Keys and their values, which need no alignment. The unsafe methods need indices in bounds.
#[derive(Clone, Copy)]
pub(super) struct Items<K, V> {
    keys: SharedPtr,
    values: SharedPtr,
    types: PhantomData<fn(K, V)>,
}

impl<K: Pod, V: Pod> Items<K, V> {
    pub fn new(keys: *mut u8, values: *mut u8) -> Self {
        // Even values without a size may not be at null.
        let values = if size_of::<V>() == 0 { keys } else { values };
        Self { keys: SharedPtr::new(keys), values: SharedPtr::new(values), types: PhantomData }
    }

    #[inline(always)]
    fn at(self, index: usize) -> (*mut K, *mut V) {
        let (keys, values) = (self.keys.get().cast::<K>(), self.values.get().cast::<V>());
        (keys.wrapping_add(index), values.wrapping_add(index))
    }

    #[inline(always)]
    unsafe fn key(self, index: usize) -> K {
        // SAFETY: the index lies in the keys, which need not be aligned.
        unsafe { self.at(index).0.read_unaligned() }
    }

    #[inline(always)]
    unsafe fn get(self, index: usize) -> (K, V) {
        // SAFETY: the index lies in both arrays, which need not be aligned.
        unsafe { (self.key(index), self.at(index).1.read_unaligned()) }
    }

    #[inline(always)]
    unsafe fn set(self, index: usize, (key, value): (K, V)) {
        // SAFETY: the index lies in both arrays, and its items are this thread's.
        unsafe {
            self.at(index).0.write_unaligned(key);
            self.at(index).1.write_unaligned(value);
        }
    }
}

/// Two sorted runs, and the index at which their merge starts.
#[derive(Clone)]
struct Merge {
    left: Range<usize>,
    right: Range<usize>,
    start: usize,
}

struct Sorter<'a, K, V, F> {
    /// The caller's arrays, then scratch memory of the same length. A *side* is an index here.
    sides: [Items<K, V>; 2],
    less: &'a F,
}

/// # Safety
/// `items` holds `len` items, which nothing else uses meanwhile.
pub(super) unsafe fn sort<K: Pod, V: Pod>(
    cpu: &mut Cpu,
    items: Items<K, V>,
    len: usize,
    less: &(impl Fn(K, K) -> bool + Sync),
) -> Result<()> {
    if len < 2 {
        return Ok(());
    }
    let [keys, values] = cpu.scratch([len * size_of::<K>(), len * size_of::<V>()])?;
    let sides = [items, Items::new(keys.as_mut_ptr(), values.as_mut_ptr())];
    let team = cpu.team(cpu.workers(len / WORKER_ITEMS));
    // SAFETY: the caller's contract, and the scratch memory is this job's alone.
    unsafe { Sorter { sides, less }.sort_together(team, len) };
    Ok(())
}

/// The methods need their ranges to lie within both sides, and to be this thread's alone.
impl<K: Pod, V: Pod, F: Fn(K, K) -> bool + Sync> Sorter<'_, K, V, F> {
    unsafe fn sort_together(&self, team: Team, len: usize) {
        // Several pieces for each worker even out their loads.
        let pieces = if team.len() == 1 { 1 } else { (4 * team.len()).next_power_of_two() };
        let piece_len = len.div_ceil(pieces);
        let start = |piece: usize| len.min(piece * piece_len);
        let mut side = pieces.ilog2() as usize % 2;
        // SAFETY: the pieces lie apart.
        team.for_each(pieces, &|_, piece| unsafe {
            self.sort(start(piece)..start(piece + 1), side)
        });

        for run_pieces in (0..pieces.ilog2()).map(|level| 1 << level) {
            let mut parts = SmallVec::<[Merge; 64]>::new();
            for first in (0..pieces).step_by(2 * run_pieces) {
                let [begin, middle, end] = [0, 1, 2].map(|runs| start(first + runs * run_pieces));
                let mut rest = Merge { left: begin..middle, right: middle..end, start: begin };
                while rest.start < end {
                    let count = piece_len.min(end - rest.start);
                    // SAFETY: no worker is running.
                    parts.push(unsafe { self.cut(side, &mut rest, count) });
                }
            }
            // SAFETY: the parts read one side, and write separate ranges of the other.
            team.for_each(parts.len(), &|_, part| unsafe { self.merge(side, parts[part].clone()) });
            side ^= 1;
        }
    }

    /// Takes the first `count` items off a merge. Cuts that are made one after another cannot
    /// cross, whatever the comparison says.
    unsafe fn cut(&self, side: usize, rest: &mut Merge, count: usize) -> Merge {
        let (from, left, right) = (self.sides[side], rest.left.start, rest.right.start);
        // SAFETY: the search gives only indices that lie in the runs.
        let low = taken_from_left([rest.left.len(), rest.right.len()], count, |a, b| unsafe {
            (self.less)(from.key(right + b), from.key(left + a))
        });
        let start = rest.start;
        (rest.left.start, rest.right.start) = (left + low, right + count - low);
        rest.start += count;
        Merge { left: left..rest.left.start, right: right..rest.right.start, start }
    }

    /// Sorts a range of the caller's arrays into the same range of `side`.
    unsafe fn sort(&self, range: Range<usize>, side: usize) {
        let Range { start, end } = range;
        // SAFETY: all of this stays within `range`.
        unsafe {
            if range.len() == LEAF_ITEMS {
                // With a constant length, the loops unroll and the items stay in registers.
                self.sort_leaf(start, LEAF_ITEMS, side);
            } else if range.len() < LEAF_ITEMS {
                self.sort_leaf(start, range.len(), side);
            } else {
                let middle = start + (range.len() / 2).next_multiple_of(LEAF_ITEMS);
                self.sort(start..middle, side ^ 1);
                self.sort(middle..end, side ^ 1);
                self.merge(side ^ 1, Merge { left: start..middle, right: middle..end, start });
            }
        }
    }

    #[inline(always)]
    unsafe fn sort_leaf(&self, start: usize, len: usize, side: usize) {
        let ([from, to], less) = ([0, side].map(|side| self.sides[side]), self.less);
        let mut items = [(K::zeroed(), V::zeroed()); LEAF_ITEMS];
        // SAFETY: the caller's contract, and `order` holds indices of the leaf.
        unsafe {
            if size_of::<(K, V)>() <= size_of::<u64>() {
                (0..len).for_each(|index| items[index] = from.get(start + index));
                transpose(&mut items[..len], |a, b| less(a.0, b.0));
            } else {
                // Items that fit no register are slow to exchange.
                let mut order: [usize; LEAF_ITEMS] = std::array::from_fn(|index| start + index);
                transpose(&mut order[..len], |a, b| less(from.key(a), from.key(b)));
                (0..len).for_each(|index| items[index] = from.get(order[index]));
            }
            (0..len).for_each(|index| to.set(start + index, items[index]));
        }
    }

    /// Merges from `side` into the other, without branches and from both ends at once, so that two
    /// chains of loads and comparisons overlap.
    #[inline]
    unsafe fn merge(&self, side: usize, Merge { mut left, mut right, mut start }: Merge) {
        let (from, to, less) = (self.sides[side], self.sides[side ^ 1], self.less);
        // SAFETY: each end takes no more steps in a round than the shorter run has items.
        unsafe {
            loop {
                let steps = left.len().min(right.len());
                if steps == 0 || !less(from.key(right.start), from.key(left.end - 1)) {
                    break;
                }
                let last = start + left.len() + right.len() - 1;
                let (mut lefts, mut rights) = (left.clone(), right.clone());
                for step in 0..steps {
                    let (a, b) = (lefts.start, rights.start);
                    let takes_right = less(from.key(b), from.key(a));
                    to.set(start + step, from.get(select_unpredictable(takes_right, b, a)));
                    rights.start += usize::from(takes_right);
                    lefts.start += usize::from(!takes_right);

                    let (a, b) = (lefts.end - 1, rights.end - 1);
                    let takes_left = less(from.key(b), from.key(a));
                    to.set(last - step, from.get(select_unpredictable(takes_left, a, b)));
                    lefts.end -= usize::from(takes_left);
                    rights.end -= usize::from(!takes_left);
                }
                // Only an inconsistent comparison lets both ends take the same item.
                if lefts.start > lefts.end || rights.start > rights.end {
                    break;
                }
                (left, right, start) = (lefts, rights, start + steps);
            }
            for run in [left, right].into_iter().filter(|run| !run.is_empty()) {
                let (source, target, len) = (from.at(run.start), to.at(start), run.len());
                target.0.cast::<u8>().copy_from(source.0.cast(), len * size_of::<K>());
                target.1.cast::<u8>().copy_from(source.1.cast(), len * size_of::<V>());
                start += len;
            }
        }
    }
}

/// Odd-even transposition, which is stable because it exchanges only neighbours.
#[inline(always)]
fn transpose<T: Copy>(items: &mut [T], less: impl Fn(T, T) -> bool) {
    for _ in 0..items.len().div_ceil(2) {
        for first in [0, 1] {
            for pair in items[first..].chunks_exact_mut(2) {
                let (a, b) = (pair[0], pair[1]);
                let swaps = less(b, a);
                pair[0] = select_unpredictable(swaps, b, a);
                pair[1] = select_unpredictable(swaps, a, b);
            }
        }
    }
}
