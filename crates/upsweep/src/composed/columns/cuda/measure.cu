// The range of each column, added to findings that are zero.
#include "block.cuh"
#include "table.cuh"

extern "C" __global__ void __launch_bounds__(THREADS)
    measure_columns(const __grid_constant__ Table table) {
    for (u32 number = 0; number < table.column_count; ++number) {
        Extent<u64> extent = Extent<u64>::empty();
        for_each_tile(table.length.get(), [&](const u64(&rows)[ROWS], u32) {
            u64 images[ROWS];
            table.columns[number].load_images(rows, images);
#pragma unroll
            for (u64 image : images)
                extent.include(image);
        });
        extent = extent.over_block();
        if (threadIdx.x == 0) {
            atomicMax(&table.findings->ranges[number].inverted_least, ~extent.least);
            atomicMax(&table.findings->ranges[number].greatest, extent.greatest);
        }
        __syncthreads();
    }
}
