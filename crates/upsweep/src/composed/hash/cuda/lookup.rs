//! A lookup probes from its key's home in one thread, whose neighbours help to load that. Many keys in a large table may go by
//! [regions](crate::parts::regions).

use super::spec;
use crate::backend::cuda::{Address, DeviceLength, Gpu, KernelSpec, Source, Target, embed};
use crate::base::{Result, mirrored};
use crate::composed::hash::job::Query;
use crate::composed::hash::layout::{Entry, Widths};
use crate::parts::regions::{DeviceRegions, Purpose, Regions, Variant, Visited};

static DIRECT: Source =
    Source::new::<DirectArguments>(c"look_up", embed!["lookup.cu", "find.cuh", "table.cuh"]);
static VISIT: Source = Source::new::<VisitArguments>(
    c"look_up_by_regions",
    embed!["visit.cu", "find.cuh", "table.cuh"],
);

/// A larger grid would take long to find that the keys have gone by regions.
const MOST_BLOCKS_BESIDE_REGIONS: u64 = 1 << 15;

mirrored! {
    /// `Lookup` of `find.cuh`.
    struct DeviceLookup {
        arrays: [Address; 3] as [buckets, values, found],
        homes: u64,
        missing: u64,
        of_empty: Entry,
    }

    struct DirectArguments {
        lookup: DeviceLookup,
        keys: Address,
        length: DeviceLength,
        seed: u64,
    }

    struct VisitArguments {
        lookup: DeviceLookup,
        regions: DeviceRegions,
    }
}

pub(super) fn direct_spec(target: Target, widths: Widths) -> KernelSpec {
    spec(&DIRECT, target, widths)
}

fn variant(target: Target, widths: Widths) -> Variant {
    Variant { target, purpose: Purpose::Lookup, index_bytes: widths.key }
}

fn visit_spec(target: Target, widths: Widths) -> KernelSpec {
    variant(target, widths)
        .visit_spec(&VISIT)
        .number("KEY_BYTES", widths.key)
        .number("VALUE_BYTES", widths.value)
}

/// # Safety
/// The arrays are the query's table, then keys, values and flags of this length. The flags may be null.
pub(in crate::composed::hash) unsafe fn look_up(
    gpu: &mut Gpu,
    Query { layout, missing, of_empty }: Query,
    [buckets, keys, values, found]: [Address; 4],
    mut length: DeviceLength,
) -> Result<()> {
    let (target, widths, seed, homes) = (gpu.target, layout.widths, layout.seed, layout.homes);
    let lookup =
        DeviceLookup { arrays: [buckets, values, found], homes: homes as u64, missing, of_empty };
    let mut most_blocks = i32::MAX as u64;
    let table = Visited::Table { lines: homes, seed };
    if let Some(regions) =
        Regions::prepare(gpu, variant(target, widths), table, [keys, 0], length, 0)?
    {
        let arguments = VisitArguments { lookup, regions: regions.on_device };
        // SAFETY: the caller's contract, and the table's last slot is empty, which ends every search.
        unsafe {
            regions.visit(gpu, visit_spec(target, widths), &arguments)?;
            regions.restore(gpu, values, widths.value)?;
            if found != 0 {
                regions.restore(gpu, found, size_of::<u8>())?;
            }
        }
        (length, most_blocks) = (regions.direct_length(), MOST_BLOCKS_BESIDE_REGIONS);
    }
    let [kernel] = gpu.kernels([direct_spec(target, widths)])?;
    let blocks = length.capacity.div_ceil(super::THREADS as u64).clamp(1, most_blocks);
    // SAFETY: as above.
    unsafe { gpu.launch(&kernel, blocks as u32, &DirectArguments { lookup, keys, length, seed }) }
}

pub(super) fn kernels(target: Target, widths: Widths) -> Vec<KernelSpec> {
    let variant = variant(target, widths);
    let restores = [widths.value, size_of::<u8>()].map(|bytes| variant.restore_spec(bytes));
    let own = [direct_spec(target, widths), visit_spec(target, widths)];
    [variant.dealing_specs(), own, restores].concat()
}
