// What both launches of a histogram of floats take.
//
// The host defines ITEM, the items' type.
#pragma once
#include "segments.cuh"

using Real = If<sizeof(ITEM) == 8, f64, f32>;

// `EvenEdges` of `job.rs`.
struct EvenEdges {
    f64 first;
    f64 step;
    f64 last;
    f64 epsilon;
    f64 least_gap;

    __forceinline__ f64 edge(u32 number, u32 bins) const {
        f64 exact = number == bins ? last : number * step + first;
        f64 power = bit_cast<f64>(bit_cast<u64>(exact) & 0x7ffull << 52);
        f64 gap = fmax(power * epsilon, least_gap);
        return rint(exact / gap) * gap;
    }
};

struct Arguments {
    const ITEM* items;
    const void* given_edges;
    void* counts;
    // The edges that items are compared with.
    Real* edges;
    Length length;
    Segments segments;
    u64 histograms;
    EvenEdges even;
    Status bad_edges;
    u32 bins;
    // 0 for even edges.
    u32 given_bytes;
    u32 count_bytes;
    // A bin has 2^copy_bits counts in shared memory.
    u32 copy_bits;
};
