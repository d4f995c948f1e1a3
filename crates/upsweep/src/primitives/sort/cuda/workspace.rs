//! A sort's scratch memory, sized for the worst keys.

use super::LEAST_TILE_ITEMS;
use super::variant::{DIGITS, MOST_STRIPES, SAMPLE_WORDS, Variant, samples};
use crate::backend::cuda::{Address, Arena, Gpu, Target};
use crate::base::{Result, mirrored};
use crate::primitives::sort::{Payload, SortPlan};

/// The sizes of the structs in `level.cuh`, `leaves.cuh` and `preview.cuh`, which assert them.
const COUNTERS_BYTES: usize = 32;
const SEGMENT_BYTES: usize = 64;
const TILE_BYTES: usize = 48;
const LEAF_BYTES: usize = 16;
const PREVIEW_BYTES: usize = 6 * DIGITS * DIGITS;
/// `Segment::MOST_SAMPLED` of `level.cuh`.
const MOST_SAMPLED: usize = 4;
/// Scratch memory may exceed the keys and values by this percentage and so many bytes. The documented
/// limit is a little higher.
const SPARE_PERCENT: usize = 14;
const SPARE_BYTES: usize = 15 << 20;

mirrored! {
    /// The records that `Arguments` of `level.cuh` points to.
    pub(super) struct Records {
        pub leaves: Address,
        counters: Address,
        segments: [Address; 2],
        bounds: Address,
        sample: Address,
        tiles: Address,
        tile_counts: Address,
        stripe_counts: Address,
    }
}

/// What a split starts from: at most `count` parts of the array, with lengths in this range.
#[derive(Clone, Copy)]
pub(super) struct Roots {
    pub count: usize,
    pub shortest: usize,
    pub longest: usize,
}

pub(super) struct Workspace {
    pub keys: Address,
    pub values: Address,
    /// Stands in for the output keys, which an argsort lacks.
    pub unwanted_keys: Address,
    pub records: Records,
    /// Null for a split without one.
    pub preview: Address,
    pub kept_digits: Address,
}

/// The sizes of a [`Workspace`]'s arrays.
pub(super) struct Layout {
    sizes: [usize; 14],
    pub most_leaves: usize,
    /// The tiles of a level that have room for their digits.
    pub kept_tiles: usize,
}

impl Layout {
    pub fn new(
        plan: &SortPlan,
        items: usize,
        roots: Roots,
        tile_items: usize,
        leaf_items: usize,
        previews: bool,
    ) -> Self {
        let root_count = roots.count.min(items / roots.shortest);
        // Roots that are leaves go straight to the output.
        let items = if roots.longest > leaf_items { items } else { 0 };
        // A segment is larger than a leaf. An even split uses up a byte of the key, but for rounding
        // and for one on the way to each leaf that may use less (`bundles.cuh`).
        let sampled = if samples(plan.key_bytes, plan.payload) { MOST_SAMPLED } else { 0 };
        let splits = plan.key_bytes + if plan.key_bytes > 2 { 2 } else { 0 } + sampled;
        let per_root = DIGITS.saturating_pow(splits as u32 - 1);
        let segments = (items / leaf_items).min(root_count.saturating_mul(per_root));
        let tiles = items / tile_items + segments;
        // Neighbouring leaves would overfill one, or a digit's part of their level, unless a segment
        // begins or ends between them.
        let for_level = segments + DIGITS.min(items);
        let most_leaves = root_count + 2 * (items.div_ceil(leaf_items) + splits * for_level);

        let moves_keys = plan.key_bytes > 1 || plan.needs_stability();
        let key_bytes = if moves_keys { items * plan.key_bytes } else { 0 };
        let is_argsort = matches!(plan.payload, Payload::Indices { .. });
        let sampled_bytes = if sampled > 0 { plan.key_bytes.max(4) } else { 0 };
        let sizes = [
            key_bytes,
            items * plan.payload.bytes(),
            if is_argsort { key_bytes } else { 0 },
            (1 + most_leaves) * LEAF_BYTES,
            COUNTERS_BYTES,
            segments * SEGMENT_BYTES,
            segments * SEGMENT_BYTES,
            segments * DIGITS * sampled_bytes,
            segments.min(1) * SAMPLE_WORDS * sampled_bytes,
            tiles * TILE_BYTES,
            tiles * size_of::<[u32; DIGITS]>(),
            tiles.min(MOST_STRIPES) * size_of::<[u64; DIGITS]>(),
            if previews { PREVIEW_BYTES } else { 0 },
            0,
        ];
        Self { sizes, most_leaves, kept_tiles: 0 }
    }

    /// Gives what the limit on scratch memory leaves to the tiles' digits, which take so many words each.
    pub fn keeping_digits(
        mut self,
        plan: &SortPlan,
        items: usize,
        tile_items: usize,
        words: usize,
    ) -> Self {
        let [keys, _, _, records @ .., kept] = &mut self.sizes;
        let bytes = items * (plan.key_bytes + plan.payload.bytes());
        let spare =
            (bytes / 100 * SPARE_PERCENT + SPARE_BYTES).saturating_sub(records.iter().sum());
        if *keys > 0 && words > 0 {
            // A later level has a ragged tile for each segment, but an eighth more is enough for most.
            let wanted = items.div_ceil(tile_items) * 9 / 8;
            self.kept_tiles = wanted.min(spare / (words * size_of::<u32>()));
            *kept = self.kept_tiles * words * size_of::<u32>();
        }
        self
    }

    pub fn take(&self, gpu: &mut Gpu) -> Result<Workspace> {
        let [keys, values, unwanted_keys, records @ .., preview, kept_digits] =
            gpu.scratch(self.sizes)?;
        let [leaves, counters, segments @ .., bounds, sample, tiles, tile_counts, stripe_counts] =
            records;
        let records = Records {
            leaves,
            counters,
            segments,
            bounds,
            sample,
            tiles,
            tile_counts,
            stripe_counts,
        };
        let [.., preview_bytes, _] = self.sizes;
        let preview = if preview_bytes == 0 { 0 } else { preview };
        Ok(Workspace { keys, values, unwanted_keys, records, preview, kept_digits })
    }
}

/// Enough scratch memory for any sort of up to `items`, whole or in segments. A job that sorts ever
/// fewer items needs this bound, because fewer may take more, for their shorter tiles.
pub(in crate::primitives::sort) fn most_scratch_bytes(
    target: Target,
    plan: &SortPlan,
    items: usize,
) -> usize {
    let variant = Variant::new(target, plan, 0);
    let [_, short] = variant.short_classes();
    let roots = Roots { count: items, shortest: short.lengths.end, longest: items };
    let tile_items = LEAST_TILE_ITEMS.min(variant.tile_items());
    let (leaf_items, previews) = (variant.leaf_items(), variant.previews());
    let layout = Layout::new(plan, items, roots, tile_items, leaf_items, previews);
    Arena::bytes(
        layout.keeping_digits(plan, items, tile_items, variant.kept_words(tile_items)).sizes,
    )
}
