//! A few consecutive vectors, which a kernel holds in registers.

use super::Vector;
use crate::backend::cpu::prefetch_range;

/// The vectors in a group: half of AVX2's registers.
pub(super) const GROUP: usize = 8;

pub(super) type Group<V> = [V; GROUP];

/// Calls `step` with each index of a group. A loop with a long body would stay a loop, and then the
/// group goes through memory, which takes a segmented scan half as long again.
#[inline(always)]
pub(super) fn for_each_vector(mut step: impl FnMut(usize)) {
    const { assert!(GROUP == 8) };
    step(0);
    step(1);
    step(2);
    step(3);
    step(4);
    step(5);
    step(6);
    step(7);
}

/// Turns memory's order into a scan's, or back.
///
/// # Safety
/// The processor has `V`'s instructions.
#[inline(always)]
pub(super) unsafe fn oriented<V: Vector>(vectors: Group<V>, backward: bool) -> Group<V> {
    let mut oriented = vectors;
    if backward {
        for index in 0..GROUP {
            // SAFETY: these need only `V`'s instructions, which the processor has.
            oriented[index] = unsafe { vectors[GROUP - 1 - index].reverse() };
        }
    }
    oriented
}

/// Loads a group, and asks for as many bytes at `ahead`, which need not be valid.
///
/// # Safety
/// `from` is valid for a group, and the processor has `V`'s instructions.
#[inline(always)]
pub(super) unsafe fn load_group<V: Vector>(from: *const u8, ahead: *const u8) -> Group<V> {
    prefetch_range(ahead, GROUP * V::BYTES);
    // SAFETY: the processor has `V`'s instructions, and each vector lies in the group that is read.
    unsafe {
        let mut vectors = [V::splat(0); GROUP];
        for (index, vector) in vectors.iter_mut().enumerate() {
            *vector = V::load(from.add(index * V::BYTES));
        }
        vectors
    }
}

/// # Safety
/// `to` is valid for a group, and the processor has `V`'s instructions.
#[inline(always)]
pub(super) unsafe fn store_group<V: Vector>(vectors: &Group<V>, to: *mut u8) {
    for (index, vector) in vectors.iter().enumerate() {
        // SAFETY: the processor has `V`'s instructions, and each vector lies in the group at `to`.
        unsafe { vector.store(to.add(index * V::BYTES)) };
    }
}
