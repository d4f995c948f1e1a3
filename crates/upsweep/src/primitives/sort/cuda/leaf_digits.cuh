// A stable radix sort of a leaf's items in shared memory, from the least digit up. Its time depends
// only on the number of bits, so it serves keys that come in lumps or have many ties. The whole
// block calls each function.
#pragma once
#include "block.cuh"
#include "claim.cuh"
#include "rows.cuh"
#include "windows.cuh"

constexpr int LEAF_DIGIT_BITS = THREADS >= 256 ? 8 : bits_of(THREADS);
// Past this, merging is quicker.
constexpr u32 MOST_BITS_BY_DIGITS = 32;

// Whether the first one or two digits of distances with so many `bits` seem to tell them apart,
// judging by one of each thread that `has_one`. If so, sets the `ignored_bits` below those digits.
template <class Distance>
__forceinline__ bool few_digits_tell(Distance distance, bool has_one, u32 bits, u32& ignored_bits) {
    if (!has_one) distance = 0;
    u32 equals = __match_any_sync(ALL_LANES, distance);
#pragma unroll 1
    for (u32 used = LEAF_DIGIT_BITS; used <= 2 * LEAF_DIGIT_BITS; used += LEAF_DIGIT_BITS) {
        if (bits <= used) return true;
        if (bits <= 2 * LEAF_DIGIT_BITS) continue;
        if (__syncthreads_and(__match_any_sync(ALL_LANES, u32(distance >> bits - used)) ==
                              equals)) {
            ignored_bits = bits - used;
            return true;
        }
    }
    return false;
}

// Sorts by the bits of the distances from `first_bit` to before `end_bit`. The items are padded
// with the greatest, and `counts` has a word for each digit and warp. Call it after a barrier; it
// ends with one.
template <class Item>
__forceinline__ void sort_by_digits(Item* items, u32 count, u32 first_bit, u32 end_bit,
                                    u32* counts) {
    constexpr int BITS = LEAF_DIGIT_BITS, VALUES = 1 << BITS;
    u32* cursors = counts + warp_index() * VALUES;
    Rows<WINDOW> rows(count);
#pragma unroll 1
    for (u32 shift = first_bit; shift < end_bit; shift += BITS) {
        Item own[WINDOW] = {};
        auto digit_of = [&](int row) { return u32(own[row].distance() >> shift) % VALUES; };
#pragma unroll
        for (int i = 0; i < VALUES / LANES; ++i)
            cursors[i * LANES + lane_index()] = 0;
        __syncwarp();
        if (rows.has_any()) {
#pragma unroll
            for (int row = 0; row < WINDOW; ++row)
                own[row] = items[rows.index(row)];
#pragma unroll
            for (int row = 0; row < WINDOW; ++row)
                atomicAdd(&cursors[digit_of(row)], 1);
        }
        __syncthreads();

        u32 total = 0;
        if (threadIdx.x < VALUES) {
#pragma unroll
            for (int warp = 0; warp < WARPS; ++warp)
                total += counts[warp * VALUES + threadIdx.x];
        }
        u32 start = block_exclusive_sum(total);
        if (threadIdx.x < VALUES) {
#pragma unroll 4
            for (int warp = 0; warp < WARPS; ++warp) {
                u32& cursor = counts[warp * VALUES + threadIdx.x];
                start += cursor;
                cursor = start - cursor;
            }
        }
        __syncthreads();

        if (rows.has_any()) {
#pragma unroll
            for (int row = 0; row < WINDOW; ++row)
                items[claim_in_order<BITS>(cursors, digit_of(row))] = own[row];
        }
        __syncthreads();
    }
}
