// A block's items, of which each warp takes ROW_COUNT consecutive rows of one item a lane.
//
// Asking whether each item exists costs as much as the work on it. Laid out like this, all warps
// but one have either every item or none, and run code that does not ask.
#pragma once
#include "core.cuh"

template <int ROW_COUNT>
class Rows {
    static constexpr int WARP_ITEMS = ROW_COUNT * LANES;

    // The block's items from this warp's first on.
    int left;

    struct Whole {
        __forceinline__ bool operator()(int) const { return true; }
    };

  public:
    __forceinline__ explicit Rows(u32 count) : left(uniform(count - warp_index() * WARP_ITEMS)) {}

    // The index of this lane's item in `row`.
    static __forceinline__ u32 index(int row) {
        return warp_index() * WARP_ITEMS + lane_index() + row * LANES;
    }

    __forceinline__ bool is_whole() const { return left >= WARP_ITEMS; }

    __forceinline__ bool has_any() const { return left > 0; }

    // How many of this lane's rows have no item.
    __forceinline__ u32 missing() const {
        return ROW_COUNT - min(max(left - int(lane_index()) + LANES - 1, 0) / LANES, ROW_COUNT);
    }

    __forceinline__ bool has(int row) const { return row * LANES < left - int(lane_index()); }

    // Calls `work(has)` unless the warp has no items. `has(row)` is free for a whole warp.
    template <class Work>
    __forceinline__ void specialize(Work work) const {
        if (is_whole()) {
            work(Whole());
        } else if (left > 0) {
            work([&](int row) { return has(row); });
        }
    }

    // Calls `work(row)` for each of this lane's items.
    template <class Work>
    __forceinline__ void for_each(Work work) const {
        specialize([&](auto has) {
#pragma unroll
            for (int row = 0; row < ROW_COUNT; ++row) {
                if (!has(row)) break;
                work(row);
            }
        });
    }

    // Calls `use(row, fetch(row))` for each of this lane's items, with as many fetches under way as
    // REGISTERS hold. The compiler dare not move a load ahead of a store itself.
    template <int REGISTERS = 18, class Fetch, class Use>
    __forceinline__ void pipe(Fetch fetch, Use use) const {
        using T = decltype(fetch(0));
        constexpr int BATCH = REGISTERS / (sizeof(T) / (alignof(T) < 4 ? alignof(T) : 4));
        specialize([&](auto has) {
#pragma unroll
            for (int first = 0; first < ROW_COUNT; first += BATCH) {
                T items[BATCH] = {};
#pragma unroll
                for (int i = 0; i < BATCH; ++i) {
                    if (first + i < ROW_COUNT && has(first + i)) items[i] = fetch(first + i);
                }
#pragma unroll
                for (int i = 0; i < BATCH; ++i) {
                    if (first + i < ROW_COUNT && has(first + i)) use(first + i, items[i]);
                }
            }
        });
    }

    template <class T, class Register>
    __forceinline__ void load(const T* items, Register (&own)[ROW_COUNT]) const {
        const T* first = items + index(0);
        if (is_whole()) {
#pragma unroll
            for (int row = 0; row < ROW_COUNT; ++row)
                own[row] = first[row * LANES];
        } else {
#pragma unroll
            for (int row = 0; row < ROW_COUNT; ++row)
                own[row] = has(row) ? first[row * LANES] : 0;
        }
    }
};
