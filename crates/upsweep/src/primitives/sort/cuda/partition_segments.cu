// `partition.cu` for a segmented sort: the caller's segments are the first level's, or are leaves.
//
// The host defines MOST_SHORT, the most items that `short_segments.cu` sorts, and the macros of
// `partition.cu`.
#include "levels.cuh"
#include "segments.cuh"

struct SegmentedArguments {
    Arguments partition;
    Segments segments;
};

template <class Work>
__forceinline__ void for_each_segment(const Segments& segments, Work work) {
    u64 first = threadIdx.x * gridDim.x + blockIdx.x;
    // With many segments, neighbouring threads should read neighbouring offsets.
    if (segments.count > gridDim.x * THREADS) first = blockIdx.x * THREADS + threadIdx.x;
#pragma unroll 1
    for (u64 number = first; number < segments.count; number += gridDim.x * THREADS)
        work(segments[number]);
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    partition_segments(const __grid_constant__ SegmentedArguments segmented) {
    const Arguments& arguments = segmented.partition;
    const Arrays& arrays = arguments.arrays;
    Counters& counters = *arguments.counters;
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        arguments.leaves->count = arguments.leaves->tickets = 0;
        counters.level_sizes[0] = counters.surveys[0] = counters.has_bad_offsets = 0;
    }
    arguments.signals.meet_all_blocks();

    // Segments that overlap would overflow the records, and change each other's counted keys.
    // `short_segments.cu` reports them.
    if (segmented.segments.offset_bytes != 0) {
        bool has_bad = false;
        for_each_segment(segmented.segments,
                         [&](SegmentRange segment) { has_bad |= segment.is_bad; });
        if (__syncthreads_or(has_bad) && threadIdx.x == 0) atomicOr(&counters.has_bad_offsets, 1);
        arguments.signals.meet_all_blocks();
        if (uniform(counters.has_bad_offsets)) return;
    }

    for_each_segment(segmented.segments, [&](SegmentRange segment) {
        if (segment.count > arguments.leaf_items) {
            arguments.add_segment(0, Segment::root(arrays, segment.start, segment.count));
        } else if (segment.count > MOST_SHORT) {
            arguments.leaves->add({segment.start, u32(segment.count), arrays.first_place});
        }
    });
    split_levels<false>(arguments);
}
