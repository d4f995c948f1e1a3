// Columns of keys, and the codes of their rows: `DeviceTable` of `mod.rs`.
//
// The host defines ROWS, and WORD_BYTES for a word of a code.
#pragma once
#include "key_map.cuh"

constexpr int MOST_COLUMNS = 16;
using Word = Unsigned<WORD_BYTES>;

// Calls `step(indices, count)` for each of this block's tiles of `length` indices. A thread has the
// first `count` of its ROWS. The others repeat the last index, so that they too can be loaded.
template <class Step>
__forceinline__ void for_each_tile(u64 length, Step step) {
    constexpr u64 TILE = THREADS * ROWS;
    for (u64 first = blockIdx.x * TILE; first < length; first += gridDim.x * TILE) {
        u64 own = first + threadIdx.x, indices[ROWS];
#pragma unroll
        for (int i = 0; i < ROWS; ++i)
            indices[i] = min(own + i * THREADS, length - 1);
        step(indices, u32(min(length - min(own, length) + THREADS - 1, TILE)) / THREADS);
    }
}

struct Column {
    const void* keys;
    u64 bytes;
    KeyMap map;

    // Calls `use` with the keys as unsigned words.
    template <class Use>
    __forceinline__ void with_keys(Use use) const {
        if (bytes == 8) return use(static_cast<const u64*>(keys));
        if (bytes == 4) return use(static_cast<const u32*>(keys));
        if (bytes == 2) return use(static_cast<const u16*>(keys));
        use(static_cast<const u8*>(keys));
    }

    template <int N>
    __forceinline__ void load_images(const u64 (&rows)[N], u64 (&images)[N]) const {
        with_keys([&](auto* typed) {
#pragma unroll
            for (int i = 0; i < N; ++i)
                images[i] = map.image(typed[rows[i]]);
        });
    }
};

// Of a column's images. The least is inverted, so that both start from zeros and only grow.
struct Range {
    u64 inverted_least, greatest;

    __forceinline__ u64 least() const { return ~inverted_least; }
    __forceinline__ u32 bits() const { return bit_length(greatest - min(least(), greatest)); }
};

// What the kernels find out for those that follow.
struct Findings {
    // Of the next sort, which is 0 if it is not needed.
    u64 sort_length;
    // The rows, or if they are tallied, the codes that there can be.
    u64 places;
    // 0 if they are tallied.
    u64 sorted_rows;
    u32 bits, is_tallied;
    Range ranges[MOST_COLUMNS];
};

struct Table {
    Column columns[MOST_COLUMNS];
    u64 column_count;
    Length length;
    Findings* findings;
    // A word of each row's code: the lowest, or once they are sorted, the highest.
    Word* words;
    // The rows in order, or null if that is not wanted.
    u32* order;
};
