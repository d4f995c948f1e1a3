// Ways for a warp's items to claim places in their bins, by advancing cursors in shared memory.
// The whole warp calls each of them.
#pragma once
#include "rows.cuh"
#include "warp.cuh"

// Keeps the items of a bin in order. The cursors are the warp's own, and lanes past the last
// item may name any bin.
template <int BIN_BITS>
__forceinline__ u32 claim_in_order(u32* cursors, u32 bin) {
    u32 peers = matching_lanes<BIN_BITS>(bin);
    u32 place = cursors[bin] + __popc(peers & lanes_below());
    __syncwarp();
    if (peers >> lane_index() == 1) cursors[bin] = place + 1;
    __syncwarp();
    return place;
}

// Atomic additions to one word take turns, so the first lane claims for all that share its bin.
__forceinline__ u32 claim_in_crowd(u32* cursors, u32 bin) {
    bool in_crowd = __shfl_sync(ALL_LANES, bin, 0) == bin;
    u32 crowd = __ballot_sync(ALL_LANES, in_crowd);
    u32 earlier = in_crowd ? __popc(crowd & lanes_below()) : 0;
    u32 place = 0;
    if (earlier == 0) place = atomicAdd(&cursors[bin], in_crowd ? __popc(crowd) : 1);
    u32 crowd_place = __shfl_sync(ALL_LANES, place, 0);
    return in_crowd ? crowd_place + earlier : place;
}

// Calls `put(row, place)` for each of this lane's items, whose bins `bin_of(row)` gives. The items
// of a bin get their places in any order, and warps may share the cursors.
template <int ROW_COUNT, class BinOf, class Put>
__forceinline__ void claim_one_by_one(u32* cursors, Rows<ROW_COUNT> rows, BinOf bin_of, Put put) {
    rows.template pipe<6>([&](int row) { return atomicAdd(&cursors[bin_of(row)], 1); }, put);
}

// The same, but quicker where many items share a bin.
template <int ROW_COUNT, class BinOf, class Put>
__forceinline__ void claim_in_any_order(u32* cursors, Rows<ROW_COUNT> rows, BinOf bin_of, Put put) {
    // The length of a queue at one word from which avoiding it pays.
    constexpr int CROWD = 7;
    u32 sample = bin_of(0);
    u32 agreeing = __ballot_sync(ALL_LANES, __shfl_sync(ALL_LANES, sample, 0) == sample);
    if (__popc(agreeing) >= CROWD && rows.is_whole()) {
#pragma unroll
        for (int row = 0; row < ROW_COUNT; ++row)
            put(row, claim_in_crowd(cursors, bin_of(row)));
    } else {
        claim_one_by_one(cursors, rows, bin_of, put);
    }
}
