// The segments that all blocks share, each of which has a *slot* in scratch memory. Rows have the
// slots of their own numbers. Between offsets, the long segments claim theirs.
#pragma once
#include "segments.cuh"

struct Claim {
    u64 segment;
    // The items of the earlier slots, and of this one.
    u64 before;
    u64 items;
};

struct Claims {
    // The slots and the items that are claimed, which start as zeros. Null for rows.
    u64* totals;
    Claim* claims;

    // Only bad offsets can claim more items than the array has, and those are reported anyway.
    __forceinline__ void add(const Segments& segments, u64 segment, u64 items) const {
        u64 before = atomicAdd(totals + 1, items);
        if (before + items > segments.length) return;
        claims[atomicAdd(totals, 1)] = {segment, before, items};
    }

    __forceinline__ u32 count(const Segments& segments) const {
        return totals ? totals[0] : segments.count;
    }

    __forceinline__ Claim of(const Segments& segments, u32 slot) const {
        if (totals) return claims[slot];
        return {slot, slot * segments.width, segments.width};
    }
};
