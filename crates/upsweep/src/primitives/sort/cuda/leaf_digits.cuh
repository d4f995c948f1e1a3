// A stable radix sort of a leaf's items in shared memory, from the least digit up. Its time depends
// only on the number of bits, so it serves keys that come in lumps.
#pragma once
#include "block.cuh"
#include "claim.cuh"
#include "rows.cuh"
#include "windows.cuh"

// Sorts by the low `bits` of the distances. The items are padded with the greatest, and `room` has
// a word for each digit and warp. The whole block calls this, after a barrier; it ends with one.
template <class Item>
__forceinline__ void sort_by_digits(Item* items, u32 count, u32 bits, u32* room) {
    constexpr int BITS = THREADS >= 256 ? 8 : bits_of(THREADS), VALUES = 1 << BITS;
    u32* cursors = room + warp_index() * VALUES;
    Rows<WINDOW> rows(count);
#pragma unroll 1
    for (u32 shift = 0; shift < bits; shift += BITS) {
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
                total += room[warp * VALUES + threadIdx.x];
        }
        u32 start = block_exclusive_sum(total);
        if (threadIdx.x < VALUES) {
#pragma unroll 4
            for (int warp = 0; warp < WARPS; ++warp) {
                u32& cursor = room[warp * VALUES + threadIdx.x];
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
