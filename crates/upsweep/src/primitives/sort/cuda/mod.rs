//! The GPU's radix sort, from the most significant digit down: `partition.cu` splits the array
//! into leaves, and `finish.cu` sorts each in shared memory. Two levels of splitting cut 2^27
//! keys of any width into leaves, however they are spread.

mod by_hash;
#[cfg(feature = "text")]
mod groups;
mod segmented;
mod variant;
mod workspace;

pub(crate) use self::by_hash::SortByHash;
#[cfg(feature = "text")]
pub(crate) use self::groups::{GroupSort, Groups};
pub(super) use self::segmented::sort_segments;
use self::variant::Variant;
pub(crate) use self::variant::kernels;
pub(super) use self::workspace::most_scratch_bytes;
use self::workspace::{Layout, Records, Roots};
use super::{Arrays, Payload, SortPlan};
use crate::backend::cuda::{Address, DeviceLength, Gpu, Kernel, Signals};
use crate::base::key_map::KeyMap;
use crate::base::{Result, mirrored};

/// `Place` of `arrays.cuh`.
const INPUT: u32 = 0;
const OUTPUT: u32 = 1;

/// Below this, a tile's counts cost more than the further blocks gain.
const LEAST_TILE_ITEMS: usize = 2048;

/// Below this, adding up a preview costs more than the read that it saves.
const LEAST_PREVIEWED_BYTES: usize = 64 << 20;

mirrored! {
    /// `Arrays` of `arrays.cuh`.
    struct DeviceArrays {
        keys: [Address; 3],
        values: [Address; 3],
        length: DeviceLength,
        map: KeyMap,
        first_bit: u16,
        bit_count: u16,
        first_place: u32,
    }
}

impl DeviceArrays {
    /// The caller's arrays, without scratch memory yet.
    fn new(plan: &SortPlan, arrays: Arrays<Address>, length: DeviceLength) -> Self {
        Self {
            keys: [arrays.keys, arrays.sorted_keys, 0],
            values: [arrays.values, arrays.sorted_values, 0],
            length,
            map: plan.map,
            first_bit: (plan.map.mask.trailing_zeros() % u64::BITS) as u16,
            bit_count: plan.map.mask.count_ones() as u16,
            first_place: if arrays.keys == arrays.sorted_keys { OUTPUT } else { INPUT },
        }
    }
}

mirrored! {
    struct PartitionArguments {
        arrays: DeviceArrays,
        signals: Signals,
        records: Records as [],
        preview: Address,
        kept_digits: Address,
        kept_tiles: u32,
        kept_words: u32,
        tile_items: u32,
        leaf_items: u32,
    }

    struct FinishArguments {
        arrays: DeviceArrays,
        leaves: Address as [list],
    }
}

/// # Safety
/// `arrays` must hold `length.capacity` items of the plan's widths.
pub(super) unsafe fn sort(
    gpu: &mut Gpu,
    plan: &SortPlan,
    arrays: Arrays<Address>,
    length: DeviceLength,
) -> Result<()> {
    let variant = Variant::new(gpu.target, plan, arrays.values | arrays.sorted_values);
    // SAFETY: the caller's contract.
    unsafe { sort_as(gpu, plan, variant.for_length(length.capacity as usize), arrays, length) }
}

/// # Safety
/// As for [`sort`], and `variant` must suit the plan and the arrays.
unsafe fn sort_as(
    gpu: &mut Gpu,
    plan: &SortPlan,
    variant: Variant,
    arrays: Arrays<Address>,
    length: DeviceLength,
) -> Result<()> {
    let capacity = length.capacity as usize;
    if capacity == 0 {
        return Ok(());
    }
    let arrays = DeviceArrays::new(plan, arrays, length);
    if let Some(spec) = variant.finish_alone(capacity) {
        let [finish] = gpu.kernels([spec])?;
        // SAFETY: a lone leaf goes straight from the caller's input to the output.
        return unsafe { gpu.launch(&finish, 1, &FinishArguments { arrays, leaves: 0 }) };
    }

    let [partition, finish] = gpu.kernels([variant.partition(), variant.finish()])?;
    let roots = Roots { count: 1, shortest: capacity, longest: capacity };
    let split = Split::new(gpu, plan, variant, arrays, &partition, roots)?;
    // SAFETY: the layout has room for the records that any keys can give rise to.
    unsafe {
        gpu.launch(&partition, split.blocks, &split.arguments)?;
        split.finish(gpu, &finish)
    }
}

/// A launch that splits into leaves, with its scratch memory.
struct Split {
    arguments: PartitionArguments,
    blocks: u32,
    most_leaves: usize,
}

impl Split {
    fn new(
        gpu: &mut Gpu,
        plan: &SortPlan,
        variant: Variant,
        mut arrays: DeviceArrays,
        partition: &Kernel,
        roots: Roots,
    ) -> Result<Self> {
        let (capacity, leaf_items) = (arrays.length.capacity as usize, variant.leaf_items());
        let most_blocks = variant::MOST_STRIPES.min(partition.resident_blocks as usize);
        let tile_items = capacity
            .div_ceil(most_blocks)
            .max(LEAST_TILE_ITEMS)
            .next_multiple_of(variant.warp_items())
            .min(variant.tile_items());
        let blocks = capacity.div_ceil(tile_items).min(most_blocks);

        let previews =
            variant.previews() && roots.shortest >= LEAST_PREVIEWED_BYTES / plan.key_bytes;
        let layout = Layout::new(plan, capacity, roots, tile_items, leaf_items, previews);
        let kept_words = variant.kept_words(tile_items);
        let layout = layout.keeping_digits(plan, capacity, tile_items, kept_words);
        let workspace = layout.take(gpu)?;
        arrays.keys[2] = workspace.keys;
        arrays.values[2] = workspace.values;
        if let Payload::Indices { .. } = plan.payload {
            arrays.keys[OUTPUT as usize] = workspace.unwanted_keys;
        }
        let (tile_items, leaf_items) = (tile_items as u32, leaf_items as u32);
        let arguments = PartitionArguments {
            arrays,
            signals: gpu.signals(0)?,
            records: workspace.records,
            preview: workspace.preview,
            kept_digits: workspace.kept_digits,
            kept_tiles: layout.kept_tiles as u32,
            kept_words: kept_words as u32,
            tile_items,
            leaf_items,
        };
        Ok(Self { arguments, blocks: blocks as u32, most_leaves: layout.most_leaves })
    }

    /// # Safety
    /// The split must have been queued.
    unsafe fn finish(&self, gpu: &Gpu, finish: &Kernel) -> Result<()> {
        let PartitionArguments { arrays, records, .. } = self.arguments;
        let blocks = self.most_leaves.min(finish.resident_blocks as usize);
        // SAFETY: the split lists only leaves that lie within the arrays.
        unsafe {
            gpu.launch(finish, blocks as u32, &FinishArguments { arrays, leaves: records.leaves })
        }
    }
}
