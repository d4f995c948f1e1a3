// The top few of each short segment, by a group of lanes: a reduction for each. For more than one,
// the segment must fit the lanes' registers, ROWS items to each.
#include "request.cuh"

// `LANE_ITEMS` of `alone.rs`.
constexpr int ROWS = 8;

struct Arguments {
    Request request;
    u64 longest;
    // A group has 2^group_bits lanes.
    u64 group_bits;
};

extern "C" __global__ void __launch_bounds__(THREADS) select_firsts(Arguments arguments) {
    const Input& input = arguments.request.input;
    const Output& output = arguments.request.output;
    u32 k = output.per_segment, group_bits = arguments.group_bits, lanes = 1 << group_bits;
    u32 member = threadIdx.x & lanes - 1, groups = THREADS >> group_bits;
    for (u64 start = u64(blockIdx.x) * groups; start < input.segments.count;
         start += u64(gridDim.x) * groups) {
        u64 segment = start + (threadIdx.x >> group_bits);
        Keys keys = input[segment];
        bool is_own = segment < input.segments.count && keys.count <= arguments.longest;
        Entry entries[ROWS], best = Entry::last();
#pragma unroll
        for (Entry& entry : entries)
            entry = Entry::last();
        for (u32 first = member; is_own && first < keys.count; first += ROWS * lanes) {
            Key items[ROWS];
#pragma unroll
            for (int row = 0; row < ROWS; ++row)
                items[row] = keys.items[min(first + row * lanes, keys.count - 1)];
#pragma unroll
            for (int row = 0; row < ROWS; ++row) {
                u32 index = first + row * lanes;
                if (index < keys.count) entries[row] = keys.entry(items[row], index);
                if (entries[row] < best) best = entries[row];
            }
        }
        if (is_own && member == 0) {
            if (input.segments[segment].is_bad) {
                input.segments.bad_offsets.report();
            } else if (keys.count < k) {
                output.report_short();
            }
        }

        // Each lane keeps a result until all have one, so that they write together.
        u32 found = NO_INDEX;
        for (u32 column = 0;;) {
            for (u32 distance = 1; distance < lanes; distance *= 2) {
                Entry other = shuffle_xor(best, distance);
                if (other < best) best = other;
            }
            u32 turn = column++ & lanes - 1;
            if (member == turn) found = best.index;
            if (is_own && member <= turn && (turn == lanes - 1 || column == k)) {
                output.put(input, keys, segment * k + column - 1 - turn + member, found);
            }
            if (column == k) break;
            Entry taken = best;
            best = Entry::last();
#pragma unroll
            for (Entry entry : entries) {
                if ((taken < entry) & (entry < best)) best = entry;
            }
        }
    }
}
