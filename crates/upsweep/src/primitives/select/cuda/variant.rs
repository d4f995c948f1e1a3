//! The kernels' shapes and instantiations.

use super::alone::{AloneArguments, FirstsArguments};
use super::many::{CollectArguments, PutArguments};
use super::rounds::RoundArguments;
use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::{KernelSpec, Source, Target, embed};

macro_rules! source {
    ($name:ident, $arguments:ty, $entry:literal, $file:literal) => {
        static $name: Source = Source::new::<$arguments>(
            $entry,
            embed![
                $file,
                "answers.cuh",
                "batch.cuh",
                "claims.cuh",
                "entries.cuh",
                "least.cuh",
                "narrowing.cuh",
                "request.cuh",
                "rounds.cuh",
                "sampling.cuh",
                "shortlist.cuh"
            ],
        );
    };
}

source!(ALONE, AloneArguments, c"select_alone", "alone.cu");
source!(FIRSTS, FirstsArguments, c"select_firsts", "firsts.cu");
source!(DRAW_SAMPLES, RoundArguments, c"select_draw_samples", "draw_samples.cu");
source!(SET_BRACKETS, RoundArguments, c"select_set_brackets", "set_brackets.cu");
source!(SIFT, RoundArguments, c"select_sift", "sift.cu");
source!(SIFT_ZONES, RoundArguments, c"select_sift_zones", "sift_zones.cu");
source!(FINISH, RoundArguments, c"select_finish", "finish.cu");
source!(COLLECT, CollectArguments, c"select_collect", "collect.cu");
source!(PUT_LISTED, PutArguments, c"select_put_listed", "put_listed.cu");

/// The threads of the kernels that have no shortlist.
pub(super) const THREADS: usize = 256;
/// The bytes that a block of those reads at a time, where an item takes at least four.
const TILE_BYTES: usize = THREADS * 128;

/// The size of a block that has a shortlist.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Block {
    Warp = 32,
    Small = 128,
    Large = 1024,
}

#[derive(Clone, Copy)]
pub(super) struct Variant {
    pub target: Target,
    pub key_bytes: usize,
    pub is_top: bool,
}

impl Variant {
    pub fn entry_bytes(self) -> usize {
        2 * self.key_bytes.max(4)
    }

    /// The entries of a block's shortlist.
    pub fn capacity(self, block: Block) -> usize {
        match block {
            // The rest of a multiprocessor's memory is the cache in which loads are under way.
            Block::Large if self.target.has_large_shared_memory() => {
                (128 << 10) / self.entry_bytes()
            }
            Block::Large => (32 << 10) / self.entry_bytes(),
            _ => 16 * block as usize,
        }
    }

    /// The greatest k that a block sorts, which leaves its list room for a sample's margin.
    pub fn most_sorted(self) -> usize {
        self.capacity(Block::Large) / 2
    }

    pub fn tile_items(self, reads_keys: bool) -> usize {
        TILE_BYTES / if reads_keys { self.key_bytes.max(4) } else { self.entry_bytes() }
    }

    /// For a kernel that only sees entries, which narrow keys share.
    fn of_entries(self) -> Self {
        Self { key_bytes: self.key_bytes.max(4), ..self }
    }

    fn plain(self, source: &'static Source) -> KernelSpec {
        KernelSpec::new(source, self.target.without_gain(), THREADS)
            .number("KEY_BYTES", self.key_bytes)
    }

    fn with_shortlist(self, source: &'static Source, block: Block) -> KernelSpec {
        let target = if block == Block::Large { self.target } else { self.target.without_gain() };
        KernelSpec::new(source, target, block as usize)
            .shared_bytes(self.capacity(block) * self.entry_bytes())
            .number("KEY_BYTES", self.key_bytes)
            .number("CAPACITY", self.capacity(block))
            .number("IS_TOP", self.is_top.into())
    }

    pub fn alone(self, block: Block) -> KernelSpec {
        self.with_shortlist(&ALONE, block)
    }

    pub fn firsts(self) -> KernelSpec {
        self.plain(&FIRSTS)
    }

    /// The kernels of the rounds: to sample, to set brackets, to sift keys and entries, to finish.
    pub fn rounds(self, targets: usize) -> [KernelSpec; 5] {
        let sift = |variant: Self, reads_keys: bool| {
            let spec = variant.plain(&SIFT).number("READS_KEYS", reads_keys.into());
            spec.number("IS_TOP", self.is_top.into())
        };
        [
            self.plain(&DRAW_SAMPLES),
            self.of_entries().with_shortlist(&SET_BRACKETS, Block::Large),
            if targets > 1 { self.plain(&SIFT_ZONES) } else { sift(self, true) },
            sift(self.of_entries(), false),
            self.with_shortlist(&FINISH, Block::Large),
        ]
    }

    /// The kernels that a top-k of many adds: to collect, and to write.
    pub fn many(self) -> [KernelSpec; 2] {
        [self.plain(&COLLECT), self.plain(&PUT_LISTED)]
    }
}

pub(crate) fn kernels(target: Target, coverage: Coverage) -> Vec<KernelSpec> {
    let variant = |key_bytes, is_top| Variant { target, key_bytes, is_top };
    if coverage == Coverage::Covering {
        let alone = [
            variant(1, false).alone(Block::Warp),
            variant(8, true).alone(Block::Small),
            variant(2, true).alone(Block::Large),
            variant(4, true).firsts(),
        ];
        let [.., sift_top, _, finish_top] = variant(4, true).rounds(1);
        let ranks = variant(8, false).rounds(2);
        return [&alone[..], &[sift_top, finish_top], &ranks, &variant(4, false).many()].concat();
    }
    let of = |variant: Variant| {
        let alone = [Block::Warp, Block::Small, Block::Large].map(|block| variant.alone(block));
        [&alone[..], &variant.rounds(1), &variant.rounds(2), &variant.many(), &[variant.firsts()]]
            .concat()
    };
    let variants = [1, 2, 4, 8].map(|key_bytes| [true, false].map(|top| variant(key_bytes, top)));
    variants.into_iter().flatten().flat_map(of).collect()
}
