// The records that describe one level of `partition.cu`.
#pragma once
#include "digits.cuh"
#include "leaves.cuh"
#include "signals.cuh"

// What is known of how a segment's keys are spread.
enum class Spread : u8 {
    // Nothing, until `survey.cuh` has drawn a sample.
    UNKNOWN,
    // Nothing, and they may use far less than their range: it is one of the caller's arrays.
    UNSEEN,
    // They are not even, so its parts will need samples of their own.
    UNEVEN,
    EVEN,
    // Evenly over all keys, and it takes the counts of `preview.cuh`.
    PREVIEWING,
    // Evenly, and the preview has its counts.
    PREVIEWED,
    // They are in order. Bare keys are then all equal.
    SETTLED,
};

// Items that belong at these indices, and are too many for a leaf.
struct Segment {
    // How often the segments on the way to a leaf may be cut at sampled bounds. After that they are
    // cut evenly, which ends whatever the keys. `workspace.rs` has the same number.
    static constexpr u8 MOST_SAMPLED = 4;

    u64 start;
    u64 count;
    // The range that is cut into digits. It holds all the images, unless a survey has guessed it.
    u64 least, greatest;
    // The images' true extent, once counted.
    u64 counted_least, counted_greatest;
    u32 first_tile;
    // Of its even cuts.
    u32 scale;
    // Whether counting found a digit with unequal keys.
    u32 has_mixed_digit;
    u8 place;
    Spread spread;
    // Zero unless it is cut at bounds.
    u8 bound_bits;
    u8 samples_left;

    static __forceinline__ Segment of(u64 start, u64 count, ImageRange range, Place place,
                                      Spread spread, u8 samples_left) {
        Segment segment = {start, count};
        segment.counted_least = ~0ull;
        segment.place = place;
        segment.samples_left = samples_left;
        bool could_gain = SAMPLES && samples_left > 0 && range.span() >= DIGITS;
        segment.spread = spread <= Spread::UNSEEN && !could_gain ? Spread::UNEVEN : spread;
        segment.cut_evenly(range);
        return segment;
    }

    // One of the caller's arrays or segments.
    static __forceinline__ Segment root(const Arrays& arrays, u64 start, u64 count) {
        Word greatest = arrays.bit_count == 0 ? 0 : ~0ull >> 64 - arrays.bit_count;
        Spread spread = greatest == 0 ? Spread::SETTLED : Spread::UNSEEN;
        return of(start, count, {0, greatest}, arrays.first_place, spread, MOST_SAMPLED);
    }

    __forceinline__ void cut_evenly(ImageRange range) {
        least = range.least;
        greatest = range.greatest;
        scale = EvenCuts::over(range).scale;
    }

    __forceinline__ bool needs_survey() const { return SAMPLES && spread <= Spread::UNSEEN; }
    __forceinline__ bool needs_counts() const { return spread < Spread::PREVIEWED; }
    __forceinline__ ImageRange range() const { return {Word(least), Word(greatest)}; }

    __forceinline__ ImageRange extent() const {
        return needs_counts() ? ImageRange{Word(counted_least), Word(counted_greatest)} : range();
    }

    __forceinline__ Cuts cuts() const {
        return {{Word(least), EvenCuts::shift_for(bit_length(range().span())), scale},
                {bound_bits}};
    }
};

// What becomes of a segment once it is counted.
enum class Action : u8 {
    // It is in order, and needs at most a copy.
    SETTLE,
    // Its keys use few of the digits, or lie outside a guessed range: count again, on their extent.
    NARROW,
    // A digit tells a bare key, so the counts alone give the output.
    FILL,
    // Its items move into the order of their digits.
    SPLIT,
    // The same, by the counts of the preview.
    SPLIT_PREVIEWED,
};

// A block's part of a segment, with all that it needs of the segment, so that one load brings it.
struct alignas(16) Tile {
    u64 start;
    // Of the segment's range.
    u64 least;
    u32 count;
    u32 segment;
    u32 segment_first_tile;
    u32 segment_end_tile;
    u32 scale;
    Place place;
    // Wide loads read the padding, so compute-sanitizer wants it written.
    u32 padding;
    u8 span_bits;
    u8 bound_bits;
    // Whether each digit's keys are equal, so that no step follows.
    bool is_final;
    Action action;

    __forceinline__ Cuts cuts() const {
        return {{Word(least), EvenCuts::shift_for(span_bits), scale}, {uniform(bound_bits)}};
    }
};

