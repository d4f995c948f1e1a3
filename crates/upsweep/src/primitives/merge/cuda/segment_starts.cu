// Checks both inputs' segments, and lists where each pair of them starts. A thread takes one.
#include "cuts.cuh"
#include "segments.cuh"

struct StartArguments {
    Segments left;
    Segments right;
    SegmentStarts found;
};

extern "C" __global__ void __launch_bounds__(THREADS) segment_starts(StartArguments arguments) {
    const SegmentStarts& found = arguments.found;
    u64 number = u64(blockIdx.x) * THREADS + threadIdx.x;
    if (number > found.count) return;
    SegmentRange left = arguments.left[number], right = arguments.right[number];
    if (left.is_bad || right.is_bad) {
        arguments.left.bad_offsets.report();
        atomicOr(found.are_bad, 1);
    }
    Cut<u64> origin = {arguments.left[0].start, arguments.right[0].start};
    if (number == 0) *found.origin = origin;
    found.starts[number] = {left.start - origin.left, right.start - origin.right};
}
