// From where runs end to their pairs. A thread searches for each of its pairs' run, among those
// that reach into its tile. Every block also checks a tile of the ends, which fall if their sum
// has wrapped. A signed type also has a total that is too great without that.
//
// The host defines INDEX_BYTES.
#include "elementwise.cuh"
#include "sorted.cuh"
#include "status.cuh"

using Index = Unsigned<INDEX_BYTES>;

struct Arguments {
    const Index* ends;
    Index* items;
    Index* ranks;
    Index* count;
    Length length;
    u64 output_len;
    u64 most_total;
    Status wraps;
};

extern "C" __global__ void __launch_bounds__(THREADS) expand_runs(Arguments arguments) {
    constexpr u64 TILE_ITEMS = THREADS * ROWS;
    Index runs = arguments.length.get();
    auto start_of = [&](Index run) { return run > 0 ? arguments.ends[run - 1] : 0; };
    auto run_of = [&](u64 pair, Index low, Index high) {
        return partition_point(low, high, [&](Index run) { return arguments.ends[run] <= pair; });
    };
    bool falls = start_of(runs) > arguments.most_total;
    for_each_index(
        runs, [&](u64 run) { return arguments.ends[run] < start_of(run); },
        [&](u64, bool own) { falls |= own; });
    if (blockIdx.x == 0 && threadIdx.x == 0) *arguments.count = start_of(runs);

    __shared__ Index bounds[2];
    u64 pairs = min(u64(start_of(runs)), arguments.output_len);
    if (threadIdx.x < 2 && blockIdx.x * TILE_ITEMS < pairs)
        bounds[threadIdx.x] = run_of((blockIdx.x + threadIdx.x) * TILE_ITEMS, 0, runs);
    if (__syncthreads_or(falls) && threadIdx.x == 0) arguments.wraps.report();

    auto find = [&](u64 pair) { return run_of(pair, bounds[0], bounds[1]); };
    for_each_index(pairs, find, [&](u64 pair, Index run) {
        arguments.items[pair] = run;
        arguments.ranks[pair] = pair - start_of(run);
    });
}
