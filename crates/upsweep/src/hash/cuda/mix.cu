// Turns keys into their hashes.
#include "rows.cuh"
#include "table.cuh"

struct Arguments {
    const Key* keys;
    Key* hashes;
    u64 count;
    u64 seed;
};

extern "C" __global__ void __launch_bounds__(THREADS) hash_keys(Arguments arguments) {
    constexpr u64 TILE_ITEMS = THREADS * ITEMS;
    u64 start = blockIdx.x * TILE_ITEMS;
    Rows<ITEMS> rows(min(arguments.count - start, TILE_ITEMS));
    Key keys[ITEMS];
    rows.load(arguments.keys + start, keys);
    Key* hashes = arguments.hashes + start;
    rows.for_each([&](int row) { hashes[rows.index(row)] = hash_of(keys[row], arguments.seed); });
}
