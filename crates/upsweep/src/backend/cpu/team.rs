//! Runs a step on several threads.
//!
//! The calling thread is the first worker, so work begins before any other has woken. Steps are
//! trait objects: this code compiles once, and a call costs nothing beside the step's work.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Helpers;
use super::float_mode::StandardFloats;
use crate::base::lock;

const LEAST_SPARE_STRIPE: usize = 1 << 16;
const MOST_STRIPES_EACH: usize = 16;

/// Some numbered workers. A worker's number says which scratch memory is its own.
#[derive(Clone, Copy)]
pub(crate) struct Team<'a> {
    /// Where all but the first run.
    helpers: Helpers<'a>,
    first: usize,
    len: usize,
}

impl<'a> Team<'a> {
    /// Workers `0..len`.
    pub(super) fn new(helpers: Helpers<'a>, len: usize) -> Self {
        Team { helpers, first: 0, len }
    }

    /// The current thread, as the given worker.
    pub fn alone(worker: usize) -> Self {
        Team { helpers: Helpers::Nobody, first: worker, len: 1 }
    }

    pub fn len(self) -> usize {
        self.len
    }

    pub fn workers(self) -> Range<usize> {
        self.first..self.first + self.len
    }

    /// Calls `step(worker)` once for each worker, and returns when all have.
    ///
    /// A small or busy pool may make the calls one after another, so a step may wait only for
    /// work that another has already begun.
    pub fn run(self, step: &(dyn Fn(usize) + Sync)) {
        match self.helpers {
            Helpers::CurrentPool => rayon::in_place_scope(|scope| self.start(scope, step)),
            Helpers::Of(pool) => pool.in_place_scope(|scope| self.start(scope, step)),
            Helpers::Nobody => self.workers().for_each(step),
        }
    }

    fn start<'s>(self, scope: &rayon::Scope<'s>, step: &'s (dyn Fn(usize) + Sync)) {
        for worker in self.workers().skip(1) {
            scope.spawn(move |_| {
                let _floats = StandardFloats::enter();
                step(worker);
            });
        }
        step(self.first);
    }

    /// Calls `step(worker, task)` for each task below `tasks`, on whichever worker is free.
    pub fn for_each(self, tasks: usize, step: &(dyn Fn(usize, usize) + Sync)) {
        let next = AtomicUsize::new(0);
        self.run(&|worker| {
            let tickets = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            tickets.take_while(|&task| task < tasks).for_each(|task| step(worker, task));
        });
    }

    /// [`for_each`](Self::for_each), whose step also gets the task that its worker will do next,
    /// so that it can prefetch. The last few are not taken ahead, which would unbalance the end.
    pub fn for_each_looking_ahead(
        self,
        tasks: usize,
        step: &(dyn Fn(usize, usize, Option<usize>) + Sync),
    ) {
        let tickets = AtomicUsize::new(0);
        let take = || Some(tickets.fetch_add(1, Relaxed)).filter(|&task| task < tasks);
        self.run(&|worker| {
            let mut next = None;
            while let Some(task) = next.or_else(take) {
                next = if task + 3 * self.len < tasks { take() } else { None };
                step(worker, task, next);
            }
        });
    }

    /// Calls `step` with each of `parts`, on whichever worker is free. This is how workers get
    /// separate pieces of a slice.
    pub fn for_each_part<T>(
        self,
        parts: impl Iterator<Item = T> + Send,
        step: &(dyn Fn(T) + Sync),
    ) {
        if self.len == 1 {
            return parts.for_each(step);
        }
        let parts = Mutex::new(parts);
        self.run(&|_| std::iter::from_fn(|| lock(&parts).next()).for_each(step));
    }

    /// The stripe of `0..len` that is the `rank`th worker's. Stripes differ in length by at most one.
    pub fn stripe(self, len: usize, rank: usize) -> Range<usize> {
        let start = |rank: usize| rank * (len / self.len) + rank.min(len % self.len);
        start(rank)..start(rank + 1)
    }

    /// Cuts `range` into a stripe for each worker, in their order, and calls `step(worker, stripe)`.
    pub fn for_each_stripe(self, range: Range<usize>, step: &(dyn Fn(usize, Range<usize>) + Sync)) {
        self.run(&|worker| {
            let Range { start, end } = self.stripe(range.len(), worker - self.first);
            step(worker, range.start + start..range.start + end)
        });
    }

    /// Calls `step(stripe, its part of each array)` for stripes of `0..len` that are not empty. Each
    /// array comes with the number of its elements that go with one index. A long range has several
    /// stripes for each worker, so that a slow one holds up little.
    pub fn fill_stripes<T: Send, const N: usize>(
        self,
        len: usize,
        mut arrays: [(&mut [T], usize); N],
        step: impl Fn(Range<usize>, [&mut [T]; N]) + Sync,
    ) {
        let count = self.len * (len / self.len / LEAST_SPARE_STRIPE).clamp(1, MOST_STRIPES_EACH);
        let cutter = Self { len: if self.len == 1 { 1 } else { count }, ..self };
        let stripes = (0..cutter.len.min(len)).map(move |rank| {
            let stripe = cutter.stripe(len, rank);
            let parts = arrays.each_mut().map(|(rest, width)| {
                rest.split_off_mut(..stripe.len() * *width).expect("an array spans the stripes")
            });
            (stripe, parts)
        });
        self.for_each_part(stripes, &|(stripe, parts)| step(stripe, parts));
    }
}

/// An address that workers share. Whoever uses it must keep them to separate parts.
#[derive(Clone, Copy)]
pub(crate) struct SharedPtr(*mut u8);

// SAFETY: it is only an address; using it takes `unsafe` code, which answers for races.
unsafe impl Send for SharedPtr {}
// SAFETY: a shared reference gives only a copy of the address.
unsafe impl Sync for SharedPtr {}

impl From<&mut [u8]> for SharedPtr {
    #[inline]
    fn from(bytes: &mut [u8]) -> Self {
        SharedPtr(bytes.as_mut_ptr())
    }
}

impl SharedPtr {
    #[inline]
    pub fn new(address: *const u8) -> Self {
        SharedPtr(address.cast_mut())
    }

    #[inline]
    pub fn get(self) -> *mut u8 {
        self.0
    }
}
