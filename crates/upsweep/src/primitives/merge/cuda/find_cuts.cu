// Finds where each tile starts. A lane learns from the next one where its tile ends, so a warp
// serves one tile fewer than it has lanes.
#include "cuts.cuh"
#include "warp.cuh"

extern "C" __global__ void __launch_bounds__(THREADS) find_merge_cuts(Arguments arguments) {
    Inputs<u64> inputs = whole_inputs(arguments);
    u64 tile = u64(blockIdx.x * WARPS + warp_index()) * (LANES - 1) + lane_index();
    u64 first = tile * arguments.tile_items, total = inputs.left_count + inputs.right_count;
    Cut<u64> cut = inputs.distant_cut(arguments.map, min(first, total));
    if (arguments.kept != 0) cut = inputs.paired(arguments.map, cut);
    Cut<u64> next = shuffle(cut, min(lane_index() + 1, LANES - 1u));
    if (next.left < cut.left || next.right < cut.right) *arguments.cuts_cross = 1;
    if (lane_index() < LANES - 1 && first < total + arguments.tile_items)
        arguments.cuts[tile] = cut;
}
