//! Launching `fold.cu`.

use std::alloc::Layout;

use bytemuck::{NoUninit, Zeroable};

use super::{Arrays, Goal, Plan, Rows, Shape};
use crate::cuda::tile_fold::{folds, prepare_lookback, with_fold};
use crate::cuda::{Address, DeviceLength, Gpu, KernelSpec, Signals, Source, Target, embed};
use crate::custom::{Parameters, Snippet};
use crate::element::Scalar;
use crate::error::MOST_ITEM_BYTES;
use crate::kernels::Coverage;
use crate::op::BuiltIn;
use crate::runtime::Length;
use crate::segments::DeviceSegments;
use crate::{Op, Result};

static SOURCE: Source = Source {
    entry: c"fold_segments",
    files: embed![
        "fold.cu",
        "heads.cuh",
        "keys.cuh",
        "offsets.cuh",
        "operator.cuh",
        "run_tree.cuh",
        "runs.cuh",
        "window.cuh"
    ],
    cooperative: false,
};

/// Arrays up to this size are quicker in small tiles, which spread over more multiprocessors.
const SMALL_BYTES: usize = 8 << 20;

/// How far ahead of its own tile a block asks L2 for input, on cards whose L2 is large. On an
/// H100, 8 MiB with their flags are evicted before they are used.
const PREFETCH_BYTES: usize = 2 << 20;
/// A tile that is cut by keys waits for its keys and then for its items, so it gains from more.
const KEYED_PREFETCH_BYTES: usize = 12 << 20;

type ItemWords = [u64; MOST_ITEM_BYTES / 8];

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Arguments {
    input: Address,
    output: Address,
    flags: Address,
    segments: DeviceSegments,
    keyed: Keyed,
    height: u64,
    width: DeviceLength,
    pitch: u64,
    signals: Signals,
    shift: u32,
    exclusive: u16,
    backward: u16,
    initial: ItemWords,
    of_nothing: ItemWords,
    parameters: Parameters,
}

/// `Keyed` of `keys.cuh`: the keys of a reduction by key, and where its runs go.
#[derive(Clone, Copy, NoUninit, Zeroable)]
#[repr(C)]
pub(crate) struct Keyed {
    pub keys: Address,
    pub run_keys: Address,
    pub count: Address,
    pub count_bytes: u64,
    pub room: u64,
}

#[derive(Clone, Copy)]
pub(crate) enum Operator<'a> {
    BuiltIn(BuiltIn),
    Custom { snippet: &'a Snippet, item: Layout, initial: &'a [u8] },
}

impl Operator<'_> {
    fn item_bytes(self) -> usize {
        match self {
            Self::BuiltIn(built_in) => built_in.fold.output.size(),
            Self::Custom { item, .. } => item.size(),
        }
    }

    /// The initial value, the reduction of no items, and a snippet's parameters.
    fn values(self) -> (ItemWords, ItemWords, Parameters) {
        let words = |bytes: &[u8]| {
            let mut words = ItemWords::zeroed();
            bytemuck::bytes_of_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
            words
        };
        match self {
            Self::BuiltIn(BuiltIn { seed, of_nothing, .. }) => {
                (words(&seed.0.to_le_bytes()), words(&of_nothing.0.to_le_bytes()), [0; 16])
            }
            Self::Custom { snippet, initial, .. } => {
                (words(initial), words(initial), snippet.parameters)
            }
        }
    }
}

/// What the kernel is compiled for.
#[derive(Clone, Copy)]
struct Variant<'a> {
    operator: Operator<'a>,
    /// One of `Cuts` in `operator.cuh`.
    cuts: &'static str,
    /// 0 without keys.
    key_bytes: usize,
    head_bytes: usize,
    reduces: bool,
    backward: bool,
    is_small: bool,
}

impl Variant<'_> {
    /// The kernel, and the places in its tile.
    fn spec(self, target: Target) -> (KernelSpec, usize) {
        let size = self.operator.item_bytes();
        let is_large = target.has_large_shared_memory() && !self.is_small;
        // Three large tiles fill a multiprocessor's shared memory. Wide items get fewer threads
        // with longer runs, which leaves each more registers.
        let widest = size.max(self.key_bytes);
        let (threads, run_budget) = match (is_large, widest) {
            (true, ..=4) => (512, 128),
            (true, ..=16) => (256, 256),
            (false, ..=8) => (128, 128),
            _ => (128, 256),
        };
        let run_items = 1 << (run_budget / widest).min(32).ilog2();
        let run_bytes = (run_items * widest + size_of::<u32>()).next_multiple_of(16) | 16;
        let tile_items = threads * run_items;
        let prefetch_bytes = if self.key_bytes > 0 { KEYED_PREFETCH_BYTES } else { PREFETCH_BYTES };
        let spec = KernelSpec::new(&SOURCE, target, threads)
            .shared_bytes(threads * run_bytes)
            .number("KEY_BYTES", self.key_bytes.max(1))
            .number("HEAD_BYTES", self.head_bytes)
            .name("CUTS", self.cuts)
            .number("REDUCES", self.reduces.into())
            .number("RUN_ITEMS", run_items)
            .number("RUN_BYTES", run_bytes)
            .number("BLOCKS_PER_SM", if size <= 32 { 3 } else { 1 })
            .number(
                "PREFETCH_TILES",
                if is_large { prefetch_bytes / (tile_items * (size + self.key_bytes)) } else { 0 },
            );
        let spec = match self.operator {
            Operator::BuiltIn(built_in) => with_fold(spec, built_in.fold),
            Operator::Custom { snippet, item, .. } => snippet
                .add_for_layout(item, spec)
                .number("WORD_BYTES", item.align().min(8))
                .number("BACKWARD", self.backward.into()),
        };
        (spec, tile_items)
    }
}

