//! The steps that only move values between arrays and registers. They see each type as a word.

use std::ops::Range;

use crate::Position;

pub(super) trait Word: Copy {
    fn wrapping(number: usize) -> Self;

    fn plus(self, other: Self) -> Self;
}

macro_rules! words {
    ($($type:ty)*) => {$(
        impl Word for $type {
            #[inline(always)]
            fn wrapping(number: usize) -> Self {
                number as Self
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
        }
    )*};
}
words!(u8 u16 u32 u64);

/// Calls a function of this file with the [`Word`] of so many bytes.
macro_rules! by_size {
    ($size:expr, $function:ident($($argument:expr),*)) => {
        match $size {
            1 => $crate::cpu::moves::$function::<u8>($($argument),*),
            2 => $crate::cpu::moves::$function::<u16>($($argument),*),
            4 => $crate::cpu::moves::$function::<u32>($($argument),*),
            _ => $crate::cpu::moves::$function::<u64>($($argument),*),
        }
    };
}
pub(super) use by_size;

/// Copies `len` values between places that each come with their stride in bytes.
///
/// # Safety
/// Both have that many aligned values, and lie apart.
pub(super) unsafe fn copy<W: Word>(from: (*const u8, usize), to: (*mut u8, usize), len: usize) {
    // SAFETY: the caller has these values.
    unsafe {
        if [from.1, to.1] == [size_of::<W>(); 2] {
            return to.0.cast::<W>().copy_from_nonoverlapping(from.0.cast(), len);
        }
        for index in 0..len {
            to.0.add(index * to.1).cast::<W>().write(from.0.add(index * from.1).cast::<W>().read());
        }
    }
}

/// # Safety
/// `value` is an aligned one, and `to` has room for `len`.
pub(super) unsafe fn repeat<W: Word>(value: *const u8, to: *mut u8, len: usize) {
    // SAFETY: the caller has both.
    unsafe {
        let value = value.cast::<W>().read();
        (0..len).for_each(|place| to.cast::<W>().add(place).write(value));
    }
}

/// Calls `piece(row, first column, places)` for the parts of rows in `items`, whose first has place 0.
#[inline(always)]
fn for_each_piece(
    items: Range<usize>,
    width: usize,
    mut piece: impl FnMut(usize, usize, Range<usize>),
) {
    let (mut row, mut column, mut done) = (items.start / width, items.start % width, 0);
    while done < items.len() {
        let end = done + (width - column).min(items.len() - done);
        piece(row, column, done..end);
        (row, column, done) = (row + 1, 0, end);
    }
}

/// Gives each of `items` the value of its row.
///
/// # Safety
/// `values`, which come with their stride, have one for each of those rows. `to` has room for the items.
pub(super) unsafe fn spread<W: Word>(
    values: (*const u8, usize),
    items: Range<usize>,
    width: usize,
    to: *mut u8,
) {
    // SAFETY: the pieces make up the items, and lie in their rows.
    for_each_piece(items, width, |row, _, places| unsafe {
        repeat::<W>(
            values.0.add(row * values.1),
            to.add(places.start * size_of::<W>()),
            places.len(),
        );
    });
}

/// # Safety
/// `to` has room for the items.
pub(super) unsafe fn count<W: Word>(
    position: Position,
    items: Range<usize>,
    width: usize,
    to: *mut u8,
) {
    let width = if position == Position::Index { usize::MAX } else { width };
    for_each_piece(items, width, |row, column, places| {
        let (first, step) = if position == Position::Row { (row, 0) } else { (column, 1) };
        let mut next = W::wrapping(first);
        for place in places {
            // SAFETY: the pieces make up the items.
            unsafe { to.cast::<W>().add(place).write(next) };
            next = next.plus(W::wrapping(step));
        }
    });
}

/// # Safety
/// `table` comes with the number of its values. The `u64` indices, the values for those that are
/// missing and `to` have `len`.
pub(super) unsafe fn look_up<W: Word>(
    (table, table_len): (*const u8, usize),
    [indices, missing]: [*const u8; 2],
    to: *mut u8,
    len: usize,
) {
    for place in 0..len {
        // SAFETY: the place lies below `len`, and the index is checked.
        unsafe {
            let index = indices.cast::<u64>().add(place).read();
            let found = table.cast::<W>().wrapping_add(index as usize);
            let value =
                if index < table_len as u64 { found } else { missing.cast::<W>().add(place) };
            to.cast::<W>().add(place).write(value.read());
        }
    }
}
