// A reduction in one launch: a scan in which only the last tile goes down its tree, and stores
// only the last prefix.
//
// The host defines INPUT, OUTPUT, OP, ROWS and BLOCKS_PER_SM.
#include "computed.cuh"
#include "op.cuh"
#include "tile_fold.cuh"

#ifdef FUSED
constexpr int VECTOR = 4;
#else
constexpr int VECTOR = 16 / sizeof(INPUT);
#endif
using Tile = TileFold<OP<OUTPUT>, VECTOR>;

struct Arguments {
    INPUT* input;
    OUTPUT* output;
    Length length;
    Signals signals;
    u64 seed;
    u64 of_nothing;
#ifdef FUSED
    Expression expression;
#endif
};

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM) reduce(Arguments arguments) {
    u64 length = arguments.length.get();
    Ticket ticket = arguments.signals.draw_ticket();
    u64 start = u64(ticket.number) * Tile::ITEMS;
    if (length == 0 && start == 0 && threadIdx.x == 0) {
        *arguments.output = from_low_bytes<OUTPUT>(arguments.of_nothing);
    }
    if (start >= length) return;

    bool is_last = start + Tile::ITEMS >= length;
    Tile tile(ticket);
    auto share = tile.share_of(Sequence<INPUT>{arguments.input, length, false});
#ifdef FUSED
    ComputedShare<INPUT, VECTOR> packs(arguments.expression, share.start, length);
    tile.sum_packs(packs);
#else
    auto packs = read_by_item(share);
    share.has_packs() ? tile.sum_packs(read_by_pack(share)) : tile.sum_packs(packs);
#endif
    tile.go_up(arguments.signals, from_low_bytes<OUTPUT>(arguments.seed), is_last, [] {});
    // Counted from the warp's first item. It wraps for the warps past the end.
    u64 last = length - 1 - share.start;
    if (!is_last || last >= Tile::WARP_ITEMS) return;

    int wanted = int(last) - lane_index() * VECTOR;
    tile.go_down<false>(packs, false, [&](int row, auto prefix) {
#pragma unroll
        for (int i = 0; i < VECTOR; ++i) {
            if (row * Tile::ROW_ITEMS + i == wanted) *arguments.output = OUTPUT(prefix(i));
        }
    });
}
