// A scan in one pass: a block loads a tile, goes up its tree, learns its prefix from the tiles
// before it, and stores the prefixes on its way down.
//
// The host defines INPUT, OUTPUT, OP, ROWS, BLOCKS_PER_SM and PREFETCH_TILES.
#include "op.cuh"
#include "tile_fold.cuh"

constexpr int VECTOR = 16 / sizeof(OUTPUT);
using Tile = TileFold<INPUT, OP<OUTPUT>, VECTOR>;
using Value = Tile::Value;
using Results = Pack<OUTPUT, VECTOR>;

struct Arguments {
    const INPUT *input;
    OUTPUT *output;
    Length length;
    Signals signals;
    u64 seed;
    u32 exclusive;
    u32 backward;
};

// Stores a row that is cut short or misaligned. It passes through shared memory, so that
// neighbouring lanes still write neighbouring items.
__forceinline__ void store_by_item(Results results, OUTPUT *first, int step, int count) {
    __shared__ Results rows[WARPS][LANES];
    rows[warp_index()][lane_index()] = results;
    __syncwarp();
#pragma unroll
    for (int i = 0; i < VECTOR; ++i) {
        int index = i * LANES + lane_index();
        OUTPUT item;
        memcpy(&item, reinterpret_cast<const OUTPUT *>(rows[warp_index()]) + index, sizeof item);
        if (index < count) first[index * step] = item;
    }
    __syncwarp();
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM) scan(Arguments arguments) {
    u64 length = arguments.length.get();
    Ticket ticket = arguments.signals.draw_ticket();
    if (u64(ticket.number) * Tile::ITEMS >= length) return;

    bool backward = arguments.backward;
    Tile tile({arguments.input, length, backward}, ticket.number);
    tile.go_up(arguments.signals, ticket, from_low_bytes<OUTPUT>(arguments.seed), true);
    if (tile.warp_start >= length) return;

    auto results = [&](Value before, const Value(&prefixes)[VECTOR]) {
        return Results::of([&](int i) {
            return !arguments.exclusive ? prefixes[i] : i == 0 ? before : prefixes[i - 1];
        });
    };
    Sequence<OUTPUT> output = {arguments.output, length, backward};
    int step = backward ? -1 : 1;
    int count = min(length - tile.warp_start, u64(Tile::WARP_ITEMS));
    bool by_pack = count == Tile::WARP_ITEMS && Results::fits(output.range(0, VECTOR));
    if (by_pack) {
        u64 start = tile.warp_start + lane_index() * VECTOR;
        Results *first = reinterpret_cast<Results *>(output.range(start, VECTOR));
        tile.go_down([&](int row, Value before, const Value(&prefixes)[VECTOR]) {
            Results pack = results(before, prefixes);
            if (backward) pack = pack.reversed();
            first[row * LANES * step] = pack;
        });
    } else {
        OUTPUT *first = &output[tile.warp_start];
        tile.go_down([&](int row, Value before, const Value(&prefixes)[VECTOR]) {
            int offset = row * Tile::ROW_ITEMS;
            store_by_item(results(before, prefixes), first + offset * step, step, count - offset);
        });
    }
}
