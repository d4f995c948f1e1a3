//! Groups on a GPU: a stable sort by index, a search for each group's start, and then the groups' trees.
//! Single values move with their indices. Rows stay where they are, and are read once, in sorted order.

mod trees;

use self::trees::Lists;
use super::job::{BAD_INDEX, By, Count, Indices, Reduce};
use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::elementwise::Elementwise;
use crate::backend::cuda::{Address, DeviceLength, Gpu, KernelSpec, Source, Status, Target, embed};
use crate::base::{Result, mirrored};
use crate::parts::segments::DeviceSegments;
use crate::primitives::sort::steps::{Moved, sort_words_on_gpu};

static NARROW: Source = Source::new::<NarrowArguments>(c"narrow_indices", embed!["narrow.cu"]);
static OFFSETS: Source =
    Source::new::<OffsetsArguments>(c"find_offsets", embed!["find_offsets.cu"]);
static COUNT: Source = Source::new::<CountArguments>(c"count_groups", embed!["count.cu"]);

mirrored! {
    struct NarrowArguments {
        arrays: [Address; 3] as [indices, keys, order],
        length: DeviceLength,
        reachable: u64,
        groups: u64,
    }

    struct OffsetsArguments {
        arrays: [Address; 2] as [keys, offsets],
        length: DeviceLength,
        groups: u64,
        bad_index: Status,
    }

    struct CountArguments {
        segments: DeviceSegments,
        counts: Address,
    }
}

fn narrow_kernel(target: Target, index_bytes: usize) -> Elementwise {
    Elementwise::new(&NARROW, target, index_bytes, |spec| spec.number("INDEX_BYTES", index_bytes))
}

fn offsets_kernel(target: Target) -> Elementwise {
    Elementwise::with_rows(&OFFSETS, target, 4, |spec| spec)
}

fn count_kernel(target: Target, count_bytes: usize) -> Elementwise {
    Elementwise::new(&COUNT, target, 8, |spec| spec.number("COUNT_BYTES", count_bytes))
}

/// Writes `values` of so many bytes to `moved` in the order of their groups, or without any, their places.
///
/// # Safety
/// The first arrays are the operands of `by`. The values and `moved` have an item for each index, and
/// the offsets one more than the groups.
pub(super) unsafe fn arrange(
    gpu: &mut Gpu,
    by: &Indices,
    [indices, stored]: [Address; 2],
    values: Option<(Address, usize)>,
    [moved, offsets]: [Address; 2],
) -> Result<()> {
    let (length, key_bytes) =
        (DeviceLength::new(by.length, stored), by.length.capacity * size_of::<u32>());
    let [sorted, apart] = gpu.scratch([key_bytes, if values.is_some() { key_bytes } else { 0 }])?;
    let (keys, order, payload) = match values {
        Some((from, bytes)) => (apart, 0, Moved { bytes, from, to: moved }),
        None => (sorted, moved, Moved::in_place(size_of::<u32>(), moved)),
    };
    let (groups, bad_index) = (by.groups as u64, gpu.status(BAD_INDEX)?);
    let narrow = NarrowArguments {
        arrays: [indices, keys, order],
        length,
        reachable: by.reachable as u64,
        groups,
    };
    let find = OffsetsArguments { arrays: [sorted, offsets], length, groups, bad_index };
    // SAFETY: every array but the offsets has an item for each index, and a search stays within the keys.
    unsafe {
        narrow_kernel(gpu.target, by.bytes).launch(gpu, length.capacity, &narrow)?;
        sort_words_on_gpu(
            gpu,
            Moved { bytes: size_of::<u32>(), from: keys, to: sorted },
            Some(payload),
            length,
        )?;
        offsets_kernel(gpu.target).launch(gpu, groups + 1, &find)
    }
}

/// # Safety
/// The operands are those that came with `job`, and the scratch memory is reserved.
pub(super) unsafe fn reduce(
    gpu: &mut Gpu,
    job: &Reduce,
    [first, second, items, output]: [Address; 4],
) -> Result<()> {
    let lists = match job.by {
        By::Arranged(segments) => {
            Lists { job, items, order: first, offsets: second, places: segments.len }
        }
        By::Indices(by) => {
            let values = job.moves_values().then_some((items, job.plan.input.size()));
            let size = values.map_or(size_of::<u32>(), |it| it.1);
            let [moved, offsets] =
                gpu.scratch([job.rows * size, (job.groups + 1) * size_of::<u32>()])?;
            let (items, order) = if values.is_some() { (moved, 0) } else { (items, moved) };
            let lists = Lists { job, items, order, offsets, places: job.rows };
            // SAFETY: there is a row of values for each index.
            gpu.step_before(lists.spec(gpu.target, output), |gpu| unsafe {
                arrange(gpu, &by, [first, second], values, [moved, offsets])
            })?;
            lists
        }
    };
    // SAFETY: the lists describe the job's rows, and the means lie as the output does.
    unsafe {
        let (plan, items) = job.plan.with_readable_input(gpu, lists.items, job.rows * job.width)?;
        let (lists, mut means) = (Lists { items, ..lists }, 0);
        if let Some(plan) = plan.means() {
            [means] = gpu.scratch([job.groups * job.width * plan.output.size()])?;
            gpu.step(|gpu| lists.reduce(gpu, plan, 0, means))?;
        }
        lists.reduce(gpu, plan, means, output)
    }
}

/// # Safety
/// The operands are those that came with `job`.
pub(super) unsafe fn count(gpu: &Gpu, job: &Count, [offsets, counts]: [Address; 2]) -> Result<()> {
    let arguments = CountArguments { segments: job.segments.on_device(gpu, offsets)?, counts };
    // SAFETY: the kernel reads the segments' offsets, and writes a count for each.
    unsafe {
        count_kernel(gpu.target, job.count_bytes).launch(gpu, job.segments.count as u64, &arguments)
    }
}

pub(crate) fn kernels(target: Target, coverage: Coverage) -> Vec<KernelSpec> {
    let narrow =
        coverage.pick([1, 8], [1, 2, 4, 8]).into_iter().map(|bytes| narrow_kernel(target, bytes));
    let others = [offsets_kernel(target), count_kernel(target, 4), count_kernel(target, 8)];
    narrow.chain(others).map(|it| it.spec).chain(trees::kernels(target, coverage)).collect()
}
