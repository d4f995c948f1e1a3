// Writes what is known of each distinct key, once they are numbered, and perhaps scatters the
// inverse.
#include "arguments.cuh"
#include "sorted.cuh"

__forceinline__ void describe(const Arguments& arguments, u32 number, u64 code, u32 first,
                              u32 count) {
    arguments.firsts.set(number, first);
    arguments.counts.set(number, count);
    if (number >= arguments.keys.length) return;
    // Without the firsts, the keys are integers, which their codes give back.
    const Column& column = arguments.table.columns[0];
    u64 key = code + arguments.table.findings->ranges[0].least() ^ column.map.flip;
    if (arguments.tally.inverted_firsts) column.with_keys([&](auto* keys) { key = keys[first]; });
    arguments.keys.set(number, key);
}

__forceinline__ void from_tally(const Arguments& arguments, u64 codes) {
    Tally tally = arguments.tally;
    for (u32 code = blockIdx.x * THREADS + threadIdx.x; code < codes; code += gridDim.x * THREADS) {
        u32 count = tally.counts[code],
            first = tally.inverted_firsts ? ~tally.inverted_firsts[code] : 0;
        if (count > 0) describe(arguments, arguments.ranks[code] - 1, code, first, count);
    }
}

// The length of the run that starts at `place`, by steps that double, so that a short one is quick.
__forceinline__ u32 run_length(const u32* ranks, u64 place, u64 length) {
    u32 rank = ranks[place];
    u64 step = 1;
    while (place + step < length && ranks[place + step] == rank)
        step *= 2;
    auto is_inside = [&](u64 other) { return ranks[other] == rank; };
    return partition_point(place + step / 2 + 1, min(place + step, length), is_inside) - place;
}

__forceinline__ void from_sort(const Arguments& arguments, u64 length) {
    const Table& table = arguments.table;
    for (u64 place = blockIdx.x * THREADS + threadIdx.x; place < length;
         place += gridDim.x * THREADS) {
        u32 rank = arguments.ranks[place], before = place > 0 ? arguments.ranks[place - 1] : 0;
        u32 row = table.order ? table.order[place] : 0;
        if (!arguments.sorts_back) arguments.inverse.set(row, rank - 1);
        if (rank == before) continue;
        u32 count =
            before < arguments.counts.length ? run_length(arguments.ranks, place, length) : 0;
        describe(arguments, before, table.words[place], row, count);
    }
}

extern "C" __global__ void __launch_bounds__(THREADS)
    describe_distinct(const __grid_constant__ Arguments arguments) {
    u64 places = arguments.table.findings->places;
    if (blockIdx.x == 0 && threadIdx.x == 0)
        arguments.count.set(0, places > 0 ? arguments.ranks[places - 1] : 0);
    if (arguments.table.findings->is_tallied) {
        from_tally(arguments, places);
    } else {
        from_sort(arguments, places);
    }
}
