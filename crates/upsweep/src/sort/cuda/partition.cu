// Splits an array by the leading digits of its keys until every piece is in order or is a leaf.
//
// The blocks stay for as many levels as the keys need, so the launch does not depend on the keys.
// A level reads its segments twice, to count and to move. In return no tile waits for another,
// and each segment can pick its digits from the range that its keys really span.
//
// The host defines ROWS, BLOCKS_PER_SM, MOST_BLOCKS and the macros of `arrays.cuh`.
#include "count.cuh"
#include "move.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    partition(const __grid_constant__ Arguments arguments) {
    const Arrays& arrays = arguments.arrays;
    Counters& counters = *arguments.counters;
    bool keeps_house = blockIdx.x == 0 && threadIdx.x == 0;
    if (keeps_house) {
        arguments.leaves->count = arguments.leaves->tickets = 0;
        counters.level_sizes[0] = 0;
        u64 length = arrays.length.get();
        Level before_first(arguments, 1, 0);
        if (length > 0)
            before_first.add_to_next(0, length, 0, arrays.bit_count, arrays.first_place);
    }

    for (u32 parity = 0;; parity ^= 1) {
        arguments.signals.meet_all_blocks();
        Level level(arguments, parity, counters.level_sizes[parity]);
        if (level.segment_count == 0) return;
        count_stripe(level);
        arguments.signals.meet_all_blocks();

        sum_stripes(level);
        describe_tiles(level);
        if (keeps_house) counters.level_sizes[parity ^ 1] = counters.tile_tickets = 0;
        arguments.signals.meet_all_blocks();

        move_tiles(level);
    }
}
