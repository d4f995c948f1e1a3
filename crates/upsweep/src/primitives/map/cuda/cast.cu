// Converts each item as Rust's `as` does. Without an input, it converts `first + index`.
//
// The host defines INPUT and OUTPUT.
#include "elementwise.cuh"

struct Arguments {
    const INPUT* input;
    const void* unused;
    OUTPUT* output;
    Length length;
    u64 first;
};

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

extern "C" __global__ void __launch_bounds__(THREADS) cast_items(Arguments arguments) {
    using Value = If<__is_class(INPUT), f32, INPUT>;
    auto fetch = [&](u64 index) {
        return arguments.input ? Value(arguments.input[index]) : Value(arguments.first + index);
    };
    for_each_index(arguments.length.get(), fetch,
                   [&](u64 index, Value value) { convert(value, arguments.output[index]); });
}
