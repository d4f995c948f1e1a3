// A set operation in one pass. A thread walks a window of both inputs, in which equal keys pair
// off, and the look-back gives the place of what it keeps.
#include "lookback.cuh"
#include "tile.cuh"

// `Kept` of `job.rs`.
constexpr u32 KEEPS_LEFT = 1, KEEPS_RIGHT = 2, KEEPS_PAIRED = 4;

// Up to so many keys of a warp, each lane writes its own. More are written a window at a time.
constexpr u32 MOST_SCATTERED = 4 * LANES;

struct SetArguments {
    Arguments merge;
    Signals signals;
};

struct Sum {
    using Value = u64;

    static __forceinline__ u64 apply(u64 left, u64 right) { return left + right; }
};

// What a thread has found in its window, with a bit for each step. A step takes a left key, a right
// one, or a pair.
struct Walk {
    // Where it started, in the tile.
    u32 left;
    u32 right;
    u32 took_left;
    u32 took_right;
    u32 kept;
    // What the warp's earlier lanes keep.
    u32 before;

    __forceinline__ void put(u32 step, Key* output, u64 room) const {
        u32 earlier = (1u << step) - 1, place = before + __popc(kept & earlier);
        u32 key = took_left >> step & 1 ? left + __popc(took_left & earlier)
                                        : right + __popc(took_right & earlier);
        if (place < room) output[place] = tile_keys[key];
    }
};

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

    u32 pairs = walk.took_left & walk.took_right, items = end - start.left - start.right, steps = 0;
#pragma unroll
    for (u32 more = 16; more > 0; more /= 2) {
        if (steps + more + __popc(pairs & (1u << steps + more) - 1) <= items) steps += more;
    }
    if (arguments.kept & KEEPS_LEFT) walk.kept |= walk.took_left & ~pairs;
    if (arguments.kept & KEEPS_RIGHT) walk.kept |= walk.took_right & ~pairs;
    if (arguments.kept & KEEPS_PAIRED) walk.kept |= pairs;
    walk.kept &= (1u << steps) - 1;
    return walk;
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    combine_sets(const __grid_constant__ SetArguments set) {
    const Arguments& arguments = set.merge;
    Ticket ticket = set.signals.draw_ticket();
    Inputs<u64> whole = whole_inputs(arguments);
    u64 first = u64(ticket.number) * arguments.tile_items;
    u64 total = whole.left_count + whole.right_count;
    if (first >= max(total, 1ull)) return;
    Tile tile = load_tile(arguments, whole, ticket.number);

    Walk walk = walk_window(arguments, tile);
    u32 through = warp_inclusive_sum(u32(__popc(walk.kept)));
    walk.before = through - __popc(walk.kept);
    Span<u64> span =
        span_of_warp(Sum(), set.signals, ticket, uniform(warp_index()), u64(through), 0, true);
    Key* output = arguments.output + span.before;
    u64 room = arguments.output_length - min(span.before, arguments.output_length);
    if (shuffle(through, LANES - 1) <= MOST_SCATTERED) {
        for (u32 steps = walk.kept; steps != 0; steps &= steps - 1)
            walk.put(__ffs(steps) - 1, output, room);
    } else {
#pragma unroll 4
        for (u32 lane = 0; lane < LANES; ++lane) {
            Walk other = shuffle(walk, lane);
            if (other.kept >> lane_index() & 1) other.put(lane_index(), output, room);
        }
    }

    if (first + arguments.tile_items < total || threadIdx.x != THREADS - 1) return;
    if (arguments.word_bytes == 4) {
        *static_cast<u32*>(arguments.second_output) = span.after;
    } else {
        *static_cast<u64*>(arguments.second_output) = span.after;
    }
}
