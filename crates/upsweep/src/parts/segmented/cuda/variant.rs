//! The instantiations of `fold.cu`, and their shapes. The shapes and thresholds here were chosen on
//! an H100.

use std::alloc::Layout;

use upsweep_expr::Type;

use super::Operator;
use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::tile_fold::{folds, with_fold};
use crate::backend::cuda::{KernelSpec, Source, Target, embed};
use crate::base::element::Scalar;
use crate::base::op::{BuiltIn, Fold};
use crate::base::{ElementType, Op};
use crate::parts::custom::Snippet;
use crate::parts::program::{AnyFunc, BoundExpression};

static SOURCE: Source = Source::new::<super::Arguments>(c"fold_segments", FILES);
static FUSED: Source = Source::new::<super::FusedArguments>(c"fold_segments", FILES);

const FILES: &[(&str, &str)] = embed![
    "fold.cu",
    "heads.cuh",
    "keys.cuh",
    "offsets.cuh",
    "operator.cuh",
    "rounded_run.cuh",
    "run_items.cuh",
    "run_tree.cuh",
    "runs.cuh",
    "widen.cuh",
    "window.cuh"
];

/// How far ahead of its own tile a block asks L2 for input, on cards whose L2 is large. On an
/// H100, 8 MiB with their flags are evicted before they are used.
const PREFETCH_BYTES: usize = 2 << 20;
/// A custom operator's tree keeps a tile longer. Chosen on an H200.
const CUSTOM_PREFETCH_BYTES: usize = 8 << 20;
/// A tile that is cut by keys waits for its keys and then for its items, so it gains from more.
const KEYED_PREFETCH_BYTES: usize = 12 << 20;

/// What the kernel is compiled for.
#[derive(Clone, Copy)]
pub(super) struct Variant<'a> {
    pub operator: Operator<'a>,
    pub expression: Option<&'a BoundExpression>,
    /// One of `Cuts` in `operator.cuh`.
    pub cuts: &'static str,
    /// 0 without keys.
    pub key_bytes: usize,
    /// Whether keys with different bits can be equal.
    pub has_ties: bool,
    /// Whether the runs of equal keys may number 2^32 or more.
    pub has_many_runs: bool,
    pub reduces: bool,
    pub backward: bool,
    pub is_small: bool,
}

impl Variant<'_> {
    pub fn head_bytes(self, target: Target) -> usize {
        let is_wide = self.has_many_runs || !self.operator.has_every_form(target);
        if self.key_bytes > 0 && is_wide { 8 } else { 4 }
    }

    /// The kernel, and the places in its tile.
    pub fn spec(self, target: Target) -> (KernelSpec, usize) {
        let size = self.operator.item_bytes();
        let has_every_form = self.operator.has_every_form(target);
        let is_large = target.has_large_shared_memory() && !(self.is_small && has_every_form);
        // The large tiles fill a multiprocessor's shared memory. Wide items get fewer threads with
        // longer runs, which leaves each more registers. With narrow keys a sixth of the threads
        // give way to padding, so that short runs' keys stay out of local memory.
        let widest = size.max(self.key_bytes);
        let (blocks_per_sm, threads, run_budget, padding) = match (is_large, widest) {
            (true, ..=4) if self.key_bytes > 0 => (5, 256, 128, 48),
            (true, ..=4) => (3, 512, 128, 4),
            (true, ..=16) => (3, 256, 256, 4),
            (false, ..=8) => (3, 128, 128, 4),
            _ => (if size <= 32 { 3 } else { 1 }, 128, 256, 4),
        };
        let run_items = 1 << (run_budget / widest).min(32).ilog2();
        let run_bytes = (run_items * widest + padding).next_multiple_of(16) | 16;
        let tile_items = threads * run_items;
        let prefetch_bytes = match (self.cuts, self.operator) {
            ("BY_KEYS", _) => KEYED_PREFETCH_BYTES,
            ("BY_ROWS", Operator::Custom { .. }) => CUSTOM_PREFETCH_BYTES,
            _ => PREFETCH_BYTES,
        };
        let spec = match self.expression {
            None => KernelSpec::new(&SOURCE, target, threads),
            Some(expression) => expression
                .add_to(KernelSpec::new(&FUSED, target, threads))
                .number("FUSED_BATCH", expression.items_at_once(4).min(run_items)),
        };
        let spec = spec
            .shared_bytes(threads * run_bytes)
            .number("KEY_BYTES", self.key_bytes.max(1))
            .number("MAY_TIE", (self.has_ties || target.packed).into())
            .number("HEAD_BYTES", self.head_bytes(target))
            .name("CUTS", self.cuts)
            .number("REDUCES", self.reduces.into())
            .number("RUN_ITEMS", run_items)
            .number("RUN_BYTES", run_bytes)
            .number("BLOCKS_PER_SM", blocks_per_sm)
            .number(
                "PREFETCH_TILES",
                if is_large && self.expression.is_none() {
                    prefetch_bytes / (tile_items * (size + self.key_bytes))
                } else {
                    0
                },
            );
        let spec = match self.operator {
            Operator::BuiltIn(BuiltIn { fold, .. })
                if target.packed && self.expression.is_none() =>
            {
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
                        expression: None,
                        cuts,
                        key_bytes,
                        has_ties: key_bytes > 1 && is_small,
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
    let fold = Fold { input: ElementType::BF16, output: ElementType::F32, op: Op::Add };
    let fused = Variant {
        operator: Operator::BuiltIn(BuiltIn::new(fold, None, false)),
        expression: Some(&BoundExpression::sample(&[fold.input.into()])),
        cuts: "BY_ROWS",
        key_bytes: 0,
        has_ties: false,
        has_many_runs: false,
        reduces: false,
        backward: false,
        is_small: false,
    };
    let operator = AnyFunc::sample(&[Type::F32]).compiled().snippet().expect("it has no position");
    let operator =
        Operator::Custom { snippet: &operator, item: Layout::new::<f32>(), initial: &[] };
    let expression = BoundExpression::sample(&[Type::F32]);
    let with_operator = Variant { operator, expression: Some(&expression), ..fused };
    specs.extend([fused, with_operator].map(|variant| variant.spec(target).0));
    specs
}
