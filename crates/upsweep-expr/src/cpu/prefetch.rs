//! Keeping memory busy. A batch touches each array in one burst, which would stall on it and then leave
//! it idle. So every step asks for a few lines of a later batch.

use arrayvec::ArrayVec;

use super::{Input, Output};
use crate::{Access, MOST_INPUTS, MOST_OUTPUTS};

const CACHE_LINE: usize = 64;

pub(super) struct Prefetcher {
    /// The first item of each array that is gone through, and its stride.
    arrays: ArrayVec<(*const u8, usize), { MOST_INPUTS + MOST_OUTPUTS }>,
    /// The item to ask for next, counted from those, and how many to ask for at a turn.
    next: usize,
    share: usize,
}

impl Prefetcher {
    /// For a call from index `first` on, in batches of `batch` items that each have `turns`.
    pub fn new(
        inputs: &[Input],
        outputs: &[Output],
        first: usize,
        batch: usize,
        turns: usize,
    ) -> Self {
        let columns = inputs.iter().filter(|input| input.access == Access::Column);
        let columns = columns.map(|it| (it.start.wrapping_add(first * it.stride), it.stride));
        let outputs = outputs.iter().map(|output| (output.start.cast_const(), output.stride));
        let share = batch.div_ceil(turns.max(1)).next_multiple_of(16);
        Self { arrays: columns.chain(outputs).collect(), next: batch, share }
    }

    /// Asks for a share of the items before `end`.
    #[inline(always)]
    pub fn turn(&mut self, end: usize) {
        let stop = end.min(self.next + self.share);
        for &(start, stride) in &self.arrays {
            let mut offset = self.next * stride;
            while offset < stop * stride {
                prefetch(start.wrapping_add(offset));
                offset += CACHE_LINE;
            }
        }
        self.next = self.next.max(stop);
    }
}

/// Asks for the line at `address`, which need not be valid.
#[inline(always)]
fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}