/// # Safety
/// The arrays must be those of the plan, with the operator's types. With keys, which come with
/// their bytes, the plan is for the totals of the whole array.
pub(super) unsafe fn fold(
    gpu: &mut Gpu,
    operator: Operator,
    plan: &Plan,
    arrays: Arrays<Address>,
    keys: Option<(Keyed, usize)>,
) -> Result<()> {
    let one_row = Rows { height: 1, width: plan.length.capacity, pitch: 0 };
    let (cuts, Rows { height, width, pitch }) = match plan.shape {
        Shape::Whole if keys.is_some() => ("BY_KEYS", one_row),
        Shape::Whole => ("BY_ROWS", one_row),
        Shape::Rows(rows) => ("BY_ROWS", rows),
        Shape::Offsets(_) => ("BY_OFFSETS", one_row),
        Shape::Flags { bytes: 1 } => ("BY_BYTE_FLAGS", one_row),
        Shape::Flags { .. } => ("BY_WORD_FLAGS", one_row),
    };
    let reduces = plan.goal == Goal::Totals;
    let segments = match plan.shape {
        // Offsets are checked even if the array is empty.
        Shape::Offsets(segmentation) => segmentation.on_device(gpu, arrays.cuts)?,
        _ if height == 0 || (width == 0 && !reduces) => return Ok(()),
        _ => DeviceSegments::zeroed(),
    };
    let shift = width.next_power_of_two().ilog2();
    let places = ((height - 1) << shift) + width.max(1);
    let is_small = places * operator.item_bytes() <= SMALL_BYTES;
    let (keyed, key_bytes) = keys.unwrap_or((Keyed::zeroed(), 0));
    let head_bytes = if keys.is_some() && u32::try_from(width).is_err() { 8 } else { 4 };
    let variant = Variant {
        operator,
        cuts,
        key_bytes,
        head_bytes,
        reduces,
        backward: plan.backward,
        is_small,
    };
    let (spec, tile_items) = variant.spec(gpu.target);
    let [kernel] = gpu.kernels([spec])?;
    // A total is an item and its heads, each aligned to at most 8.
    let total_bytes = operator.item_bytes() + 2 * head_bytes;
    let (blocks, signals) = prepare_lookback(gpu, places as u64, tile_items, total_bytes)?;
    let (initial, of_nothing, parameters) = operator.values();
    let arguments = Arguments {
        input: arrays.input,
        output: arrays.output,
        flags: arrays.cuts,
        segments,
        keyed,
        height: height as u64,
        width: DeviceLength::new(Length { capacity: width, ..plan.length }, arrays.count),
        pitch: pitch as u64,
        signals,
        shift,
        exclusive: (plan.goal == Goal::Exclusive).into(),
        backward: plan.backward.into(),
        initial,
        of_nothing,
        parameters,
    };
    // SAFETY: the kernel stays within the arrays, whatever the flags or the offsets say.
    unsafe { gpu.launch(&kernel, blocks, &arguments) }
}

pub(crate) fn kernels(target: Target, coverage: Coverage) -> Vec<KernelSpec> {
    const TASKS: [(&str, bool); 7] = [
        ("BY_ROWS", false),
        ("BY_OFFSETS", true),
        ("BY_BYTE_FLAGS", false),
        ("BY_WORD_FLAGS", false),
        ("BY_ROWS", true),
        ("BY_OFFSETS", false),
        ("BY_KEYS", true),
    ];
    let last = Snippet::sample(
        "struct Item { char bytes[ITEM_BYTES]; };
         struct Function { Item operator()(Item, Item later) const { return later; } };",
    );
    let custom = [Layout::new::<[u8; 3]>(), Layout::new::<[u64; 16]>()]
        .map(|item| Operator::Custom { snippet: &last, item, initial: &[] });
    let built_in = folds(coverage)
        .into_iter()
        .map(|fold| Operator::BuiltIn(BuiltIn { fold, seed: Scalar(0), of_nothing: Scalar(0) }));
    let mut specs = Vec::new();
    for (number, operator) in built_in.chain(custom).enumerate() {
        // Sums of words get every task, and other operators take turns unless all are wanted.
        let is_common = matches!(operator, Operator::BuiltIn(BuiltIn { fold, .. })
            if fold.op == Op::Add && fold.input.size() == 4);
        let turn = number % TASKS.len();
        let tasks =
            if is_common || coverage == Coverage::Full { &TASKS } else { &TASKS[turn..=turn] };
        for &(cuts, reduces) in tasks {
            let (key_bytes, head_bytes) = (if cuts == "BY_KEYS" { 4 } else { 0 }, 4);
            specs.extend([false, true].map(|is_small| {
                Variant {
                    operator,
                    cuts,
                    key_bytes,
                    head_bytes,
                    reduces,
                    backward: false,
                    is_small,
                }
                .spec(target)
                .0
            }));
        }
    }
    specs
}
