// Goes through the regions in their order, and in each through the places that every tile has
// there.
//
// Blocks draw tickets. With fixed shares they would drift many regions apart, and out of the cache.
#pragma once
#include "queue.cuh"
#include "regions.cuh"

template <int TILES, class Fetch, class Use>
__forceinline__ void visit_tiles(const Regions& regions, u32 region, u32 first_tile, u32 tiles,
                                 Fetch fetch, Use use) {
    u32 numbers[TILES], counts[TILES], longest = 0;
#pragma unroll
    for (int i = 0; i < TILES; ++i) {
        u32 tile = min(first_tile + i, tiles - 1), start = regions.start(region, tile);
        numbers[i] = tile * TILE_ITEMS + start;
        counts[i] = first_tile + i < tiles ? regions.start(region + 1, tile) - start : 0;
        longest = max(longest, counts[i]);
    }
    for (u32 first = 0; first < longest; first += LANES) {
        u32 rank = first + lane_index();
        Place places[TILES];
        decltype(fetch(NOWHERE)) fetched[TILES];
#pragma unroll
        for (int i = 0; i < TILES; ++i)
            places[i] =
                rank < counts[i] ? __ldcs(regions.dealt_places + numbers[i] + rank) : NOWHERE;
#pragma unroll
        for (int i = 0; i < TILES; ++i)
            fetched[i] = fetch(places[i]);
#pragma unroll
        for (int i = 0; i < TILES; ++i) {
            if (rank < counts[i]) use(numbers[i] + rank, fetched[i]);
        }
    }
}

// Calls `use(its number among the dealt places, fetch(place))` for each place. The whole warp calls
// `fetch`, in lanes without a place for NOWHERE. A warp takes TILES tiles at once, to have more
// loads under way.
template <int TILES, class Fetch, class Use>
__forceinline__ void visit(const Regions& regions, Fetch fetch, Use use) {
    u32 tiles = (regions.counts->by_regions + TILE_ITEMS - 1) / TILE_ITEMS;
    u32 region_turns = (tiles + TILES - 1) / TILES;
    static_assert(REGIONS % WARPS == 0, "the last task must have a turn for each warp");
    auto queue = work_queue([](u32 task) { return task * WARPS; }, REGIONS / WARPS * region_turns,
                            &regions.counts->tickets);
    for (; queue.has_task(); queue.advance()) {
        u32 turn = queue.task() + warp_index();
        queue.draw();
        visit_tiles<TILES>(regions, turn / region_turns, turn % region_turns * TILES, tiles, fetch,
                           use);
    }
}
