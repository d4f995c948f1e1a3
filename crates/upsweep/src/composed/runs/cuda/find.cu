// `Find` of `find.rs`, in one pass. A warp keeps only a bit for each of its keys while it waits for
// the look-back, and reads the few that start runs again, from L2.
//
// The host defines KEY_BYTES, OFFSET_BYTES, BLOCKS_PER_SM and PREFETCH_TILES.
#include "key_map.cuh"
#include "lookback.cuh"
#include "op.cuh"
#include "rows.cuh"

using Key = Unsigned<KEY_BYTES>;
using Offset = Unsigned<OFFSET_BYTES>;

// A row for each lane, which keeps that row's bits.
constexpr int ROWS = LANES;
constexpr int WARP_ITEMS = ROWS * LANES;
constexpr u64 TILE_ITEMS = WARPS * WARP_ITEMS;

struct Arguments {
    const Key* keys;
    Key* run_keys;
    void* count;
    // Null for a launch that only counts.
    Offset* offsets;
    Length length;
    u64 most_runs;
    u64 count_bytes;
    Equality equality;
    Signals signals;
};

// The keys that start runs, in the row of this lane's number. `keys` start at the warp's first.
__forceinline__ u32 find_heads(const Key* keys, Rows<ROWS> rows, bool starts_array,
                               Equality equality) {
    constexpr int BATCH = KEY_BYTES == 8 ? 8 : 16;
    using Word = If<KEY_BYTES == 8, u64, u32>;
    u32 own_heads = 0;
    rows.specialize([&](auto has) {
        // In lane 0, the last key of the row before.
        Word carried = keys[starts_array ? 0 : -1];
        if (equality.has_ties<Key>()) carried = equality.representative(Key(carried));
        if (starts_array) carried = ~carried;
#pragma unroll
        for (int first = 0; first < ROWS; first += BATCH) {
            Word own[BATCH];
#pragma unroll
            for (int i = 0; i < BATCH; ++i)
                own[i] = has(first + i) ? keys[(first + i) * LANES + lane_index()] : 0;
            if (equality.has_ties<Key>()) {
#pragma unroll
                for (Word& key : own)
                    key = equality.representative(Key(key));
            }
#pragma unroll
            for (int i = 0; i < BATCH; ++i) {
                Word turned = shuffle(own[i], lane_index() - 1);
                bool is_head = has(first + i) && own[i] != (lane_index() == 0 ? carried : turned);
                u32 heads = __ballot_sync(ALL_LANES, is_head);
                if (lane_index() == first + i) own_heads = heads;
                carried = turned;
            }
        }
    });
    return own_heads;
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    find_runs(const __grid_constant__ Arguments arguments) {
    __shared__ u16 all_starts[WARPS][WARP_ITEMS];
    Ticket ticket = arguments.signals.draw_ticket();
    u64 length = arguments.length.get(), tile_start = ticket.number * TILE_ITEMS;
    if (tile_start >= max(length, 1ull)) return;
    u64 ahead = tile_start + PREFETCH_TILES * TILE_ITEMS;
    if (PREFETCH_TILES > 0 && ahead + TILE_ITEMS <= length)
        prefetch(arguments.keys + ahead, TILE_ITEMS);

    u32 warp = uniform(warp_index());
    u64 first = tile_start + warp * WARP_ITEMS;
    u32 heads = find_heads(arguments.keys + first, Rows<ROWS>(min(length - tile_start, TILE_ITEMS)),
                           first == 0, arguments.equality);
    u32 so_far = warp_inclusive_sum(u32(__popc(heads))), total = shuffle(so_far, LANES - 1);
    // The runs' starts in their order, so that neighbouring lanes write neighbouring runs.
    u16* starts = all_starts[warp];
    for (u32 place = so_far; heads != 0;) {
        u32 lane = bit_length(heads) - 1;
        starts[--place] = lane_index() * LANES + lane;
        heads ^= 1u << lane;
    }

    bool is_last = uniform(tile_start + TILE_ITEMS >= length);
    Span<Offset> span = span_of_warp(Add<Offset>(), arguments.signals, ticket, warp, Offset(total),
                                     0, is_last || arguments.offsets);
    if (is_last && threadIdx.x == THREADS - 1) {
        if (arguments.count_bytes == 4) *static_cast<u32*>(arguments.count) = span.after;
        if (arguments.count_bytes == 8) *static_cast<u64*>(arguments.count) = span.after;
        if (arguments.offsets && span.after <= arguments.most_runs)
            arguments.offsets[span.after] = length;
    }
    if (!arguments.offsets) return;
#pragma unroll 4
    for (u32 i = lane_index(); i < total; i += LANES) {
        u64 run = span.before + i, start = first + starts[i];
        if (run <= arguments.most_runs) arguments.offsets[run] = start;
        if (run < arguments.most_runs) arguments.run_keys[run] = __ldg(arguments.keys + start);
    }
}
