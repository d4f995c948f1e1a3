// Writes the new ranks that `regroup.cu` has left in the slots, to one region of the ranks after
// another. Each region fits the cache, which pays for reading the suffixes once for each.
//
// The host defines ROWS.
#include "round.cuh"
#include "rows.cuh"

extern "C" __global__ void __launch_bounds__(THREADS) suffix_spread(Round round) {
    constexpr u32 TILE_ITEMS = THREADS * ROWS;
    u32 tiles = (round.count + TILE_ITEMS - 1) / TILE_ITEMS;
    u32 start = blockIdx.x / tiles * round.region_ranks, first = blockIdx.x % tiles * TILE_ITEMS;
    Rows<ROWS> rows(min(round.count - first, TILE_ITEMS));
    rows.pipe(
        [&](int row) {
            u32 index = first + rows.index(row);
            return uint2{__ldcs(round.tied.suffixes + index), __ldcs(round.tied.slots + index)};
        },
        [&](int, uint2 pair) {
            u32 suffix = pair.x, rank = pair.y % STARTS_GROUP;
            if (suffix - start < round.region_ranks && rank != SAME_RANK)
                round.ranks[suffix] = rank;
        });
}
