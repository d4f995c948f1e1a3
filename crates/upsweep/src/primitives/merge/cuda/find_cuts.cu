// Finds where each tile starts. A lane learns from the next one where its tile ends, so a warp
// serves one tile fewer than it has lanes.
#include "cuts.cuh"
#include "sorted.cuh"
#include "warp.cuh"

extern "C" __global__ void __launch_bounds__(THREADS) find_merge_cuts(Arguments arguments) {
    const SegmentStarts& segments = arguments.segments;
    if (SEGMENTED && *segments.are_bad) return;
    Inputs<u64> inputs = whole_inputs(arguments);
    u64 tile = u64(blockIdx.x * WARPS + warp_index()) * (LANES - 1) + lane_index();
    u64 first = tile * arguments.tile_items, total = inputs.left_count + inputs.right_count;
    u64 position = min(first, total), segment = 0;
    Cut<u64> start = {0, 0};
    if (SEGMENTED && segments.count > 0) {
        segment = partition_point(0ull, segments.count - 1, [&](u64 number) {
            return segments.starts[number + 1].items() <= position;
        });
        start = segments.starts[segment];
        inputs = inputs.between(start, segments.starts[segment + 1]);
    }
    Cut<u64> cut = inputs.distant_cut(arguments.map, position - start.items());
    if (arguments.kept != 0) cut = inputs.paired(arguments.map, cut);
    cut = start + cut;
    Cut<u64> next = shuffle(cut, min(lane_index() + 1, LANES - 1u));
    if (next.left < cut.left || next.right < cut.right) *arguments.cuts_cross = 1;
    if (lane_index() == LANES - 1 || first >= max(total, 1ull) + arguments.tile_items) return;
    arguments.cuts[tile] = cut;
    if (SEGMENTED) segments.of_tiles[tile] = segment;
}
