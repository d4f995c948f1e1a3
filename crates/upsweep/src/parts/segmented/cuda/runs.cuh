// A tile in shared memory, where each thread has a run of consecutive places. A warp's runs are its
// *share* of the tile.
//
// The host defines RUN_ITEMS, a power of two up to 32, and RUN_BYTES, an odd multiple of 16, which
// keeps neighbouring threads in different banks.
#pragma once
#include "fetch.cuh"
#include "operator.cuh"
#include "window.cuh"

constexpr int WARP_ITEMS = LANES * RUN_ITEMS;
constexpr int TILE_ITEMS = WARPS * WARP_ITEMS;

struct alignas(16) ThreadRun {
    Item items[RUN_ITEMS];
    // A bit for each item, where threads gather the heads that offsets name.
    u32 heads;

    static __forceinline__ ThreadRun& of_thread(u32 thread) {
        static_assert(sizeof(ThreadRun) <= RUN_BYTES, "the launcher gives a run too few bytes");
        return *reinterpret_cast<ThreadRun*>(dynamic_shared<u8[THREADS][RUN_BYTES]>()[thread]);
    }
};

__forceinline__ Item& tile_item(u32 place) {
    return ThreadRun::of_thread(place / RUN_ITEMS).items[place % RUN_ITEMS];
}

// The place of this lane's item in the `turn`th stripe of its warp.
__forceinline__ int striped(int turn) {
    return turn * LANES + lane_index();
}

__forceinline__ Item& warp_item(int place) {
    return tile_item(warp_index() * WARP_ITEMS + place);
}

// The pieces of 16 bytes in a run, or 0 if they do not fill it.
constexpr int RUN_QUADS = sizeof(ThreadRun::items) % 16 == 0 ? sizeof(ThreadRun::items) / 16 : 0;

__forceinline__ uint4& warp_quad(u32 quad) {
    constexpr u32 QUADS = RUN_QUADS ? RUN_QUADS : 1;
    return reinterpret_cast<uint4*>(&warp_item(quad / QUADS * RUN_ITEMS))[quad % QUADS];
}

template <class T, class Share>
__forceinline__ bool moves_in_quads(const T* items, const Share& share) {
    return RUN_QUADS > 0 && sizeof(T) == sizeof(Item) && share.is_dense() &&
           (u64)(items + share.index(0)) % 16 == 0;
}

constexpr int QUAD_ITEMS = 16 % sizeof(Item) == 0 ? 16 / sizeof(Item) : 1;

template <class T, class Share>
__forceinline__ bool moves_in_turned_quads(const T* items, const Share& share) {
    return RUN_QUADS > 0 && sizeof(Item) >= 4 && 16 % sizeof(Item) == 0 &&
           sizeof(T) == sizeof(Item) && share.is_dense_backward() &&
           (u64)(items + share.index(WARP_ITEMS - 1)) % 16 == 0;
}

// The quad with its items in the opposite order.
__forceinline__ uint4 turned(uint4 quad) {
    return sizeof(Item) == 4   ? uint4{quad.w, quad.z, quad.y, quad.x}
           : sizeof(Item) == 8 ? uint4{quad.z, quad.w, quad.x, quad.y}
                               : quad;
}

// Rows whose width is no power of two leave places empty, but may still be made of whole quads.
template <class T, class Share>
__forceinline__ bool has_padded_quads(const T* items, const Share& share) {
    return CUTS == BY_ROWS && RUN_QUADS > 0 && QUAD_ITEMS > 1 && sizeof(T) == sizeof(Item) &&
           share.template has_whole_groups<QUAD_ITEMS>() && (u64)(items + share.index(0)) % 16 == 0;
}

// Calls `step(index, quad)` for this lane's quads that have items.
template <class Share, class Step>
__forceinline__ void for_each_padded_quad(const Share& share, Step step) {
#pragma unroll 2
    for (int turn = 0; turn < RUN_QUADS; ++turn) {
        int place = striped(turn) * QUAD_ITEMS;
        if (share.has(place)) step(share.index(place), warp_quad(striped(turn)));
    }
}

