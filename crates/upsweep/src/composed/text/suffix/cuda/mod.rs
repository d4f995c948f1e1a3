//! The GPU's suffix sorting, by prefix doubling: once suffixes are ranked by their first `d` bytes,
//! sorting by the ranks `d` bytes further on ranks them by `2 d`.
//!
//! The first round takes eight bytes at once, and later ones sort only the suffixes that are still
//! tied. A round is `prefixes.cu` or `gather.cu`, a segmented sort, `regroup.cu` and, for a long text,
//! `spread.cu`. The host then waits to learn how many are left. The shapes and thresholds here were chosen on an H100.

use super::{BwtOrder, Goal};
use crate::backend::cuda::tile_fold::prepare_lookback;
use crate::backend::cuda::{Address, Arena, Gpu, KernelSpec, Signals, Source, Target, embed};
use crate::base::{ElementType, Result, mirrored};
use crate::composed::text::texts::Texts;
use crate::parts::regions::usable_cache_bytes;
use crate::primitives::sort::cuda::{GroupSort, Groups};

static PREFIXES: Source =
    Source::new::<Round>(c"suffix_prefixes", embed!["prefixes.cu", "round.cuh", "../../texts.cuh"]);
static GATHER: Source =
    Source::new::<Round>(c"suffix_gather", embed!["gather.cu", "round.cuh", "../../texts.cuh"]);
static REGROUP: Source = Source::new::<RegroupArguments>(
    c"suffix_regroup",
    embed!["regroup.cu", "round.cuh", "../../texts.cuh"],
);
static SPREAD: Source =
    Source::new::<Round>(c"suffix_spread", embed!["spread.cu", "round.cuh", "../../texts.cuh"]);

const THREADS: usize = 256;
const ROWS: usize = 8;
const TILE_ITEMS: usize = THREADS * ROWS;
const PREFIX_BYTES: u32 = 8;
/// With more, reading the suffixes for each region costs what the cache saves.
const MOST_REGIONS: usize = 16;
/// `Counts` of `round.cuh`.
const COUNTS_BYTES: usize = size_of::<[u32; 3]>();

mirrored! {
    /// `Tied` of `round.cuh`.
    struct Tied {
        suffixes: Address,
        slots: Address,
    }

    /// `Round` of `round.cuh`.
    struct Round {
        texts: Texts,
        bytes: Address,
        ranks: Address,
        keys: Address,
        tied: Tied,
        next_counts: Address,
        count: u32,
        depth: u32,
        are_rotations: u32,
        is_last: u32,
        regions: u32,
        region_ranks: u32,
    }

    struct RegroupArguments {
        round: Round,
        next: Tied,
        next_offsets: Address,
        output: Address,
        indices: Address,
        signals: Signals,
    }
}

/// The sizes of a round's suffixes, slots and keys.
fn round_sizes(texts: Texts, round: usize) -> [usize; 3] {
    [4, 4, if round == 0 { PREFIX_BYTES as usize } else { 4 }].map(|bytes| bytes * texts.span())
}

/// The sizes of what every round writes for the next: the ranks, and the offsets of the groups,
/// which have at least two suffixes each.
fn lasting_sizes(texts: Texts) -> [usize; 2] {
    [texts.span(), texts.span() / 2 + 1].map(|words| words * size_of::<u32>())
}

/// The scratch memory that [`sort`] takes. The first round's sort is over before anything lasting
/// is written, and each round's before the next round's suffixes are.
pub(in crate::composed::text) fn scratch_bytes(target: Target, texts: Texts) -> Result<usize> {
    let [first_sort, sort] = group_sorts()?.map(|it| it.most_scratch_bytes(target, texts.span()));
    let [first, later] = [0, 1].map(|round| Arena::bytes(round_sizes(texts, round)));
    let (lasting, next) = (Arena::bytes(lasting_sizes(texts)), Arena::bytes([4 * texts.span(); 2]));
    let most = (first + first_sort.max(lasting + next)).max(later + lasting + sort.max(next));
    Ok(Arena::bytes([COUNTS_BYTES]) + most)
}

/// The regions in which a round of `count` suffixes writes its ranks, or none if it does so at once. The
/// suffixes of several texts come a text at a time, and those of late rounds seldom get new ranks.
fn region_count(gpu: &Gpu, texts: Texts, count: usize) -> usize {
    let regions = (texts.span() * size_of::<u32>()).div_ceil(usable_cache_bytes(gpu));
    let gains =
        texts.count == 1 && (3..=MOST_REGIONS).contains(&regions) && count > texts.span() / 2;
    if gains { regions } else { 0 }
}

