// The entries that a warp has under way at once, in rows of one to a lane. Which of a lane's
// entries pass some test is a mask, with a bit for each row.
#pragma once
#include "entries.cuh"

// `2 * mask + (image > bound)`. The carry of an addition leaves the logic unit half the work.
__forceinline__ u32 shift_in_greater(u32 mask, u32 image, u32 bound) {
    asm("{ .reg .u32 sum; add.cc.u32 sum, %1, %2; addc.u32 %0, %0, %0; }"
        : "+r"(mask)
        : "r"(image), "r"(~bound));
    return mask;
}

__forceinline__ u32 shift_in_greater(u32 mask, u64 image, u64 bound) {
    return 2 * mask + (image > bound);
}

template <class Source, int REGISTERS = 32>
class Batch {
    using Item = typename Source::Item;
    static constexpr int ROWS = REGISTERS / ((sizeof(Item) + 3) / 4);

    Image images[ROWS];
    // Unused for a source that is in order.
    u32 indices[ROWS];
    u32 first;
    u32 present;

    __forceinline__ Entry entry(int row) const {
        return {Source::IS_IN_ORDER ? first + lane_index() + row * LANES : indices[row],
                images[row]};
    }

    // How many of the batch's places lie before `index`.
    __forceinline__ u32 places_before(u32 index) const {
        return min(index - min(index, first), WARP_ITEMS);
    }

    // The rows in which this lane's item is among the batch's first `count`.
    static __forceinline__ u32 first_rows(u32 count) {
        return (1ull << (count + LANES - 1 - lane_index()) / LANES) - 1;
    }

    __forceinline__ u32 rows_above(Image bound) const {
        u32 mask = 0;
        for_each_image([&](Image image) { mask = shift_in_greater(mask, image, bound); });
        return mask;
    }

  public:
    static constexpr u32 WARP_ITEMS = ROWS * LANES;
    static constexpr u32 BLOCK_ITEMS = ROWS * THREADS;

    // Reads from item `start` on, which may lie past the end.
    __forceinline__ Batch(const Source& source, u64 start) : first(start) {
        u32 count = uniform(min(source.count - min(start, u64(source.count)), u64(WARP_ITEMS)));
        const Item* own = source.items + start + lane_index();
        present = first_rows(count);
        Item items[ROWS];
        if (count == WARP_ITEMS) {
#pragma unroll
            for (int row = 0; row < ROWS; ++row)
                items[row] = own[row * LANES];
        } else {
#pragma unroll
            for (int row = 0; row < ROWS; ++row)
                items[row] = present >> row & 1 ? own[row * LANES] : Item();
        }
#pragma unroll
        for (int row = 0; row < ROWS; ++row) {
            Entry whole = source.entry(items[row], 0);
            images[row] = whole.image;
            indices[row] = whole.index;
        }
    }

    __forceinline__ u32 rows_before(Entry bound) const {
        if (!Source::IS_IN_ORDER) {
            u32 mask = 0;
#pragma unroll
            for (int row = 0; row < ROWS; ++row)
                mask |= u32(entry(row) < bound) << row;
            return mask & present;
        }
        // In every batch but the bound's own, its ties all go one way, and the images decide.
        u32 earlier = places_before(bound.index);
        bool ties_lose = earlier < WARP_ITEMS;
        u32 mask = ~rows_above(bound.image - ties_lose);
        if (ties_lose && bound.image == 0) mask = 0;
        if (ties_lose && earlier > 0) mask |= ~rows_above(bound.image) & first_rows(earlier);
        return mask & present;
    }

    __forceinline__ u32 rows_up_to(Entry bound) const { return rows_before(bound.successor()); }

    // A bound as the least image that is not before it, for keys.
    struct Floor {
        Image image;
        // Whether even the greatest image is before it.
        bool is_beyond;
        // Whether it lies among the batch's indices, so that images alone cannot tell.
        bool is_within;
    };

    __forceinline__ Floor floor_of(Entry bound) const {
        u32 earlier = places_before(bound.index);
        bool is_beyond = earlier > 0 && bound.image == LAST_IMAGE;
        return {bound.image + (earlier > 0) - is_beyond, is_beyond, earlier % WARP_ITEMS > 0};
    }

    __forceinline__ bool is_whole() const { return __all_sync(ALL_LANES, __popc(present) == ROWS); }

    // Calls `visit(image)` for each row, from the last to the first.
    template <class Visit>
    __forceinline__ void for_each_image(Visit visit) const {
#pragma unroll
        for (int row = ROWS - 1; row >= 0; --row)
            visit(images[row]);
    }

    // It is quick where there are none.
    __forceinline__ u32 count_above(Image bound) const {
        Image greatest = 0;
#pragma unroll
        for (int row = 0; row < ROWS; ++row)
            greatest = max(greatest, images[row]);
        return greatest > bound ? __popc(rows_above(bound) & present) : 0;
    }

    // Calls `put(place, entry)` for the entries of `rows`, unless they would pass `room`.
    template <class Put>
    __forceinline__ void store(u32 rows, u32 place, u64 room, Put put) const {
        if (rows == 0 || place + __popc(rows) > room) return;
#pragma unroll
        for (int row = 0; row < ROWS; ++row) {
            if (rows >> row & 1) put(place++, entry(row));
        }
    }

    // The same for few entries: reading them again is quicker than a step for each row.
    template <class Put>
    __forceinline__ void store_few(const Source& source, u32 rows, u32 place, u64 room,
                                   Put put) const {
        if (place + __popc(rows) > room) return;
        read_again(source, rows, [&](Entry entry) { put(place++, entry); });
    }

    template <class Visit>
    __forceinline__ void read_again(const Source& source, u32 rows, Visit visit) const {
        for (; rows != 0; rows &= rows - 1)
            visit(read_entry(source, first + lane_index() + (__ffs(rows) - 1) * LANES));
    }
};

// Advances `cursor` by the rows of all lanes, and gives the place of this lane's first.
__forceinline__ u32 claim_for_warp(u32 rows, u32* cursor) {
    if (!__any_sync(ALL_LANES, rows != 0)) return 0;
    u32 own = __popc(rows), through = warp_inclusive_sum(own), start = 0;
    if (lane_index() == LANES - 1) start = atomicAdd(cursor, through);
    return shuffle(start, LANES - 1) + through - own;
}

// The same, with one addition to `cursor` for the block. The whole block calls it.
__forceinline__ u32 claim_for_block(u32 rows, u32* cursor) {
    __shared__ u32 count, start;
    if (threadIdx.x == 0) count = 0;
    __syncthreads();
    u32 place = claim_for_warp(rows, &count);
    __syncthreads();
    if (threadIdx.x == 0) start = count > 0 ? atomicAdd(cursor, count) : 0;
    __syncthreads();
    return start + place;
}
