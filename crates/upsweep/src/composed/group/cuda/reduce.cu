// One level of the groups' trees.
//
// A *team* of a warp's threads totals one *chunk*: a power of two of a group's rows, counted from
// the group's start. A group of one chunk is then done. The totals of a longer one's chunks are the
// rows of the next level.
//
// No list of the chunks is made. The first of each group has the group's own team. For all others,
// the places are cut into *windows* that each hold as many as a row of the next level stands for. A
// group of n chunks covers the starts of at least n - 1 windows, and a search finds the group of
// each.
#include "../../../primitives/reduction/cuda/reduction.cuh"
#include "sorted.cuh"
#include "status.cuh"

struct Arguments {
    Reduction reduction;
    const Items* items;
    // Null if the items lie in the order of their groups.
    const u32* order;
    const u32* offsets;
    // The chunks' totals from the level below, null for the lowest, and those for the level above.
    const Cells* below;
    Cells* above;
    // In cells.
    u64 width;
    u64 rows;
    u64 windows, tasks, bands;
    Status bad_offsets, bad_order;
    u32 groups, places;
    // A team has 2^lane_bits threads across, and 2^run_bits down.
    u32 lane_bits, run_bits;
    // A row of this level stands for 2^row_bits places, and a window for 2^window_bits.
    u32 row_bits, window_bits;
    u32 chunk_bits, onto_output;
};

__forceinline__ u64 shift_rounding_up(u64 number, u32 bits) {
    return number + (1ull << bits) - 1 >> bits;
}

// Where the totals of a group's chunks start. Twice the windows leave room for a ragged last chunk.
__forceinline__ u64 first_total(u32 start, u32 place_bits) {
    return 2 * shift_rounding_up(start, place_bits);
}

struct Chunk {
    u32 group = 0, start = 0, length = 0, number = 0;
    // Those of the whole group at this level.
    u32 group_rows = 0;
    bool exists = false, is_bad = false;

    __forceinline__ Chunk(const Arguments& arguments, u64 task) {
        if (task >= arguments.tasks) return;
        bool is_window = task < arguments.windows;
        u64 place = task << arguments.window_bits;
        auto ends_before = [&](u32 other) { return arguments.offsets[other + 1] <= place; };
        group = is_window ? partition_point(0u, arguments.groups - 1, ends_before)
                          : task - arguments.windows;
        u32 end = arguments.offsets[group + 1];
        start = arguments.offsets[group];
        is_bad = start > end || end > arguments.places;
        length = is_bad ? 0 : end - start;
        group_rows = shift_rounding_up(length, arguments.row_bits);
        exists = !is_window;
        if (is_window && start <= place && place < end) {
            number = task - shift_rounding_up(start, arguments.window_bits) + !arguments.below;
            exists = group_rows > max(u64(number) << arguments.chunk_bits, 1ull);
        }
    }
};

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    reduce_groups(const __grid_constant__ Arguments arguments) {
    const Reduction& reduction = arguments.reduction;
    u32 lane_bits = arguments.lane_bits, run_bits = arguments.run_bits;
    u64 team = u64(blockIdx.x) * THREADS + threadIdx.x >> lane_bits + run_bits;
    u64 task =
        (team | arguments.bands) >> 32 ? team / arguments.bands : u32(team) / u32(arguments.bands);
    u64 column =
        (team - task * arguments.bands << lane_bits) + (threadIdx.x & (1 << lane_bits) - 1);
    u32 run = threadIdx.x >> lane_bits & (1 << run_bits) - 1;
    Chunk chunk(arguments, task);
    bool has_work = chunk.exists && column < arguments.width, has_bad_order = false;
    u32 first_row = chunk.number << arguments.chunk_bits;
    u32 chunk_rows = has_work ? min(chunk.group_rows - first_row, 1u << arguments.chunk_bits) : 0;
    i64 output_place = chunk.group * arguments.width + column;

    // The totals of the steps so far, as a binary counter.
    Cells padding = reduction.all(reduction.identity), blocks[STEP_BITS] = {}, total = padding;
    for (u32 step = 0;; ++step) {
        u32 first = ((step << run_bits) + run) * RUN, count = chunk_rows - min(first, chunk_rows);
        Cells rows[RUN] = {};
        if (arguments.below) {
            u64 row = first_total(chunk.start, arguments.row_bits) + first_row + first;
#pragma unroll
            for (int i = 0; i < RUN; ++i) {
                if (i < count) rows[i] = arguments.below[(row + i) * arguments.width + column];
            }
        } else {
            u32 place = chunk.start + first_row + first, numbers[RUN];
            Items items[RUN] = {};
#pragma unroll
            for (int i = 0; i < RUN; ++i)
                numbers[i] = arguments.order && i < count ? arguments.order[place + i] : place + i;
#pragma unroll
            for (int i = 0; i < RUN; ++i) {
                has_bad_order |= i < count && numbers[i] >= arguments.rows;
                if (i < count && numbers[i] < arguments.rows)
                    items[i] = arguments.items[numbers[i] * arguments.width + column];
            }
#pragma unroll
            for (int i = 0; i < RUN; ++i)
                rows[i] = reduction.lift(items[i], numbers[i]);
            if (count > 0) reduction.deviate(rows, output_place);
        }
#pragma unroll
        for (int i = 0; i < RUN; ++i) {
            if (i >= count) rows[i] = padding;
        }
        // Every operator commutes, so both threads of a pair get the same bits.
        total = total_of(rows);
        for (u32 level = 0; level < run_bits; ++level)
            total = combine(total, shuffle_xor(total, 1 << lane_bits + level));

        // A warp's teams keep in step. Those that are done add padding, which changes nothing.
        bool is_last = !__any_sync(ALL_LANES, (step + 1 << run_bits) * RUN < chunk_rows);
        u32 joined = is_last ? step : step & ~(step + 1);
#pragma unroll
        for (int level = 0; level < STEP_BITS; ++level) {
            if (joined >> level & 1) total = combine(blocks[level], total);
            if (joined + 1 == 1 << level) blocks[level] = total;
        }
        if (is_last) break;
    }

    if (__any_sync(ALL_LANES, chunk.is_bad) && lane_index() == 0) arguments.bad_offsets.report();
    if (__any_sync(ALL_LANES, has_bad_order) && lane_index() == 0) arguments.bad_order.report();
    if (!has_work || run > 0) return;
    if (chunk.group_rows <= 1u << arguments.chunk_bits) {
        reduction.finish(output_place, total, chunk.length, arguments.onto_output);
    } else {
        u64 row =
            first_total(chunk.start, arguments.row_bits + arguments.chunk_bits) + chunk.number;
        arguments.above[row * arguments.width + column] = total;
    }
}
