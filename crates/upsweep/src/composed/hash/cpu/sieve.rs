//! Drops repeats of recent keys before a split. All repeats of a key would land in one part, which
//! one thread fills.

use crate::composed::hash::layout::Word;

/// Few enough for the L1 cache.
const SLOTS: usize = 4096;
/// While it drops less than this fraction of a batch, the sieve tries only one batch in as many.
const WORTHWHILE: usize = 16;

/// What it drops depends only on the hashes so far, so two passes over them agree.
pub(super) struct Sieve<K> {
    recent: [K; SLOTS],
    batches_to_skip: usize,
}

impl<K: Word> Sieve<K> {
    pub fn new() -> Self {
        // Each slot starts with a hash that belongs in another.
        let mut recent = [K::zeroed(); SLOTS];
        recent[0] = K::EMPTY;
        Self { recent, batches_to_skip: 0 }
    }

    /// Calls `step(index, hash)` for each of the next batch, except for some that have come before.
    #[inline(always)]
    pub fn for_each(&mut self, hashes: &[K], mut step: impl FnMut(usize, K)) {
        let numbered = hashes.iter().copied().enumerate();
        if self.batches_to_skip > 0 {
            self.batches_to_skip -= 1;
            return numbered.for_each(|(index, hash)| step(index, hash));
        }
        let mut dropped = 0;
        for (index, hash) in numbered {
            match std::mem::replace(&mut self.recent[hash.scaled_to(SLOTS)], hash) == hash {
                true => dropped += 1,
                false => step(index, hash),
            }
        }
        self.batches_to_skip = if dropped * WORTHWHILE < hashes.len() { WORTHWHILE - 1 } else { 0 };
    }
}
