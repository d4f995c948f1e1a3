//! Searches on a GPU: a binary search in each thread.
//!
//! With many needles, the first probes go to a dense sample of the keys, which stays in the L2
//! cache: see `search.cu`. The shapes and thresholds here were chosen on an H100.

use super::job::Search;
use crate::backend::cuda::coverage::{Coverage, key_and_index_sizes};
use crate::backend::cuda::elementwise::Elementwise;
use crate::backend::cuda::{Address, DeviceLength, Gpu, KernelSpec, Source, Target, embed};
use crate::base::key_map::KeyMap;
use crate::base::{Result, mirrored};
use crate::parts::segments::DeviceQueries;

static SOURCE: Source = Source::new::<Arguments>(c"search", embed!["search.cu"]);

/// What stays in a large L2 cache while the last probes stream through it.
const MOST_SAMPLE_BYTES: usize = 16 << 20;
/// Fewer keys than this fit the cache themselves.
const LEAST_STRIDE: usize = 4;

mirrored! {
    struct Arguments {
        /// The keys, the needles, the places and the samples.
        arrays: [Address; 4] as [keys, needles, places, samples],
        key_length: DeviceLength,
        length: DeviceLength,
        queries: DeviceQueries,
        map: KeyMap,
        stride_bits: u32,
        passes_equal: u32,
    }
}

fn kernel(target: Target, key_bytes: usize, index_bytes: usize, samples: bool) -> Elementwise {
    // A search's probes wait for each other, so a thread takes one needle.
    Elementwise::new(&SOURCE, target, if samples { 8 } else { usize::MAX }, |spec| {
        spec.number("KEY_BYTES", key_bytes)
            .number("INDEX_BYTES", index_bytes)
            .number("SAMPLES", samples.into())
    })
}

/// # Safety
/// The arrays are those of `job`, with these lengths of keys and needles.
pub(super) unsafe fn search(
    gpu: &mut Gpu,
    job: &Search,
    [keys, needles, places, offsets]: [Address; 4],
    [key_length, length]: [DeviceLength; 2],
) -> Result<()> {
    let (segmentation, needle_count) = (job.queries.segmentation, length.capacity);
    let is_whole = segmentation.count == 1 && segmentation.covers_array();
    let stride = (segmentation.len * job.key_bytes).div_ceil(MOST_SAMPLE_BYTES).next_power_of_two();
    let sample_count = segmentation.len / stride;
    let has_samples = is_whole && stride >= LEAST_STRIDE && needle_count >= sample_count as u64;
    let [samples] = if has_samples { gpu.scratch([sample_count * job.key_bytes])? } else { [0] };
    let arguments = Arguments {
        arrays: [keys, needles, places, samples],
        key_length,
        length,
        queries: job.queries.on_device(gpu, offsets)?,
        map: job.map,
        stride_bits: if has_samples { stride.ilog2() } else { 0 },
        passes_equal: job.passes_equal.into(),
    };
    let kernel = |samples| kernel(gpu.target, job.key_bytes, job.index_bytes, samples);
    // SAFETY: the caller's contract, and a search stays within its keys in whatever order they are.
    unsafe {
        if has_samples {
            kernel(true).launch(gpu, sample_count as u64, &arguments)?;
        }
        kernel(false).launch(gpu, needle_count, &arguments)
    }
}

pub(crate) fn kernels(target: Target, coverage: Coverage) -> Vec<KernelSpec> {
    let variants = coverage.pick(
        [(1, 4, false), (2, 8, false), (4, 4, false), (4, 4, true), (8, 8, false)],
        key_and_index_sizes().flat_map(|(key, index)| [(key, index, false), (key, index, true)]),
    );
    let spec = |(key, index, samples)| kernel(target, key, index, samples).spec;
    variants.into_iter().map(spec).collect()
}
