// The tree over a block's tile of a scan or a reduction.
//
// The tile's tree nests four levels: the VECTOR items of a pack, the 32 packs of a row (one a
// lane), the ROWS rows of a warp, and the warps. Indices count in the scan's direction.
#pragma once
#include "lookback.cuh"
#include "tile_input.cuh"

template <class Op, int VECTOR>
class TileFold {
  public:
    using Value = typename Op::Value;
    static constexpr int ROW_ITEMS = LANES * VECTOR;
    static constexpr int WARP_ITEMS = ROWS * ROW_ITEMS;
    static constexpr int ITEMS = WARPS * WARP_ITEMS;

    __forceinline__ explicit TileFold(Ticket ticket) : ticket(ticket) {}

    template <class T>
    __forceinline__ WarpShare<T, VECTOR> share_of(Sequence<T> sequence) const {
        return {sequence, u64(ticket.number) * ITEMS + warp * WARP_ITEMS};
    }

    // The first step up the tree. `packs` is a source of `tile_input.cuh`.
    template <class Packs>
    __forceinline__ void sum_packs(const Packs& packs) {
#pragma unroll
        for (int row = 0; row < ROWS; ++row) {
            Value items[VECTOR];
            sum_pack(packs(row), items);
            places[row] = items[VECTOR - 1];
        }
    }

    // Goes up the rest of the tree and publishes the total. With `wants_span`, also learns the
    // prefixes that `go_down` starts from. The whole block calls it.
    __forceinline__ void go_up(const Signals& signals, Value seed, bool wants_span) {
#pragma unroll
        for (Value& place : places)
            place = warp_tree_up(Op(), place);
        // The last lane holds the rows' totals, so the tree over the rows is its alone.
        if (lane_index() == LANES - 1) thread_tree_up(Op(), places);
        warp_span = span_of_warp(Op(), signals, ticket, warp, places[ROWS - 1], seed, wants_span);
    }

    // Calls `emit(row, before, prefixes)` for each of the thread's packs, with the prefix before
    // the pack and those after each of its items.
    template <class Packs, class Emit>
    __forceinline__ void go_down(const Packs& packs, Emit emit) {
        if (lane_index() == LANES - 1) thread_tree_down(Op(), places, warp_span);
#pragma unroll
        for (int row = 0; row < ROWS; ++row) {
            Span<Value> span = {warp_span.before, places[row]};
            if (row > 0) span.before = __shfl_sync(ALL_LANES, places[row - 1], LANES - 1);
            span = warp_tree_down(Op(), places[row], span);
            Value items[VECTOR];
            sum_pack(packs(row), items);
            thread_tree_down(Op(), items, span);
            emit(row, span.before, items);
        }
    }

  private:
    Ticket ticket;
    u32 warp = uniform(warp_index());
    // This lane's place in each row's tree.
    Value places[ROWS];
    Span<Value> warp_span;

    template <class Items>
    static __forceinline__ void sum_pack(Items pack, Value (&items)[VECTOR]) {
#pragma unroll
        for (int i = 0; i < VECTOR; ++i)
            items[i] = Value(pack[i]);
        thread_tree_up(Op(), items);
    }
};
