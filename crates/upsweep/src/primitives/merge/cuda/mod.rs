//! The GPU's merge and set operations. `find_cuts.cu` cuts the inputs into tiles of equal size, and
//! a block of `merge.cu` or `sets.cu` does each in shared memory. The shapes here were chosen on an
//! H200.

use super::job::{Merge, OPERANDS};
use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::elementwise::word_bytes;
use crate::backend::cuda::tile_fold::prepare_lookback;
use crate::backend::cuda::{
    Address, DeviceLength, Gpu, KernelSpec, Signals, Source, Target, embed,
};
use crate::base::key_map::KeyMap;
use crate::base::{Result, mirrored};
use crate::parts::segments::DeviceSegments;

macro_rules! with_headers {
    ($file:literal) => {
        embed![$file, "cuts.cuh", "tile.cuh", "walk.cuh", "../../../parts/merge_path.cuh"]
    };
}

static FIND_CUTS: Source =
    Source::new::<Arguments>(c"find_merge_cuts", with_headers!("find_cuts.cu"));
static MERGE: Source = Source::new::<Arguments>(c"merge_sorted", with_headers!("merge.cu"));
static SETS: Source = Source::new::<WalkArguments>(c"combine_sets", with_headers!("sets.cu"));
static STARTS: Source =
    Source::new::<StartArguments>(c"segment_starts", with_headers!("segment_starts.cu"));
static IN_SEGMENTS: Source =
    Source::new::<WalkArguments>(c"merge_in_segments", with_headers!("in_segments.cu"));

const THREADS: usize = 256;
/// How many tiles ahead a block prefetches, on a card with Hopper's L2 cache. Three times as
/// many no longer fit that.
const LEAD: u64 = 256;
const CUT_THREADS: usize = 128;
/// The cuts that a block of `find_cuts.cu` writes.
const BLOCK_CUTS: usize = CUT_THREADS / 32 * 31;
const CUT_BYTES: usize = size_of::<[u64; 2]>();

