// A set operation in one pass. A thread walks a window of both inputs, in which equal keys pair
// off, and the look-back gives the place of what it keeps.
#include "walk.cuh"

// A pair that lies across the end of a window belongs to the next one.
__forceinline__ Walk walk_window(const Arguments& arguments, const Tile& tile) {
    u32 own = threadIdx.x * WINDOW, end = min(own + WINDOW, tile.count());
    Inputs<u32> inputs = tile.inputs();
    Cut<u32> start = inputs.paired(arguments.map, inputs.cut(arguments.map, min(own, end)));
    Walk walk = {tile.left.place + start.left, tile.right.place + start.right};
    // Counting in bytes spares each step a multiplication.
    auto image_at = [&](u32 offset) {
        auto key = reinterpret_cast<const Key*>(reinterpret_cast<const u8*>(tile_keys) + offset);
        return image_of(arguments.map, *key);
    };
    u32 left = walk.left * KEY_BYTES, right = walk.right * KEY_BYTES;
    Word left_image = image_at(left), right_image = image_at(right);
#pragma unroll
    for (int step = 0; step < WINDOW; ++step) {
        bool has_left = left < tile.left.end() * KEY_BYTES;
        bool has_right = right < tile.right.end() * KEY_BYTES;
        bool takes_left = has_left & (!has_right | (left_image <= right_image));
        bool takes_right = has_right & (!has_left | (right_image <= left_image));
        if (takes_left) {
            walk.took_left += 1u << step;
            left_image = image_at(left += KEY_BYTES);
        }
        if (takes_right) {
            walk.took_right += 1u << step;
            right_image = image_at(right += KEY_BYTES);
        }
    }
    walk.keep(arguments.kept, end - start.items());
    return walk;
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    combine_sets(const __grid_constant__ WalkArguments set) {
    const Arguments& arguments = set.merge;
    Ticket ticket = set.signals.draw_ticket();
    Inputs<u64> whole = whole_inputs(arguments);
    u64 first = u64(ticket.number) * arguments.tile_items;
    u64 total = whole.left_count + whole.right_count;
    if (first >= max(total, 1ull)) return;
    Tile tile = load_tile(arguments, whole, ticket.number);

    Walk walk = walk_window(arguments, tile);
    Span<u64> span = walk.find_place(set.signals, ticket);
    walk.write_kept(arguments, span.before);
    if (first + arguments.tile_items >= total && threadIdx.x == THREADS - 1)
        write_count(arguments, 0, span.after);
}