fn specs(target: Target, output_bytes: usize) -> [KernelSpec; 5] {
    let spec = |source| KernelSpec::new(source, target, THREADS).number("ROWS", ROWS);
    let regroup =
        |is_first| spec(&REGROUP).number("IS_FIRST", is_first).number("OUTPUT_BYTES", output_bytes);
    [spec(&PREFIXES), spec(&GATHER), regroup(1), regroup(0), spec(&SPREAD)]
}

/// The sorts of the first round and of the later ones.
fn group_sorts() -> Result<[GroupSort; 2]> {
    Ok([GroupSort::new(ElementType::U64)?, GroupSort::new(ElementType::U32)?])
}

/// Its own kernels and then the sorts', so that a first call can compile them all side by side.
pub(in crate::composed::text) fn every_spec(
    target: Target,
    goal: Goal,
) -> Result<[KernelSpec; 13]> {
    let output_bytes = if let Goal::Suffixes { bytes } = goal { bytes } else { 1 };
    let [first, later] = group_sorts()?.map(|sort| sort.specs(target));
    Ok(KernelSpec::joined(&[&specs(target, output_bytes), &later, &first]))
}

pub(in crate::composed::text) fn kernels(target: Target) -> Vec<KernelSpec> {
    [1, 4, 8].into_iter().flat_map(|output_bytes| specs(target, output_bytes)).collect()
}

/// Sorts each text's suffixes or rotations, of which there are `count` in all, and waits.
///
/// # Safety
/// `arrays` are the texts, an output of the goal's width for each byte that they span, and a `u32`
/// for each text's index. Only the BWT takes several texts.
pub(in crate::composed::text) unsafe fn sort(
    gpu: &mut Gpu,
    texts: Texts,
    count: usize,
    goal: Goal,
    [bytes, output, indices]: [Address; 3],
) -> Result<()> {
    let sorts = group_sorts()?;
    let [prefixes, gather, first_regroup, regroup, spread, ..] =
        gpu.kernels(every_spec(gpu.target, goal)?)?;
    let mut all = gpu.reserve(scratch_bytes(gpu.target, texts)?)?;
    let [next_counts] = all.take([COUNTS_BYTES])?;
    let mut shared = all;
    let [ranks, next_offsets] = shared.take(lasting_sizes(texts))?;
    let (_, signals) = prepare_lookback(gpu, count as u64, TILE_ITEMS, size_of::<[u32; 3]>())?;
    let are_rotations = goal == Goal::Bwt(BwtOrder::Rotations);

    let mut groups = Groups {
        offsets: texts.offsets,
        count: texts.count as usize,
        largest: texts.pitch as usize,
    };
    let (mut count, mut depth) = (count, 0);
    for number in 0.. {
        let next_depth = PREFIX_BYTES.max(u32::saturating_mul(depth, 2));
        // Rounds take their arrays from the two ends in turn, and sort in what lies between.
        shared = shared.reversed();
        let mut between = shared;
        let [suffixes, slots, keys] = between.take(round_sizes(texts, number))?;
        let [next_suffixes, next_slots] = between.reversed().take([4 * texts.span(); 2])?;
        if number == 0 {
            between = all.reversed();
            between.take(round_sizes(texts, number))?;
        }
        let regions = region_count(gpu, texts, count);
        let round = Round {
            texts,
            bytes,
            ranks,
            keys,
            tied: Tied { suffixes, slots },
            next_counts,
            count: count as u32,
            depth,
            are_rotations: are_rotations.into(),
            is_last: (are_rotations && next_depth >= texts.pitch).into(),
            regions: regions as u32,
            region_ranks: texts.span().div_ceil(regions.max(1)) as u32,
        };
        let arguments = RegroupArguments {
            round,
            next: Tied { suffixes: next_suffixes, slots: next_slots },
            next_offsets,
            output,
            indices,
            signals,
        };
        let tiles = count.div_ceil(TILE_ITEMS) as u32;
        let (start, start_tiles, sort, end) = match number {
            0 => (
                &prefixes,
                texts.count * texts.pitch.div_ceil(TILE_ITEMS as u32),
                &sorts[0],
                &first_regroup,
            ),
            _ => (&gather, tiles, &sorts[1], &regroup),
        };
        // SAFETY: the caller's contract. There is a place for every suffix and every group.
        let [tied, next_groups, largest] = unsafe {
            gpu.launch(start, start_tiles, &round)?;
            gpu.step_within(between, |gpu| sort.run(gpu, [keys, suffixes], count, groups))?;
            gpu.launch(end, tiles, &arguments)?;
            if regions > 0 {
                gpu.launch(&spread, tiles * round.regions, &round)?;
            }
            gpu.fetch::<[u32; 3]>(next_counts)?
        };
        if tied == 0 {
            break;
        }
        groups = Groups {
            offsets: next_offsets,
            count: next_groups as usize,
            largest: largest as usize,
        };
        (count, depth) = (tied as usize, next_depth);
    }
    Ok(())
}
