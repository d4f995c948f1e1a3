// Copies from global to shared memory. On Hopper they pass no register, so any number can be
// under way.
#pragma once
#include "core.cuh"

// Starts copying COUNT items, which lie `step` apart, to places that lie a row of lanes apart.
template <int COUNT, class T>
__forceinline__ void fetch(const T* from, int step, T* to) {
    if constexpr (HOPPER && sizeof(T) >= 4) {
        u32 shared = __cvta_generic_to_shared(to);
#pragma unroll
        for (int i = 0; i < COUNT; ++i) {
            u32 place = shared + i * LANES * sizeof(T);
            if constexpr (sizeof(T) == 16) {
                asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(place),
                             "l"(from + i * step)
                             : "memory");
            } else {
                asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(place),
                             "l"(from + i * step), "n"(sizeof(T))
                             : "memory");
            }
        }
    } else {
        T items[COUNT];
#pragma unroll
        for (int i = 0; i < COUNT; ++i)
            items[i] = from[i * step];
#pragma unroll
        for (int i = 0; i < COUNT; ++i)
            to[i * LANES] = items[i];
    }
}

// The same for one quad, which L2 may then evict before all else.
__forceinline__ void fetch_once(const uint4* from, uint4* to) {
#if HOPPER
    asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;" ::"r"(
                     u32(__cvta_generic_to_shared(to))),
                 "l"(from), "l"(evict_first_policy())
                 : "memory");
#else
    *to = *from;
#endif
}

// Where `fetch_range` puts the items.
template <class T>
__forceinline__ T* fetched_range(const T* items, u8* buffer) {
    return reinterpret_cast<T*>(buffer + (u64)items % 16);
}

// Starts copying `count` items of any alignment to `buffer`, which is aligned to 16 and has 16
// bytes to spare, and gives where they will be. The whole warp calls it.
template <class T>
__forceinline__ T* fetch_range(const T* items, int count, u8* buffer) {
    const u8* from = reinterpret_cast<const u8*>(items);
    int shift = (u64)from % 16, bytes = count * sizeof(T), lane = lane_index();
    int head = min((16 - shift) % 16, bytes), quads = (bytes - head) / 16;
    u8* to = buffer + shift;
    const uint4* first = reinterpret_cast<const uint4*>(from + head);
#pragma unroll 4
    for (int quad = lane; quad < quads; quad += LANES) {
        fetch<1>(first + quad, 0, reinterpret_cast<uint4*>(to + head) + quad);
    }
    // Half the lanes take the bytes before the first quad, and half those after the last.
    int ragged = lane < 16 ? lane : head + 16 * quads + lane - 16;
    if (ragged < (lane < 16 ? head : bytes)) to[ragged] = from[ragged];
    return fetched_range(items, buffer);
}

// A warp's barrier that also keeps the compiler from reordering accesses of different types to the
// same bytes.
__forceinline__ void sync_warp_memory() {
    asm volatile("" ::: "memory");
    __syncwarp();
}

// Waits for the warp's copies. The whole warp calls it.
__forceinline__ void await_fetches() {
#if HOPPER
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    sync_warp_memory();
}
