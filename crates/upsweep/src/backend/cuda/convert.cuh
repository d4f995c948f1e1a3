// Converts a number as Rust's `as` does.
#pragma once
#include "core.cuh"

template <class T>
constexpr bool IS_FLOAT = T(0.5) != 0;

// C++ leaves a float that is out of range undefined.
template <class To, class From>
__forceinline__ To saturated(From value) {
    constexpr bool IS_SIGNED = To(-1) < To(1);
    constexpr To GREATEST = ~0ull >> 64 - 8 * sizeof(To) + IS_SIGNED, LEAST = ~GREATEST;
    // Rounding may lift this bound to the next power of two, which is past the greatest too.
    if (value >= From(GREATEST)) return GREATEST;
    return value > From(LEAST) ? To(value) : value == value ? LEAST : 0;
}

template <class To, class From>
__forceinline__ void convert(From value, To& result) {
    if constexpr (IS_FLOAT<From> && !IS_FLOAT<To>) {
        result = saturated<To>(value);
    } else {
        result = To(value);
    }
}

template <class From>
__forceinline__ void convert(From value, f16& result) {
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result.bits) : "f"(f32(value)));
}

// The oldest cards have no instruction for this one.
template <class From>
__forceinline__ void convert(From value, bf16& result) {
    u32 bits = __float_as_uint(f32(value));
    result.bits = value == value ? bits + 0x7fff + (bits >> 16 & 1) >> 16 : 0x7fc0;
}
