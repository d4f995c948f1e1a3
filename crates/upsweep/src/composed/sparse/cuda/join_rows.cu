// Finishes the first row that ends in each tile, with a warp for each.
#include "product.cuh"

extern "C" __global__ void __launch_bounds__(THREADS)
    join_rows(const __grid_constant__ Arguments arguments) {
    u32 tile = blockIdx.x * WARPS + uniform(warp_index());
    if (tile >= arguments.tiles) return;
    const Margins* margins = arguments.margins;
    FirstRow(arguments, tile).finish(arguments, margins[tile].head, [&](u32 earlier) {
        return margins[earlier].tail;
    });
}
