// Adds floats to the counts of their bins. If the bins fit, a block has their edges in shared
// memory, and counts there in several copies, so that its lanes do not meet in a bank.
//
// The host defines IS_SHARED.
#include "arguments.cuh"
#include "sorted.cuh"

__forceinline__ void add_to_count(const Arguments& arguments, u32 bin, u32 more) {
    if (arguments.count_bytes == 4) {
        atomicAdd(static_cast<u32*>(arguments.counts) + bin, more);
    } else {
        atomicAdd(static_cast<u64*>(arguments.counts) + bin, u64(more));
    }
}

extern "C" __global__ void __launch_bounds__(THREADS) count_floats(Arguments arguments) {
    constexpr int ROWS = 8;
    u32 bins = arguments.bins, copy_bits = arguments.copy_bits, copy_mask = (1 << copy_bits) - 1;
    Real* shared_edges = dynamic_shared<Real[SHARED_BYTES / sizeof(Real)]>();
    u32* slots = reinterpret_cast<u32*>(shared_edges + (IS_SHARED ? bins + 1 : 0));
    if (IS_SHARED) {
        for (u32 number = threadIdx.x; number <= bins; number += THREADS)
            shared_edges[number] = arguments.edges[number];
        for (u32 slot = threadIdx.x; slot < bins << copy_bits; slot += THREADS)
            slots[slot] = 0;
        __syncthreads();
    }
    const Real* edges = IS_SHARED ? shared_edges : arguments.edges;
    Real first = edges[0], last = edges[bins], scale = bins / (last - first);

    auto add = [&](Real item) {
        if (!(first <= item && item <= last)) return;
        u32 bin = min(u32(fmin(fmax((item - first) * scale, Real(0)), Real(bins))), bins - 1);
        if (!((edges[bin] <= item) & (item < edges[bin + 1]))) {
            bin = partition_point(1u, bins, [&](u32 number) { return edges[number] <= item; }) - 1;
        }
        if (IS_SHARED) {
            atomicAdd(&slots[(bin << copy_bits) + (lane_index() & copy_mask)], 1);
        } else {
            add_to_count(arguments, bin, 1);
        }
    };
    u64 length = arguments.length.get(), start = u64(blockIdx.x) * THREADS * ROWS + threadIdx.x;
    for (; start + (ROWS - 1) * THREADS < length; start += u64(gridDim.x) * THREADS * ROWS) {
        ITEM items[ROWS];
#pragma unroll
        for (int row = 0; row < ROWS; ++row)
            items[row] = arguments.items[start + row * THREADS];
#pragma unroll
        for (int row = 0; row < ROWS; ++row)
            add(items[row]);
    }
    for (; start < length; start += THREADS)
        add(arguments.items[start]);
    if (!IS_SHARED) return;

    __syncthreads();
    for (u32 bin = threadIdx.x; bin < bins; bin += THREADS) {
        u32 total = 0;
        // Each lane starts at another copy, and so in another bank.
        for (u32 copy = 0; copy <= copy_mask; ++copy)
            total += slots[(bin << copy_bits) + (copy + bin & copy_mask)];
        if (total > 0) add_to_count(arguments, bin, total);
    }
}
