// The loop of the kernels that split segments into leaves.
#pragma once
#include "count.cuh"
#include "move.cuh"
#include "survey.cuh"

// The whole grid calls this. The first level is the whole array if IS_WHOLE, and otherwise the
// segments that were added to a level of parity 0.
template <bool IS_WHOLE>
__forceinline__ void split_levels(const Arguments& arguments) {
    Counters& counters = *arguments.counters;
    bool keeps_house = blockIdx.x == 0 && threadIdx.x == 0;
    // One block makes the whole array's segment, and surveys it before the others look.
    bool makes_root = IS_WHOLE;
    for (u32 parity = 0;; parity ^= 1, makes_root = false) {
        if (!makes_root) arguments.signals.meet_all_blocks();
        if (makes_root || (SAMPLES && uniform(counters.surveys[parity]))) {
            u64 length = makes_root ? arguments.arrays.length.get() : 0;
            if (makes_root && keeps_house)
                counters.level_sizes[0] = length > 0 ? arguments.level_size(length) : 0;
            u32 segments = uniform(makes_root ? length > 0 : counters.level_sizes[parity] >> 32);
            bool shares_sample = SAMPLES && makes_root && segments > 0;
            if (shares_sample) {
                Segment root = Segment::root(arguments.arrays, 0, length);
                draw_chunks(arguments, root, bound_bits_for(leaves_in(arguments, root)));
            }
            for (u32 index = blockIdx.x; index < segments; index += gridDim.x) {
                Segment& stored = arguments.segments[parity][index];
                Segment segment = makes_root ? Segment::root(arguments.arrays, 0, length) : stored;
                if (SAMPLES && uniform(segment.needs_survey())) {
                    survey(arguments, segment);
                    if (!makes_root && uniform(segment.bound_bits) != 0) {
                        draw_bounds(arguments.arrays, segment, arguments.bounds[index]);
                        if (threadIdx.x == 0) atomicAdd(&counters.surveys[parity], 2);
                    }
                }
                __syncthreads();
                if (threadIdx.x == 0) stored = segment;
            }
            arguments.signals.meet_all_blocks();
            if (shares_sample && uniform(arguments.segments[0]->bound_bits) != 0) {
                rank_chunks(arguments, *arguments.segments[0]);
                arguments.signals.meet_all_blocks();
            }
        }

        u32 with_bounds = makes_root ? 0 : counters.surveys[parity] / 2;
        Level level(arguments, parity, counters.level_sizes[parity], with_bounds);
        if (level.segment_count == 0) return;
        for (u32 stripe = blockIdx.x; stripe * level.stripe_tiles < level.tile_count;
             stripe += gridDim.x)
            count_stripe(level, stripe * level.stripe_tiles);
        arguments.signals.meet_all_blocks();

        sum_stripes(level);
        describe_tiles(level);
        if (keeps_house) {
            counters.level_sizes[parity ^ 1] = 0;
            counters.surveys[parity ^ 1] = counters.tile_tickets = 0;
        }
        arguments.signals.meet_all_blocks();

        move_tiles(level);
    }
}
