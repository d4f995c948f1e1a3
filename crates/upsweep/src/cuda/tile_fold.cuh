// A block's tile of a scan or a reduction, held in registers.
//
// The tile's tree nests four levels: the VECTOR items of a pack, the 32 packs of a row (one a
// lane), the ROWS rows of a warp, and the warps. Indices count in the scan's direction.
#pragma once
#include "lookback.cuh"
#include "pack.cuh"

// An array's items in the order of a scan.
template <class T> struct Sequence {
    T *items;
    u64 length;
    bool backward;

    __forceinline__ T &operator[](u64 index) const {
        return items[backward ? length - 1 - index : index];
    }

    // The lowest address of the `count` items from `index` on.
    __forceinline__ T *range(u64 index, u64 count) const {
        return items + (backward ? length - index - count : index);
    }
};

template <class Input, class Op, int VECTOR> class TileFold {
  public:
    using Value = typename Op::Value;
    static constexpr int ROW_ITEMS = LANES * VECTOR;
    static constexpr int WARP_ITEMS = ROWS * ROW_ITEMS;
    static constexpr int ITEMS = WARPS * WARP_ITEMS;

    u32 warp = uniform(warp_index());
    // The index of this warp's first item.
    u64 warp_start;

    __forceinline__ TileFold(Sequence<const Input> input, u32 tile) {
        warp_start = u64(tile) * ITEMS + warp * WARP_ITEMS;
        u64 start = warp_start + lane_index() * VECTOR;
        if (warp_start + WARP_ITEMS <= input.length && Items::fits(input.range(0, VECTOR))) {
            const Items *first = reinterpret_cast<const Items *>(input.range(start, VECTOR));
            int step = input.backward ? -LANES : LANES;
#pragma unroll
            for (int row = 0; row < ROWS; ++row) packs[row] = first[row * step];
            if (input.backward) {
#pragma unroll
                for (Items &pack : packs) pack = pack.reversed();
            }
        } else {
            // A row's loads share their cache lines, so memory still sees each line once.
            int left = start < input.length ? min(input.length - start, u64(WARP_ITEMS)) : 0;
            const Input *first = input.range(start, 1);
            int step = input.backward ? -1 : 1;
            // Each load takes a register, so narrow items come a few rows at a time.
#pragma unroll(VECTOR <= 4 ? ROWS : 32 / VECTOR)
            for (int row = 0; row < ROWS; ++row) {
#pragma unroll
                for (int i = 1; i < ROWS; ++i) packs[i - 1] = packs[i];
                packs[ROWS - 1] = Items::of([&](int i) {
                    int offset = row * ROW_ITEMS + i;
                    return offset < left ? first[offset * step] : Input{};
                });
            }
        }
#if PREFETCH_TILES
        u64 ahead = u64(tile + PREFETCH_TILES) * ITEMS;
        if (ahead + ITEMS <= input.length) prefetch(input.range(ahead, ITEMS), ITEMS);
#endif
    }

    // Goes up the tile's tree and publishes its total. With `wants_span`, also learns the prefixes
    // that `go_down` starts from. The whole block calls it.
    __forceinline__ void go_up(const Signals &signals, Ticket ticket, Value seed, bool wants_span) {
        __shared__ Span<Value> warp_spans[WARPS];
#pragma unroll
        for (int row = 0; row < ROWS; ++row) {
            Value items[VECTOR];
            sum_pack(row, items);
            places[row] = warp_tree_up<Op>(items[VECTOR - 1]);
        }
        // The last lane holds the rows' totals, so the tree over the rows is its alone.
        if (lane_index() == LANES - 1) {
            thread_tree_up<Op>(places);
            warp_spans[warp].after = places[ROWS - 1];
        }
        __syncthreads();
        if (warp == 0) {
            Value place = warp_tree_up<Op, WARPS>(warp_spans[lane_index() % WARPS].after);
            Lookback<Op> lookback(signals, ticket);
            lookback.contribute(__shfl_sync(ALL_LANES, place, WARPS - 1), wants_span);
            if (wants_span) {
                Span<Value> span = warp_tree_down<Op, WARPS>(place, lookback.span(seed));
                __syncwarp();
                if (lane_index() < WARPS) warp_spans[lane_index()] = span;
            }
        }
        if (wants_span) {
            __syncthreads();
            warp_span = warp_spans[warp];
        }
        if constexpr (sizeof(Input) < sizeof(Value)) {
#pragma unroll
            for (Items &pack : packs) pack.forget_unpacked(ticket.number >> 31);
        }
    }

    // Calls `emit(row, before, prefixes)` for each of the thread's packs, with the prefix before
    // the pack and those after each of its items.
    template <class Emit> __forceinline__ void go_down(Emit emit) {
        if (lane_index() == LANES - 1) thread_tree_down<Op>(places, warp_span);
#pragma unroll
        for (int row = 0; row < ROWS; ++row) {
            Span<Value> span = {warp_span.before, places[row]};
            if (row > 0) span.before = __shfl_sync(ALL_LANES, places[row - 1], LANES - 1);
            span = warp_tree_down<Op>(places[row], span);
            Value items[VECTOR];
            sum_pack(row, items);
            thread_tree_down<Op>(items, span);
            emit(row, span.before, items);
        }
    }

  private:
    using Items = Pack<Input, VECTOR>;

    Items packs[ROWS] = {};
    // This lane's place in each row's tree.
    Value places[ROWS];
    Span<Value> warp_span;

    __forceinline__ void sum_pack(int row, Value (&items)[VECTOR]) const {
#pragma unroll
        for (int i = 0; i < VECTOR; ++i) items[i] = Value(packs[row][i]);
        thread_tree_up<Op>(items);
    }
};
