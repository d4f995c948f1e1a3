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

// Waits for the warp's copies. The whole warp calls it.
__forceinline__ void await_fetches() {
#if HOPPER
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    // Also keeps the compiler from reordering accesses of different types to the same bytes.
    asm volatile("" ::: "memory");
    __syncwarp();
}
