//! The tree an item at a time: for custom operators, and for what vectors leave over.

use std::array;

use super::Run;
use crate::cpu::fold::Tree;

/// An operator on single items.
pub(in crate::segmented) trait Serial {
    type Value: Copy;

    /// The bytes of an item of the output type.
    fn size(&self) -> usize;

    /// Whether brackets are known to make no difference.
    fn is_associative(&self) -> bool;

    /// Takes its operands in the scan's order.
    fn combine(&self, earlier: Self::Value, later: Self::Value) -> Self::Value;

    /// # Safety
    /// `from` must be valid for an aligned item of the output type.
    unsafe fn read(&self, from: *const u8) -> Self::Value;

    /// # Safety
    /// As for [`Serial::read`].
    unsafe fn write(&self, value: Self::Value, to: *mut u8);
}

/// A block of items: the combination of those from its last head on, or of all if it has none.
#[derive(Clone, Copy)]
pub(super) struct Headed<T> {
    pub value: T,
    pub has_head: bool,
}

impl<T: Copy> Headed<T> {
    #[inline(always)]
    fn merge(serial: &impl Serial<Value = T>, left: Self, right: Self) -> Self {
        if right.has_head {
            return right;
        }
        Self { value: serial.combine(left.value, right.value), ..left }
    }

    #[inline(always)]
    fn extend(self, serial: &impl Serial<Value = T>, prefix: T, initial: T) -> T {
        serial.combine(if self.has_head { initial } else { prefix }, self.value)
    }
}

/// The tree of the items so far.
pub(in crate::segmented) struct Running<T> {
    tree: Tree<T, Headed<T>>,
    pub initial: T,
}

impl<T: Copy> Running<T> {
    #[inline(always)]
    pub(super) fn new(initial: T) -> Self {
        Self { tree: Tree::new(initial), initial }
    }

    #[inline(always)]
    pub(super) fn prefix(&self) -> T {
        self.tree.prefix
    }

    /// Adds a block of `len` items, a power of two that divides the number of items so far.
    #[inline(always)]
    pub(super) fn push(&mut self, serial: &impl Serial<Value = T>, len: usize, total: Headed<T>) {
        let initial = self.initial;
        let extend = |prefix, block: Headed<T>| block.extend(serial, prefix, initial);
        if serial.is_associative() {
            self.tree.prefix = extend(self.tree.prefix, total);
        } else {
            self.tree.push_by(len, total, |left, right| Headed::merge(serial, left, right), extend);
        }
    }

    /// Adds `len` items, and calls `emit(index, exclusive prefix, inclusive prefix)` for each once
    /// it has been read. The items so far are a multiple of 8.
    #[inline(always)]
    fn scan(
        &mut self,
        serial: &impl Serial<Value = T>,
        len: usize,
        item: impl Fn(usize) -> Headed<T>,
        emit: impl Fn(usize, T, T),
    ) {
        if serial.is_associative() {
            let (mut prefix, initial) = (self.prefix(), self.initial);
            for index in 0..len {
                let Headed { value, has_head } = item(index);
                let before = if has_head { initial } else { prefix };
                prefix = serial.combine(before, value);
                emit(index, before, prefix);
            }
            self.tree.prefix = prefix;
            return;
        }
        for block in 0..len / 8 {
            self.scan_block::<8>(serial, block * 8, &item, &emit);
        }
        if len & 4 != 0 {
            self.scan_block::<4>(serial, len & !7, &item, &emit);
        }
        if len & 2 != 0 {
            self.scan_block::<2>(serial, len & !3, &item, &emit);
        }
        if len & 1 != 0 {
            self.scan_block::<1>(serial, len & !1, &item, &emit);
        }
    }

    #[inline(always)]
    fn scan_block<const N: usize>(
        &mut self,
        serial: &impl Serial<Value = T>,
        start: usize,
        item: impl Fn(usize) -> Headed<T>,
        emit: impl Fn(usize, T, T),
    ) {
        let items: [Headed<T>; N] = array::from_fn(|index| item(start + index));
        // Each place gets the block that ends there, whose size is the lowest set bit of its end.
        let mut blocks = items;
        for level in 0..N.ilog2() {
            for pair in 0..N >> (level + 1) {
                let right = ((2 * pair + 2) << level) - 1;
                blocks[right] = Headed::merge(serial, blocks[right - (1 << level)], blocks[right]);
            }
        }
        let mut prefixes = [self.prefix(); N];
        for end in 1..N {
            prefixes[end] = blocks[end - 1].extend(serial, prefixes[end & (end - 1)], self.initial);
        }
        self.push(serial, N, blocks[N - 1]);
        for index in 0..N {
            let before = if items[index].has_head { self.initial } else { prefixes[index] };
            emit(start + index, before, prefixes.get(index + 1).copied().unwrap_or(self.prefix()));
        }
    }
}

impl<T: Copy> Run<'_, T> {
    /// Scans the items after the first `done` in the scan's order, a multiple of 8.
    ///
    /// # Safety
    /// The run's conditions must hold.
    #[inline(always)]
    pub(super) unsafe fn finish_serially(self, serial: &impl Serial<Value = T>, done: usize) {
        let Run { running, input, output, heads, len, exclusive, backward, .. } = self;
        let place = |index| if backward { len - 1 - done - index } else { done + index };
        // SAFETY: places lie below `len`.
        unsafe {
            let item = |index| Headed {
                value: serial.read(input.add(place(index) * serial.size())),
                has_head: *heads.add(place(index)) != 0,
            };
            running.scan(serial, len - done, item, |index, before, after| {
                let to = output.add(place(index) * serial.size());
                serial.write(if exclusive { before } else { after }, to);
            });
        }
    }
}
