// What the kernels that go through memory by regions share: see `parts/regions`.
//
// The host defines HASHES, INDEX_BYTES and TILE_ITEMS.
#pragma once
#include "hash.cuh"
#include "status.cuh"

using Index = Unsigned<INDEX_BYTES>;
// Where an index leads: to an item's number, or with HASHES to its own hash.
using Place = If<HASHES, Index, u32>;

constexpr int REGION_BITS = 8;
constexpr u32 REGIONS = 1 << REGION_BITS;
// Stands for a bad index or for none, and lies in the last region.
constexpr Place NOWHERE = ~Place(0);
static_assert(TILE_ITEMS < 1 << 16, "a slot must fit 16 bits");

// Enough of a place to tell its region and its cache line.
__forceinline__ u32 top_word(Place place) {
    return place >> 8 * sizeof(Place) - 32;
}

struct Counts {
    // How many of the indices go each way. One of the two is zero.
    u64 directly;
    u64 by_regions;
    // Those that the visit has drawn.
    u32 tickets;
};

// `DeviceRegions` of `parts/regions`.
struct Regions {
    const Index* indices;
    // What a scatter moves.
    const void* items;
    // Each tile's places and items, in the order of their regions.
    Place* dealt_places;
    void* dealt_items;
    // Unless it scatters, where in its tile each index was dealt to.
    u16* slots;
    // A row for each region and one for the end, which says where it starts in each tile.
    u16* starts;
    Counts* counts;
    Length length;
    Status bad_index;
    // With fewer indices, too few would share a cache line.
    u64 least_count;
    // The number of places, or with HASHES the seed.
    u64 places_or_seed;
    u32 region_shift;
    // Top words that differ only in so many low bits share a cache line.
    u32 line_shift;
    u32 most_tiles;
    // So many regions fit the cache.
    u32 cached_regions;

    __forceinline__ Place place_of(u64 number) const {
        Index index = __ldcs(indices + number);
        if constexpr (HASHES) return hash_of(index, places_or_seed);
        return index < u32(places_or_seed) ? index : NOWHERE;
    }

    // Takes a place's `top_word`.
    __forceinline__ u32 region_of(u32 place) const {
        return min(place >> region_shift, REGIONS - 1);
    }

    __forceinline__ u16& start(u32 region, u32 tile) const {
        return starts[u64(region) * most_tiles + tile];
    }

    // Calls `work(tile, its first index's number, its items)` for this block's tiles. A grid with a
    // block for each would take long to find that it has none.
    template <class Work>
    __forceinline__ void for_each_tile(Work work) const {
        u32 count = counts->by_regions;
#pragma unroll 1
        for (u32 tile = blockIdx.x; u64(tile) * TILE_ITEMS < count; tile += gridDim.x) {
            u32 first = tile * TILE_ITEMS;
            work(tile, u64(first), min(count - first, TILE_ITEMS));
            __syncthreads();
        }
    }
};
