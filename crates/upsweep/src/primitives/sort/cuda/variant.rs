//! The instantiations of the sort's kernels, and their shapes.

use std::ops::Range;

use crate::backend::cuda::coverage::{Coverage, WORD_SIZES};
use crate::backend::cuda::{Address, KernelSpec, Source, Target, embed};
use crate::primitives::sort::{Payload, SortPlan};

/// The files of a kernel that includes `levels.cuh`.
macro_rules! with_levels {
    ($kernel:literal) => {
        embed![
            $kernel,
            "arrays.cuh",
            "bundles.cuh",
            "children.cuh",
            "count.cuh",
            "digit_counts.cuh",
            "digits.cuh",
            "kept_digits.cuh",
            "leaves.cuh",
            "level.cuh",
            "levels.cuh",
            "move.cuh",
            "network.cuh",
            "preview.cuh",
            "quantiles.cuh",
            "survey.cuh"
        ]
    };
}

static PARTITION: Source =
    Source::new::<super::PartitionArguments>(c"partition", with_levels!("partition.cu"))
        .cooperative();

static PARTITION_SEGMENTS: Source = Source::new::<super::segmented::SegmentedArguments>(
    c"partition_segments",
    with_levels!("partition_segments.cu"),
)
.cooperative();

static SHORT_SEGMENTS: Source = Source::new::<super::segmented::ShortArguments>(
    c"sort_short_segments",
    embed!["short_segments.cu", "arrays.cuh", "items.cuh", "network.cuh"],
);

static FINISH: Source = Source::new::<super::FinishArguments>(
    c"finish",
    embed![
        "finish.cu",
        "arrays.cuh",
        "items.cuh",
        "leaf_bins.cuh",
        "leaf_digits.cuh",
        "leaves.cuh",
        "network.cuh",
        "windows.cuh",
        "../../../parts/merge_path.cuh"
    ],
);

pub(super) const DIGITS: usize = 256;
/// The stripes that one warp can sum in its registers.
pub(super) const MOST_STRIPES: usize = 800;

pub(super) const LANES: usize = 32;
const MOST_THREADS: usize = 1024;
const PARTITION_THREADS: usize = 512;
/// In an array that gives each block one tile, these keep all its warps at work. Chosen on an H200.
const SHORT_ROWS: usize = 8;
/// The most of `COUNTED_ROWS` in `kept_digits.cuh`.
const COUNTED_ROWS: usize = 16;
/// Past this a level splits 256 ways, and a stable sort's usual tiles leave in runs too short for
/// the memory. Chosen on an H100.
const MOST_IN_USUAL_TILES: usize = 1 << 27;
const SHORT_LEAF_THREADS: usize = 256;
/// The words that `quantiles.cuh` needs for a sample, on the stage and in scratch memory.
pub(super) const SAMPLE_WORDS: usize = 16 * (DIGITS + 1);
/// `WINDOW` of `windows.cuh`.
const WINDOW: usize = 17;
/// Fewer leave more to the comparisons, and more take longer to sum.
const BINS_PER_THREAD: usize = 12;

/// The segments that one instantiation of `short_segments.cu` sorts.
pub(super) struct ShortClass {
    pub lengths: Range<usize>,
    pub threads: usize,
}

/// How many items a block of `partition` moves at once.
#[derive(Clone, Copy, PartialEq)]
enum Tiles {
    /// Each thread has only [`SHORT_ROWS`].
    Short,
    Usual,
    /// A block has twice the threads, and a multiprocessor to itself.
    Long,
}

/// What a sort's kernels are compiled for.
#[derive(Clone, Copy)]
pub(super) struct Variant {
    target: Target,
    key_bytes: usize,
    float_keys: bool,
    ties: bool,
    stable: bool,
    payload: Payload,
    value_alignment: usize,
    keys_lie_far_apart: bool,
    hashed: bool,
    tiles: Tiles,
    /// Whether a block of `finish` has half the usual threads.
    has_short_leaves: bool,
}

impl Variant {
    /// Values move in the widest words that their size and `value_addresses` allow.
    pub fn new(target: Target, plan: &SortPlan, value_addresses: Address) -> Self {
        let value_bytes = plan.payload.bytes();
        let alignment = 1 << (value_addresses | value_bytes as Address).trailing_zeros().min(4);
        Self {
            target,
            key_bytes: plan.key_bytes,
            float_keys: plan.map.negative_flip != 0,
            ties: plan.map.has_ties(),
            stable: plan.needs_stability(),
            payload: plan.payload,
            value_alignment: if value_bytes == 0 { 1 } else { alignment },
            keys_lie_far_apart: plan.keys_lie_far_apart,
            hashed: false,
            tiles: Tiles::Usual,
            has_short_leaves: false,
        }
    }

