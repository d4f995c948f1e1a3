//! Integer sums and products are 64 bits wide, and must fit. The library's wrap, which leaves every
//! result that does fit right, so it is enough to look for one that does not.

use anyhow::{Result, bail};
use bytemuck::Pod;
use rayon::prelude::*;
use upsweep::Op;

use crate::array::{Array, Dtype};

/// Which of the running results of each row or segment are written.
#[derive(Clone, Copy)]
pub enum Results<'a> {
    Last,
    Running { exclusive: bool, backward: bool, heads: Option<&'a [u8]> },
}

/// The type of the results: NumPy's, but that 16-bit floats are widened.
pub fn result_type(items: Dtype, op: Op) -> Dtype {
    match items {
        Dtype::F16 | Dtype::Bf16 => Dtype::F32,
        _ if !matches!(op, Op::Add | Op::Mul) => items,
        Dtype::I8 | Dtype::I16 | Dtype::I32 => Dtype::I64,
        Dtype::U8 | Dtype::U16 | Dtype::U32 => Dtype::U64,
        _ => items,
    }
}

pub fn check(array: &Array, op: Op, results: Results) -> Result<()> {
    let name = match op {
        Op::Add => "sum",
        Op::Mul => "product",
        _ => return Ok(()),
    };
    let width = array.rows().map_or(array.len(), |[_, width]| width).max(1);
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
    let Some(index) = first_overflow(array, width, op, results) else { return Ok(()) };

    let (row, column) = (index / width, index % width);
    let place = match (results, array.rows()) {
        (Results::Last, None) => String::new(),
        (Results::Last, Some(_)) => format!(" of row {row}"),
        (_, None) => format!(" at position {column}"),
        (_, Some(_)) => format!(" at position {column} of row {row}"),
    };
    bail!(
        "the {name}{place} overflows {}; for a rounded result, give the numbers as f64",
        result_type(array.dtype(), op)
    )
}

/// The index of a result that does not fit its type, or for [`Results::Last`] of its row.
fn first_overflow<T: Pod + Ord + Sync + Send + Into<i128>>(
    array: &Array,
    width: usize,
    op: Op,
    results: Results,
) -> Option<usize> {
    let (items, fitting) =
        (array.items::<T>(), result_type(array.dtype(), op).element().integers()?);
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
    let in_row = |start: usize| {
        let row = start..start + width;
        let Results::Running { exclusive, backward, heads } = results else {
            return (!fitting.contains(&row.fold(identity, combine))).then_some(start);
        };
        let mut result = identity;
        (0..width).map(|step| if backward { row.end - 1 - step } else { start + step }).find(
            |&index| {
                // Going backward, a segment starts just before the head of the next.
                let head = heads.and_then(|heads| heads.get(index + usize::from(backward)));
                let before = if head.is_some_and(|&flag| flag != 0) { identity } else { result };
                result = combine(before, index);
                !fitting.contains(if exclusive { &before } else { &result })
            },
        )
    };
    (0..items.len() / width).into_par_iter().find_map_first(|row| in_row(row * width))
}
