// `compact.cu` for an expression that gives an item and whether it stays. Only those that stay
// reach shared memory.
//
// The host defines ROWS, BATCH, which divides it, WORD_BYTES and ITEM_WORDS.
#include "expression.cuh"
#include "kept.cuh"

struct Arguments {
    Item* output;
    void* count;
    Length length;
    Signals signals;
    u64 output_len;
    u32 count_bytes;
    u32 backward;
    Expression expression;
};

extern "C" __global__ void __launch_bounds__(THREADS, 4)
    filter(const __grid_constant__ Arguments arguments) {
    u64 length = arguments.length.get();
    Ticket ticket = arguments.signals.draw_ticket();
    u64 tile_start = u64(ticket.number) * TILE_ITEMS;
    if (tile_start >= length && ticket.number > 0) return;

    u32 warp = uniform(warp_index()), kept = 0;
    u64 start = min(tile_start + warp * WARP_ITEMS, length);
    int count = min(length - start, u64(WARP_ITEMS)), step = arguments.backward ? -1 : 1;
    u64 origin = arguments.backward ? length - 1 - start : start;
    // A lane past the end repeats the last item, which spares its loads a branch.
    auto index_of = [&](int place) { return origin + min(place, count - 1) * step; };
    Item* items = dynamic_shared<Item[WARPS][WARP_ITEMS]>()[warp];
#pragma unroll 1
    for (int first = 0; first < count; first += BATCH * LANES) {
        Expression::Operands operands[BATCH];
#pragma unroll
        for (int row = 0; row < BATCH; ++row)
            operands[row] =
                arguments.expression.fetch(index_of(first + row * LANES + lane_index()));
#pragma unroll
        for (int row = 0; row < BATCH; ++row) {
            int place = first + row * LANES + lane_index();
            auto results = arguments.expression.compute(operands[row], index_of(place));
            bool stays = place < count & results.output1.lanes[0];
            u32 keepers = __ballot_sync(ALL_LANES, stays);
            if (stays)
                items[kept + __popc(keepers & lanes_below())] = bit_cast<Item>(results.output0);
            kept += __popc(keepers);
        }
    }
    __syncwarp();
    deliver(arguments, ticket, warp, items, 1, kept, tile_start + TILE_ITEMS >= length);
}
