//! Launching `fold.cu`.

use std::alloc::Layout;

use bytemuck::{NoUninit, Zeroable};

use super::{Arrays, Goal, Plan, Rows, Shape};
use crate::cuda::tile_fold::{folds, has_every_form, prepare_lookback, with_fold};
use crate::cuda::{Address, DeviceLength, Gpu, KernelSpec, Signals, Source, Target, embed};
use crate::custom::{Parameters, Snippet};
use crate::element::{Kind, Scalar};
use crate::error::MOST_ITEM_BYTES;
use crate::kernels::Coverage;
use crate::op::{BuiltIn, Fold};
use crate::runtime::Length;
use crate::segments::DeviceSegments;
use crate::{ElementType, Op, Result};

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
        "widen.cuh",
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
    shift: u16,
    narrow: Narrow,
    exclusive: u16,
    backward: u16,
    initial: ItemWords,
    of_nothing: ItemWords,
    parameters: Parameters,
}

/// `Narrow` of `widen.cuh`: the input's type, for a kernel that learns it at run time.
#[derive(Clone, Copy, NoUninit, Zeroable)]
#[repr(C)]
struct Narrow {
    /// 0 if the input is not widened.
    bytes: u8,
    is_signed_or_f16: bool,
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

    fn narrow(self) -> Narrow {
        match self {
            Self::BuiltIn(BuiltIn { fold: Fold { input, output, .. }, .. }) if input != output => {
                let is_signed_or_f16 = input.kind() == Kind::Signed || input == ElementType::F16;
                Narrow { bytes: input.size() as u8, is_signed_or_f16 }
            }
            _ => Narrow::zeroed(),
        }
    }

    fn has_every_form(self, target: Target) -> bool {
        match self {
            Self::BuiltIn(built_in) => has_every_form(target, built_in.fold),
            Self::Custom { .. } => true,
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
    /// Whether the runs of equal keys may number 2^32 or more.
    has_many_runs: bool,
    reduces: bool,
    backward: bool,
    is_small: bool,
}

impl Variant<'_> {
    fn head_bytes(self, target: Target) -> usize {
        let is_wide = self.has_many_runs || !self.operator.has_every_form(target);
        if self.key_bytes > 0 && is_wide { 8 } else { 4 }
    }

    /// The kernel, and the places in its tile.
    fn spec(self, target: Target) -> (KernelSpec, usize) {
        let size = self.operator.item_bytes();
        let has_every_form = self.operator.has_every_form(target);
        let is_large = target.has_large_shared_memory() && !(self.is_small && has_every_form);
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
            .number("HEAD_BYTES", self.head_bytes(target))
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
            Operator::BuiltIn(BuiltIn { fold, .. }) if target.packed => {
                with_fold(spec, Fold { input: fold.output, ..fold }).number("ANY_INPUT", 1)
            }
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
    let variant = Variant {
        operator,
        cuts,
        key_bytes,
        has_many_runs: u32::try_from(width).is_err(),
        reduces,
        backward: plan.backward,
        is_small,
    };
    let (spec, tile_items) = variant.spec(gpu.target);
    let [kernel] = gpu.kernels([spec])?;
    // A total is an item and its heads, each aligned to at most 8.
    let total_bytes = operator.item_bytes() + 2 * variant.head_bytes(gpu.target);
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
        shift: shift as u16,
        narrow: operator.narrow(),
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
            let key_sizes: &[usize] = match (cuts, coverage) {
                ("BY_KEYS", Coverage::Covering) => &[4],
                ("BY_KEYS", Coverage::Full) => &[1, 2, 4, 8],
                _ => &[0],
            };
            let sizes = [(true, false), (false, false), (false, coverage == Coverage::Full)];
            for &key_bytes in key_sizes {
                specs.extend(sizes.map(|(is_small, has_many_runs)| {
                    let backward = false;
                    Variant {
                        operator,
                        cuts,
                        key_bytes,
                        has_many_runs,
                        reduces,
                        backward,
                        is_small,
                    }
                    .spec(target)
                    .0
                }));
            }
        }
    }
    specs
}