mirrored! {
    struct SegmentStarts {
        count: u64,
        origin: Address,
        starts: Address,
        of_tiles: Address,
        are_bad: Address,
    }

    struct StartArguments {
        left: DeviceSegments,
        right: DeviceSegments,
        found: SegmentStarts,
    }

    struct Arguments {
        arrays: [Address; 6] as [lefts, rights, left_values, right_values, output, second_output],
        left_length: DeviceLength,
        right_length: DeviceLength,
        map: KeyMap,
        cuts: Address,
        cuts_cross: Address,
        segments: SegmentStarts,
        output_length: u64,
        lead: u64,
        tile_items: u32,
        kept: u32,
        word_bytes: u32,
        words: u32,
    }

    struct WalkArguments {
        merge: Arguments,
        signals: Signals,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Keys,
    Pairs,
    Sets,
}

#[derive(Clone, Copy)]
struct Variant {
    target: Target,
    key_bytes: usize,
    is_float: bool,
    work: Work,
    is_segmented: bool,
}

impl Variant {
    fn window(self) -> usize {
        match (self.key_bytes, self.work) {
            (8, _) => 15,
            (_, Work::Pairs) => 23,
            _ => 31,
        }
    }

    /// A merge holds its window in registers, and a set operation does not.
    fn blocks_per_sm(self) -> usize {
        match self.work {
            _ if !self.target.has_large_shared_memory() => 4,
            _ if self.is_segmented => 5,
            Work::Sets => 6,
            Work::Keys if self.key_bytes < 8 && !self.is_float => 5,
            _ => 4,
        }
    }

    /// A cut between sets may come one item early, and lengthen the next tile.
    fn tile_items(self) -> usize {
        THREADS * self.window() - usize::from(self.work == Work::Sets)
    }

    fn spec(self, source: &'static Source, target: Target, threads: usize) -> KernelSpec {
        KernelSpec::new(source, target, threads)
            .number("KEY_BYTES", self.key_bytes)
            .number("IS_FLOAT", self.is_float.into())
            .number("SEGMENTED", self.is_segmented.into())
    }

    /// The kernels that find the cuts, and that do the tiles.
    fn specs(self) -> [KernelSpec; 2] {
        let source = match self.work {
            _ if self.is_segmented => &IN_SEGMENTS,
            Work::Sets => &SETS,
            _ => &MERGE,
        };
        let tiles = self
            .spec(source, self.target, THREADS)
            .number("WINDOW", self.window())
            .number("BLOCKS_PER_SM", self.blocks_per_sm())
            .number("COMBINES", (self.work == Work::Sets).into())
            .number("HAS_VALUES", (self.work == Work::Pairs).into());
        [self.spec(&FIND_CUTS, self.target.without_gain(), CUT_THREADS), tiles]
    }
}

/// It reads no keys, so one serves all.
fn starts_spec(target: Target) -> KernelSpec {
    let any =
        Variant { target, key_bytes: 4, is_float: false, work: Work::Keys, is_segmented: true };
    any.spec(&STARTS, target.without_gain(), THREADS)
}

/// # Safety
/// The operands are those of `job`.
pub(super) unsafe fn merge(
    gpu: &mut Gpu,
    job: &Merge,
    operands: [Address; OPERANDS],
) -> Result<()> {
    let [arrays @ .., left_stored, right_stored, left_offsets, right_offsets] = operands;
    let [_, _, left_values, right_values, _, second_output] = arrays;
    let work = match (job.kept, job.second_bytes) {
        (Some(_), _) => Work::Sets,
        (None, 0) => Work::Keys,
        (None, _) => Work::Pairs,
    };
    let is_float = job.map.negative_flip != 0;
    let is_segmented = job.segments.is_some();
    let variant =
        Variant { target: gpu.target, key_bytes: job.key_bytes, is_float, work, is_segmented };
    let [find_cuts, kernel] = gpu.kernels(variant.specs())?;
    let capacity = job.lengths.iter().map(|length| length.capacity as u64).sum();
    let total_bytes = if work == Work::Sets { size_of::<u64>() } else { 0 };
    let (tiles, signals) = prepare_lookback(gpu, capacity, variant.tile_items(), total_bytes)?;
    let cut_count = tiles as usize + 1;
    let needs_cuts = tiles > 1 || is_segmented;
    let count = job.segments.map_or(0, |[left, _]| left.count);
    let [starts, of_tiles] = if is_segmented { [count + 2, cut_count] } else { [0; 2] };
    let [cuts, cuts_cross, origin, of_tiles] = match needs_cuts {
        true => gpu.scratch([
            cut_count * CUT_BYTES,
            size_of::<[u32; 2]>(),
            starts * CUT_BYTES,
            of_tiles * size_of::<u64>(),
        ])?,
        false => [0; 4],
    };
    let (starts, are_bad) = (origin + CUT_BYTES as u64, cuts_cross + size_of::<u32>() as u64);
    let segments = SegmentStarts { count: count as u64, origin, starts, of_tiles, are_bad };
    let word_bytes = match word_bytes(job.second_bytes, &[left_values, right_values, second_output])
    {
        1 | 2 => 1,
        bytes => bytes.min(8),
    };
    let merge = Arguments {
        arrays,
        left_length: DeviceLength::new(job.lengths[0], left_stored),
        right_length: DeviceLength::new(job.lengths[1], right_stored),
        map: job.map,
        cuts,
        cuts_cross,
        segments,
        output_length: job.output_len as u64,
        lead: if tiles > 1 && gpu.target.has_large_shared_memory() { LEAD } else { 0 },
        tile_items: variant.tile_items() as u32,
        kept: job.kept.map_or(0, |kept| kept.0.into()),
        word_bytes: word_bytes as u32,
        words: (job.second_bytes / word_bytes) as u32,
    };
    // SAFETY: the caller's contract. Each cut lies within the inputs, and cuts that cross are not
    // used, so a tile has at most its size.
    unsafe {
        if needs_cuts {
            gpu.clear(cuts_cross, 2)?;
            if let Some([left, right]) = job.segments {
                let [find_starts] = gpu.kernels([starts_spec(gpu.target)])?;
                let left = left.on_device(gpu, left_offsets)?;
                let right = right.on_device(gpu, right_offsets)?;
                let arguments = StartArguments { left, right, found: segments };
                gpu.launch(&find_starts, (count / THREADS + 1) as u32, &arguments)?;
            }
            gpu.launch(&find_cuts, cut_count.div_ceil(BLOCK_CUTS) as u32, &merge)?;
        }
        match work == Work::Sets || is_segmented {
            true => gpu.launch(&kernel, tiles, &WalkArguments { merge, signals }),
            false => gpu.launch(&kernel, tiles, &merge),
        }
    }
}

pub(crate) fn kernels(target: Target, coverage: Coverage) -> Vec<KernelSpec> {
    let keys = [(1, false), (2, false), (2, true), (4, false), (4, true), (8, false), (8, true)];
    let variants = coverage.pick(
        [((4, false), Work::Keys), ((2, true), Work::Pairs), ((8, true), Work::Sets)],
        keys.into_iter()
            .flat_map(|key| [Work::Keys, Work::Pairs, Work::Sets].map(|work| (key, work))),
    );
    let specs = |((key_bytes, is_float), work)| {
        [false, true]
            .map(|is_segmented| Variant { target, key_bytes, is_float, work, is_segmented }.specs())
    };
    variants.into_iter().flat_map(specs).flatten().chain([starts_spec(target)]).collect()
}
