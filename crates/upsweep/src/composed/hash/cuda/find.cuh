// What both ways of looking keys up share.
#pragma once
#include "table.cuh"
#include "warp.cuh"

using Quads = uint4[BUCKET_QUADS];

__forceinline__ const uint4* quads_of(const Bucket* bucket) {
    return reinterpret_cast<const uint4*>(bucket);
}

// Gives each lane of the warp the bucket that it names. A load costs by the lines that it touches,
// so four lanes read each bucket at once, and then hand its quads to the one that wants it.
__forceinline__ void load_together(const Bucket* buckets, u32 wanted, Quads& quads) {
    u32 place = lane_index() % BUCKET_QUADS;
#pragma unroll
    for (int owner = 0; owner < BUCKET_QUADS; ++owner) {
        const Bucket* bucket = buckets + __shfl_sync(ALL_LANES, wanted, owner, BUCKET_QUADS);
        quads[owner] = __ldg(quads_of(bucket) + (place ^ owner));
    }
    // After these swaps, `quads[i]` is quad `i` for the lane at `place ^ i`.
#pragma unroll
    for (int bit = 1; bit < BUCKET_QUADS; bit *= 2) {
#pragma unroll
        for (int i = 0; i < BUCKET_QUADS; ++i) {
            if (i & bit) continue;
            uint4 low = quads[i], high = quads[i + bit];
            quads[i] = place & bit ? high : low;
            quads[i + bit] = place & bit ? low : high;
        }
    }
#pragma unroll
    for (int i = 1; i < BUCKET_QUADS; ++i)
        quads[i] = shuffle_xor(quads[i], i);
}

struct Answer {
    Value value;
    bool is_present;
};

// `DeviceLookup` of `lookup.rs`.
struct Lookup {
    const Bucket* buckets;
    Value* values;
    // May be null.
    u8* found;
    u64 homes;
    u64 missing;
    Entry of_empty;

    // The whole warp calls this. Few keys have left their home, so each lane goes on alone.
    __forceinline__ Answer find(Key hash) const {
        u32 number = home_of(hash, homes);
        Quads quads;
        load_together(buckets, number, quads);
        if (hash == EMPTY)
            return {Value(of_empty.is_present ? of_empty.value : missing),
                    of_empty.is_present != 0};
        for (;;) {
            Bucket own;
            memcpy(&own, quads, sizeof own);
            Answer answer = {Value(missing), false};
#pragma unroll
            for (int i = 0; i < SLOTS; ++i) {
                if (own.hashes[i] == hash) answer = {own.values[i], true};
            }
            // A GPU's buckets are in order within, too. Testing only that would make the compiler
            // put off the other loads.
            if (answer.is_present || own.hashes[SLOTS - 1] > hash) return answer;
            ++number;
#pragma unroll
            for (int i = 0; i < BUCKET_QUADS; ++i)
                quads[i] = __ldg(quads_of(buckets + number) + i);
        }
    }
};
