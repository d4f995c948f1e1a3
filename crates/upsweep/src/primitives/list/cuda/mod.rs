//! The GPU's list ranking. Cut the list into sublists, and walk each in a thread: a node's rank is
//! its sublist's plus its own within that.
//!
//! The sublists are themselves a list, so this repeats level by level until one block can rank it.
//! The ranks then spread down again. The shapes and thresholds here were chosen on an H100.

use super::job::{BAD_SUCCESSOR, BROKEN_LIST, Goal, Ranking};
use super::splitters::Splitters;
use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::{Address, Gpu, KernelSpec, Source, Status, Target, embed};
use crate::base::{Result, mirrored};
use arrayvec::ArrayVec;

static LINK: Source = Source::new::<LinkArguments>(c"link_nodes", embed!["link.cu", "level.cuh"]);
static WALK: Source = Source::new::<Level>(c"walk_sublists", embed!["walk.cu", "level.cuh"]);
static TOP: Source = Source::new::<TopArguments>(c"rank_top", embed!["top.cu", "level.cuh"]);
static SPREAD: Source =
    Source::new::<SpreadArguments>(c"spread_ranks", embed!["spread.cu", "level.cuh"]);

/// The shape of the kernels that stream through a level.
const THREADS: usize = 256;
const ITEMS: usize = 8;
/// A block holds its place until its longest walk ends, so one warp is best.
const WALK_THREADS: usize = 32;
const TOP_THREADS: usize = 1024;
const TOP_ITEMS: usize = 4;

/// A large level is limited by memory, and should leave little to the next. A small one is limited
/// by its longest walk.
const LARGE_STRIDE_BITS: u32 = 5;
const SMALL_STRIDE_BITS: u32 = 3;
const MOST_SMALL_NODES: u32 = 1 << 21;
const MOST_LEVELS: usize = 8;

const NODE_BYTES: usize = 8;

mirrored! {
    /// `Level` of `level.cuh`.
    struct Level {
        nodes: Address,
        above: Address,
        splitters: Splitters as [],
    }

    struct LinkArguments {
        level: Level,
        successors: Address,
        bad_successor: Status,
    }

    struct TopArguments {
        level: Level,
        total: u64,
        bad_successor: Status,
        broken: Status,
    }

    struct SpreadArguments {
        level: Level,
        values: Address,
        output: Address,
        value_words: u64,
    }
}

fn specs(target: Target, index_bytes: usize, goal: Goal, word_bytes: usize) -> [KernelSpec; 5] {
    let streaming = |source| KernelSpec::new(source, target, THREADS).number("ITEMS", ITEMS);
    let spread = |goal, bytes| streaming(&SPREAD).name("GOAL", goal).number("WORD_BYTES", bytes);
    [
        streaming(&LINK).number("INDEX_BYTES", index_bytes),
        KernelSpec::new(&WALK, target, WALK_THREADS),
        KernelSpec::new(&TOP, target, TOP_THREADS).number("ITEMS", TOP_ITEMS),
        spread("NODES", 4),
        match goal {
            Goal::Ranks => spread("RANKS", index_bytes),
            Goal::Values { .. } => spread("VALUES", word_bytes),
        },
    ]
}

/// The levels from the first up, in the stream's scratch memory.
fn levels(gpu: &mut Gpu, job: &Ranking) -> Result<ArrayVec<Level, MOST_LEVELS>> {
    let splitters = |count, head| {
        let is_small = count <= MOST_SMALL_NODES;
        let stride_bits = if is_small { SMALL_STRIDE_BITS } else { LARGE_STRIDE_BITS };
        Splitters { count, head, stride_bits, seed: job.seed }
    };
    let is_top = |level: &Splitters| level.count as usize <= TOP_THREADS * TOP_ITEMS;
    let all = std::iter::successors(Some(splitters(job.count, job.head)), |below| {
        (!is_top(below)).then(|| splitters(below.sublists(), below.block_of(below.head)))
    });
    let bytes = |level: Splitters| level.count as usize * NODE_BYTES;
    let [mut next] = gpu.scratch([all.clone().map(bytes).sum()])?;
    let place = |splitters| {
        let nodes = next;
        next += bytes(splitters) as Address;
        Level { nodes, above: if is_top(&splitters) { 0 } else { next }, splitters }
    };
    Ok(all.map(place).collect())
}

/// # Safety
/// The operands are those that `job` was made for, which has nodes.
pub(super) unsafe fn rank(
    gpu: &mut Gpu,
    job: &Ranking,
    [successors, values, output]: [Address; 3],
) -> Result<()> {
    let value_bytes = if let Goal::Values { bytes } = job.goal { bytes as u64 } else { 0 };
    let word_bytes = 1 << (values | output | value_bytes | 16).trailing_zeros();
    let [link, walk, top, spread, finish] =
        gpu.kernels(specs(gpu.target, job.index_bytes, job.goal, word_bytes))?;
    let (bad_successor, broken) = (gpu.status(BAD_SUCCESSOR)?, gpu.status(BROKEN_LIST)?);
    let levels = levels(gpu, job)?;
    let (first, last) = (levels[0], levels.len() - 1);
    let tiles = |level: Level| level.splitters.count.div_ceil((THREADS * ITEMS) as u32);
    let value_words = value_bytes / word_bytes as u64;
    let spreading = |level| SpreadArguments { level, values, output, value_words };

    // SAFETY: the first kernel replaces successors that are out of range, every walk ends at a node
    // that it has passed, and the last kernel leaves out ranks that are out of range.
    unsafe {
        gpu.launch(
            &link,
            tiles(first),
            &LinkArguments { level: first, successors, bad_successor },
        )?;
        for level in &levels[..last] {
            gpu.launch(&walk, level.splitters.sublists().div_ceil(WALK_THREADS as u32), level)?;
        }
        let total = job.count.into();
        gpu.launch(&top, 1, &TopArguments { level: levels[last], total, bad_successor, broken })?;
        for &level in levels[..last].iter().skip(1).rev() {
            gpu.launch(&spread, tiles(level), &spreading(level))?;
        }
        gpu.launch(&finish, tiles(first), &spreading(first))
    }
}

pub(crate) fn kernels(target: Target, _: Coverage) -> Vec<KernelSpec> {
    let ranks = [4, 8].map(|index_bytes| specs(target, index_bytes, Goal::Ranks, index_bytes));
    let values = [1, 2, 4, 8, 16].map(|bytes| specs(target, 4, Goal::Values { bytes }, bytes));
    ranks.into_iter().chain(values).flatten().collect()
}
