// The two sorted inputs, and the cutting of their merge into parts: the twin of `cuts.rs`.
//
// The host defines KEY_BYTES, IS_FLOAT and SEGMENTED.
#pragma once
#include "../../../parts/merge_path.cuh"
#include "key_map.cuh"

using Key = Unsigned<KEY_BYTES>;
// A key or its image, in a register.
using Word = If<KEY_BYTES == 8, u64, u32>;

// How many items of each input lie before it.
template <class Index>
struct Cut {
    Index left;
    Index right;

    __forceinline__ Index items() const { return left + right; }
    __forceinline__ Cut operator+(Cut more) const { return {left + more.left, right + more.right}; }
};

// The inputs' segments, as `segment_starts.cu` leaves them.
struct SegmentStarts {
    u64 count;
    // Where the first starts in the arrays. All other cuts count from there.
    Cut<u64>* origin;
    // One more than there are segments.
    Cut<u64>* starts;
    // The segment of each tile's first item.
    u64* of_tiles;
    u32* are_bad;
};

struct Arguments {
    const Key* lefts;
    const Key* rights;
    const u8* left_values;
    const u8* right_values;
    Key* output;
    // A merge's values, or the one count of a set operation.
    void* second_output;
    Length left_length;
    Length right_length;
    KeyMap map;
    // One more than there are tiles. Null if there is one tile.
    Cut<u64>* cuts;
    // Set if the inputs are not sorted, and so some cut lies before the one of an earlier tile.
    u32* cuts_cross;
    SegmentStarts segments;
    u64 output_length;
    // How many tiles ahead a block prefetches.
    u64 lead;
    u32 tile_items;
    // 0 for a merge, or the bits of `Kept` in `job.rs`.
    u32 kept;
    // The words of an item of the second output.
    u32 word_bytes;
    u32 words;
};

__forceinline__ Word image_of(const KeyMap& map, Word key) {
    return IS_FLOAT ? Word(map.image(Key(key))) : key ^ Word(map.flip);
}

// For how many steps from 0 on `holds` does, up to `most`. It is quick where they are few.
template <class Index, class Holds>
__forceinline__ Index gallop(Index most, Holds holds) {
    Index low = 0, high = 0;
    for (; high < most && holds(high); high = 8 * high + 7)
        low = high + 1;
    high = min(high, most);
    while (low < high) {
        Index middle = (low + high) / 2;
        if (holds(middle)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

template <class Index>
struct Inputs {
    const Key* lefts;
    const Key* rights;
    Index left_count;
    Index right_count;

    __forceinline__ Inputs between(Cut<Index> from, Cut<Index> to) const {
        return {lefts + from.left, rights + from.right, to.left - from.left, to.right - from.right};
    }

    // After the first `count` items of the stable merge.
    __forceinline__ Cut<Index> cut(const KeyMap& map, Index count) const {
        auto less = [&](Key a, Key b) { return image_of(map, a) < image_of(map, b); };
        Index left = taken_from_left(lefts, left_count, rights, right_count, count, less);
        return {left, count - left};
    }

    // The same for inputs in global memory. Of two runs of `step` items, the one that ends lower
    // lies among the first `2 * step - 1`. Steps are powers of two, so that neighbouring cuts read
    // the same keys for as long as they can.
    __forceinline__ Cut<Index> distant_cut(const KeyMap& map, Index count) const {
        Cut<Index> at = {0, 0};
        while (count > 0) {
            Index step = Index(1) << bit_length(count + 1) - 2;
            bool takes_right = at.left + step > left_count;
            if (!takes_right && at.right + step <= right_count) {
                takes_right = image_of(map, rights[at.right + step - 1]) <
                              image_of(map, lefts[at.left + step - 1]);
            }
            at = takes_right ? Cut<Index>{at.left, at.right + step}
                             : Cut<Index>{at.left + step, at.right};
            count -= step;
        }
        return at;
    }

    // A cut of as many items or one fewer, with each key's n-th copies on the same side.
    __forceinline__ Cut<Index> paired(const KeyMap& map, Cut<Index> at) const {
        if (at.left == 0 || at.right == right_count) return at;
        Word image = image_of(map, rights[at.right]);
        auto is_copy = [&](Key key) { return image_of(map, key) == image; };
        Index left_copies =
            gallop(at.left, [&](Index i) { return is_copy(lefts[at.left - 1 - i]); });
        Index right_copies = gallop(min(at.right, left_copies),
                                    [&](Index i) { return is_copy(rights[at.right - 1 - i]); });
        if (left_copies == right_copies) return at;
        Index surplus = left_copies - right_copies;
        Index waiting = gallop(min(right_count - at.right, surplus / 2 + 1),
                               [&](Index i) { return is_copy(rights[at.right + i]); });
        if (waiting <= surplus / 2) return {at.left - waiting, at.right + waiting};
        return {at.left - (surplus + 1) / 2, at.right + surplus / 2};
    }
};

__forceinline__ Inputs<u64> whole_inputs(const Arguments& arguments) {
    if (!SEGMENTED) {
        return {arguments.lefts, arguments.rights, arguments.left_length.get(),
                arguments.right_length.get()};
    }
    const SegmentStarts& segments = arguments.segments;
    Cut<u64> origin = *segments.origin, end = segments.starts[segments.count];
    return {arguments.lefts + origin.left, arguments.rights + origin.right, end.left, end.right};
}
