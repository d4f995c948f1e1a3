// Sets a stream's header, and the counters of as many Philox lanes as it has.
#include "cuda/header.cuh"

struct Arguments {
    Header header;
    SharedHeader* shared;
    u64* counters;
    u64 lanes;
};

extern "C" __global__ void __launch_bounds__(THREADS) start_stream(Arguments arguments) {
    constexpr u32 GROUP_VALUES = 4;
    Header header = arguments.header;
    u32 lane = blockIdx.x * THREADS + threadIdx.x;
    if (lane == 0) arguments.shared->header = header;
    if (lane >= arguments.lanes) return;
    u64 row = header.position / (arguments.lanes * GROUP_VALUES);
    arguments.counters[lane] = row + (lane < header.cursor / GROUP_VALUES);
}