    /// Orders the keys by their hashes, whose seed is the map's `flip`.
    pub fn hashed(self) -> Self {
        Self { hashed: true, ..self }
    }

    /// The variant for a whole array of so many items.
    pub fn for_length(self, items: usize) -> Self {
        let is_offered = !self.target.packed || self.is_common();
        let has_room = self.target.has_large_shared_memory();
        let tiles = match items {
            _ if !is_offered => Tiles::Usual,
            _ if items <= SHORT_ROWS * PARTITION_THREADS * DIGITS => Tiles::Short,
            _ if items > MOST_IN_USUAL_TILES && self.stable && has_room => Tiles::Long,
            _ => Tiles::Usual,
        };
        Self { tiles, ..self }
    }

    /// The variant for so many items in segments of at most `longest`. A job whose keys lie far
    /// apart sorts ever fewer of them, and should not wait for each form to be compiled.
    pub fn for_segments(self, items: usize, longest: usize) -> Self {
        if self.target.packed || self.keys_lie_far_apart {
            return self;
        }
        let has_short_leaves = longest <= SHORT_LEAF_THREADS * WINDOW;
        Self { has_short_leaves, ..self.for_length(items.min(MOST_IN_USUAL_TILES)) }
    }

    fn partition_threads(self) -> usize {
        if self.tiles == Tiles::Long { MOST_THREADS } else { PARTITION_THREADS }
    }

    /// Whether a pack has the forms of its kernels that only save time.
    fn is_common(self) -> bool {
        self.key_bytes >= 4 && !self.stable
            || self.key_bytes == 4 && self.payload == Payload::Values { bytes: 4 }
    }

    /// The dynamic shared memory that a block may have: with its static share, half of Hopper's
    /// multiprocessor or all of the oldest one.
    fn shared_budget(self) -> usize {
        if self.target.has_large_shared_memory() { 110 << 10 } else { 61 << 10 }
    }

    /// The same for `partition`, whose static tables are larger.
    fn stage_budget(self) -> usize {
        (self.shared_budget() - (4 << 10)) * (self.partition_threads() / PARTITION_THREADS)
    }

    /// The size of `Stage` in `move.cuh`, rounded up.
    fn stage_bytes(self, rows: usize) -> usize {
        let cursor_sets = if self.stable { self.partition_threads() / LANES } else { 1 };
        let items = rows * self.partition_threads();
        let runs = size_of::<[u16; DIGITS]>() + size_of::<[u64; DIGITS]>() + items / LANES * 8;
        let starts = size_of::<[u64; DIGITS]>() + DIGITS + 32;
        let tables = cursor_sets * size_of::<[u32; DIGITS]>() + runs + starts;
        items * (self.key_bytes + self.payload.bytes()) + tables
    }

    /// The keys that a thread of `partition` holds: as many as its registers and the stage take.
    fn rows(self) -> usize {
        let in_registers = match (self.stable, self.key_bytes) {
            _ if self.tiles == Tiles::Short => SHORT_ROWS,
            (false, 8) => 16,
            (false, _) => 32,
            (true, 8) => 12,
            (true, _) => 16,
        };
        let fits = |&rows: &usize| self.stage_bytes(rows) <= self.stage_budget();
        (1..=in_registers).rfind(fits).unwrap_or(1)
    }

    pub fn warp_items(self) -> usize {
        self.rows() * LANES
    }

    /// Whether its kernels have `kept_digits.cuh`, whose words the count and the move must cut alike.
    fn may_keep_digits(self) -> bool {
        let rows_suit = self.rows() <= COUNTED_ROWS || self.rows().is_multiple_of(COUNTED_ROWS);
        samples(self.key_bytes, self.payload) && !self.hashed && rows_suit
    }

    /// The words in which a tile of so many items keeps its digits, if it does. Keys that lie far apart
    /// are those of jobs with no scratch memory to spare.
    pub fn kept_words(self, tile_items: usize) -> usize {
        let keeps = self.may_keep_digits() && !self.keys_lie_far_apart;
        if keeps { tile_items / self.rows() * self.rows().div_ceil(4) } else { 0 }
    }

    pub fn tile_items(self) -> usize {
        self.rows() * self.partition_threads()
    }

    /// The size of `LongItem` in `items.cuh`.
    fn item_bytes(self) -> usize {
        match (self.stable, self.key_bytes) {
            (true, 8) => 12,
            (true, 4) | (false, 8) => 8,
            _ => 4,
        }
    }

