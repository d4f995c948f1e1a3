// The top 1 of each short segment: a reduction by a group of lanes.
#include "request.cuh"

struct Arguments {
    Request request;
    u64 longest;
    // A group has 2^group_bits lanes.
    u64 group_bits;
};

extern "C" __global__ void __launch_bounds__(THREADS) select_firsts(Arguments arguments) {
    constexpr int ROWS = 8;
    const Input& input = arguments.request.input;
    const Output& output = arguments.request.output;
    u32 group_bits = arguments.group_bits, lanes = 1 << group_bits;
    u32 member = threadIdx.x & lanes - 1, groups = THREADS >> group_bits;
    for (u64 start = u64(blockIdx.x) * groups; start < input.segments.count;
         start += u64(gridDim.x) * groups) {
        u64 segment = start + (threadIdx.x >> group_bits);
        Keys keys = input[segment];
        bool is_own = segment < input.segments.count && keys.count <= arguments.longest;
        Entry best = Entry::last();
        for (u32 first = member; is_own && first < keys.count; first += ROWS * lanes) {
            Key items[ROWS];
            // The last key stands in for those past it, and loses each tie by its index.
#pragma unroll
            for (int row = 0; row < ROWS; ++row)
                items[row] = keys.items[min(first + row * lanes, keys.count - 1)];
#pragma unroll
            for (int row = 0; row < ROWS; ++row) {
                Entry entry = keys.entry(items[row], first + row * lanes);
                if (entry < best) best = entry;
            }
        }
        for (u32 distance = 1; distance < lanes; distance *= 2) {
            Entry other = shuffle_xor(best, distance);
            if (other < best) best = other;
        }
        if (!is_own || member != 0) continue;
        if (input.segments[segment].is_bad) {
            input.segments.bad_offsets.report();
        } else if (keys.count == 0) {
            output.report_short();
        }
        output.put(input, keys, segment, best.index);
    }
}
