//! Stable sorts by a custom comparison, against CUB's `DeviceMergeSort`. Both sides work in place.

use anyhow::Result;
use upsweep::Custom;
use upsweep::sort::{self, Order};

use super::Gpu;
use super::cub::Operands;
use super::harness::Pattern::{self, *};
use super::sort::Column;
use crate::case::{Case, Race, Target, length_name};
use crate::timing::median;

const LESS: &str = "
    using Item = unsigned;
    struct Function {
        bool operator()(Item left, Item right) const { return left < right; }
    };";

pub fn less() -> Custom<impl Fn(u32, u32) -> bool + Send + Sync> {
    // SAFETY: the snippet reads only its items, which have the Rust type.
    unsafe { Custom::new(|left: u32, right| left < right).with_cuda(LESS, ()) }
}

pub fn cases() -> Vec<Case<Gpu>> {
    let case = |name, log2: u32, pattern, target, with_values| {
        let name = format!("{name} {}", length_name(1 << log2));
        Case::race(name, target, move |gpu| race(gpu, pattern, 1 << log2, with_values))
    };
    vec![
        case("merge sort u32", 28, Uniform, Target::ratio(1.1, 1.7), false),
        case("merge sort u32", 24, Uniform, Target::None, false),
        case("merge sort u32", 20, Uniform, Target::None, false),
        case("merge sort u32 zipf hashed", 28, ZipfHashed, Target::None, false),
        case("merge sort pairs u32+u32", 28, Uniform, Target::None, true),
    ]
}

/// Each value is its key's position, so equal values also show that the sort is stable.
fn race(gpu: &Gpu, pattern: Pattern, length: usize, with_values: bool) -> Result<Race> {
    let stream = &gpu.stream;
    let less = less();
    let keys = Column::<u32>::new(gpu, pattern, length)?;
    let values = Column::<u32>::new(gpu, Indices, if with_values { length } else { 1 })?;
    let operands = Operands::new(&keys.work, &keys.work).with_values(&values.work, &values.work);
    let routine = if with_values { "merge_sort_u32_u32" } else { "merge_sort_u32" };
    let mut columns = [keys, values];
    let restore =
        |columns: &mut [Column<u32>]| columns.iter_mut().try_for_each(|it| it.restore(gpu));
    let ours = |[keys, values]: &mut [Column<u32>; 2]| match with_values {
        true => sort::pairs_by(stream, &mut keys.work, &mut values.work, &less, Order::Ascending),
        false => sort::keys_by(stream, &mut keys.work, &less, Order::Ascending),
    };

    // SAFETY: the arrays that the routine uses hold `length` items of u32.
    unsafe { gpu.run_cub(routine, operands) }?;
    columns.iter_mut().try_for_each(|column| stream.copy(&column.work, &mut column.peer_output))?;
    restore(&mut columns)?;
    ours(&mut columns)?;
    for (name, column) in ["keys", "values"].into_iter().zip(&columns) {
        gpu.require_equal(name, &column.work, &column.peer_output)?;
    }

    Ok(Race {
        // SAFETY: as above.
        peer: unsafe { gpu.time_cub(&[routine], operands, || restore(&mut columns)) }?,
        our_seconds: median(|| {
            restore(&mut columns)?;
            gpu.clock(|| ours(&mut columns))
        })?,
        floor_seconds: None,
    })
}
