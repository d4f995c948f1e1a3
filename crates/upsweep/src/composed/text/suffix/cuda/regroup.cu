// Ends a round, once each group is sorted: runs of equal keys become the next round's groups, and a
// suffix that is alone goes to the output.
//
// The host defines ROWS, IS_FIRST and OUTPUT_BYTES.
#include "lookback.cuh"
#include "round.cuh"

using Key = If<IS_FIRST, u64, u32>;
using Output = Unsigned<OUTPUT_BYTES>;

struct Arguments {
    Round round;
    Tied next;
    // Where each of the next groups starts among their suffixes, and last their count.
    u32* next_offsets;
    // The suffix array, or with items of one byte the BWT.
    Output* output;
    // Each whole text's rank among its own suffixes.
    u32* indices;
    Signals signals;
};

struct Tally {
    u32 tied;
    u32 groups;
    // Twice the index of the last run's first suffix, plus 1 if that started a group before.
    u32 head;
};

struct Join {
    using Value = Tally;

    static __forceinline__ Tally apply(Tally earlier, Tally later) {
        return {earlier.tied + later.tied, earlier.groups + later.groups,
                max(earlier.head, later.head)};
    }
};

// A warp's suffixes, a row of lanes at a time.
struct WarpSuffixes {
    u32 first;
    u32 suffixes[ROWS];
    u32 slots[ROWS];
    // For each row, the lanes that start a run, and those that stay tied.
    u32 heads[ROWS + 1];
    u32 tied[ROWS];

    __forceinline__ u32 index(int row) const { return first + row * LANES + lane_index(); }

    __forceinline__ u32 as_head(int row) const {
        return 2 * index(row) + slots[row] / STARTS_GROUP;
    }

    __forceinline__ WarpSuffixes(const Round& round, u32 first) : first(first) {
        const Key* keys = static_cast<const Key*>(round.keys);
        // Each place past the end is a run of its own.
        bool is_head[ROWS + 1];
#pragma unroll
        for (int row = 0; row <= ROWS; ++row) {
            u32 i = index(row);
            bool exists = i < round.count && (row < ROWS || lane_index() == 0);
            u32 slot = exists ? round.tied.slots[i] : STARTS_GROUP;
            is_head[row] = slot >= STARTS_GROUP | (exists && keys[i] != keys[max(i, 1u) - 1]);
            if (row < ROWS) {
                slots[row] = slot;
                suffixes[row] = exists ? round.tied.suffixes[i] : 0;
            }
        }
#pragma unroll
        for (int row = 0; row <= ROWS; ++row)
            heads[row] = __ballot_sync(ALL_LANES, is_head[row]);
#pragma unroll
        for (int row = 0; row < ROWS; ++row) {
            u32 alone = heads[row] & __funnelshift_r(heads[row], heads[row + 1], 1);
            tied[row] = round.is_last ? 0 : ~alone;
        }
    }

    __forceinline__ Tally total() const {
        Tally total = {};
#pragma unroll
        for (int row = 0; row < ROWS; ++row) {
            total.tied += __popc(tied[row]);
            total.groups += __popc(tied[row] & heads[row]);
            if (heads[row] >> lane_index() & 1) total.head = as_head(row);
        }
        total.head = warp_max(total.head);
        return total;
    }

    __forceinline__ bool retires(const Round& round, int row) const {
        return index(row) < round.count && !(tied[row] >> lane_index() & 1);
    }
};

// Writes the output of the suffixes that have found their slots. That needs no other tile.
__forceinline__ void retire(const Arguments& arguments, const WarpSuffixes& own) {
    const Round& round = arguments.round;
    u32 items[ROWS];
#pragma unroll
    for (int row = 0; row < ROWS; ++row) {
        items[row] = own.suffixes[row];
        if (OUTPUT_BYTES > 1 || !own.retires(round, row)) continue;
        u32 text = round.texts.text_at(items[row]);
        u32 wrap = items[row] == text * round.texts.pitch ? round.texts.length(text) : 0;
        items[row] = __ldg(round.bytes + (items[row] + wrap - 1));
    }
#pragma unroll
    for (int row = 0; row < ROWS; ++row) {
        if (own.retires(round, row)) arguments.output[own.slots[row] % STARTS_GROUP] = items[row];
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, 1024 / THREADS)
    suffix_regroup(const __grid_constant__ Arguments arguments) {
    const Round& round = arguments.round;
    Ticket ticket = arguments.signals.draw_ticket();
    u32 warp = uniform(warp_index());
    WarpSuffixes own(round, (ticket.number * WARPS + warp) * ROWS * LANES);
    Tally tally =
        span_of_warp(Join(), arguments.signals, ticket, warp, own.total(), {}, true).before;
    retire(arguments, own);

    u32 largest_group = 0;
#pragma unroll
    for (int row = 0; row < ROWS; ++row) {
        u32 heads = own.heads[row], tied = own.tied[row], lane = lane_index();
        u32 heads_so_far = heads & (lanes_below() << 1 | 1);
        u32 head = __shfl_sync(ALL_LANES, own.as_head(row), bit_length(heads_so_far) - 1);
        if (heads_so_far == 0) head = tally.head;

        u32 suffix = own.suffixes[row], slot = own.slots[row] % STARTS_GROUP;
        if (own.index(row) < round.count) {
            u32 earlier = own.index(row) - head / 2, rank = slot - earlier;
            u32 text = round.texts.text_at(suffix);
            largest_group = max(largest_group, earlier + 1);
            // A group's first run keeps its rank, which saves a scattered write.
            bool is_new = IS_FIRST || head % 2 == 0;
            if (round.regions > 0) {
                // The warp before may yet read the top bit, so that stays.
                round.tied.slots[own.index(row)] =
                    own.slots[row] & STARTS_GROUP | (is_new ? rank : SAME_RANK);
            } else if (is_new) {
                round.ranks[suffix] = rank;
            }
            if (suffix == text * round.texts.pitch) arguments.indices[text] = rank - suffix;
        }
        if (tied >> lane & 1) {
            u32 place = tally.tied + __popc(tied & lanes_below()), is_head = heads >> lane & 1;
            arguments.next.suffixes[place] = suffix;
            arguments.next.slots[place] = slot + is_head * STARTS_GROUP;
            if (is_head)
                arguments.next_offsets[tally.groups + __popc(tied & heads & lanes_below())] = place;
        }
        tally = {tally.tied + __popc(tied), tally.groups + __popc(tied & heads),
                 shuffle(head, LANES - 1)};
    }
    Counts& counts = *round.next_counts;
    largest_group = warp_max(largest_group);
    if (lane_index() == 0) atomicMax(&counts.largest_group, largest_group);
    if (ticket.number == gridDim.x - 1 && threadIdx.x == THREADS - 1) {
        arguments.next_offsets[tally.groups] = counts.suffixes = tally.tied;
        counts.groups = tally.groups;
    }
}
