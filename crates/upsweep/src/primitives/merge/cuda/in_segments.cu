// A merge or a set operation of each pair of segments. Laid end to end, the segments are cut into
// tiles and windows like one sorted array, so no mix of lengths unbalances them. A walk only has to
// finish both sides of one segment before it takes from the next.
//
// The host defines COMBINES for a set operation, and HAS_VALUES.
#include "sorted.cuh"
#include "walk.cuh"

// The segments that have a part in a tile, from `first` to `last`.
struct TileSegments {
    const Tile& tile;
    const Cut<u64>* starts;
    u64 first, last;

    // Cut to the tile, whatever the keys have made of that.
    __forceinline__ Cut<u32> start(u64 segment) const {
        if (segment <= first) return {0, 0};
        if (segment > last) return {tile.left.count, tile.right.count};
        auto within = [](u64 index, u64 from, u64 count) {
            return u32(min(max(index, from) - from, count));
        };
        Cut<u64> whole = starts[segment];
        return {within(whole.left, tile.start.left, tile.left.count),
                within(whole.right, tile.start.right, tile.right.count)};
    }

    __forceinline__ bool ends_by(u64 segment, u32 position) const {
        return start(segment + 1).items() <= position;
    }
};

// Walks this thread's window, and gives where it has `stopped`. A pair that lies across the end of
// a window belongs to the next one.
__forceinline__ Walk walk_segments(const Arguments& arguments, const TileSegments& segments,
                                   Cut<u32>& stopped) {
    const Tile& tile = segments.tile;
    u32 own = min(threadIdx.x * WINDOW, tile.count()), end = min(own + WINDOW, tile.count());
    u64 segment = partition_point(segments.first, segments.last,
                                  [&](u64 number) { return segments.ends_by(number, own); });
    Cut<u32> from = segments.start(segment), to = segments.start(segment + 1);
    Inputs<u32> inputs = tile.inputs(), part = inputs.between(from, to);
    Cut<u32> at = part.cut(arguments.map, own - from.items());
    at = from + (COMBINES ? part.paired(arguments.map, at) : at);

    Walk walk = {tile.left.place + at.left, tile.right.place + at.right};
    u32 items = end - at.items();
#pragma unroll 1
    for (u32 step = 1; at.items() < end; step *= 2) {
        if (at.items() == to.items()) {
            u64 next = segment + 1;
            segment = next + gallop(segments.last - next, [&](u64 more) {
                          return segments.ends_by(next + more, at.items());
                      });
            to = segments.start(segment + 1);
        }
        Word left = image_of(arguments.map, inputs.lefts[at.left]);
        Word right = image_of(arguments.map, inputs.rights[at.right]);
        bool has_left = at.left < to.left, has_right = at.right < to.right;
        bool takes_left = has_left & (!has_right | (left <= right));
        bool takes_right = COMBINES ? has_right & (!has_left | (right <= left)) : !takes_left;
        if (takes_left) walk.took_left |= step, ++at.left;
        if (takes_right) walk.took_right |= step, ++at.right;
    }
    walk.keep(COMBINES ? arguments.kept : Walk::KEEPS_LEFT | Walk::KEEPS_RIGHT, items);
    stopped = at;
    return walk;
}

template <class Part>
__forceinline__ void move_values(const Arguments& arguments, const Tile& tile, const Walk& walk,
                                 u64 first) {
    u32 words = arguments.words;
    Cut<u64> start = *arguments.segments.origin + tile.start;
    auto lefts = reinterpret_cast<const Part*>(arguments.left_values) + start.left * words;
    auto rights = reinterpret_cast<const Part*>(arguments.right_values) + start.right * words;
    Part* output = static_cast<Part*>(arguments.second_output) + first * words;
#pragma unroll 1
    for (u32 word = 0; word < words; ++word) {
        walk.for_each_kept([&](u32 place, u32 key) {
            output[place * words + word] =
                __ldg(key < tile.left.end() ? lefts + (key - tile.left.place) * words + word
                                            : rights + (key - tile.right.place) * words + word);
        });
    }
}

