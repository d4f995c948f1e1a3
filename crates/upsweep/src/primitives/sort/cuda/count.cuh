// The first two steps of a level: counting digits, and deciding what to do with each segment.
#pragma once
#include "block.cuh"
#include "kept_digits.cuh"
#include "level.cuh"
#include "preview.cuh"
#include "rows.cuh"

__forceinline__ u32 segment_of_tile(const Level& level, u32 tile) {
    __shared__ u32 found;
    for (u32 index = threadIdx.x; index < level.segment_count; index += THREADS) {
        if (level.segment(index).first_tile <= tile && tile < level.end_tile(index)) found = index;
    }
    __syncthreads();
    return found;
}

// Adds the first COUNTED_ROWS rows of so many keys to the counts, the extent and the preview. Gives
// `keep` any digits that took a search.
template <class Keep>
__forceinline__ void count_keys(const Arrays& arrays, const Cuts& cuts, const Key* keys, u32 count,
                                u32* counts, Extent<Word>& extent, bool previews, Keep keep) {
    Rows<COUNTED_ROWS> rows(count);
    if (!rows.has_any()) return;
    Word images[COUNTED_ROWS];
    rows.load(keys, images);
#pragma unroll
    for (Word& word : images)
        word = arrays.image(word);
    rows.for_each([&](int row) { extent.include(images[row]); });
    // Missing keys are all alike, so it is cheaper to count them and take them back.
    u32 last_digit;
    auto image_at = [&](int row) { return images[row]; };
    auto tally = [&](int, u32 digit) { atomicAdd(&counts[last_digit = digit], 1); };
    if (cuts.has_bounds()) {
        PackedDigits<COUNTED_ROWS> digits;
        cuts.bounds.for_each_digit<COUNTED_ROWS>(image_at, [&](int row, u32 digit) {
            tally(row, digit);
            digits.set(row, digit);
        });
        keep(digits);
    } else {
        cuts.even.for_each_digit<COUNTED_ROWS>(image_at, tally);
    }
    if (!rows.has(COUNTED_ROWS - 1)) atomicSub(&counts[last_digit], rows.missing());
    if (PREVIEWS && previews)
        rows.for_each([&](int row) { dynamic_shared<BlockPreview>().include(images[row]); });
}

// Counts the tiles from `tile` to `end`, which are all of one segment.
__forceinline__ void count_tiles(const Level& level, u32 segment_index, u32 tile, u32 end,
                                 u32* counts) {
    const Arrays& arrays = level.arguments.arrays;
    Segment& segment = level.segment(segment_index);
    Cuts cuts = segment.cuts();
    cuts.bounds.bits = uniform(cuts.bounds.bits);
    u32 digit = threadIdx.x, at_first = digit < DIGITS ? counts[digit] : 0, so_far = 0;
    if (cuts.has_bounds()) cuts.bounds.load(level.arguments.bounds[segment_index]);
    u64 offset = level.offset(tile, segment.first_tile);
    const Key* keys = arrays.keys[segment.place] + segment.start + offset;
    u64 left = segment.count - offset;
    auto extent = Extent<Word>::empty();
    BlockPreview& preview = dynamic_shared<BlockPreview>();
    bool previews = PREVIEWS && segment.spread == Spread::PREVIEWING;
    if (previews) preview.clear();
    u32 most_a_tile = BlockPreview::MOST_IN_ROW / level.stripe_tiles, most_so_far = 0;
    __syncthreads();

    for (; tile < end; ++tile) {
        u32 count = level.items_from(0, left);
#pragma unroll 1
        for (u32 first = 0; first < count; first += THREADS * COUNTED_ROWS) {
            auto keep = [&](PackedDigits<COUNTED_ROWS> digits) {
                KeptDigits kept(level.arguments, tile, true);
                if (kept.exist()) kept.store(first, digits);
            };
            count_keys(arrays, cuts, keys + first, count - first, counts, extent, previews, keep);
        }
        keys += count;
        left -= count;
        __syncthreads();
        so_far = digit < DIGITS ? counts[digit] : 0;
        if (digit < DIGITS) level.arguments.tile_counts[tile][digit] = so_far;
        if (threadIdx.x == 0) level.arguments.tiles[tile].segment = segment_index;
        // Crowded keys would also be slow to count, so a block gives up at the first sign of them.
        most_so_far += most_a_tile;
        previews = __syncthreads_and(previews && so_far <= most_so_far);
    }

    if (cuts.has_bounds()) {
        bool is_mixed =
            so_far != at_first && cuts.bounds.images(digit, digit + 1, segment.greatest).span() > 0;
        if (__syncthreads_or(is_mixed) && threadIdx.x == 0) atomicOr(&segment.has_mixed_digit, 1);
    }
    extent = extent.over_block();
    if (PREVIEWS && previews) preview.add_to(*level.arguments.preview);
    if (threadIdx.x == 0) {
        atomicMin(&segment.counted_least, u64(extent.least));
        atomicMax(&segment.counted_greatest, u64(extent.greatest));
    }
}

