// What a tile must know of each digit to move its keys. The whole block calls each function.
#pragma once
#include "bundles.cuh"
#include "preview.cuh"
#include "rows.cuh"

// How many keys have a thread's digit. Threads past the last digit have none.
struct DigitCounts {
    u64 in_segment, in_earlier_tiles;
    u32 in_tile;
    Bundle bundle;
};

__forceinline__ DigitCounts look_up_counts(const Level& level, const Tile& tile, u32 number) {
    u32 digit = threadIdx.x;
    if (uniform(digit) >= DIGITS) return {};
    u64 before_segment = level.count_before(tile.segment_first_tile, digit);
    u64 before_tile = level.count_before(number, digit);
    u64 in_segment = level.count_before(tile.segment_end_tile, digit) - before_segment;
    u32 in_tile = level.count_before(number + 1, digit) - before_tile;
    return {in_segment, before_tile - before_segment, in_tile,
            Bundle::choose(level, tile, in_segment)};
}

// The same for a previewed segment, whose tiles count their own keys in `in_tile`, and claim a
// place for each bundle. Includes barriers.
__forceinline__ DigitCounts claim_counts(const Level& level, const Tile& tile,
                                         const Word (&keys)[ROWS], u32* in_tile) {
    u32 digit = threadIdx.x, first_digit = Word(tile.least) >> FIRST_SHIFT;
    Preview& preview = *level.arguments.preview;
    u32 in_segment = digit < DIGITS ? preview.count(tile, digit) : 0;
    if (digit < DIGITS) in_tile[digit] = 0;
    __syncthreads();
    EvenCuts cuts = tile.cuts().even;
    Rows<ROWS>(tile.count).for_each([&](int row) {
        atomicAdd(&in_tile[cuts.digit(level.arguments.arrays.image(keys[row]))], 1);
    });
    __syncthreads();
    if (uniform(digit) >= DIGITS) return {};
    Bundle bundle = Bundle::choose(level, tile, in_segment);
    u32 own = in_tile[digit], in_bundle = bundle.sum(own);
    u32 earlier = bundle.leads() ? atomicAdd(&preview.claimed[first_digit][digit], in_bundle) : 0;
    return {in_segment, earlier, own, bundle};
}
