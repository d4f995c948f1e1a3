// A block's part of both inputs, in shared memory.
//
// The host defines BLOCKS_PER_SM and WINDOW, the items of a thread: an odd number, so that the
// windows of a warp start in different banks.
#pragma once
#include "cuts.cuh"
#include "fetch.cuh"
#include "warp.cuh"

static_assert(WINDOW < 32, "a mask has a bit for each item of a window");
constexpr int TILE_PLACES = THREADS * WINDOW;
constexpr int QUAD_KEYS = 16 / KEY_BYTES;

// Each input keeps its alignment, and a thread reads up to a window past its own.
__shared__ __align__(16) Key tile_keys[TILE_PLACES + WINDOW + 3 * QUAD_KEYS + 2];

// Some keys on their way to the tile.
struct Fetched {
    const Key* from;
    u32 count;
    // In the tile.
    u32 place;

    // It starts in the first quad from `free` on.
    __forceinline__ Fetched(const Key* from, u32 count, u32 free)
        : from(from), count(count),
          place((free + QUAD_KEYS - 1) / QUAD_KEYS * QUAD_KEYS + (u64)from % 16 / KEY_BYTES) {}

    __forceinline__ u32 end() const { return place + count; }
    __forceinline__ u32 head() const { return min((0 - place) % QUAD_KEYS, count); }
    __forceinline__ u32 quads() const { return (count - head()) / QUAD_KEYS; }

    __forceinline__ void fetch_quads() const {
        auto first = reinterpret_cast<const uint4*>(from + head());
        auto to = reinterpret_cast<uint4*>(tile_keys + place + head());
#pragma unroll 4
        for (u32 quad = threadIdx.x; quad < quads(); quad += THREADS)
            fetch<1>(first + quad, 0, to + quad);
    }

    // Half of a warp takes the keys before the first quad, and half those after the last.
    __forceinline__ void copy_ends() const {
        u32 lane = lane_index(), key = lane < 16 ? lane : head() + quads() * QUAD_KEYS + lane - 16;
        if (key < (lane < 16 ? head() : count)) tile_keys[place + key] = from[key];
    }
};

struct Tile {
    Cut<u64> start;
    Fetched left;
    Fetched right;

    __forceinline__ u32 count() const { return left.count + right.count; }

    __forceinline__ Inputs<u32> inputs() const {
        return {tile_keys + left.place, tile_keys + right.place, left.count, right.count};
    }
};

// Loads a tile that starts at or before the inputs' end. If the cuts cross, it is cut from the
// inputs laid end to end, which loses nothing. The whole block calls it, and it ends with a
// barrier.
__forceinline__ Tile load_tile(const Arguments& arguments, const Inputs<u64>& inputs, u64 number) {
    auto end_to_end = [&](u64 tiles) {
        u64 count = min(tiles * arguments.tile_items, inputs.left_count + inputs.right_count);
        u64 left = min(count, inputs.left_count);
        return Cut<u64>{left, count - left};
    };
    Cut<u64> start = end_to_end(number), end = end_to_end(number + 1);
    if (arguments.cuts && inputs.left_count + inputs.right_count > 0) {
        Cut<u64> found[] = {arguments.cuts[number], arguments.cuts[number + 1]};
        if (*arguments.cuts_cross == 0) start = found[0], end = found[1];
    }
    Fetched left(inputs.lefts + start.left, end.left - start.left, 0);
    Fetched right(inputs.rights + start.right, end.right - start.right, left.end());
    left.fetch_quads();
    right.fetch_quads();
    // Memory stays busy with a later tile while the blocks at hand search and merge.
    u64 later = number + arguments.lead;
    if (arguments.lead > 0 && *arguments.cuts_cross == 0 && threadIdx.x < (HOPPER ? 1 : THREADS) &&
        later * arguments.tile_items < inputs.left_count + inputs.right_count) {
        Cut<u64> from = arguments.cuts[later], to = arguments.cuts[later + 1];
        prefetch(inputs.lefts + from.left, to.left - from.left);
        prefetch(inputs.rights + from.right, to.right - from.right);
    }
    if (warp_index() == 2) left.copy_ends();
    if (warp_index() == 1) right.copy_ends();
    await_fetches();
    __syncthreads();
    return {start, left, right};
}
