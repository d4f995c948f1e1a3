// Puts a tile of indices in the order of their regions. A scatter's keep their order within each,
// so that the last of equal indices also has the last slot.
//
// The host also defines SCATTERS, ITEM_BYTES and BLOCKS_PER_SM.
#include "block.cuh"
#include "claim.cuh"
#include "regions.cuh"

using Item = Unsigned<ITEM_BYTES>;

constexpr int ROWS = TILE_ITEMS / THREADS;
static_assert(THREADS >= REGIONS, "each region needs a thread");

struct Stage {
    union {
        Place places[TILE_ITEMS];
        Item items[SCATTERS ? TILE_ITEMS : 1];
    };
    // How many places each warp has in each region, and then where they start above.
    u32 cursors[WARPS][REGIONS];
};

__forceinline__ void locate_regions(const Regions& regions, Stage& stage, u32 tile, u32 count) {
    u32 region = threadIdx.x, in_tile = 0;
    if (region < REGIONS) {
#pragma unroll
        for (auto& cursors : stage.cursors)
            in_tile += cursors[region];
    }
    u32 start = block_exclusive_sum(in_tile);
    if (region >= REGIONS) return;
    regions.start(region, tile) = start;
    if (region == 0) regions.start(REGIONS, tile) = count;
#pragma unroll 8
    for (auto& cursors : stage.cursors) {
        u32 own = cursors[region];
        cursors[region] = start;
        start += own;
    }
}

__forceinline__ void deal(const Regions& regions, u32 tile, u64 first, u32 count) {
    Stage& stage = dynamic_shared<Stage>();
    Rows<ROWS> rows(count);
    const Item* items = static_cast<const Item*>(regions.items) + first;
    Place places[ROWS];
    u32 slots[ROWS] = {};
    bool has_bad_index = false;
    rows.specialize([&](auto has) {
#pragma unroll
        for (int row = 0; row < ROWS; ++row) {
            // Lanes past the last index rank behind all others, where they displace nothing.
            places[row] = has(row) ? regions.place_of(first + rows.index(row)) : NOWHERE;
            has_bad_index |= !HASHES && has(row) && places[row] == NOWHERE;
        }
    });
    if (SCATTERS) prefetch(items, count);

    u32* cursors = stage.cursors[warp_index()];
    for (u32 region = lane_index(); region < REGIONS; region += LANES)
        cursors[region] = 0;
    __syncwarp();
    auto region_in = [&](int row) { return regions.region_of(top_word(places[row])); };
    if (!SCATTERS) {
        claim_one_by_one(cursors, rows, region_in, [&](int row, u32 rank) { slots[row] = rank; });
    } else if (rows.has_any()) {
#pragma unroll
        for (int row = 0; row < ROWS; ++row)
            slots[row] = claim_in_order<REGION_BITS>(cursors, region_in(row));
    }
    if (__syncthreads_or(has_bad_index) && threadIdx.x == 0) regions.bad_index.report();
    locate_regions(regions, stage, tile, count);
    __syncthreads();

    rows.pipe<4>([&](int row) { return cursors[region_in(row)]; },
                 [&](int row, u32 start) {
                     slots[row] += start;
                     stage.places[slots[row]] = places[row];
                     if (!SCATTERS) regions.slots[first + rows.index(row)] = slots[row];
                 });
    __syncthreads();
    rows.pipe<8>(
        [&](int row) { return stage.places[rows.index(row)]; },
        [&](int row, Place place) { regions.dealt_places[first + rows.index(row)] = place; });
    if constexpr (SCATTERS) {
        Item* dealt_items = static_cast<Item*>(regions.dealt_items) + first;
        __syncthreads();
        rows.pipe([&](int row) { return __ldcs(items + rows.index(row)); },
                  [&](int row, Item item) { stage.items[slots[row]] = item; });
        __syncthreads();
        rows.pipe([&](int row) { return stage.items[rows.index(row)]; },
                  [&](int row, Item item) { dealt_items[rows.index(row)] = item; });
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    regions_deal(const __grid_constant__ Regions regions) {
    regions.for_each_tile(
        [&](u32 tile, u64 first, u32 count) { deal(regions, tile, first, count); });
}
