// What `partition.cu` leaves for `finish.cu`.
#pragma once
#include "arrays.cuh"

// Items that belong at these indices but are not yet in order, few enough for one block to sort.
struct alignas(16) Leaf {
    u64 start;
    u32 count;
    Place place;
};

struct LeafList {
    u32 count;
    u32 tickets;
    Leaf leaves[1];

    __forceinline__ void add(Leaf leaf) { leaves[atomicAdd(&count, 1)] = leaf; }

    // Cuts items that are in order into leaves.
    __forceinline__ void add_pieces(u64 start, u32 items, u32 leaf_items, Place place) {
        Leaf* leaf = leaves + atomicAdd(&count, (items + leaf_items - 1) / leaf_items);
#pragma unroll 1
        for (u32 first = 0; first < items; first += leaf_items)
            *leaf++ = {start + first, min(items - first, leaf_items), place};
    }
};
