// Entries, and the sources that they are read from.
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

    // No key has NO_INDEX, so nothing lies between this and its successor.
    __forceinline__ Entry successor() const { return {index + (index < NO_INDEX), image}; }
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
    static constexpr bool IS_IN_ORDER = true;
    const Key* items;
    u32 count;
    KeyMap map;

    __forceinline__ Entry entry(Key key, u32 index) const { return {index, map.image(key)}; }
};

// A source: entries in any order.
struct Listed {
    using Item = Entry;
    static constexpr bool IS_IN_ORDER = false;
    const Entry* items;
    u32 count;

    __forceinline__ Entry entry(Entry item, u32) const { return item; }
};

template <class Source>
__forceinline__ Entry read_entry(const Source& source, u32 index) {
    return source.entry(source.items[index], index);
}
