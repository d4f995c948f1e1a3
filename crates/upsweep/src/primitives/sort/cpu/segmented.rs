//! Sorts each segment of an array. Those that fit the cache are shared out among the workers, and
//! each of the others is a sort of its own, on all of them.

use std::ops::Range;

use super::columns::{Column, Columns};
use super::keys::Keys;
use super::workspace::{LeafSpace, Shape, Tuning, Workspace};
use super::{leaf, scratch_sizes, sort, write_indices};
use crate::backend::cpu::{Cpu, Team};
use crate::base::Result;
use crate::base::element::with_item_size;
use crate::parts::segments::{Cuts, Segmentation};
use crate::primitives::sort::{Arrays, Payload, SortPlan};

/// Up to this many items, comparing every pair costs less than setting up a leaf.
const MOST_RANKED: usize = 8;

/// Several tasks for each worker even out their loads.
const TASKS_PER_WORKER: usize = 16;

/// # Safety
/// As for [`sort`], with `segmentation.len` items.
pub(in crate::primitives::sort) unsafe fn sort_segments(
    cpu: &mut Cpu,
    plan: &SortPlan,
    arrays: Arrays<*mut u8>,
    segmentation: Segmentation,
    offsets: &[u8],
) -> Result<()> {
    let segments = segmentation.on_host(offsets)?;
    let ranges = || (0..segmentation.count).map(|segment| segments.range(segment));
    let longest = match segmentation.cuts {
        Cuts::Rows { width, .. } => width,
        Cuts::Offsets { .. } => ranges().map(|range| range.len()).max().unwrap_or(0),
    };
    let shape = Shape::of_segments(cpu, plan, segmentation.len, longest, Tuning::DEFAULT);
    let columns = |keys, values| Columns {
        keys: Column::new(keys, plan.key_bytes),
        values: Column::new(values, plan.payload.bytes()),
    };
    let sorter = SegmentSorter {
        keys: Keys { size: plan.key_bytes, map: plan.map, simd: cpu.simd },
        numbered: matches!(plan.payload, Payload::Indices { .. }),
        input: columns(arrays.keys, arrays.values),
        output: columns(arrays.sorted_keys, arrays.sorted_values),
    };

    // Memory is found before anything is written.
    let long_ranges = || ranges().filter(|range| range.len() > shape.leaf_len);
    let has_long = longest > shape.leaf_len;
    if has_long {
        for len in long_ranges().map(|range| range.len()) {
            let shape = Shape::new(cpu, plan, len, Tuning::DEFAULT);
            cpu.step().scratch(scratch_sizes(plan, &shape, len))?;
        }
    }
    let mut leaves = cpu.step();
    let [scratch] = leaves.scratch([shape.scratch_bytes()])?;
    let workspace = Workspace::new(shape, scratch);

    let tasks = if shape.workers == 1 { 1 } else { TASKS_PER_WORKER * shape.workers };
    let task_items = segmentation.len.div_ceil(tasks);
    let first_of = |task: usize| segments.starting_before(task * task_items, segmentation.count);
    leaves.team(shape.workers).for_each(tasks, &|worker, task| {
        let space = workspace.leaf_space(worker);
        for segment in first_of(task)..first_of(task + 1) {
            let range = segments.range(segment);
            if (1..=shape.leaf_len).contains(&range.len()) {
                // SAFETY: segments lie apart within the arrays, and the space is this worker's.
                unsafe { sorter.sort(space, range) };
            }
        }
    });

    if has_long {
        for range in long_ranges() {
            let (input, output) = (sorter.input.skip(range.start), sorter.output.skip(range.start));
            let arrays = Arrays {
                keys: input.keys.at(0),
                sorted_keys: output.keys.at(0),
                values: input.values.at(0),
                sorted_values: output.values.at(0),
            };
            // SAFETY: the segment lies within the arrays.
            unsafe { sort(&mut cpu.step(), plan, arrays, range.len()) }?;
        }
    }
    Ok(())
}

struct SegmentSorter {
    keys: Keys,
    /// Whether this is an argsort, which has no input values and no output keys.
    numbered: bool,
    input: Columns,
    output: Columns,
}

impl SegmentSorter {
    /// # Safety
    /// `range` is not empty, lies within the arrays and fits `space`. Both are this thread's alone.
    #[inline]
    unsafe fn sort(&self, space: LeafSpace, range: Range<usize>) {
        let (mut input, mut output) = (self.input.skip(range.start), self.output.skip(range.start));
        // SAFETY: the caller's contract. A stable leaf is done with its spare words by the time it
        // writes keys, so unwanted ones can go there.
        unsafe {
            if range.len() <= MOST_RANKED {
                return self.sort_by_rank(input, output, range.len());
            }
            if self.numbered {
                write_indices(Team::alone(0), output.values, range.len());
                input.values = output.values;
                output.keys = Column::new(space.spare, self.keys.size);
            }
            leaf::sort(self.keys, space, input, output, range.len(), &mut |_| {});
        }
    }

    /// # Safety
    /// The columns that the sort uses hold `len` items, which is at most [`MOST_RANKED`].
    #[inline]
    unsafe fn sort_by_rank(&self, input: Columns, output: Columns, len: usize) {
        let (mut images, mut ranks) = ([0; MOST_RANKED], [0; MOST_RANKED]);
        for later in 0..len {
            // SAFETY: the input has `len` keys.
            images[later] = unsafe { self.keys.image_at(input.keys.at(0), later) };
            let mut rank = 0;
            for earlier in 0..later {
                let overtakes = images[later] < images[earlier];
                ranks[earlier] += usize::from(overtakes);
                rank += usize::from(!overtakes);
            }
            ranks[later] = rank;
        }
        let ranks = &ranks[..len];
        // SAFETY: the ranks are a permutation of `0..len`, and indices are aligned.
        unsafe {
            if self.numbered {
                for (index, &rank) in ranks.iter().enumerate() {
                    match output.values.size {
                        4 => *output.values.at(rank).cast() = index as u32,
                        _ => *output.values.at(rank).cast() = index as u64,
                    }
                }
                return;
            }
            for (from, to) in input.iter().zip(output.iter()) {
                with_item_size!(from.size, SIZE => scatter::<SIZE>(ranks, from, to));
            }
        }
    }
}

/// Moves each item to its rank. `from` may be `to`.
unsafe fn scatter<const SIZE: usize>(ranks: &[usize], from: Column, to: Column) {
    let (from, to) = (from.at(0).cast::<[u8; SIZE]>(), to.at(0).cast::<[u8; SIZE]>());
    // SAFETY: the caller's columns hold an item for each rank, and the ranks number those.
    unsafe {
        // A fixed count of loads is cheaper than a call of `memcpy`.
        let items: [_; MOST_RANKED] = std::array::from_fn(|i| *from.add(i.min(ranks.len() - 1)));
        for (&rank, item) in ranks.iter().zip(items) {
            *to.add(rank) = item;
        }
    }
}
