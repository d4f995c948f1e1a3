//! How workers share a scan, and read its input from memory once.
//!
//! They take chunks in order. Each totals its chunk and publishes that. A whole turn later, so
//! that it seldom waits, it folds in the totals of the chunks that others took before, and scans its
//! own from the cache while another arrives. Only totals are shared, so no chain of prefixes runs
//! from worker to worker, and since chunks are blocks of the tree, the bits do not depend on who
//! took which.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::backend::cpu::Published;

pub(crate) struct Relay<'a> {
    tickets: AtomicUsize,
    totals: &'a [Published],
}

impl<'a> Relay<'a> {
    pub fn bytes(chunks: usize) -> usize {
        chunks * size_of::<Published>()
    }

    /// `memory` is [`Relay::bytes`] of scratch.
    pub fn new(memory: &'a mut [u8]) -> Self {
        Self { tickets: AtomicUsize::new(0), totals: Published::unset(memory) }
    }

    /// Takes chunks until none is left. Each but the last gets one call of `total`. In their order,
    /// `tree` then sees others' chunks by `skip(tree, chunk, total)`, and this worker's by
    /// `finish(tree, chunk, a chunk to fetch meanwhile)`.
    ///
    /// Only a running worker takes a ticket, and it publishes that chunk's total before it waits
    /// for any, even if a step panics. So every wait ends, however few threads the pool has.
    #[inline]
    pub fn work<T>(
        &self,
        tree: &mut T,
        total: impl Fn(usize) -> u64,
        skip: impl Fn(&mut T, usize, u64),
        finish: impl Fn(&mut T, usize, usize),
    ) {
        let (mut chunk, mut next) = (self.take(|_| (), &total), self.take(|_| (), &total));
        let mut folded = 0;
        while chunk < self.totals.len() {
            for earlier in folded..chunk {
                skip(tree, earlier, self.totals[earlier].wait());
            }
            let arriving = self.take(|arriving| finish(tree, chunk, arriving), &total);
            (folded, chunk, next) = (chunk + 1, next, arriving);
        }
    }

    #[inline]
    fn take(&self, meanwhile: impl FnOnce(usize), total: impl Fn(usize) -> u64) -> usize {
        let chunk = self.tickets.fetch_add(1, Relaxed);
        if chunk + 1 < self.totals.len() {
            self.totals[chunk].set_by(|| {
                meanwhile(chunk);
                total(chunk)
            });
        } else {
            meanwhile(chunk);
        }
        chunk
    }
}
