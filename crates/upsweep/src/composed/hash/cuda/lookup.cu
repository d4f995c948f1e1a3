// Looks up a key in each thread, straight from memory.
#include "find.cuh"

struct Arguments {
    Lookup lookup;
    const Key* keys;
    Length length;
    u64 seed;
};

extern "C" __global__ void __launch_bounds__(THREADS) look_up(Arguments arguments) {
    const Lookup& lookup = arguments.lookup;
    u64 count = arguments.length.get(), stride = u64(gridDim.x) * THREADS;
#pragma unroll 1
    for (u64 first = u64(blockIdx.x) * THREADS; first < count; first += stride) {
        u64 index = first + threadIdx.x;
        Key key = __ldcs(arguments.keys + min(index, count - 1));
        Answer answer = lookup.find(hash_of(key, arguments.seed));
        if (index >= count) return;
        __stcs(lookup.values + index, answer.value);
        if (lookup.found) lookup.found[index] = answer.is_present;
    }
}
