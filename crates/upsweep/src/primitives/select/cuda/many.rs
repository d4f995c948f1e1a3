//! A top-k of more than a block can hold: finds the k-th item, collects the indices of those up to
//! it, and sorts them, first by themselves and then stably by their keys.

use upsweep_cuda::{Command, Memset};

use super::arguments::{Input, Output, Request};
use super::select_group;
use super::variant::{THREADS, Variant};
use crate::backend::cuda::{Address, Gpu};
use crate::base::key_map::KeyMap;
use crate::base::{Error, Result, mirrored};
use crate::primitives::select::job::Selection;
use crate::primitives::sort::steps::sort_rows;

const INDEX_BYTES: usize = size_of::<u32>();

mirrored! {
    pub(super) struct CollectArguments {
        input: Input,
        arrays: [Address; 3] as [last_indices, cursors, indices],
        k: u64,
    }

    pub(super) struct PutArguments {
        input: Input,
        output: Output,
        indices: Address,
    }
}

/// # Safety
/// The operands are those of `job`, which has results.
pub(super) unsafe fn select(gpu: &mut Gpu, job: &Selection, operands: [Address; 6]) -> Result<()> {
    let (count, k, key_bytes) = (job.segments.count, job.per_segment, job.key.size());
    let variant = Variant { target: gpu.target, key_bytes, is_top: false };
    let blocks = |blocks: usize| {
        i32::try_from(blocks).map_err(|_| Error::invalid("k", "gives 2^39 results or more"))
    };
    let put_blocks = blocks((count * k).div_ceil(THREADS))? as u32;
    let tiles = (job.segments.len / count).div_ceil(variant.tile_items(true)).max(1);
    let [collect, put] = gpu.kernels(variant.many())?;
    let sizes = [count, count, count * k].map(|items| items * INDEX_BYTES);
    let [last_indices, cursors, indices, keys] =
        gpu.scratch([sizes[0], sizes[1], sizes[2], count * k * key_bytes])?;

    let kth = Selection {
        is_top: false,
        per_segment: 1,
        result_bytes: 0,
        index_bytes: INDEX_BYTES,
        value_bytes: 0,
        ..job.clone()
    };
    let Request { input, output, .. } = Request::new(gpu, job, &job.targets, operands)?;
    // Missing items have the last index and the last key, so they stay last in both sorts.
    let mut bare_keys = output;
    (bare_keys.results, bare_keys.missing_key) = (keys, job.last_key());
    (bare_keys.index_bytes, bare_keys.value_bytes) = (0, 0);
    let (width, value) = (count * k, u32::MAX);
    let missing =
        Memset { destination: indices, pitch: 0, value, element_size: 4, width, height: 1 };

    // SAFETY: the caller's contract, each segment has room for k, and the kernels check each index.
    unsafe {
        let kth_operands = [operands[0], operands[1], 0, 0, last_indices, 0];
        select_group(gpu, &kth, variant, &kth.targets, kth_operands)?;
        gpu.clear(cursors, count)?;
        gpu.enqueue(Command::Memset(missing))?;
        let arrays = [last_indices, cursors, indices];
        let arguments = CollectArguments { input, arrays, k: k as u64 };
        gpu.launch(&collect, blocks(tiles * count)? as u32, &arguments)?;
        sort_rows(gpu, (indices, INDEX_BYTES, KeyMap::identity(INDEX_BYTES)), None, [count, k])?;
        gpu.launch(&put, put_blocks, &PutArguments { input, output: bare_keys, indices })?;
        sort_rows(gpu, (keys, key_bytes, job.map), Some(indices), [count, k])?;
        gpu.launch(&put, put_blocks, &PutArguments { input, output, indices })
    }
}