__forceinline__ void write_merged(const Arguments& arguments, const Tile& tile, Walk walk,
                                  Cut<u32> stopped, u64 tile_first) {
    __shared__ u32 window_starts[THREADS];
    window_starts[threadIdx.x] = walk.left - tile.left.place;
    __syncthreads();
    // Unsorted keys could lose some items and repeat others: then the runs are joined as they are.
    u32 own = threadIdx.x * WINDOW, lefts = tile.left.count;
    u32 stop = own + WINDOW < tile.count() ? window_starts[threadIdx.x + 1] : lefts;
    if (__syncthreads_or(stopped.left != stop)) {
        walk.left = tile.left.place + min(own, lefts);
        walk.right = tile.right.place + own - min(own, lefts);
        walk.took_right = ~0u << min(lefts - min(own, lefts), u32(WINDOW));
        walk.took_left = ~walk.took_right;
    }
    walk.before = lane_index() * WINDOW;
    u64 first = tile_first + warp_index() * LANES * WINDOW;
    walk.for_each_kept(
        [&](u32 place, u32 key) { arguments.output[first + place] = tile_keys[key]; });
    if (!HAS_VALUES) return;
    if (arguments.word_bytes == 8) {
        move_values<u64>(arguments, tile, walk, first);
    } else if (arguments.word_bytes == 4) {
        move_values<u32>(arguments, tile, walk, first);
    } else {
        move_values<u8>(arguments, tile, walk, first);
    }
}

// Writes where the results of the segments from `first` to `last` start, which is in this tile.
__forceinline__ void write_offsets(const Arguments& arguments, const TileSegments& segments,
                                   const Walk& own, u64 before_warp, u64 first, u64 last) {
    __shared__ Walk walks[THREADS];
    __shared__ u64 before_warps[WARPS];
    walks[threadIdx.x] = own;
    if (lane_index() == 0) before_warps[warp_index()] = before_warp;
    __syncthreads();
    const Tile& tile = segments.tile;
    for (u64 segment = first + threadIdx.x; segment <= last; segment += THREADS) {
        u32 position = segments.start(segment).items(),
            window = min(position / WINDOW, THREADS - 1);
        Walk walk = walks[window];
        u32 items = position - (walk.left - tile.left.place) - (walk.right - tile.right.place);
        u32 in_warp = walk.before + __popc(walk.kept & walk.steps_within(items));
        write_count(arguments, segment, before_warps[window / LANES] + in_warp);
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    merge_in_segments(const __grid_constant__ WalkArguments walking) {
    const Arguments& arguments = walking.merge;
    const SegmentStarts& all = arguments.segments;
    Ticket ticket = COMBINES ? walking.signals.draw_ticket() : Ticket{blockIdx.x};
    if (uniform(*all.are_bad)) return;
    Inputs<u64> whole = whole_inputs(arguments);
    u64 first = u64(ticket.number) * arguments.tile_items;
    u64 total = whole.left_count + whole.right_count;
    if (first >= max(total, 1ull)) return;
    Tile tile = load_tile(arguments, whole, ticket.number);
    TileSegments segments = {tile, all.starts, all.of_tiles[ticket.number],
                             all.of_tiles[ticket.number + 1]};

    Cut<u32> stopped;
    Walk walk = walk_segments(arguments, segments, stopped);
    if constexpr (COMBINES) {
        u64 before = walk.find_place(walking.signals, ticket).before;
        walk.write_kept(arguments, before);
        bool is_last = first + arguments.tile_items >= total;
        write_offsets(arguments, segments, walk, before, first == 0 ? 0 : segments.first + 1,
                      is_last ? all.count : segments.last);
    } else {
        write_merged(arguments, tile, walk, stopped, first);
    }
}