// Starts fetching a warp's share. Places without an item keep whatever they held.
template <class Share>
__forceinline__ void fetch_runs(const Input* input, const Share& share) {
    if (moves_in_quads(input, share)) {
        const uint4* quads = reinterpret_cast<const uint4*>(input + share.index(0));
#pragma unroll
        for (int turn = 0; turn < RUN_QUADS; ++turn) {
            // Only keys prefetch so far ahead that L2 runs short. Other cuts lose by the hint.
            if (CUTS == BY_KEYS) {
                fetch_once(quads + striped(turn), &warp_quad(striped(turn)));
            } else {
                fetch<1>(quads + striped(turn), 0, &warp_quad(striped(turn)));
            }
        }
    } else if (moves_in_turned_quads(input, share)) {
        const uint4* last = reinterpret_cast<const uint4*>(input + share.index(QUAD_ITEMS - 1));
        constexpr int BATCH = RUN_QUADS % 4 == 0 ? 4 : 1;
#pragma unroll
        for (int first = 0; first < RUN_QUADS; first += BATCH) {
            uint4 quads[BATCH];
#pragma unroll
            for (int i = 0; i < BATCH; ++i)
                quads[i] = last[-striped(first + i)];
#pragma unroll
            for (int i = 0; i < BATCH; ++i)
                warp_quad(striped(first + i)) = turned(quads[i]);
        }
    } else if (HOPPER && has_padded_quads(input, share)) {
        for_each_padded_quad(share, [&](u64 index, uint4& quad) {
            fetch<1>(reinterpret_cast<const uint4*>(input + index), 0, &quad);
        });
    } else if constexpr (sizeof(Input) == sizeof(Item) && alignof(Item) == sizeof(Item) &&
                         sizeof(Item) >= 4 && HOPPER) {
#pragma unroll 4
        for (int turn = 0; turn < RUN_ITEMS; ++turn) {
            int place = striped(turn);
            if (!share.has(place)) continue;
            fetch<1>(reinterpret_cast<const Item*>(input) + share.index(place), 0,
                     &warp_item(place));
        }
    } else {
        constexpr int BATCH = RUN_ITEMS >= 16 ? 8 : RUN_ITEMS >= 2 ? 2 : 1;
#pragma unroll 1
        for (int first = 0; first < RUN_ITEMS; first += BATCH) {
            Input items[BATCH] = {};
#pragma unroll
            for (int i = 0; i < BATCH; ++i) {
                int place = striped(first + i);
                if (share.has(place)) items[i] = input[share.index(place)];
            }
#pragma unroll
            for (int i = 0; i < BATCH; ++i)
                warp_item(striped(first + i)) = Item(items[i]);
        }
    }
}

template <class Share>
__forceinline__ void store_runs(Item* output, const Share& share) {
    sync_warp_memory();
    if (moves_in_quads(output, share)) {
        uint4* quads = reinterpret_cast<uint4*>(output + share.index(0));
#pragma unroll
        for (int turn = 0; turn < RUN_QUADS; ++turn)
            quads[striped(turn)] = warp_quad(striped(turn));
    } else if (moves_in_turned_quads(output, share)) {
        uint4* last = reinterpret_cast<uint4*>(output + share.index(QUAD_ITEMS - 1));
#pragma unroll
        for (int turn = 0; turn < RUN_QUADS; ++turn)
            last[-striped(turn)] = turned(warp_quad(striped(turn)));
    } else if (has_padded_quads(output, share)) {
        for_each_padded_quad(share, [&](u64 index, uint4& quad) {
            *reinterpret_cast<uint4*>(output + index) = quad;
        });
    } else {
#pragma unroll 4
        for (int turn = 0; turn < RUN_ITEMS; ++turn) {
            int place = striped(turn);
            if (share.has(place)) output[share.index(place)] = warp_item(place);
        }
    }
}