// The same for a segment that needs no counts. Those of the stripe so far carry on past it.
__forceinline__ void skip_tiles(const Level& level, u32 segment_index, u32 tile, u32 end,
                                const u32* counts) {
    for (; tile < end; ++tile) {
        if (threadIdx.x < DIGITS)
            level.arguments.tile_counts[tile][threadIdx.x] = counts[threadIdx.x];
        if (threadIdx.x == 0) level.arguments.tiles[tile].segment = segment_index;
    }
    __syncthreads();
}

__forceinline__ void count_stripe(const Level& level, u32 tile) {
    __shared__ u32 counts[DIGITS];
    u32 stripe_end = min(tile + level.stripe_tiles, level.tile_count);
    if (threadIdx.x < DIGITS) counts[threadIdx.x] = 0;
    for (u32 segment = segment_of_tile(level, tile); tile < stripe_end; ++segment) {
        u32 end = min(level.end_tile(segment), stripe_end);
        if (uniform(!level.segment(segment).needs_counts())) {
            skip_tiles(level, segment, tile, end, counts);
        } else {
            count_tiles(level, segment, tile, end, counts);
        }
        tile = end;
    }
}

// Fills `stripe_counts`. A warp takes a digit, and a lane some consecutive stripes.
__forceinline__ void sum_stripes(const Level& level) {
    constexpr int MOST_PER_LANE = MOST_STRIPES / LANES;
    u32 stripes = (level.tile_count + level.stripe_tiles - 1) / level.stripe_tiles;
    u32 per_lane = (stripes + LANES - 1) / LANES;
    u32 first = lane_index() * per_lane;
    int own = min(int(stripes - first), int(per_lane));
    for (u32 digit = uniform(warp_index()) * gridDim.x + blockIdx.x; digit < DIGITS;
         digit += WARPS * gridDim.x) {
        u32 totals[MOST_PER_LANE];
        u64 sum = 0;
#pragma unroll
        for (int i = 0; i < MOST_PER_LANE; ++i) {
            u32 last_tile = min((first + i + 1) * level.stripe_tiles, level.tile_count) - 1;
            totals[i] = i < own ? level.arguments.tile_counts[last_tile][digit] : 0;
            sum += totals[i];
        }
        u64 before = warp_inclusive_sum(sum) - sum;
#pragma unroll
        for (int i = 0; i < MOST_PER_LANE; ++i) {
            if (i < own) level.arguments.stripe_counts[first + i][digit] = before;
            before += totals[i];
        }
    }
}

// Whether each digit of a counted segment holds equal keys.
__forceinline__ bool is_final(const Segment& segment) {
    return segment.cuts().has_bounds() ? !segment.has_mixed_digit : segment.range().span() < DIGITS;
}

__forceinline__ Action choose_action(const Segment& segment, u32 leaf_items) {
    if (PREVIEWS && segment.spread == Spread::PREVIEWED) return Action::SPLIT_PREVIEWED;
    ImageRange range = segment.range(), extent = segment.extent();
    if (segment.spread == Spread::SETTLED || extent.span() == 0) return Action::SETTLE;
    if (extent.least < range.least || extent.greatest > range.greatest) return Action::NARROW;
    if (is_final(segment)) return STABLE ? Action::SPLIT : Action::FILL;
    if (segment.cuts().has_bounds()) return Action::SPLIT;
    // Counting again costs a third of a level, so it pays if it saves one on evenly spread keys.
    int used_bits = bit_length(extent.span());
    int idle_bits = bit_length(range.span()) - used_bits;
    u64 leaves = (segment.count - 1) / (leaf_items - leaf_items / 20);
    int needed_bits = min(used_bits, bit_length(leaves | 1));
    auto levels = [](int bits) { return (bits + DIGIT_BITS - 1) / DIGIT_BITS; };
    bool pays = levels(needed_bits + idle_bits) > levels(needed_bits);
    return pays ? Action::NARROW : Action::SPLIT;
}

__forceinline__ void describe_tiles(const Level& level) {
    // From the last warps, because the first are summing stripes.
    u32 first = (THREADS - 1 - threadIdx.x) * gridDim.x + blockIdx.x;
    for (u32 number = first; number < level.tile_count; number += THREADS * gridDim.x) {
        Tile& tile = level.arguments.tiles[number];
        u32 index = tile.segment;
        Segment segment = level.segment(index);
        u64 offset = level.offset(number, segment.first_tile);
        Action action = choose_action(segment, level.arguments.leaf_items);
        tile = {segment.start + offset,
                action == Action::SETTLE ? segment.extent().least : segment.least,
                level.items_from(offset, segment.count),
                index,
                segment.first_tile,
                level.end_tile(index),
                segment.scale,
                Place(segment.place),
                0,
                u8(bit_length(segment.range().span())),
                segment.bound_bits,
                is_final(segment),
                action};
    }
}