    /// The size of `LeafMemory` in `finish.cu`.
    fn leaf_memory_bytes(self, threads: usize) -> usize {
        let item_bytes = self.item_bytes().min(size_of::<u64>());
        let for_keys = BINS_PER_THREAD * size_of::<u32>() + WINDOW * item_bytes;
        threads * for_keys.max(WINDOW * self.payload.bytes())
    }

    fn finish_threads(self) -> usize {
        let fits = |&threads: &usize| self.leaf_memory_bytes(threads) <= self.shared_budget();
        let most = if self.has_short_leaves { SHORT_LEAF_THREADS } else { 512 };
        [most, 256].into_iter().find(fits).unwrap_or(128)
    }

    pub fn leaf_items(self) -> usize {
        self.finish_threads() * WINDOW
    }

    /// The map of float keys also serves integers, at a small cost that a pack accepts for all but
    /// the commonest sorts.
    fn maps_floats(self) -> bool {
        self.float_keys || self.target.packed && !self.is_common() && !self.hashed
    }

    fn spec(self, source: &'static Source, threads: usize) -> KernelSpec {
        // No map has both ties and a mask, but a pack has one kernel for the two.
        let may_tie = self.maps_floats() && self.payload != Payload::None && self.key_bytes > 1;
        let ties = if self.target.packed { may_tie } else { self.ties };
        let masks = self.stable && (self.target.packed || !ties);
        KernelSpec::new(source, self.target, threads)
            .name("KEY", ["u8", "u16", "u32", "u64"][self.key_bytes.ilog2() as usize])
            .number("FLOAT_KEYS", self.maps_floats().into())
            .number("TIES", ties.into())
            .number("MASKS", masks.into())
            .number("HASHED", self.hashed.into())
            .number("STABLE", self.stable.into())
            .number("INDICES", matches!(self.payload, Payload::Indices { .. }).into())
            .number("VALUE_BYTES", self.payload.bytes())
            .number("VALUE_ALIGNMENT", self.value_alignment)
    }

    /// Whether `partition` can take the counts of `preview.cuh`, for which it borrows the stage.
    pub fn previews(self) -> bool {
        !self.stable && self.key_bytes >= 4 && self.stage_bytes(self.rows()) >= DIGITS * DIGITS
    }

    pub fn partition(self) -> KernelSpec {
        self.splitting(&PARTITION).number("PREVIEWS", self.previews().into())
    }

    pub fn partition_segments(self) -> KernelSpec {
        let [_, short] = self.short_classes();
        self.splitting(&PARTITION_SEGMENTS)
            .number("PREVIEWS", 0)
            .number("MOST_SHORT", short.lengths.end - 1)
    }

    /// Few items a lane keep a short segment's accesses together, and many save shuffles.
    pub fn short_classes(self) -> [ShortClass; 2] {
        let has_wide_values = matches!(self.payload, Payload::Values { bytes: 5.. });
        let is_wide = self.item_bytes() > 8 || has_wide_values;
        let [tiny_end, short_end] =
            [4, if is_wide { 16 } else { 32 }].map(|items| items * LANES + 1);
        [
            ShortClass { lengths: 1..tiny_end, threads: 256 },
            ShortClass { lengths: tiny_end..short_end, threads: 64 },
        ]
    }

    pub fn short_segments(self, class: &ShortClass) -> KernelSpec {
        let lane_items = class.lengths.end / LANES;
        // The fewest that hold a lane's items and their addresses.
        let registers = match lane_items * self.item_bytes() {
            ..=32 => 48,
            33..=64 => 64,
            65..=128 => 96,
            _ => 128,
        };
        let most_threads = if self.target.has_large_shared_memory() { 2048 } else { 1024 };
        self.spec(&SHORT_SEGMENTS, class.threads)
            .number("BLOCKS_PER_SM", ((64 << 10) / registers).min(most_threads) / class.threads)
            .number("LEAST_ITEMS", class.lengths.start)
            .number("LANE_ITEMS", lane_items)
    }

    /// Every kernel of a segmented sort.
    pub fn segmented(self) -> [KernelSpec; 4] {
        let [tiny, short] = self.short_classes().map(|class| self.short_segments(&class));
        [self.partition_segments(), self.finish(), tiny, short]
    }

