// Joins a run's own prefixes by the blocks of earlier pieces, the nearest first, and last by the
// seed.
//
// The host defines OUTPUT and OP.
#include "elementwise.cuh"
#include "op.cuh"

struct Arguments {
    OUTPUT* prefixes;
    u64 length;
    u64 count;
    u64 blocks[64];
};

extern "C" __global__ void __launch_bounds__(THREADS)
    join_earlier(const __grid_constant__ Arguments arguments) {
    for_each_index(
        arguments.length, [&](u64 index) { return arguments.prefixes[index]; },
        [&](u64 index, OUTPUT prefix) {
#pragma unroll 1
            for (u32 block = 0; block < arguments.count; ++block)
                prefix = OP<OUTPUT>::apply(from_low_bytes<OUTPUT>(arguments.blocks[block]), prefix);
            arguments.prefixes[index] = prefix;
        });
}
