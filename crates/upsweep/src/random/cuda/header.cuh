// Where a stream stands, and how a launch moves it on although all its blocks read it.
#pragma once
#include "core.cuh"

struct Header {
    u64 seed;
    u64 position;
    u64 cursor;
};

// Counts the blocks that have read some state, so that the last of them can replace it. It is zero
// between launches.
struct Readers {
    u32 count;

    // One thread of each of the `blocks` calls this, after a barrier that follows the reads.
    __forceinline__ bool leave_last(u32 blocks) {
        u32 earlier;
        asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                     : "=r"(earlier)
                     : "l"(&count), "r"(blocks - 1)
                     : "memory");
        return earlier == blocks - 1;
    }
};

struct SharedHeader {
    Header header;
    Readers readers;
    // For Philox: the readers of each block's worth of lanes.
    Readers lane_readers[512];
};
