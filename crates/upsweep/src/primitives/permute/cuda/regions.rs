//! Gather and scatter by [regions](crate::parts::regions).

use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::{Address, DeviceLength, Gpu, KernelSpec, Source, Target, embed};
use crate::base::{Result, mirrored};
use crate::parts::regions::{DeviceRegions, Purpose, Regions, Variant, Visited};
use crate::primitives::permute::job::{BAD_INDEX, Permute};

static VISIT: Source = Source::new::<Arguments>(c"permute_visit", embed!["visit.cu"]);

const ITEM_SIZES: [usize; 4] = [1, 2, 4, 8];

mirrored! {
    struct Arguments {
        regions: DeviceRegions,
        arrays: [Address; 3] as [input, output, winners],
    }
}

fn variant(target: Target, scatters: bool, item_bytes: usize, index_bytes: usize) -> Variant {
    let purpose = if scatters { Purpose::Scatter { item_bytes } } else { Purpose::Gather };
    Variant { target, purpose, index_bytes }
}

/// A scatter's visits are to its winners.
fn visited_bytes(variant: Variant, item_bytes: usize) -> usize {
    if variant.purpose == Purpose::Gather { item_bytes } else { size_of::<u32>() }
}

fn visit_spec(variant: Variant, item_bytes: usize) -> KernelSpec {
    variant
        .visit_spec(&VISIT)
        .number("SCATTERS", (variant.purpose != Purpose::Gather).into())
        .number("ITEM_BYTES", visited_bytes(variant, item_bytes))
}

/// `word_bytes` is what the items are aligned to. The own scratch memory is a scatter's winners.
pub(super) fn prepare(
    gpu: &mut Gpu,
    job: &Permute,
    word_bytes: usize,
    [input, indices]: [Address; 2],
    length: DeviceLength,
) -> Result<Option<Regions>> {
    let (&Permute { scatters, item_bytes, index_bytes, .. }, whole) =
        (job, &job.queries.segmentation);
    let suits = ITEM_SIZES.contains(&item_bytes)
        && word_bytes == item_bytes
        && whole.count == 1
        && whole.covers_array();
    if !suits {
        return Ok(None);
    }
    let variant = variant(gpu.target, scatters, item_bytes, index_bytes);
    let (len, item_bytes) = (whole.len, visited_bytes(variant, item_bytes));
    let visited = Visited::Items { len, item_bytes, bad_index: gpu.status(BAD_INDEX)? };
    let winners_bytes = if scatters { len * item_bytes } else { 0 };
    Regions::prepare(gpu, variant, visited, [indices, input], length, winners_bytes)
}

/// Queues a whole gather, or a scatter's competition.
///
/// # Safety
/// The arrays are those of the job, and a scatter's winners are cleared.
pub(super) unsafe fn queue(
    gpu: &Gpu,
    job: &Permute,
    regions: &Regions,
    [input, output]: [Address; 2],
) -> Result<()> {
    let arguments =
        Arguments { regions: regions.on_device, arrays: [input, output, regions.own_scratch] };
    // SAFETY: the caller's contract, and every place that is visited lies in the array.
    unsafe {
        regions.visit(gpu, visit_spec(regions.variant, job.item_bytes), &arguments)?;
        if job.scatters { Ok(()) } else { regions.restore(gpu, output, job.item_bytes) }
    }
}

pub(super) fn kernels(target: Target, coverage: Coverage) -> Vec<KernelSpec> {
    let every_size = ITEM_SIZES.into_iter().flat_map(|item| [(item, 4), (item, 8)]);
    let mut specs = Vec::new();
    for (item_bytes, index_bytes) in coverage.pick([(1, 4), (8, 8)], every_size) {
        for scatters in [false, true] {
            let variant = variant(target, scatters, item_bytes, index_bytes);
            specs.extend(variant.dealing_specs());
            specs.extend([visit_spec(variant, item_bytes), variant.restore_spec(item_bytes)]);
        }
    }
    specs
}
