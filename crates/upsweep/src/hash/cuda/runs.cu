// Counts the runs of equal keys in a sorted array, or lists them: each one's key, and as its value
// its number or, if values have 8 bytes, its start and count.
#include "sorted.cuh"

struct Arguments {
    const Key* sorted;
    Key* keys;
    Value* values;
    // Null for a launch that lists.
    u64* run_count;
    u64 count;
    Signals signals;
};

struct Runs {
    u32 count;
    u32 last_start;
};

struct Join {
    using Value = Runs;

    static __forceinline__ Runs apply(Runs earlier, Runs later) {
        return {earlier.count + later.count, max(earlier.last_start, later.last_start)};
    }
};

// Lists the runs that end in a tile, where their counts are known. They pass through shared
// memory, since a thread's are too far from its neighbour's to be stored well.
__forceinline__ void list_runs(const Arguments& arguments, const OwnKeys& keys, Span<Runs> span) {
    __shared__ Key listed_keys[TILE_ITEMS + 1];
    __shared__ Value listed_values[TILE_ITEMS + 1];
    // The numbers of the runs that are open at the tile's ends, counted from 1.
    __shared__ u32 first, last;
    if (threadIdx.x == 0) first = span.before.count;
    if (threadIdx.x == THREADS - 1) last = span.after.count;
    __syncthreads();

    Runs runs = span.before;
    auto list = [&](Key key, u32 end) {
        u64 range = u64(end - runs.last_start) << 32 | runs.last_start;
        listed_keys[runs.count - first] = key;
        listed_values[runs.count - first] = VALUE_BYTES == 8 ? range : runs.count - 1;
    };
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
        u64 index = keys.first + i;
        if (keys.starts_run(i)) {
            list(keys[i - 1], index);
            runs = {runs.count + 1, u32(index)};
        }
        if (index + 1 == arguments.count) list(keys[i], index + 1);
    }
    bool ends_array = __syncthreads_or(keys.first + ITEMS >= arguments.count);
    u32 end = last + ends_array;
    for (u32 run = max(first, 1u) + threadIdx.x; run < end; run += THREADS) {
        arguments.keys[run - 1] = listed_keys[run - first];
        arguments.values[run - 1] = listed_values[run - first];
    }
}

extern "C" __global__ void __launch_bounds__(THREADS) find_runs(Arguments arguments) {
    Ticket ticket = arguments.signals.draw_ticket();
    OwnKeys keys(arguments.sorted, arguments.count, ticket);
    Runs own = {};
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
        if (keys.starts_run(i)) own = {own.count + 1, u32(keys.first + i)};
    }
    bool lists = !arguments.run_count, is_last = ticket.number == gridDim.x - 1;
    Span<Runs> span = span_of_thread<Join>(arguments.signals, ticket, own, lists || is_last);
    if (lists) {
        list_runs(arguments, keys, span);
    } else if (is_last && threadIdx.x == THREADS - 1) {
        *arguments.run_count = span.after.count;
    }
}
