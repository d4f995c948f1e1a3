// The way of the items that stay, from a warp's shared memory to the output.
//
// The host defines ROWS, WORD_BYTES and ITEM_WORDS.
#pragma once
#include "lookback.cuh"
#include "op.cuh"
#include "warp.cuh"

using Word = If<WORD_BYTES == 16, uint4, Unsigned<WORD_BYTES>>;

struct Item {
    Word words[ITEM_WORDS];
};

constexpr int WARP_ITEMS = ROWS * LANES;
constexpr int TILE_ITEMS = WARPS * WARP_ITEMS;

// The lanes start at an aligned address, so that no store splits a sector.
__forceinline__ void write_out(const Item* items, int step, int count, Item* output) {
    Word* words = output->words;
    int skipped = (u64)words / sizeof(Word) % LANES;
#pragma unroll 4
    for (int index = lane_index() - skipped; index < count * ITEM_WORDS; index += LANES) {
        if (index >= 0) words[index] = items[index / ITEM_WORDS * step].words[index % ITEM_WORDS];
    }
}

// Stores a warp's `kept` items, which lie `step` apart, behind those of all warps before it. The
// last tile stores the count too. The whole block calls it.
template <class Arguments>
__forceinline__ void deliver(const Arguments& arguments, Ticket ticket, u32 warp, const Item* items,
                             int step, u64 kept, bool is_last_tile) {
    Span<u64> span = span_of_warp(Add<u64>(), arguments.signals, ticket, warp, kept, 0, true);
    u64 first = min(span.before, arguments.output_len), end = min(span.after, arguments.output_len);
    write_out(items, step, end - first, arguments.output + first);

    if (!is_last_tile || threadIdx.x != THREADS - 1) return;
    if (arguments.count_bytes == 4) {
        *static_cast<u32*>(arguments.count) = span.after;
    } else {
        *static_cast<u64*>(arguments.count) = span.after;
    }
}
