// A block's items in shared memory, and the merging of runs among them. The whole block calls each
// function. The host defines WINDOW, the consecutive items that a thread merges: an odd number, so
// that the windows of a warp start in different banks.
#pragma once
#include "../../../../parts/merge_path.cuh"
#include "fetch.cuh"
#include "pass.cuh"

// A merge looks up to a window beyond its runs.
constexpr int PLACES = (THREADS + 1) * WINDOW + 1;
static_assert(PLACES < 1 << 16, "an origin must fit 16 bits");

// Values move only once, when the keys are done.
struct Tile {
    union alignas(16) {
        Key keys[PLACES];
        Value values[HAS_VALUES ? PLACES : 1];
    };
    // The place into which each key was loaded.
    u16 origins[HAS_VALUES ? PLACES : 1];
};

// A thread's items, in its registers.
struct Window {
    Key keys[WINDOW];
    u32 origins[WINDOW];

    __forceinline__ void load(int i, const Tile& tile, u32 place) {
        keys[i] = tile.keys[place];
        if (HAS_VALUES) origins[i] = tile.origins[place];
    }

    __forceinline__ void store(Tile& tile) const {
#pragma unroll
        for (int i = 0; i < WINDOW; ++i) {
            tile.keys[threadIdx.x * WINDOW + i] = keys[i];
            if (HAS_VALUES) tile.origins[threadIdx.x * WINDOW + i] = origins[i];
        }
    }
};

// Two sorted ranges of a tile. Their merge will start where the left one does, at a window's start.
struct Runs {
    u32 left, left_count, right, right_count;
};

// Starts copying items into the tile; `await_tile` waits for them.
template <class Part, class T>
__forceinline__ void fetch_items(const T* items, u32 count, T* places) {
    constexpr int BATCH = 4, BATCH_PARTS = BATCH * LANES;
    auto from = reinterpret_cast<const Part*>(items);
    auto to = reinterpret_cast<Part*>(places);
    u32 parts = count * (sizeof(T) / sizeof(Part)), batched = parts - parts % BATCH_PARTS;
#pragma unroll 1
    for (u32 i = warp_index() * BATCH_PARTS + lane_index(); i < batched; i += WARPS * BATCH_PARTS)
        fetch<BATCH>(from + i, LANES, to + i);
#pragma unroll 1
    for (u32 i = batched + threadIdx.x; i < parts; i += THREADS)
        fetch<1>(from + i, 0, to + i);
}

__forceinline__ void await_tile() {
    await_fetches();
    __syncthreads();
}

__forceinline__ void number_places(Tile& tile) {
    if (HAS_VALUES) {
        for (u32 place = threadIdx.x; place < PLACES; place += THREADS)
            tile.origins[place] = place;
    }
}

// Whether, in the whole block, each thread that has a successor stopped where that one started.
// Includes a barrier.
__forceinline__ bool windows_meet(u32 start, u32 stop, bool has_successor) {
    __shared__ u32 starts[WARPS], stops[WARPS];
    constexpr u32 ANYWHERE = ~0u;
    bool is_last_lane = lane_index() == LANES - 1;
    u32 next_start = __shfl_down_sync(ALL_LANES, start, 1);
    if (lane_index() == 0) starts[warp_index()] = start;
    if (is_last_lane) stops[warp_index()] = has_successor ? stop : ANYWHERE;
    bool within_warps = __syncthreads_and(is_last_lane || !has_successor || stop == next_start);
    u32 warp_stop = stops[lane_index() % WARPS];
    bool meets = warp_stop == ANYWHERE || warp_stop == starts[(lane_index() + 1) % WARPS];
    return __all_sync(ALL_LANES, meets && within_warps);
}

// Replaces each thread's `runs` by their merge. It follows a barrier, and ends with one.
__forceinline__ void merge_in_tile(Tile& tile, Runs runs, Less less) {
    u32 skipped = threadIdx.x * WINDOW - runs.left, total = runs.left_count + runs.right_count;
    bool has_items = skipped < total;
    Window window;
    u32 start = 0, left = 0;
    if (has_items) {
        u32 taken = taken_from_left(tile.keys + runs.left, runs.left_count, tile.keys + runs.right,
                                    runs.right_count, skipped, less);
        u32 left_end = runs.left + runs.left_count, right_end = runs.right + runs.right_count;
        u32 right = runs.right + skipped - taken;
        start = left = runs.left + taken;
        Key left_key = tile.keys[left], right_key = tile.keys[right];
#pragma unroll
        for (int i = 0; i < WINDOW; ++i) {
            bool takes_right = right < right_end && (left >= left_end || less(right_key, left_key));
            window.keys[i] = takes_right ? right_key : left_key;
            u32 place = takes_right ? right : left;
            if (HAS_VALUES) window.origins[i] = tile.origins[place];
            Key following = tile.keys[place + 1];
            if (takes_right) {
                right = place + 1;
                right_key = following;
            } else {
                left = place + 1;
                left_key = following;
            }
        }
    }
    // An inconsistent comparison would lose some items and repeat others: join the runs as they
    // are.
    if (!windows_meet(start, left, skipped + WINDOW < total)) {
#pragma unroll
        for (int i = 0; i < WINDOW; ++i) {
            u32 rank = min(skipped + i, total);
            window.load(i, tile,
                        rank < runs.left_count ? runs.left + rank
                                               : runs.right + rank - runs.left_count);
        }
        __syncthreads();
    }
    if (has_items) window.store(tile);
    __syncthreads();
}

// Writes the tile's first `count` items from `start` on. `fetch_values` must put the values into
// the places that their keys were loaded into.
template <class FetchValues>
__forceinline__ void write_tile(Tile& tile, u32 count, Columns to, u64 start,
                                FetchValues fetch_values) {
    auto parts = reinterpret_cast<const KeyPart*>(tile.keys);
    auto output = reinterpret_cast<KeyPart*>(to.keys + start);
#pragma unroll 8
    for (u32 i = threadIdx.x; i < count * u32(sizeof(Key) / sizeof(KeyPart)); i += THREADS)
        output[i] = parts[i];
    if (!HAS_VALUES) return;

    __syncthreads();
    fetch_values();
    await_tile();
#pragma unroll 4
    for (u32 i = threadIdx.x; i < count; i += THREADS)
        to.values[start + i] = tile.values[tile.origins[i]];
}
