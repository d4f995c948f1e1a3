//! Integer sums and products are 64 bits wide, and must fit. The library's wrap, which leaves every
//! result that does fit right, so it is enough to look for one that does not.

use std::ops::RangeInclusive;

use anyhow::{Result, bail};
use bytemuck::Pod;
use rayon::prelude::*;
use upsweep::Op;

use crate::data::{Array, Dtype, Kind};
use crate::files::{Piece, Pieces};

/// Which of the running results of each row or segment are written.
#[derive(Clone, Copy)]
pub enum Results<'a> {
    /// That of each part between these offsets, or with the items that `ids` put in it.
    Last {
        offsets: &'a [u64],
        ids: Option<&'a [u64]>,
    },
    Running {
        exclusive: bool,
        backward: bool,
        heads: Option<&'a [u8]>,
    },
}

/// The type of the results: NumPy's, but that 16-bit floats are widened.
pub fn result_type(items: &Array, op: Op) -> Result<(Dtype, Kind)> {
    let is_arithmetic = matches!(op, Op::Add | Op::Mul);
    Ok(match (items.kind(), items.dtype()) {
        (_, Dtype::F16 | Dtype::Bf16) => (Dtype::F32, Kind::Number),
        (kind, dtype) if !is_arithmetic => (dtype, kind),
        (Kind::Date(_), _) => bail!("dates have no sum or product; give --op min or --op max"),
        (Kind::Duration(_), _) if op == Op::Mul => bail!("durations have no product"),
        (Kind::Boolean, _) | (_, Dtype::I8 | Dtype::I16 | Dtype::I32) => (Dtype::I64, Kind::Number),
        (_, Dtype::U8 | Dtype::U16 | Dtype::U32) => (Dtype::U64, Kind::Number),
        (kind, dtype) => (dtype, kind),
    })
}

/// Where an array lies in a longer one, and the exact result of its row before it.
#[derive(Clone, Copy)]
pub struct Origin {
    row: usize,
    position: usize,
    /// Whether the longer one has several.
    has_rows: bool,
    before: Option<i128>,
}

impl Origin {
    pub const WHOLE: Self = Self { row: 0, position: 0, has_rows: false, before: None };

    pub fn of(pieces: &Pieces, piece: &Piece, before: Option<i128>) -> Self {
        let has_rows = pieces.outer_shape().iter().any(|&side| side > 1);
        Self { row: piece.row, position: piece.position, has_rows, before }
    }
}

/// Calls `$function::<T>` for an array's integer type `T`, or gives `None`.
macro_rules! for_integers {
    ($array:expr, $function:ident $arguments:tt) => {
        match $array.dtype() {
            Dtype::I8 => $function::<i8> $arguments,
            Dtype::U8 => $function::<u8> $arguments,
            Dtype::I16 => $function::<i16> $arguments,
            Dtype::U16 => $function::<u16> $arguments,
            Dtype::I32 => $function::<i32> $arguments,
            Dtype::U32 => $function::<u32> $arguments,
            Dtype::I64 => $function::<i64> $arguments,
            Dtype::U64 => $function::<u64> $arguments,
            _ => None,
        }
    };
}

pub fn check(array: &Array, op: Op, results: Results, origin: Origin) -> Result<()> {
    let name = match op {
        Op::Add => "sum",
        Op::Mul => "product",
        _ => return Ok(()),
    };
    let (dtype, _) = result_type(array, op)?;
    let Some(fitting) = dtype.element().integers() else { return Ok(()) };
    let first = for_integers!(array, first_overflow(array, fitting, op, results, origin.before));
    let Some((row, position)) = first else { return Ok(()) };

    let (row, position) = (origin.row + row, origin.position + position);
    let place = match results {
        Results::Last { offsets: [_, _], .. } if !origin.has_rows => String::new(),
        Results::Last { .. } => format!(" of row {row}"),
        _ if array.height() == 1 && !origin.has_rows => format!(" at position {position}"),
        _ => format!(" at position {position} of row {row}"),
    };
    bail!("the {name}{place} overflows {dtype}; for a rounded result, give the numbers as f64")
}

/// The exact result of `before` and then a piece of a row, if it can overflow.
pub fn exact(before: Option<i128>, piece: &Array, op: Op) -> Option<i128> {
    let total = for_integers!(piece, exact_total(piece, op))?;
    Some(before.map_or(total, |before| combine(op, before, total)))
}

fn exact_total<T: Pod + Sync + Into<i128>>(piece: &Array, op: Op) -> Option<i128> {
    let parts = piece.items::<T>().par_chunks(1 << 14);
    match op {
        Op::Add => Some(parts.map(|it| it.iter().map(|&item| item.into()).sum::<i128>()).sum()),
        Op::Mul => {
            let product =
                |it: &[T]| it.iter().map(|&item| item.into()).fold(1, i128::saturating_mul);
            Some(parts.map(product).reduce(|| 1, i128::saturating_mul))
        }
        _ => None,
    }
}

/// No sum reaches the limits, and a product that does stays out of range until it meets a zero.
fn combine(op: Op, result: i128, item: i128) -> i128 {
    if op == Op::Mul { result.saturating_mul(item) } else { result + item }
}

/// The row of a result that does not fit, and its position there.
fn first_overflow<T: Pod + Ord + Sync + Send + Into<i128>>(
    array: &Array,
    fitting: RangeInclusive<i128>,
    op: Op,
    results: Results,
    before: Option<i128>,
) -> Option<(usize, usize)> {
    let (items, width) = (array.items::<T>(), array.width());
    // Most sums are far too small to need following.
    let magnitude = |part: &[T]| {
        let ends = [part.iter().copied().min(), part.iter().copied().max()];
        ends.into_iter().flatten().map(|end| end.into().abs()).max()
    };
    let identity = i128::from(op == Op::Mul);
    let start = before.unwrap_or(identity);
    let largest = || items.par_chunks(1 << 14).filter_map(magnitude).max().unwrap_or(0);
    if op == Op::Add && start.abs() + largest() * width as i128 <= *fitting.end() {
        return None;
    }

    let combine = |result: i128, index: usize| combine(op, result, items[index].into());
    let (exclusive, backward, heads) = match results {
        Results::Running { exclusive, backward, heads } => (exclusive, backward, heads),
        Results::Last { offsets, ids: Some(ids) } => {
            let mut totals = vec![identity; offsets.len() - 1];
            for (index, &id) in ids.iter().enumerate() {
                totals[id as usize] = combine(totals[id as usize], index);
            }
            return totals.iter().position(|total| !fitting.contains(total)).map(|row| (row, 0));
        }
        Results::Last { offsets, ids: None } => {
            let total = |ends: &[u64]| (ends[0] as usize..ends[1] as usize).fold(start, combine);
            let row = offsets.par_windows(2).position_first(|ends| !fitting.contains(&total(ends)));
            return row.map(|row| (row, 0));
        }
    };
    let in_row = |row: usize| {
        let mut result = start;
        let mut positions = (0..width).map(|step| if backward { width - 1 - step } else { step });
        let position = positions.find(|position| {
            let index = row * width + position;
            // Going backward, a segment starts just before the head of the next.
            let head = heads.and_then(|heads| heads.get(index + usize::from(backward)));
            let before = if head.is_some_and(|&flag| flag != 0) { identity } else { result };
            result = combine(before, index);
            !fitting.contains(if exclusive { &before } else { &result })
        });
        Some((row, position?))
    };
    (0..items.len() / width.max(1)).into_par_iter().find_map_first(in_row)
}
