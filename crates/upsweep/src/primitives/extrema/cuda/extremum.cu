// The first key of the least rank, in one pass. Threads note only the pack that it lies in. The
// last tile learns that from the look-back, and searches it.
//
// The host defines KEY_BYTES and ROWS.
#include "key_map.cuh"
#include "lookback.cuh"
#include "pack.cuh"

using Key = Unsigned<KEY_BYTES>;
using Rank = If<KEY_BYTES == 8, u64, u32>;
constexpr int PACK_KEYS = 16 / KEY_BYTES;
using Keys = Pack<Key, PACK_KEYS>;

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

constexpr Best NONE = {~0ull, ~0ull};
constexpr u64 TILE_PACKS = THREADS * ROWS;

// Of this thread's share of `count` packs, which start at the key with this `index`.
__forceinline__ Best best_of_packs(const Arguments& arguments, u64 index, u32 count) {
    constexpr int BATCH = 8;
    const Keys* packs = reinterpret_cast<const Keys*>(arguments.keys + index);
    Rank least = ~Rank(0);
    u32 best = threadIdx.x;
#pragma unroll 1
    for (u32 first = threadIdx.x; first < count; first += BATCH * THREADS) {
        // Missing packs repeat the last, which changes no minimum.
        auto place = [&](int turn) { return min(first + turn * THREADS, count - 1); };
        Keys batch[BATCH];
#pragma unroll
        for (int turn = 0; turn < BATCH; ++turn)
            batch[turn] = packs[place(turn)];
#pragma unroll
        for (int turn = 0; turn < BATCH; ++turn) {
            Rank earlier = least;
#pragma unroll
            for (int i = 0; i < PACK_KEYS; ++i)
                least = min(least, Rank(arguments.map.image(batch[turn][i])));
            if (least < earlier) best = place(turn);
        }
    }
    return threadIdx.x < count ? Best{least, index + best * PACK_KEYS} : NONE;
}

extern "C" __global__ void __launch_bounds__(THREADS) find_extremum(Arguments arguments) {
    Ticket ticket = arguments.signals.draw_ticket();
    u64 length = arguments.length.get(), first = ticket.number * TILE_PACKS * PACK_KEYS;
    if (first >= max(length, 1ull)) return;
    auto key_at = [&](u64 index) {
        return Best{arguments.map.image(arguments.keys[index]), index};
    };

    u64 head = min(length, (0 - (u64)arguments.keys) % sizeof(Keys) / KEY_BYTES);
    u64 packs = (length - head) / PACK_KEYS, tail = head + packs * PACK_KEYS;
    u64 own_packs = min(packs - min(packs, first / PACK_KEYS), TILE_PACKS);
    Best own = best_of_packs(arguments, head + first, own_packs);
    if (first == 0 && threadIdx.x < head + length - tail)
        own = Better::apply(own, key_at(threadIdx.x + (threadIdx.x < head ? 0 : tail - head)));

    bool is_last = uniform(first + TILE_PACKS * PACK_KEYS >= length);
    Span<Best> span = span_of_warp(Better(), arguments.signals, ticket, uniform(warp_index()),
                                   warp_tree_up(Better(), own), NONE, is_last);
    if (!is_last || threadIdx.x != THREADS - 1) return;
    Best best = span.after;
    while (best.index < length && key_at(best.index).rank != best.rank)
        ++best.index;
    if (arguments.index_bytes == 4) {
        *static_cast<u32*>(arguments.index) = best.index;
    } else {
        *static_cast<u64*>(arguments.index) = best.index;
    }
}
