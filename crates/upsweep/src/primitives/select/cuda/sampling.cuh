// The twin of `sampling.rs`, which explains it.
#pragma once
#include "core.cuh"

constexpr f32 DEVIATIONS_ALONE = 4.0f;
constexpr f32 DEVIATIONS_SHARED = 5.5f;

// `size` of `count` items. It is a power of two, or all of them.
struct Sample {
    u32 size;
    u32 count;

    __forceinline__ u32 index(u32 number) const {
        if (size == count) return number;
        int bits = bit_length(size) - 1;
        u32 start = u64(number) * count >> bits, end = u64(number + 1) * count >> bits;
        u32 hash = (number + count) * 0x9e3779b1;
        hash = (hash ^ hash >> 15) * 0x85ebca6b;
        hash = (hash ^ hash >> 13) * 0xc2b2ae35;
        return start + __umulhi(hash, end - start);
    }

    // How many of all items are like so many of the sample.
    __forceinline__ u32 scaled(u32 sampled) const {
        return size == count ? sampled : u64(sampled) * count >> bit_length(size) - 1;
    }

    // The sample's ranks that bracket `rank` of all items. They may lie outside the sample.
    __forceinline__ int2 bracket(u32 rank, f32 deviations) const {
        f32 share = fminf(__fdividef(rank + 1.0f, count), 1.0f), middle = share * size;
        f32 margin = deviations * sqrtf(middle * (1 - share)) + deviations * deviations / 3 + 1;
        return {__float2int_rd(middle - margin), __float2int_ru(middle + margin)};
    }
};
