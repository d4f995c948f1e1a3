//! The CPU's sort: a radix split from the top down to buckets that fit the cache, then a vector
//! quicksort of each. Items are read from memory twice and written twice, whatever their width.
//!
//! - [`split`] runs the passes, with [`classifier`] to choose buckets and [`stripe`] to fill them.
//! - [`common`] first takes out bare keys that come so often that counting them is quicker.
//! - [`leaf`] turns a bucket into unsigned words, and [`words`] sorts those.
//! - [`keys`] and [`columns`] hide the types, and [`workspace`] holds the sizes and the memory.

mod classifier;
mod columns;
mod common;
mod keys;
mod leaf;
mod ranges;
mod segmented;
mod split;
mod stripe;
#[cfg(test)]
mod tests;
mod words;
mod workspace;

use self::columns::{Column, Columns};
use self::keys::Keys;
pub(super) use self::ranges::RangeSorter;
pub(super) use self::segmented::sort_segments;
use self::split::Sorter;
use self::workspace::{Shape, Tuning, Workspace};
use super::{Arrays, Payload, SortPlan};
use crate::backend::cpu::{Cpu, Team};
use crate::base::Result;

/// # Safety
/// The arrays that the plan uses hold `len` items of its sizes, and the keys are aligned.
pub(super) unsafe fn sort(
    cpu: &mut Cpu,
    plan: &SortPlan,
    arrays: Arrays<*mut u8>,
    len: usize,
) -> Result<()> {
    // SAFETY: the tuning changes only sizes within the sort, not what it needs of the arrays.
    unsafe { sort_tuned(cpu, plan, arrays, len, Tuning::DEFAULT) }
}

/// The scratch memory that [`sort`] takes: its workspace, and an argsort's unwanted keys.
fn scratch_sizes(plan: &SortPlan, shape: &Shape, len: usize) -> [usize; 2] {
    let is_argsort = matches!(plan.payload, Payload::Indices { .. });
    [shape.scratch_bytes(), if is_argsort { len * plan.key_bytes } else { 0 }]
}

unsafe fn sort_tuned(
    cpu: &mut Cpu,
    plan: &SortPlan,
    mut arrays: Arrays<*mut u8>,
    len: usize,
    tuning: Tuning,
) -> Result<()> {
    if len == 0 {
        return Ok(());
    }
    let keys = Keys { size: plan.key_bytes, map: plan.map, simd: cpu.simd };
    let shape = Shape::new(cpu, plan, len, tuning);

    // An argsort is a sort of pairs whose sorted keys go to scratch memory.
    let numbered = matches!(plan.payload, Payload::Indices { .. });
    let [scratch, unwanted_keys] = cpu.scratch(scratch_sizes(plan, &shape, len))?;
    let (workspace, team) = (Workspace::new(shape, scratch), cpu.team(shape.workers));
    if numbered {
        arrays.sorted_keys = unwanted_keys.as_mut_ptr();
        arrays.values = arrays.sorted_values;
    }
    let columns = |keys, values| Columns {
        keys: Column::new(keys, plan.key_bytes),
        values: Column::new(values, plan.payload.bytes()),
    };
    let input = columns(arrays.keys, arrays.values);
    let output = columns(arrays.sorted_keys, arrays.sorted_values);

    // SAFETY: the caller's contract, and the scratch memory is this job's alone.
    unsafe {
        if numbered {
            write_indices(team, input.values, len);
        }
        if shape.splits() {
            Sorter { keys, workspace, output }.sort_whole(team, input);
        } else {
            leaf::sort(keys, workspace.leaf_space(0), input, output, len, &mut |_| {});
        }
    }
    Ok(())
}

/// Fills a column of `len` aligned `u32`s or `u64`s with their own positions.
unsafe fn write_indices(team: Team, indices: Column, len: usize) {
    team.for_each_stripe(0..len, &|_, stripe| {
        let (narrow, wide) = (indices.at(0).cast::<u32>(), indices.at(0).cast::<u64>());
        // SAFETY: the caller's contract, and stripes do not overlap.
        unsafe {
            match indices.size {
                4 => stripe.for_each(|index| *narrow.add(index) = index as u32),
                _ => stripe.for_each(|index| *wide.add(index) = index as u64),
            }
        }
    });
}
