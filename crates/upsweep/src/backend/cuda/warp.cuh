// Steps that a whole warp takes together, on unsigned words unless they say otherwise.
#pragma once
#include "core.cuh"

__forceinline__ u32 lanes_below() {
    return (1u << lane_index()) - 1;
}

// Passes a number through `exchange`, or a struct word by word.
template <class T, class Exchange>
__forceinline__ T exchanged(T value, Exchange exchange) {
    if constexpr (__is_class(T)) {
        struct Words {
            u32 words[sizeof(T) / 4];
        } parts = bit_cast<Words>(value);
#pragma unroll
        for (u32& word : parts.words)
            word = exchange(word);
        return bit_cast<T>(parts);
    } else {
        return exchange(value);
    }
}

template <class T>
__forceinline__ T shuffle(T value, u32 lane) {
    return exchanged(value, [&](auto word) { return __shfl_sync(ALL_LANES, word, lane); });
}

template <class T>
__forceinline__ T shuffle_up(T value, u32 distance) {
    return exchanged(value, [&](auto word) { return __shfl_up_sync(ALL_LANES, word, distance); });
}

template <class T>
__forceinline__ T shuffle_xor(T value, u32 lane_mask) {
    return exchanged(value, [&](auto word) { return __shfl_xor_sync(ALL_LANES, word, lane_mask); });
}

template <class T>
__forceinline__ T warp_inclusive_sum(T value) {
#pragma unroll
    for (int distance = 1; distance < LANES; distance *= 2) {
        T earlier = __shfl_up_sync(ALL_LANES, value, distance);
        if (lane_index() >= distance) value += earlier;
    }
    return value;
}

template <class T, class Combine>
__forceinline__ T warp_butterfly(T value, Combine combine) {
#pragma unroll
    for (int distance = 1; distance < LANES; distance *= 2) {
        value = combine(value, __shfl_xor_sync(ALL_LANES, value, distance));
    }
    return value;
}

// Every lane gets the result of these.
template <class T>
__forceinline__ T warp_sum(T value) {
    return warp_butterfly(value, [](T left, T right) { return left + right; });
}

template <class T>
__forceinline__ T warp_max(T value) {
    return warp_butterfly(value, [](T left, T right) { return max(left, right); });
}

// CUDA 12's assembler loses the result of `redux` where it goes to the upper half of a pair of
// registers. A pack's PTX may meet that assembler in the driver.
#if HOPPER && !PACKED && __CUDACC_VER_MAJOR__ >= 13
__forceinline__ u32 warp_sum(u32 value) {
    return __reduce_add_sync(ALL_LANES, value);
}
__forceinline__ u32 warp_max(u32 value) {
    return __reduce_max_sync(ALL_LANES, value);
}

__forceinline__ u64 warp_max(u64 value) {
    u32 high = warp_max(u32(value >> 32));
    return u64(high) << 32 | warp_max(value >> 32 == high ? u32(value) : 0);
}
#endif

template <class T>
__forceinline__ T warp_min(T value) {
    return ~warp_max(T(~value));
}

// The lanes whose `word` has the same low BITS bits as this lane's. A vote a bit is faster than
// the `match` instruction, which takes a turn for each distinct word.
template <int BITS>
__forceinline__ u32 matching_lanes(u32 word) {
    // Multiplying inverts a vote in another pipe than the busy one, if the assembler cannot tell
    // the factor. Every grid has one dimension.
    u32 minus_one = 0 - gridDim.y, others[BITS + 1] = {};
#pragma unroll
    for (int bit = 0; bit < BITS; ++bit) {
        asm volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0;"
                     "  vote.sync.ballot.b32 %0, set, 0xffffffff; @set mad.lo.u32 %0, %0, %2, %2; }"
                     : "=r"(others[bit])
                     : "r"(word & 1 << bit), "r"(minus_one));
    }
    // The assembler would join them one at a time, though an instruction takes three.
    u32 differing = others[0];
#pragma unroll
    for (int bit = 1; bit < BITS; bit += 2)
        asm("lop3.b32 %0, %0, %1, %2, 0xfe;"
            : "+r"(differing)
            : "r"(others[bit]), "r"(others[bit + 1]));
    return ~differing;
}
