// What the kernels of distinct keys share. A *place* is a code if those are tallied, and otherwise
// a place among the sorted rows.
#pragma once
#include "../../columns/cuda/table.cuh"

// An array of unsigned words, which has none if it is absent.
struct Output {
    void* items;
    u64 bytes, length;

    __forceinline__ void set(u64 place, u64 value) const {
        if (place >= length) return;
        if (bytes == 8) static_cast<u64*>(items)[place] = value;
        if (bytes == 4) static_cast<u32*>(items)[place] = value;
        if (bytes == 2) static_cast<u16*>(items)[place] = value;
        if (bytes == 1) static_cast<u8*>(items)[place] = value;
    }
};

// For each code, both start from zeros.
struct Tally {
    u32* counts;
    // The first row, inverted. Null unless that is wanted.
    u32* inverted_firsts;
};

struct TallyArguments {
    Table table;
    Tally tally;
};

struct Arguments {
    Table table;
    Tally tally;
    // For each place, whether a distinct key starts there. Once summed, how many have so far.
    u32* ranks;
    Output keys, firsts, counts, inverse, count;
    // Whether the ranks of sorted rows are then sorted by row, and not scattered.
    u64 sorts_back;
};
