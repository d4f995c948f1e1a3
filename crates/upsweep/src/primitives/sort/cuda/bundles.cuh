// Neighbouring digits that a later step will sort together anyway leave a tile as one run. Memory
// takes long runs much faster than short ones.
#pragma once
#include "level.cuh"
#include "warp.cuh"

// An aligned power of two of digits. A thread stands for the digit of its index, and the whole warp
// calls each function.
struct Bundle {
    static constexpr int MOST_BITS = bits_of(LANES);

    u32 bits;

    // `in_segment` counts the digit in the tile's whole segment, so all its tiles agree.
    static __forceinline__ Bundle choose(const Level& level, const Tile& tile, u64 in_segment) {
        u32 leaf_items = level.arguments.leaf_items, group_items = level.group_items(tile);
        // What one level cuts into leaves, with a margin for chance.
        u32 level_items = DIGITS * (leaf_items - leaf_items / 32);
        // Where another level must follow anyway, evenly spread keys leave it some bits: half of
        // those that the two levels have to spare.
        bool may_defer =
            tile.span_bits > 2 * DIGIT_BITS && tile.bound_bits == 0 &&
            level.offset(tile.segment_end_tile - 1, tile.segment_first_tile) > level_items;
        u32 items = min(in_segment, u64(2 * level_items)), bits = 0;
#pragma unroll
        for (int step = 0; step < MOST_BITS; ++step) {
            u32 others = shuffle_xor(items, 1 << step);
            may_defer &= shuffle_xor(may_defer, 1 << step);
            may_defer &= max(items, others) - min(items, others) <= min(items, others) / 8;
            items += others;
            bool defers = may_defer && items <= level_items >> step && packs(items, level_items);
            if (!tile.is_final && (defers || packs(items, group_items))) bits = step + 1;
            if (__all_sync(ALL_LANES, !may_defer && items > group_items)) break;
        }
        return {bits};
    }

    // Whether pieces of so many items fill two thirds of a `capacity`.
    static __forceinline__ bool packs(u32 items, u32 capacity) {
        return items <= capacity / 2 || (items >= capacity - capacity / 3 && items <= capacity);
    }

    __forceinline__ bool leads() const { return lane_index() % (1 << bits) == 0; }

    template <class T>
    __forceinline__ T sum(T value) const {
#pragma unroll
        for (int step = 0; step < MOST_BITS; ++step) {
            if (__all_sync(ALL_LANES, step >= bits)) break;
            T other = shuffle_xor(value, 1 << step);
            if (step < bits) value += other;
        }
        return value;
    }

    // The value of the bundle's last digit.
    template <class T>
    __forceinline__ T last(T value) const {
        return shuffle(value, lane_index() | (1 << bits) - 1);
    }
};
