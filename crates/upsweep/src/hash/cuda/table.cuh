// The table of `layout.rs`.
//
// The host defines KEY_BYTES and VALUE_BYTES.
#pragma once
#include "core.cuh"

using Key = Unsigned<KEY_BYTES>;
using Value = Unsigned<VALUE_BYTES>;

constexpr int SLOTS = 64 / (KEY_BYTES + VALUE_BYTES);
constexpr Key EMPTY = ~Key(0);

struct alignas(64) Bucket {
    Key hashes[SLOTS];
    Value values[SLOTS];
};

constexpr int BUCKET_QUADS = sizeof(Bucket) / sizeof(uint4);

__forceinline__ u32 hash_of(u32 key, u64 seed) {
    key ^= u32(seed);
    key = (key ^ key >> 16) * 0x85ebca6b;
    return (key ^ key >> 13) * 0xc2b2ae35;
}

__forceinline__ u64 hash_of(u64 key, u64 seed) {
    key ^= seed;
    key = (key ^ key >> 33) * 0xff51afd7ed558ccd;
    return (key ^ key >> 33) * 0xc4ceb9fe1a85ec53;
}

__forceinline__ u32 home_of(Key hash, u32 homes) {
    return __umulhi(hash >> 8 * KEY_BYTES - 32, homes);
}

// The value of one key, or its absence.
struct Entry {
    u64 is_present;
    u64 value;
};
