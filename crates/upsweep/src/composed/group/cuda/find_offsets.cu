// Where each group starts among sorted keys. A search takes as long for a giant group as for a gap
// of empty ones. Neighbouring threads take the same first steps, which the cache then serves.
#include "sorted.cuh"
#include "status.cuh"

struct Arguments {
    const u32* keys;
    u32* offsets;
    Length length;
    u64 groups;
    Status bad_index;
};

extern "C" __global__ void __launch_bounds__(THREADS) find_offsets(Arguments arguments) {
    __shared__ u32 bounds[2];
    auto start_of = [&](u64 group, u32 low, u32 high) {
        return partition_point(low, high, [&](u32 place) { return arguments.keys[place] < group; });
    };
    u32 length = arguments.length.get();
    u64 first = u64(blockIdx.x) * THREADS * ROWS,
        end = min(first + THREADS * ROWS, arguments.groups + 1);
    if (threadIdx.x < 2)
        bounds[threadIdx.x] = start_of(threadIdx.x == 0 ? first : end - 1, 0, length);
    __syncthreads();
    for (u64 group = first + threadIdx.x; group < end; group += THREADS) {
        u32 start = start_of(group, bounds[0], bounds[1]);
        arguments.offsets[group] = start;
        if (group == arguments.groups && start < length) arguments.bad_index.report();
    }
}
