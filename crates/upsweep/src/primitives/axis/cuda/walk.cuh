// `Walk` of `walk.rs`: axes as digits of one number, the fastest first.
#pragma once
#include "core.cuh"

constexpr int MOST_AXES = 17;

// Where something lies in each array.
struct Places {
    i64 input;
    i64 output;
};

struct Axis {
    u64 length;
    Places strides;
};

struct Walk {
    Axis axes[MOST_AXES];
    u64 axis_count;

    __forceinline__ Places places(u64 number) const {
        Places sum = {0, 0};
#pragma unroll 1
        for (u32 axis = 0; axis < axis_count; ++axis) {
            u64 length = axes[axis].length, rest = 0;
            // A division of 32 bits takes a fifth of the time.
            if (axis + 1 < axis_count)
                rest = (number | length) >> 32 ? number / length : u32(number) / u32(length);
            i64 index = number - rest * length;
            sum.input += index * axes[axis].strides.input;
            sum.output += index * axes[axis].strides.output;
            number = rest;
        }
        return sum;
    }
};
