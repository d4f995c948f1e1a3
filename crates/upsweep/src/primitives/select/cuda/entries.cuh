// Entries, and the sources from which a warp reads them in batches.
//
// The host defines KEY_BYTES.
#pragma once
#include "key_map.cuh"
#include "warp.cuh"

using Key = Unsigned<KEY_BYTES>;
using Image = If<KEY_BYTES == 8, u64, u32>;

constexpr Image LAST_IMAGE = ~Image(0);
constexpr u32 NO_INDEX = ~0u;

// A key's image with its index. No two are equal, and their order is that of the stable sort.
struct alignas(2 * sizeof(Image)) Entry {
    Image index;
    Image image;

    static __forceinline__ Entry first() { return {0, 0}; }
    static __forceinline__ Entry last() { return {NO_INDEX, LAST_IMAGE}; }
};

__forceinline__ bool operator<(Entry a, Entry b) {
    if (KEY_BYTES < 8) return (u64(a.image) << 32 | a.index) < (u64(b.image) << 32 | b.index);
    return (a.image < b.image) | (a.image == b.image) & (u32(a.index) < u32(b.index));
}

// The entries from `low` to `high`, both included.
struct Bracket {
    Entry low;
    Entry high;

    static __forceinline__ Bracket all() { return {Entry::first(), Entry::last()}; }

    __forceinline__ bool holds(Entry entry) const { return !(entry < low) & !(high < entry); }
};

// A source: the keys of a segment.
struct Keys {
    using Item = Key;
    // What of an entry takes registers.
    using Held = Image;
    const Key* items;
    u32 count;
    KeyMap map;

    __forceinline__ Held held(Key key) const { return map.image(key); }
    static __forceinline__ Entry whole(Held image, u32 index) { return {index, image}; }
    __forceinline__ Entry entry(Key key, u32 index) const { return whole(held(key), index); }
};

// A source: entries in any order.
struct Listed {
    using Item = Entry;
    using Held = Entry;
    const Entry* items;
    u32 count;

    __forceinline__ Held held(Entry item) const { return item; }
    static __forceinline__ Entry whole(Held entry, u32) { return entry; }
    __forceinline__ Entry entry(Entry item, u32) const { return item; }
};

template <class Source>
__forceinline__ Entry read_entry(const Source& source, u32 index) {
    return source.entry(source.items[index], index);
}

// The entries that a warp has under way at once, in about REGISTERS registers a lane.
template <class Source, int REGISTERS>
struct Batch {
    using Item = typename Source::Item;
    static constexpr int ROWS = REGISTERS / ((sizeof(Item) + 3) / 4);
    static constexpr u32 WARP_ITEMS = ROWS * LANES;
    static constexpr u32 BLOCK_ITEMS = ROWS * THREADS;

    typename Source::Held held[ROWS];
    u32 first_index;
    // A bit for each row.
    u32 kept = 0;

    // Reads from item `first` on, which may lie past the end, and asks `keeps` about each entry.
    template <class Keeps>
    __forceinline__ Batch(const Source& source, u64 first, Keeps keeps) {
        u32 left = uniform(source.count - min(first, u64(source.count)));
        first_index = first + lane_index();
        const Item* own = source.items + first + lane_index();
        auto read = [&](auto has) {
            Item items[ROWS] = {};
#pragma unroll
            for (int row = 0; row < ROWS; ++row) {
                if (has(row)) items[row] = own[row * LANES];
            }
#pragma unroll
            for (int row = 0; row < ROWS; ++row) {
                held[row] = source.held(items[row]);
                if (has(row) && keeps(entry(row))) kept |= 1u << row;
            }
        };
        if (left >= WARP_ITEMS) {
            read([](int) { return true; });
        } else {
            read([&](int row) { return row * LANES < int(left - lane_index()); });
        }
    }

    __forceinline__ Entry entry(int row) const {
        return Source::whole(held[row], first_index + row * LANES);
    }

    // Advances `cursor` by what the warp keeps, and gives the place of this lane's first.
    __forceinline__ u32 claim(u32* cursor) const {
        u32 own = __popc(kept), through = warp_inclusive_sum(own), start = 0;
        if (lane_index() == LANES - 1 && through > 0) start = atomicAdd(cursor, through);
        return shuffle(start, LANES - 1) + through - own;
    }

    // Calls `put(place, entry)` for this lane's kept entries, unless they would pass `room`.
    template <class Put>
    __forceinline__ void store(u32 place, u64 room, Put put) const {
        if (kept == 0 || place + __popc(kept) > room) return;
#pragma unroll
        for (int row = 0; row < ROWS; ++row) {
            if (kept >> row & 1) put(place++, entry(row));
        }
    }
};

// The place of a lane's first kept entry in a list that blocks share, with one addition to
// `cursor` for the block. The whole block calls it.
template <class Kept>
__forceinline__ u32 claim_for_block(const Kept& batch, u32* cursor) {
    __shared__ u32 count, start;
    if (threadIdx.x == 0) count = 0;
    __syncthreads();
    u32 place = batch.claim(&count);
    __syncthreads();
    if (threadIdx.x == 0) start = count > 0 ? atomicAdd(cursor, count) : 0;
    __syncthreads();
    return start + place;
}
