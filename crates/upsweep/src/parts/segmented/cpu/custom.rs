//! The inner loops of a custom operator, which go through the tree an item at a time.

use std::{array, slice};

use bytemuck::Pod;

use super::Combiner;
use crate::backend::cpu::fold::{Brackets, Combine, Headed, ScanPiece};

pub(in crate::parts::segmented) struct Scalar<'a, T, F, const BACKWARD: bool> {
    pub function: &'a F,
    pub initial: T,
}

impl<T: Pod, F: Fn(T, T) -> T, const BACKWARD: bool> Combine for Scalar<'_, T, F, BACKWARD> {
    type Value = T;

    #[inline(always)]
    fn brackets(&self) -> Brackets {
        Brackets::LargestFirst
    }

    #[inline(always)]
    fn combine(&self, earlier: T, later: T) -> T {
        if BACKWARD { (self.function)(later, earlier) } else { (self.function)(earlier, later) }
    }
}

impl<T: Pod + Sync, F: Fn(T, T) -> T + Sync, const BACKWARD: bool> Combiner
    for Scalar<'_, T, F, BACKWARD>
{
    fn input_size(&self) -> usize {
        size_of::<T>()
    }

    fn size(&self) -> usize {
        size_of::<T>()
    }

    fn initial(&self) -> T {
        self.initial
    }

    fn of_nothing(&self) -> T {
        self.initial
    }

    #[inline(always)]
    unsafe fn write(&self, value: T, to: *mut u8) {
        // SAFETY: `to` is one aligned item of the output's type.
        unsafe { to.cast::<T>().write(value) }
    }

    unsafe fn widened(&self, items: *const u8, _: usize, _: *mut u8) -> *const u8 {
        items
    }

    unsafe fn total(&self, items: *const u8, len: usize) -> T {
        // SAFETY: there are `len` aligned items of the output's type.
        balanced(self.function, unsafe { slice::from_raw_parts(items.cast(), len) })
    }

    unsafe fn scan(&self, mut run: ScanPiece<T>) {
        let len = run.len;
        // SAFETY: the caller's contract. The blocks make up the run, each at a multiple of its size.
        unsafe {
            for block in 0..len / 8 {
                self.scan_block::<8>(&mut run, block * 8);
            }
            if len & 4 != 0 {
                self.scan_block::<4>(&mut run, len & !7);
            }
            if len & 2 != 0 {
                self.scan_block::<2>(&mut run, len & !3);
            }
            if len & 1 != 0 {
                self.scan_block::<1>(&mut run, len & !1);
            }
        }
    }
}

impl<T: Pod, F: Fn(T, T) -> T, const BACKWARD: bool> Scalar<'_, T, F, BACKWARD> {
    /// Scans the `N` items that follow the first `done`, in the scan's order.
    ///
    /// # Safety
    /// The run's conditions must hold, and it must have those items.
    #[inline(always)]
    unsafe fn scan_block<const N: usize>(&self, run: &mut ScanPiece<T>, done: usize) {
        let ScanPiece { input, output, heads, len, exclusive, .. } = *run;
        let place = |index| if BACKWARD { len - 1 - done - index } else { done + index };
        // SAFETY: the places lie below `len`.
        let items: [Headed<T>; N] = array::from_fn(|index| unsafe {
            let has_head = heads.is_some_and(|heads| *heads.add(place(index)) != 0);
            Headed { value: input.cast::<T>().add(place(index)).read(), has_head }
        });
        // Each place gets the block that ends there, whose size is the lowest set bit of its end.
        let mut blocks = items;
        for level in 0..N.ilog2() {
            for pair in 0..N >> (level + 1) {
                let right = ((2 * pair + 2) << level) - 1;
                blocks[right] = Headed::merge(self, blocks[right - (1 << level)], blocks[right]);
            }
        }
        let mut prefixes = [run.tree.prefix(self); N];
        for end in 1..N {
            prefixes[end] = blocks[end - 1].extend(self, prefixes[end & (end - 1)], self.initial);
        }
        run.tree.push(self, N, blocks[N - 1]);
        for index in 0..N {
            let before = if items[index].has_head { self.initial } else { prefixes[index] };
            let after = prefixes.get(index + 1).copied().unwrap_or(run.tree.prefix(self));
            let result = if exclusive { before } else { after };
            // SAFETY: the place lies below `len`, and its item has been read.
            unsafe { output.cast::<T>().add(place(index)).write(result) };
        }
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
