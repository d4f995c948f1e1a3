// A set operation in one pass. A thread walks a window of both inputs, in which equal keys pair
// off, and the look-back gives the place of what it keeps.
#include "lookback.cuh"
#include "tile.cuh"

// `Kept` of `job.rs`.
constexpr u32 KEEPS_LEFT = 1, KEEPS_RIGHT = 2, KEEPS_PAIRED = 4;

struct SetArguments {
    Arguments merge;
    Signals signals;
};

struct Sum {
    using Value = u64;

    static __forceinline__ u64 apply(u64 left, u64 right) { return left + right; }
};

extern "C" __global__ void __launch_bounds__(THREADS, 1024 / THREADS)
    combine_sets(const __grid_constant__ SetArguments set) {
    const Arguments& arguments = set.merge;
    Ticket ticket = set.signals.draw_ticket();
    Inputs<u64> whole = whole_inputs(arguments);
    u64 first = u64(ticket.number) * arguments.tile_items;
    u64 total = whole.left_count + whole.right_count;
    if (first >= max(total, 1ull)) return;
    Tile tile = load_tile(arguments, whole, ticket.number);

    // A pair that lies across the end of a window belongs to the next one.
    u32 own = threadIdx.x * WINDOW, end = min(own + WINDOW, tile.count());
    Cut<u32> start = tile.inputs().paired_cut(arguments.map, min(own, end));
    int unread = end - start.left - start.right;
    u32 left = tile.left.place + start.left, right = tile.right.place + start.right, kept = 0;
    Word keys[WINDOW];
#pragma unroll
    for (int i = 0; i < WINDOW; ++i) {
        Word left_key = tile_keys[left], right_key = tile_keys[right];
        Word left_image = image_of(arguments.map, left_key);
        Word right_image = image_of(arguments.map, right_key);
        bool has_left = left < tile.left.end(), has_right = right < tile.right.end();
        bool takes_left = has_left & (!has_right | (left_image <= right_image));
        bool takes_right = has_right & (!has_left | (right_image <= left_image));
        u32 kind = takes_left ? takes_right ? KEEPS_PAIRED : KEEPS_LEFT : KEEPS_RIGHT;
        keys[i] = takes_left ? left_key : right_key;
        left += takes_left;
        right += takes_right;
        unread -= takes_left & takes_right ? 2 : 1;
        kept |= u32((unread >= 0) & ((arguments.kept & kind) != 0)) << i;
    }

    u32 through = warp_inclusive_sum(u32(__popc(kept))), warp = uniform(warp_index());
    // Its barriers come after every read of the tile.
    Span<u64> span = span_of_warp(Sum(), set.signals, ticket, warp, u64(through), 0, true);
    Key* gathered = tile_keys + warp * LANES * WINDOW;
    u32 place = through - __popc(kept);
#pragma unroll
    for (int i = 0; i < WINDOW; ++i) {
        if (kept >> i & 1) gathered[place++] = keys[i];
    }
    __syncwarp();
    u64 stop = min(span.after, arguments.output_length);
    u32 count = stop - min(span.before, stop);
#pragma unroll 4
    for (u32 key = lane_index(); key < count; key += LANES)
        arguments.output[span.before + key] = gathered[key];

    if (first + arguments.tile_items < total || threadIdx.x != THREADS - 1) return;
    if (arguments.word_bytes == 4) {
        *static_cast<u32*>(arguments.second_output) = span.after;
    } else {
        *static_cast<u64*>(arguments.second_output) = span.after;
    }
}
