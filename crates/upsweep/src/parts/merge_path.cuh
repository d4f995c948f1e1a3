// The twin of merge_path.rs.
#pragma once
#include "core.cuh"

// How many of the first `count` items of a stable merge are from its left run.
template <class T, class Index, class Less>
__forceinline__ Index taken_from_left(const T* lefts, Index left_count, const T* rights,
                                      Index right_count, Index count, Less less) {
    Index low = count - min(count, right_count), high = min(count, left_count);
    const T* right_end = rights + count;
    while (low < high) {
        Index middle = (low + high) / 2;
        if (less(*(right_end - 1 - middle), lefts[middle])) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}
