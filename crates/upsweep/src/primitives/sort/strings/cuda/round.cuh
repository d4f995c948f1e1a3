// What the kernels of a round share. The strings that are still tied fill the first `count` slots,
// group by group, and each has a thread.
#pragma once
#include "status.cuh"
#include "text.cuh"

// Strings that agree in their first `depth` bytes. `Group` of `mod.rs`.
struct Group {
    u64 depth;
    // The further bytes that all share. It starts as the most that a string may be read for them.
    u32 shared;
    // Its first slot in this round and in the one before, and its first place in the output.
    u32 slot, old_slot, place;
};

// A key is the group's number, then `key_bytes` of the string, then their count: one more if the
// string goes on. The count tells a zero byte from the string's end.
constexpr int COUNT_BITS = 4;

// The most bytes of two strings that one thread compares. Many threads share a longer comparison.
constexpr u32 SERIAL_BYTES = 4096;

// `Round` of `mod.rs`.
struct Round {
    Text text;
    u64* keys;
    u32* strings;
    // Null in the first round, where slots are the strings' numbers.
    const u32* old_strings;
    Group* groups;
    Group* next_groups;
    // The next round's groups in the high half, and their strings in the low half.
    u64* next_counts;
    // How many threads have asked to make a group of a short run, and a word for each slot that
    // says whether its run has become one.
    u32* requests;
    u32* is_regrouped;
    void* indices;
    Status status;
    u32 count, group_count;
    u32 most_requests;
    // `gather.cu` has 2^reader_bits threads for each string.
    u32 reader_bits;
    u32 key_bytes, index_bytes;
    // All ones in a descending sort.
    u64 flip;

    __forceinline__ u32 group_shift() const { return 8 * key_bytes + COUNT_BITS; }

    __forceinline__ u64 key(u64 group, Piece piece) const {
        u64 own =
            piece.word >> (64 - 8 * key_bytes) << COUNT_BITS | min(piece.count, key_bytes + 1);
        return group << group_shift() | (own ^ flip >> (64 - group_shift()));
    }

    __forceinline__ bool goes_on(u64 key) const {
        return (key ^ flip) % (1 << COUNT_BITS) > key_bytes;
    }
};

__forceinline__ u64 own_slot() {
    return u64(blockIdx.x) * THREADS + threadIdx.x;
}
