// The length of each segment.
//
// The host defines COUNT_BYTES.
#include "elementwise.cuh"
#include "segments.cuh"

struct Arguments {
    Segments segments;
    Unsigned<COUNT_BYTES>* counts;
};

extern "C" __global__ void __launch_bounds__(THREADS) count_groups(Arguments arguments) {
    bool has_bad = false;
    auto fetch = [&](u64 group) { return arguments.segments[group]; };
    for_each_index(arguments.segments.count, fetch, [&](u64 group, SegmentRange range) {
        arguments.counts[group] = range.count;
        has_bad |= range.is_bad;
    });
    if (__syncthreads_or(has_bad) && threadIdx.x == 0) arguments.segments.bad_offsets.report();
}
