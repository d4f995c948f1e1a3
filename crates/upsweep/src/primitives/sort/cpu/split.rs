//! Splits a range of the array into buckets that fit the cache, and sorts each.
//!
//! Workers first deal a stripe each, then take buckets in turn. A bucket too large for a leaf is
//! only collected into its place in the output, to be split again once the blocks are free.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::classifier::Classifier;
use super::columns::Columns;
use super::keys::{Bounds, Keys};
use super::leaf;
use super::stripe::{BLOCK, Stripe};
use super::workspace::{MAX_BUCKETS, Workspace};
use crate::backend::cpu::Team;
use crate::base::element::with_word;

/// Splits deeper than this use the exact range of the keys instead of a sample. Each then
/// divides that range by its number of buckets, so no input can keep the recursion going.
const SAMPLED_DEPTH: u32 = 2;

/// Keys checked for order at a time: unsorted input shows itself in the first few.
const ORDER_CHECK_LEN: usize = 2048;

/// A sort in progress.
pub(super) struct Sorter {
    pub keys: Keys,
    pub workspace: Workspace,
    pub output: Columns,
}

impl Sorter {
    /// Sorts `input[range]`, which is longer than a leaf, into `output[range]`.
    ///
    /// # Safety
    /// Both are valid over `range`, and each column of `input` is `output`'s or apart from it.
    /// Nothing else uses that range or the spaces of `team`'s workers.
    pub unsafe fn sort(&self, team: Team, input: Columns, range: Range<usize>, depth: u32) {
        // SAFETY: both steps need just what this function does.
        unsafe {
            if !self.copy_if_sorted(team, input, range.clone()) {
                self.split(team, input, range, depth);
            }
        }
    }

    /// [`sort`](Self::sort) of all the items that the workspace was made for.
    ///
    /// # Safety
    /// As for that.
    pub unsafe fn sort_whole(&self, team: Team, input: Columns) {
        let shape = &self.workspace.shape;
        // SAFETY: the range is the caller's whole array, and `K` has the keys' width.
        unsafe {
            let is_done = self.copy_if_sorted(team, input, 0..shape.len)
                || shape.common_slots() > 0
                    && with_word!(self.keys.size, K => self.sort_by_counting::<K>(team, input));
            if !is_done {
                self.split(team, input, 0..shape.len, 0);
            }
        }
    }

    unsafe fn copy_if_sorted(&self, team: Team, input: Columns, range: Range<usize>) -> bool {
        // SAFETY: both arrays are valid over `range`, and stripes do not overlap.
        unsafe {
            let is_sorted = self.is_sorted(team, input, range.clone());
            if is_sorted {
                team.for_each_stripe(range, &|_, stripe| {
                    input.skip(stripe.start).copy_to(self.output.skip(stripe.start), stripe.len());
                });
            }
            is_sorted
        }
    }

    unsafe fn split(&self, team: Team, input: Columns, range: Range<usize>, depth: u32) {
        let shape = &self.workspace.shape;
        // SAFETY: as for `sort`. Stripes and buckets are disjoint parts of `range`, each worker has
        // its own space, and every step ends before the next begins.
        unsafe {
            let buckets = shape.buckets(range.len());
            let classifier = self.classifier(team, input, range.clone(), depth);
            team.for_each_stripe(range.clone(), &|worker, stripe| {
                let worker = Stripe::of(&self.workspace, worker);
                worker.deal(self.keys.simd, &classifier, buckets, input, stripe);
            });

            let mut starts = [0; MAX_BUCKETS + 1];
            for stripe in team.workers().map(|worker| Stripe::of(&self.workspace, worker)) {
                (0..buckets).for_each(|bucket| starts[bucket + 1] += stripe.len(bucket));
            }
            starts[0] = range.start;
            (0..buckets).for_each(|bucket| starts[bucket + 1] += starts[bucket]);
            let place = |bucket: usize| starts[bucket]..starts[bucket + 1];

            // More than half of one worker's share would hold up the rest, so all take part.
            let oversized = |bucket: usize| place(bucket).len() > shape.leaf_len;
            let shared = |bucket: usize| place(bucket).len() > range.len() / (2 * team.len());
            let shared = |bucket: usize| oversized(bucket) && shared(bucket);
            team.for_each_looking_ahead(buckets, &|worker, bucket, next| {
                if !oversized(bucket) {
                    self.finish(team, worker, bucket, place(bucket), next);
                }
            });
            if !(0..buckets).any(oversized) {
                return;
            }
            team.run(&|worker| {
                for bucket in (0..buckets).filter(|&bucket| oversized(bucket)) {
                    let len = |worker| Stripe::of(&self.workspace, worker).len(bucket);
                    let before: usize = (team.workers().start..worker).map(len).sum();
                    let output = self.output.skip(starts[bucket] + before);
                    Stripe::of(&self.workspace, worker).collect(bucket, output);
                }
            });
            team.for_each(buckets, &|worker, bucket| {
                if oversized(bucket) && !shared(bucket) {
                    self.sort(Team::alone(worker), self.output, place(bucket), depth + 1);
                }
            });
            for bucket in (0..buckets).filter(|&bucket| shared(bucket)) {
                self.sort(team, self.output, place(bucket), depth + 1);
            }
        }
    }

