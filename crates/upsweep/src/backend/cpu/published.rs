//! A word that one worker makes and others wait for.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::{hint, slice, thread};

/// Polls of a missing word before suspecting that its worker has lost its core.
const SPINS: u32 = 256;

pub(crate) struct Published {
    word: AtomicU64,
    ready: AtomicU64,
}

impl Published {
    /// As many as fill `memory`, which must be aligned to 8.
    #[inline]
    pub fn unset(memory: &mut [u8]) -> &[Self] {
        let words: &mut [[u64; 2]] = bytemuck::cast_slice_mut(memory);
        words.fill([0; 2]);
        const { assert!(size_of::<Self>() == 16 && align_of::<Self>() == align_of::<u64>()) };
        // SAFETY: the layouts agree, zeros are valid, and the memory stays borrowed mutably.
        unsafe { slice::from_raw_parts(words.as_mut_ptr().cast(), words.len()) }
    }

    /// Publishes what `make` gives. If it panics, that is 0, so that no worker waits for ever.
    #[inline]
    pub fn set_by(&self, make: impl FnOnce() -> u64) -> u64 {
        struct ReadyOnDrop<'a>(&'a AtomicU64);
        impl Drop for ReadyOnDrop<'_> {
            fn drop(&mut self) {
                self.0.store(1, Release);
            }
        }
        let (_ready, word) = (ReadyOnDrop(&self.ready), make());
        self.word.store(word, Relaxed);
        word
    }

    pub fn wait(&self) -> u64 {
        let mut spins = 0;
        while self.ready.load(Acquire) == 0 {
            if spins < SPINS {
                spins += 1;
                hint::spin_loop();
            } else {
                thread::yield_now();
            }
        }
        self.word.load(Relaxed)
    }
}
