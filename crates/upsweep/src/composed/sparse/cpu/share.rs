//! Summing the rows in one share of the slots.

use std::num::Wrapping;
use std::ops::{Add, Mul};

use bytemuck::Pod;

use crate::base::ElementType;
use crate::composed::sparse::slots::{ENDS_ROW, NO_COLUMN, SHARE_SLOTS};

/// The slots in the longest vector, whose items of `x` are prefetched together.
pub const STEP_SLOTS: usize = 16;
const TURN_SLOTS: usize = 8;

pub trait Ring: Pod + Send + Sync + PartialEq + Add<Output = Self> + Mul<Output = Self> {
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "only AVX-512 asks"))]
    const TYPE: ElementType;
}

macro_rules! rings {
    ($($type:ty: $name:ident),*) => {
        $(impl Ring for $type {
            const TYPE: ElementType = ElementType::$name;
        })*
    };
}
rings!(f32: F32, f64: F64, Wrapping<u32>: U32, Wrapping<u64>: U64);

/// Part of a valid matrix, with the `x` that its columns lie in.
#[derive(Clone, Copy)]
pub struct Share<'a, T> {
    pub columns: &'a [u32; SHARE_SLOTS],
    pub values: &'a [T; SHARE_SLOTS],
    pub x: &'a [T],
}

/// Room for the sums of a share's rows, and for a whole vector after the last.
pub type Sums<T> = [T; SHARE_SLOTS + STEP_SLOTS];

impl<T: Ring> Share<'_, T> {
    /// Writes the sums of the rows that end here, and gives the sum since the last of those.
    /// `open` is that of the share before.
    ///
    /// # Safety
    /// The fields must be as their type says, and `rows` the number of rows that end here.
    #[inline(never)]
    pub unsafe fn sum_portably(self, rows: usize, open: T, sums: &mut Sums<T>) -> T {
        // SAFETY: only slots of the share are asked for, and only real columns.
        let (column, product) = unsafe {
            (
                |slot: usize| *self.columns.get_unchecked(slot),
                |slot: usize, column: u32| {
                    *self.values.get_unchecked(slot) * *self.x.get_unchecked(column as usize)
                },
            )
        };
        let (mut slot, mut sum) = (0, open);
        for row_sum in &mut sums[..rows] {
            'row: loop {
                // Unrolled, so that a short row takes few jumps.
                for at in 0..TURN_SLOTS {
                    if column(slot + at) >= ENDS_ROW {
                        slot += at;
                        break 'row;
                    }
                    sum = sum + product(slot + at, column(slot + at));
                }
                slot += TURN_SLOTS;
                // Four at a time, so that a long row does not wait for every addition.
                while let Some(&[a, b, c, d]) = self.columns.get(slot..slot + 4)
                    && a | b | c | d < ENDS_ROW
                {
                    let first_pair = product(slot, a) + product(slot + 1, b);
                    sum = sum + (first_pair + (product(slot + 2, c) + product(slot + 3, d)));
                    slot += 4;
                }
            }
            let last = column(slot) & !ENDS_ROW;
            *row_sum = if last == NO_COLUMN { sum } else { sum + product(slot, last) };
            (slot, sum) = (slot + 1, T::zeroed());
        }
        let rest = (slot..SHARE_SLOTS).take_while(|&slot| column(slot) != NO_COLUMN);
        rest.fold(sum, |sum, slot| sum + product(slot, column(slot)))
    }
}