    /// Collects a bucket that fits a leaf from all the stripes, and sorts it into its place.
    /// Memory would be idle during that sort, so bucket `next` is fetched at the same pace.
    unsafe fn finish(
        &self,
        team: Team,
        worker: usize,
        bucket: usize,
        place: Range<usize>,
        next: Option<usize>,
    ) {
        if place.is_empty() {
            return;
        }
        let space = self.workspace.leaf_space(worker);
        let mut len = 0;
        // SAFETY: the stripes hold `place.len()` items for this bucket, which fit `space`.
        unsafe {
            let stripes = || team.workers().map(|worker| Stripe::of(&self.workspace, worker));
            for stripe in stripes() {
                len += stripe.collect(bucket, space.items.skip(len));
            }
            let mut upcoming = next
                .into_iter()
                .flat_map(|next| stripes().flat_map(move |stripe| stripe.blocks(next)));
            let mut sorted = 0;
            let mut progress = |words: usize| {
                let due = (sorted + words) / BLOCK - sorted / BLOCK;
                upcoming.by_ref().take(due).for_each(|block| block.prefetch(BLOCK));
                sorted += words;
            };
            let output = self.output.skip(place.start);
            leaf::sort(self.keys, space, space.items, output, len, &mut progress);
        }
    }

    /// Also finds buckets of equal keys, which no split could make smaller.
    unsafe fn is_sorted(&self, team: Team, input: Columns, range: Range<usize>) -> bool {
        // Each check takes one key more, to cover the seam with the next.
        let check = |start: usize| {
            let len = (ORDER_CHECK_LEN + 1).min(range.end - start);
            // SAFETY: the caller's keys are valid over `range`.
            unsafe { self.keys.are_sorted(input.keys.at(start), len) }
        };
        if !check(range.start) {
            return false;
        }
        let sorted = AtomicBool::new(true);
        team.for_each_stripe(range.clone(), &|_, stripe| {
            if !stripe.step_by(ORDER_CHECK_LEN).all(|start| sorted.load(Relaxed) && check(start)) {
                sorted.store(false, Relaxed);
            }
        });
        sorted.into_inner()
    }

    unsafe fn classifier(
        &self,
        team: Team,
        input: Columns,
        range: Range<usize>,
        depth: u32,
    ) -> Classifier<'_> {
        let (keys, shape, len) = (self.keys, &self.workspace.shape, range.len());
        let (buckets, cells) = (shape.buckets(len), shape.cells(len));
        if depth < SAMPLED_DEPTH {
            let leader = team.workers().start;
            // SAFETY: the leader's spaces are idle, and sized for the longest range. A range
            // longer than a leaf has more keys than samples.
            return unsafe {
                let table = self.workspace.split_space(leader).table(cells);
                let space = self.workspace.leaf_space(leader);
                Classifier::sampled(keys, input.keys.at(range.start), len, buckets, space, table)
            };
        }
        let (min, max) = (AtomicU64::new(u64::MAX), AtomicU64::new(0));
        team.for_each_stripe(range, &|_, stripe| {
            // SAFETY: the caller's keys are valid over `range`.
            let bounds = unsafe { keys.bounds(input.keys.at(stripe.start), stripe.len()) };
            min.fetch_min(bounds.min, Relaxed);
            max.fetch_max(bounds.max, Relaxed);
        });
        let bounds = Bounds { min: min.into_inner(), max: max.into_inner() };
        Classifier::even(keys, bounds, buckets, cells)
    }
}
