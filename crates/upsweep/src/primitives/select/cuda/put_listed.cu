// For a top-k that no block can hold: writes the items whose indices are listed, a thread for each.
#include "request.cuh"

struct Arguments {
    Input input;
    Output output;
    const u32* indices;
};

extern "C" __global__ void __launch_bounds__(THREADS) select_put_listed(Arguments arguments) {
    const Input& input = arguments.input;
    u64 place = u64(blockIdx.x) * THREADS + threadIdx.x;
    u64 segment = place / arguments.output.per_segment;
    if (segment >= input.segments.count) return;
    arguments.output.put(input, input[segment], place, arguments.indices[place]);
}
