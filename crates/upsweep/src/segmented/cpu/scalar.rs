//! The inner loops of a custom operator.

use std::slice;

use bytemuck::Pod;

use super::{Combiner, Run, Serial};

pub(in crate::segmented) struct Scalar<'a, T, F, const BACKWARD: bool> {
    pub function: &'a F,
    pub initial: T,
}

impl<T: Pod, F: Fn(T, T) -> T, const BACKWARD: bool> Serial for Scalar<'_, T, F, BACKWARD> {
    type Value = T;

    #[inline(always)]
    fn size(&self) -> usize {
        size_of::<T>()
    }

    #[inline(always)]
    fn is_associative(&self) -> bool {
        false
    }

    #[inline(always)]
    fn combine(&self, earlier: T, later: T) -> T {
        if BACKWARD { (self.function)(later, earlier) } else { (self.function)(earlier, later) }
    }

    #[inline(always)]
    unsafe fn read(&self, from: *const u8) -> T {
        // SAFETY: the caller's contract.
        unsafe { from.cast::<T>().read() }
    }

    #[inline(always)]
    unsafe fn write(&self, value: T, to: *mut u8) {
        // SAFETY: the caller's contract.
        unsafe { to.cast::<T>().write(value) }
    }
}

impl<T: Pod + Sync, F: Fn(T, T) -> T + Sync, const BACKWARD: bool> Combiner
    for Scalar<'_, T, F, BACKWARD>
{
    fn input_size(&self) -> usize {
        size_of::<T>()
    }

    fn initial(&self) -> T {
        self.initial
    }

    fn of_nothing(&self) -> T {
        self.initial
    }

    unsafe fn widened(&self, items: *const u8, _: usize, _: *mut u8) -> *const u8 {
        items
    }

    unsafe fn total(&self, items: *const u8, len: usize) -> T {
        // SAFETY: the caller's contract.
        balanced(self.function, unsafe { slice::from_raw_parts(items.cast(), len) })
    }

    unsafe fn scan(&self, run: Run<T>) {
        // SAFETY: the caller's contract.
        unsafe { Run { backward: BACKWARD, ..run }.finish_serially(self, 0) }
    }
}

/// A balanced tree is the same from either end.
fn balanced<T: Copy>(combine: &impl Fn(T, T) -> T, items: &[T]) -> T {
    let of_four = |four: &[T]| combine(combine(four[0], four[1]), combine(four[2], four[3]));
    let of_eight = |eight: &[T]| combine(of_four(&eight[..4]), of_four(&eight[4..8]));
    let (left, right) = items.split_at(items.len() / 2);
    match items.len() {
        1 => items[0],
        16 => combine(of_eight(left), of_eight(right)),
        _ => combine(balanced(combine, left), balanced(combine, right)),
    }
}
