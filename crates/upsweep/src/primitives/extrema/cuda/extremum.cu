// The first key of the least rank, in one pass. The last tile learns it from the look-back.
//
// The host defines KEY_BYTES and ROWS.
#include "key_map.cuh"
#include "lookback.cuh"
#include "rows.cuh"

using Key = Unsigned<KEY_BYTES>;
using Rank = If<KEY_BYTES == 8, u64, u32>;

struct Arguments {
    const Key* keys;
    void* index;
    Length length;
    KeyMap map;
    u64 index_bytes;
    Signals signals;
};

struct Best {
    u64 rank;
    u64 index;
};

struct Better {
    using Value = Best;

    static __forceinline__ Best apply(Best one, Best other) {
        bool wins = other.rank < one.rank || (other.rank == one.rank && other.index < one.index);
        return {wins ? other.rank : one.rank, wins ? other.index : one.index};
    }
};

extern "C" __global__ void __launch_bounds__(THREADS) find_extremum(Arguments arguments) {
    constexpr u64 TILE_ITEMS = THREADS * ROWS;
    constexpr Best NONE = {~0ull, ~0ull};
    Ticket ticket = arguments.signals.draw_ticket();
    u64 length = arguments.length.get(), first = ticket.number * TILE_ITEMS;
    if (first >= max(length, 1ull)) return;

    Rows<ROWS> rows(min(length - first, TILE_ITEMS));
    const Key* keys = arguments.keys + first + rows.index(0);
    Rank least = ~Rank(0);
    int best_row = 0;
    auto fetch = [&](int row) { return Rank(keys[row * LANES]); };
    rows.template pipe<32>(fetch, [&](int row, Rank key) {
        Rank rank = arguments.map.image(Key(key));
        if (rank < least) best_row = row;
        least = min(least, rank);
    });
    Best own = rows.has(0) ? Best{least, first + rows.index(best_row)} : NONE;

    bool is_last = uniform(first + TILE_ITEMS >= length);
    Span<Best> span = span_of_warp(Better(), arguments.signals, ticket, uniform(warp_index()),
                                   warp_tree_up(Better(), own), NONE, is_last);
    if (!is_last || threadIdx.x != THREADS - 1) return;
    if (arguments.index_bytes == 4) {
        *static_cast<u32*>(arguments.index) = span.after.index;
    } else {
        *static_cast<u64*>(arguments.index) = span.after.index;
    }
}