// Pairs are for even and odd levels.
struct Counters {
    // The segments in the high half, and their tiles in the low half.
    u64 level_sizes[2];
    // One if any segment needs a survey, and then two more for each that gets bounds.
    u32 surveys[2];
    u32 tile_tickets;
    // Only `partition_segments.cu` uses this.
    u32 has_bad_offsets;
};

static_assert(sizeof(Counters) == 32 && sizeof(Segment) == 64 && sizeof(Tile) == 48 &&
                  sizeof(Leaf) == 16,
              "workspace.rs reserves these sizes");

struct Preview;

struct Arguments {
    Arrays arrays;
    Signals signals;
    LeafList* leaves;
    Counters* counters;
    // For even and odd levels.
    Segment* segments[2];
    // For each segment of the level that has them.
    Word (*bounds)[DIGITS];
    // Of the whole array.
    Word* sample;
    Tile* tiles;
    // A block counts a stripe of consecutive tiles at a time. These hold, for each digit, the keys
    // in a tile's stripe up to the tile's end, and the keys before a stripe.
    u32 (*tile_counts)[DIGITS];
    u64 (*stripe_counts)[DIGITS];
    // Null if the array is too short to gain from one.
    Preview* preview;
    // See `kept_digits.cuh`. The first `kept_tiles` of a level have `kept_words` each.
    u32* kept_digits;
    u32 kept_tiles;
    u32 kept_words;
    u32 tile_items;
    u32 leaf_items;

    // What a segment of so many items adds to `Counters::level_sizes`.
    __forceinline__ u64 level_size(u64 count) const {
        return 1ull << 32 | (count + tile_items - 1) / tile_items;
    }

    // One addition numbers the segment and its tiles, so both are in the same order.
    __forceinline__ void add_segment(u32 parity, Segment segment) const {
        u64 before = atomicAdd(&counters->level_sizes[parity], level_size(segment.count));
        segment.first_tile = before;
        segments[parity][before >> 32] = segment;
        if (segment.needs_survey()) atomicOr(&counters->surveys[parity], 1);
    }
};

struct Level {
    const Arguments& arguments;
    u32 parity;
    u32 segment_count;
    u32 tile_count;
    u32 stripe_tiles;

    __forceinline__ Level(const Arguments& arguments, u32 parity, u64 size, u32 with_bounds)
        : arguments(arguments), parity(parity), segment_count(size >> 32), tile_count(size) {
        // Counting by bounds is slow. If few segments of a long level have them, shorter stripes
        // spread those over more blocks.
        bool is_mixed =
            with_bounds > 0 && with_bounds < segment_count / 2 && tile_count > 16 * gridDim.x;
        u32 stripes = is_mixed ? min(3 * gridDim.x, MOST_STRIPES) : gridDim.x;
        stripe_tiles = (tile_count + stripes - 1) / stripes;
    }

    __forceinline__ Segment& segment(u32 index) const { return arguments.segments[parity][index]; }

    __forceinline__ u32 end_tile(u32 segment_index) const {
        return segment_index + 1 < segment_count ? segment(segment_index + 1).first_tile
                                                 : tile_count;
    }

    // The index of the first item of `tile`, counted from its segment's.
    __forceinline__ u64 offset(u32 tile, u32 segment_first_tile) const {
        return u64(tile - segment_first_tile) * arguments.tile_items;
    }

    __forceinline__ u32 items_from(u64 offset, u64 segment_items) const {
        return min(segment_items - offset, u64(arguments.tile_items));
    }

    // The keys with `digit` in all of the level's tiles before `tile`.
    __forceinline__ u64 count_before(u32 tile, u32 digit) const {
        // Without a branch, so that the loads of several calls overlap.
        u32 last = max(tile, 1) - 1;
        u64 count = arguments.stripe_counts[last / stripe_tiles][digit] +
                    arguments.tile_counts[last][digit];
        return count * (tile != 0);
    }

    // The items up to which neighbouring digits share a leaf. A level of few items, cut at bounds,
    // gets more and smaller leaves: those may be slow to sort, and there are blocks to spare.
    __forceinline__ u32 group_items(const Tile& tile) const {
        u32 part = min(tile_count, 1 << 16) * arguments.tile_items / DIGITS;
        return tile.bound_bits != 0 ? min(part, arguments.leaf_items) : arguments.leaf_items;
    }

    __forceinline__ void add_to_next(Segment segment) const {
        arguments.add_segment(parity ^ 1, segment);
    }
};
