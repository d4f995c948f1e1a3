// Makes the keys of a sort from indices, and perhaps numbers them. A bad index gets the key after
// the last group, where `find_offsets.cu` notices it.
//
// The host defines INDEX_BYTES.
#include "elementwise.cuh"

struct Arguments {
    const Unsigned<INDEX_BYTES>* indices;
    u32* keys;
    // Null unless the items' places are what is sorted.
    u32* order;
    Length length;
    u64 reachable;
    u64 groups;
};

extern "C" __global__ void __launch_bounds__(THREADS) narrow_indices(Arguments arguments) {
    auto fetch = [&](u64 place) { return arguments.indices[place]; };
    for_each_index(arguments.length.get(), fetch, [&](u64 place, u64 index) {
        arguments.keys[place] = index < arguments.reachable ? index : arguments.groups;
        if (arguments.order) arguments.order[place] = place;
    });
}
