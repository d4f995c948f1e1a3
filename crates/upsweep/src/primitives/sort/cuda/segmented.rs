//! The GPU's segmented sort. `short_segments.cu` sorts what fits a warp's registers, and longer
//! segments join the whole-array sort, as its first level or as its leaves.

use super::variant::{LANES, Variant};
use super::workspace::Roots;
use super::{DeviceArrays, PartitionArguments, Split};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::{Result, mirrored};
use crate::parts::segments::{DeviceSegments, Segmentation};
use crate::primitives::sort::{Arrays, SortPlan};

/// Enough blocks for each that the card holds to even out their loads.
const WAVES: usize = 8;

mirrored! {
    pub(super) struct ShortArguments {
        arrays: DeviceArrays,
        segments: DeviceSegments,
        batch_segments: u64,
    }

    pub(super) struct SegmentedArguments {
        partition: PartitionArguments,
        segments: DeviceSegments,
    }
}

/// # Safety
/// `arrays` must hold `length.capacity` items of the plan's widths, which `segmentation` cuts up,
/// and `offsets` must have come with it.
pub(in crate::primitives::sort) unsafe fn sort_segments(
    gpu: &mut Gpu,
    plan: &SortPlan,
    arrays: Arrays<Address>,
    length: DeviceLength,
    segmentation: Segmentation,
    offsets: Address,
) -> Result<()> {
    let (count, lengths) = (segmentation.count, segmentation.lengths());
    let variant = Variant::new(gpu.target, plan, arrays.values | arrays.sorted_values)
        .for_segments(length.capacity as usize, lengths.end.saturating_sub(1));
    let arrays = DeviceArrays::new(plan, arrays, length);
    let segments = segmentation.on_device(gpu, offsets)?;
    let [tiny, short] = variant.short_classes();

    // All that can fail comes before the first launch.
    let mut split = None;
    if count > 0 && lengths.end > short.lengths.end {
        if lengths.start < tiny.lengths.end {
            // Every kernel is needed, and a first call should compile them side by side.
            gpu.kernels(variant.segmented())?;
        }
        let [partition, finish] = gpu.kernels([variant.partition_segments(), variant.finish()])?;
        let roots = Roots { count, shortest: short.lengths.end, longest: lengths.end - 1 };
        split =
            Some((Split::new(gpu, plan, variant, arrays, &partition, roots)?, partition, finish));
    }
    let mut launches = [None, None];
    for (launch, class) in launches.iter_mut().zip([tiny, short]) {
        // The first class also checks the offsets, even of an empty array.
        if lengths.start >= class.lengths.end || lengths.end.max(2) <= class.lengths.start {
            continue;
        }
        let warps = class.threads / LANES;
        let [kernel] = gpu.kernels([variant.short_segments(&class)])?;
        let most_blocks = WAVES * kernel.resident_blocks as usize;
        // Few segments are spread over many warps, but not so thinly that groups stay idle.
        let groups = class.lengths.end / class.lengths.start.max(lengths.start);
        let batch = (count / (most_blocks * warps)).max(groups).next_power_of_two().min(LANES);
        let blocks = (count / (batch * warps) + 1).min(most_blocks);
        let arguments = ShortArguments { arrays, segments, batch_segments: batch as u64 };
        *launch = Some((kernel, blocks as u32, arguments));
    }

    // SAFETY: the kernels skip segments that leave the arrays, and the records have room for any
    // segments that do not overlap, which is checked before one is recorded.
    unsafe {
        for (kernel, blocks, arguments) in launches.iter().flatten() {
            gpu.launch(kernel, *blocks, arguments)?;
        }
        if let Some((split, partition, finish)) = split {
            let arguments = SegmentedArguments { partition: split.arguments, segments };
            gpu.launch(&partition, split.blocks, &arguments)?;
            split.finish(gpu, &finish)?;
        }
    }
    Ok(())
}
