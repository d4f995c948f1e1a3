// Types and small steps that every kernel uses. The host defines THREADS, SHARED_BYTES, HOPPER and
// PACKED.
#pragma once

using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned int;
using i64 = long long;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;

struct f16 {
    u16 bits;

    operator f32() const {
        f32 value;
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
        return value;
    }
};

struct bf16 {
    u16 bits;

    operator f32() const { return __uint_as_float(u32(bits) << 16); }
};

template <bool CONDITION, class Yes, class No>
struct Choice {
    using Type = Yes;
};
template <class Yes, class No>
struct Choice<false, Yes, No> {
    using Type = No;
};
template <bool CONDITION, class Yes, class No>
using If = typename Choice<CONDITION, Yes, No>::Type;

template <int BYTES>
using Unsigned = If<BYTES == 1, u8, If<BYTES == 2, u16, If<BYTES == 4, u32, u64>>>;

template <class To, class From>
__forceinline__ To bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From), "a cast keeps the size");
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

// The value in the low bytes of `word`.
template <class T, class Word>
__forceinline__ T from_low_bytes(Word word) {
    return bit_cast<T>(Unsigned<sizeof(T)>(word));
}

constexpr int LANES = 32;
constexpr int WARPS = THREADS / LANES;
constexpr u32 ALL_LANES = 0xffffffff;

__forceinline__ u32 lane_index() {
    return threadIdx.x % LANES;
}
__forceinline__ u32 warp_index() {
    return threadIdx.x / LANES;
}

// Tells the compiler that the whole warp has this value. After a branch on any other value, it
// makes a second copy of each shuffle, for divergent warps, which costs time and registers.
__forceinline__ u32 uniform(u32 value) {
    return __shfl_sync(ALL_LANES, value, 0);
}

// The number of bits up to the highest one that is set.
__forceinline__ int bit_length(u32 word) {
    return 32 - __clz(word);
}
__forceinline__ int bit_length(u64 word) {
    return 64 - __clzll(word);
}

// The base-2 logarithm of a power of two.
constexpr int bits_of(int power) {
    return power > 1 ? 1 + bits_of(power / 2) : 0;
}

// The block's dynamic shared memory.
template <class T>
__forceinline__ T& dynamic_shared() {
    static_assert(sizeof(T) <= SHARED_BYTES, "the launcher asks for too little shared memory");
    extern __shared__ __align__(16) u8 dynamic_shared_bytes[];
    return *reinterpret_cast<T*>(dynamic_shared_bytes);
}

// A call's number of items: its arrays' length, or a smaller count that is stored on the device.
struct Length {
    u64 capacity;
    const void* stored;
    u64 stored_bytes;

    __forceinline__ u64 get() const {
        if (stored_bytes == 0) return capacity;
        u64 count = stored_bytes == 4 ? *(const u32*)stored : *(const u64*)stored;
        return min(count, capacity);
    }
};

#if HOPPER
// For a load's cache hint: L2 is to evict its line before all others.
__forceinline__ u64 evict_first_policy() {
    u64 policy;
    asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
    return policy;
}
#endif

// Starts bringing `count` items into L2, so that memory stays busy while blocks compute or wait.
// The whole block calls it.
template <class T>
__forceinline__ void prefetch(const T* items, u32 count) {
    u64 first = ((u64)items + 15) & ~15ull;
    u64 end = (u64)(items + count) & ~15ull;
#if HOPPER
    if (threadIdx.x == 0 && first < end) {
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first),
                     "r"(u32(end - first)));
    }
#else
    for (u64 line = first + 128 * threadIdx.x; line < end; line += 128 * THREADS) {
        asm volatile("prefetch.global.L2 [%0];" ::"l"(line));
    }
#endif
}
