//! The only typed loops of a reduction: the tree over a tile's rows, for each operation and width.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use crate::backend::cpu::Simd;
use crate::backend::cpu::fold::Operation;

/// Each takes a tile of whole rows. A length is that of a row, in bytes.
#[derive(Clone, Copy)]
pub(super) struct Loops {
    /// Combines a row, from the left, with every row of a tile.
    pub join: fn(Simd, &[u8], &mut [u8]),
    /// Leaves the total of the rows in the first.
    pub total: fn(Simd, &mut [u8], usize),
    /// Makes each row the total of those up to it.
    pub scan: fn(Simd, &mut [u8], usize),
}

trait Combine {
    type Value: Pod;

    fn apply(left: Self::Value, right: Self::Value) -> Self::Value;
}

macro_rules! loops {
    ($type:ty, $apply:expr) => {{
        struct Known;
        impl Combine for Known {
            type Value = $type;

            #[inline(always)]
            fn apply(left: $type, right: $type) -> $type {
                $apply(left, right)
            }
        }
        Loops {
            join: |simd, row, tile| join::<Known>(simd, cast_slice(row), cast_slice_mut(tile)),
            total: |simd, tile, row| {
                total::<Known>(simd, cast_slice_mut(tile), row / size_of::<$type>())
            },
            scan: |simd, tile, row| {
                scan::<Known>(simd, cast_slice_mut(tile), row / size_of::<$type>())
            },
        }
    }};
}

impl Loops {
    /// For values of 4 or 8 bytes, or a minimum of 16.
    pub fn new(operation: Operation, bytes: usize) -> Self {
        use std::ops::{Add, Mul};
        match (operation, bytes) {
            (Operation::Add, 4) => loops!(u32, u32::wrapping_add),
            (Operation::Add, _) => loops!(u64, u64::wrapping_add),
            (Operation::Mul, 4) => loops!(u32, u32::wrapping_mul),
            (Operation::Mul, _) => loops!(u64, u64::wrapping_mul),
            (Operation::FloatAdd, 4) => loops!(f32, f32::add),
            (Operation::FloatAdd, _) => loops!(f64, f64::add),
            (Operation::FloatMul, 4) => loops!(f32, f32::mul),
            (Operation::FloatMul, _) => loops!(f64, f64::mul),
            (Operation::Min | Operation::FloatMin, 4) => loops!(i32, i32::min),
            (Operation::Min | Operation::FloatMin, 8) => loops!(i64, i64::min),
            (Operation::Min | Operation::FloatMin, _) => loops!(u128, u128::min),
        }
    }
}

/// A row of fewer values is not worth a call of a vectorised loop.
const WIDE: usize = 32;

#[inline(always)]
fn join_rows<C: Combine>(row: &[C::Value], tile: &mut [C::Value]) {
    for others in tile.chunks_mut(row.len()) {
        others.iter_mut().zip(row).for_each(|(right, &left)| *right = C::apply(left, *right));
    }
}

#[inline(never)]
fn join_in_vectors<C: Combine>(simd: Simd, row: &[C::Value], tile: &mut [C::Value]) {
    simd.vectorize(
        #[inline(always)]
        move || join_rows::<C>(row, tile),
    )
}

#[inline(always)]
fn join<C: Combine>(simd: Simd, row: &[C::Value], tile: &mut [C::Value]) {
    if row.len() >= WIDE {
        join_in_vectors::<C>(simd, row, tile);
    } else if tile.len() < 8 * WIDE {
        join_rows::<C>(row, tile);
    } else {
        // Copies of a narrow row make a wide one.
        let mut copies = [row[0]; 2 * WIDE];
        let copies = &mut copies[..2 * WIDE / row.len() * row.len()];
        copies.iter_mut().zip(row.iter().cycle()).for_each(|(copy, &value)| *copy = value);
        join_in_vectors::<C>(simd, copies, tile);
    }
}

fn total<C: Combine>(simd: Simd, tile: &mut [C::Value], lanes: usize) {
    match lanes {
        // As a constant, which spares the multiplications.
        1 => total_narrow::<C>(tile, 1),
        ..WIDE => total_narrow::<C>(tile, lanes),
        _ => total_wide::<C>(simd, tile, lanes),
    }
}

/// Takes three levels of the tree at once, in registers.
#[inline(always)]
fn total_narrow<C: Combine>(tile: &mut [C::Value], lanes: usize) {
    let (mut rows, add) = (tile.len() / lanes, C::apply);
    while rows > 1 {
        for lane in 0..lanes {
            for block in 0..rows.div_ceil(8) {
                let rest = &tile[8 * block * lanes + lane..];
                let item = |row: usize| rest[row * lanes];
                let two = |row| add(item(row), item(row + 1));
                let four = |row| add(two(row), two(row + 2));
                tile[block * lanes + lane] = match rows - 8 * block {
                    8.. => add(four(0), four(4)),
                    7 => add(four(0), add(two(4), item(6))),
                    6 => add(four(0), two(4)),
                    5 => add(four(0), item(4)),
                    4 => four(0),
                    3 => add(two(0), item(2)),
                    2 => two(0),
                    _ => item(0),
                };
            }
        }
        rows = rows.div_ceil(8);
    }
}

/// Every operation commutes, so a row may join its left sibling rather than the other way round.
fn total_wide<C: Combine>(simd: Simd, tile: &mut [C::Value], lanes: usize) {
    let mut half = lanes;
    while half < tile.len() {
        for block in tile.chunks_mut(2 * half).filter(|it| it.len() > half) {
            let (left, right) = block.split_at_mut(half);
            join_in_vectors::<C>(simd, &right[..lanes], &mut left[..lanes]);
        }
        half *= 2;
    }
}

/// Sklansky's scan, in which a prefix is joined by its blocks smallest first.
fn scan<C: Combine>(simd: Simd, tile: &mut [C::Value], lanes: usize) {
    let mut half = lanes;
    while half < tile.len() {
        for block in tile.chunks_mut(2 * half).filter(|it| it.len() > half) {
            let (left, right) = block.split_at_mut(half);
            join::<C>(simd, &left[half - lanes..], right);
        }
        half *= 2;
    }
}
