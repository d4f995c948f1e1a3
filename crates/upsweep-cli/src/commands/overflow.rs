//! Integer sums and products are 64 bits wide, and must fit. The library's wrap, which leaves every
//! result that does fit right, so it is enough to look for one that does not.

use std::ops::RangeInclusive;

use anyhow::{Result, bail};
use bytemuck::Pod;
use rayon::prelude::*;
use upsweep::Op;

use crate::data::{Array, Dtype, Kind};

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

pub fn check(array: &Array, op: Op, results: Results) -> Result<()> {
    let name = match op {
        Op::Add => "sum",
        Op::Mul => "product",
        _ => return Ok(()),
    };
    let first_overflow = match array.dtype() {
        Dtype::I8 => first_overflow::<i8>,
        Dtype::U8 => first_overflow::<u8>,
        Dtype::I16 => first_overflow::<i16>,
        Dtype::U16 => first_overflow::<u16>,
        Dtype::I32 => first_overflow::<i32>,
        Dtype::U32 => first_overflow::<u32>,
        Dtype::I64 => first_overflow::<i64>,
        Dtype::U64 => first_overflow::<u64>,
        _ => return Ok(()),
    };
    let (dtype, _) = result_type(array, op)?;
    let fitting = dtype.element().integers().expect("sums of integers are integers");
    let Some((row, position)) = first_overflow(array, fitting, op, results) else { return Ok(()) };

    let place = match results {
        Results::Last { offsets: [_, _], .. } => String::new(),
        Results::Last { .. } => format!(" of row {row}"),
        _ if array.shape().len() == 1 => format!(" at position {position}"),
        _ => format!(" at position {position} of row {row}"),
    };
    bail!("the {name}{place} overflows {dtype}; for a rounded result, give the numbers as f64")
}

/// The row of a result that does not fit, and its position there.
fn first_overflow<T: Pod + Ord + Sync + Send + Into<i128>>(
    array: &Array,
    fitting: RangeInclusive<i128>,
    op: Op,
    results: Results,
) -> Option<(usize, usize)> {
    let (items, width) = (array.items::<T>(), array.width());
    // Most sums are far too small to need following.
    let magnitude = |part: &[T]| {
        let ends = [part.iter().copied().min(), part.iter().copied().max()];
        ends.into_iter().flatten().map(|end| end.into().abs()).max()
    };
    if op == Op::Add
        && items.par_chunks(1 << 14).filter_map(magnitude).max()? * (width as i128)
            <= *fitting.end()
    {
        return None;
    }

    // No sum reaches the limits, and a product that does stays out of range until it meets a zero.
    let identity = i128::from(op == Op::Mul);
    let combine = |result: i128, index: usize| match op {
        Op::Mul => result.saturating_mul(items[index].into()),
        _ => result + items[index].into(),
    };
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
            let total = |ends: &[u64]| (ends[0] as usize..ends[1] as usize).fold(identity, combine);
            let row = offsets.par_windows(2).position_first(|ends| !fitting.contains(&total(ends)));
            return row.map(|row| (row, 0));
        }
    };
    let in_row = |row: usize| {
        let mut result = identity;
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