    fn splitting(self, source: &'static Source) -> KernelSpec {
        self.spec(source, self.partition_threads())
            .shared_bytes(self.stage_bytes(self.rows()).max(SAMPLE_WORDS * self.key_bytes.max(4)))
            .number("ROWS", self.rows())
            .number("SAMPLES", samples(self.key_bytes, self.payload).into())
            .number("KEEPS_DIGITS", self.may_keep_digits().into())
            .number("BLOCKS_PER_SM", MOST_THREADS / self.partition_threads())
            .number("MOST_STRIPES", MOST_STRIPES)
    }

    pub fn finish(self) -> KernelSpec {
        let fits_three =
            self.target.has_large_shared_memory() && !self.stable && self.key_bytes <= 4;
        let blocks_per_sm = (2 + usize::from(fits_three)) << usize::from(self.has_short_leaves);
        self.finish_with(self.finish_threads(), blocks_per_sm)
    }

    /// The `finish` whose one block sorts so many items, if there is one. A block with a
    /// multiprocessor to itself takes twice a leaf of bare keys in less time than a split takes.
    pub fn finish_alone(self, items: usize) -> Option<KernelSpec> {
        if items <= self.leaf_items() {
            return Some(self.finish());
        }
        let fits = self.target.has_large_shared_memory() && !self.stable;
        (fits && items <= MOST_THREADS * WINDOW).then(|| self.finish_with(MOST_THREADS, 1))
    }

    fn finish_with(self, threads: usize, blocks_per_sm: usize) -> KernelSpec {
        let has_two_paths = self.stable && self.key_bytes == 4;
        let only_long_items = has_two_paths && self.keys_lie_far_apart && !self.target.packed;
        self.spec(&FINISH, threads)
            .number("ONLY_LONG_ITEMS", only_long_items.into())
            .shared_bytes(self.leaf_memory_bytes(threads))
            .number("BLOCKS_PER_SM", blocks_per_sm)
            .number("BINS_PER_THREAD", BINS_PER_THREAD)
    }
}

/// Whether a sort may cut at sampled bounds. Keys of two bytes take two levels at most, and the
/// records for it would outgrow their scratch memory unless values come with them.
pub(super) fn samples(key_bytes: usize, payload: Payload) -> bool {
    key_bytes > 2 || key_bytes == 2 && payload.bytes() >= 2
}

/// The kernels to compile ahead.
pub(crate) fn kernels(target: Target, coverage: Coverage) -> Vec<KernelSpec> {
    let variant = |key_bytes, float_keys, stable, (payload, value_alignment)| Variant {
        target,
        key_bytes,
        float_keys,
        ties: float_keys && payload != Payload::None,
        stable,
        payload,
        value_alignment,
        keys_lie_far_apart: false,
        hashed: false,
        tiles: Tiles::Usual,
        has_short_leaves: false,
    };
    let bare = (Payload::None, 1);
    let values = |bytes, alignment| (Payload::Values { bytes }, alignment);
    let indices = |bytes| (Payload::Indices { bytes }, bytes);
    let variants = match coverage {
        Coverage::Covering => vec![
            variant(1, false, false, bare),
            variant(2, true, false, bare),
            variant(4, false, false, bare),
            variant(8, false, false, bare),
            variant(4, true, true, bare),
            variant(4, false, true, values(4, 4)),
            variant(4, true, true, values(4, 4)),
            variant(8, false, true, values(4, 4)),
            variant(2, false, true, values(3, 1)),
            variant(8, true, true, values(16, 16)),
            variant(4, false, true, indices(4)),
            Variant { keys_lie_far_apart: true, ..variant(4, false, true, values(4, 4)) },
        ],
        Coverage::Full => {
            let every_value = WORD_SIZES.into_iter().map(|bytes| values(bytes, bytes));
            let payloads: Vec<_> = every_value.chain([bare, indices(4), indices(8)]).collect();
            let keys =
                [(1, false), (2, false), (2, true), (4, false), (4, true), (8, false), (8, true)];
            keys.into_iter()
                .flat_map(|(bytes, float)| {
                    let stable =
                        payloads.iter().map(move |&payload| variant(bytes, float, true, payload));
                    stable.chain([variant(bytes, float, false, bare)])
                })
                .collect()
        }
    };
    let specs = |variant: Variant| {
        let longest_alone = variant.finish_alone(MOST_THREADS * WINDOW);
        let partitions =
            [0, MOST_IN_USUAL_TILES, usize::MAX].map(|items| variant.for_length(items).partition());
        let is_listed = coverage == Coverage::Full || variant.payload == indices(4).0;
        let short = is_listed.then(|| variant.for_segments(0, 0).segmented()).into_iter().flatten();
        variant.segmented().into_iter().chain(partitions).chain(longest_alone).chain(short)
    };
    variants.into_iter().flat_map(specs).collect()
}
