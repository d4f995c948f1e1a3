// A scan in one pass: a block loads a tile, goes up its tree, learns its prefix from the tiles
// before it, and stores the prefixes on its way down.
//
// The host defines INPUT, OUTPUT, OP, ROWS, BLOCKS_PER_SM and PREFETCH_TILES.
#include "op.cuh"
#include "tile_fold.cuh"

constexpr int VECTOR = 16 / sizeof(OUTPUT);
using Tile = TileFold<OP<OUTPUT>, VECTOR>;
// Whether part of the way down fills the wait for other tiles, in the place of the input.
constexpr bool STARTS_EARLY = ROUNDS<OP<OUTPUT>> && sizeof(INPUT) == sizeof(OUTPUT);
using Results = Pack<OUTPUT, VECTOR>;

struct Arguments {
    INPUT* input;
    OUTPUT* output;
    Length length;
    Signals signals;
    u64 seed;
    u32 exclusive;
    u32 backward;
};

// Stores a row that is cut short or misaligned. It passes through shared memory, so that
// neighbouring lanes still write neighbouring items.
__forceinline__ void store_by_item(Results results, OUTPUT* first, int step, int count) {
    __shared__ Results rows[WARPS][LANES];
    rows[warp_index()][lane_index()] = results;
    __syncwarp();
#pragma unroll
    for (int i = 0; i < VECTOR; ++i) {
        int index = i * LANES + lane_index();
        OUTPUT item;
        memcpy(&item, reinterpret_cast<const OUTPUT*>(rows[warp_index()]) + index, sizeof item);
        if (index < count) first[index * step] = item;
    }
    __syncwarp();
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM) scan(Arguments arguments) {
    u64 length = arguments.length.get();
    Ticket ticket = arguments.signals.draw_ticket();
    if (u64(ticket.number) * Tile::ITEMS >= length) return;

    bool backward = arguments.backward;
    Tile tile(ticket);
    Sequence<INPUT> input = {arguments.input, length, backward};
    HeldShare packs(tile.share_of(input));
    // L2 holds yet more of the input than shared memory does.
    u64 ahead = u64(ticket.number + PREFETCH_TILES) * Tile::ITEMS;
    if (PREFETCH_TILES > 0 && ahead + Tile::ITEMS <= length)
        prefetch(input.range(ahead, Tile::ITEMS), Tile::ITEMS);
    packs.await();
    tile.sum_packs(packs);
    bool exclusive = arguments.exclusive;
    tile.go_up(arguments.signals, from_low_bytes<OUTPUT>(arguments.seed), true,
               [&] { tile.start_down<STARTS_EARLY>(packs, exclusive); });

    auto output = tile.share_of(Sequence<OUTPUT>{arguments.output, length, backward});
    int step = output.sequence.step(), count = output.count();
    if (output.has_packs()) {
        Results* first = output.first_pack();
        tile.go_down<STARTS_EARLY>(packs, exclusive, [&](int row, auto prefix) {
            Results pack = Results::of(prefix);
            if (backward) pack = pack.reversed();
            // Marked to leave L2 first, so as not to push out the input that is fetched ahead.
            __stcs(reinterpret_cast<uint4*>(first + row * LANES * step), bit_cast<uint4>(pack));
        });
    } else if (count > 0) {
        OUTPUT* first = output.item(0);
        tile.go_down<STARTS_EARLY>(packs, exclusive, [&](int row, auto prefix) {
            int offset = row * Tile::ROW_ITEMS;
            store_by_item(Results::of(prefix), first + offset * step, step, count - offset);
        });
    }
}
