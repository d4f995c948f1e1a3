// A sparse matrix times a vector. Each warp sums the rows in one share of the slots, by a segmented
// scan, so its work is the same whatever their lengths. A block is a tile, and finishes each row
// that ends in it but the first. It leaves that to `join_rows.cu`, unless it JOINS: then it waits
// for the earlier tiles, which takes less than a second launch if they are few.
//
// The host defines RESIDENT_BLOCKS and JOINS.
#include "product.cuh"

// The consecutive slots that a lane takes in each round.
constexpr int RUN = 4;
constexpr int ROUNDS = SHARE_SLOTS / (RUN * LANES);
static_assert(WARPS == TILE_SHARES, "a warp has a share");

template <class T>
struct LaneItems {
    T items[RUN];
};

// The matrix is read once, so it should leave the caches to `x`.
template <class T>
__forceinline__ LaneItems<T> load_once(const T* from) {
    uint4 quads[sizeof(LaneItems<T>) / 16];
#pragma unroll
    for (int i = 0; i < sizeof(LaneItems<T>) / 16; ++i) {
        const uint4* at = reinterpret_cast<const uint4*>(from) + i;
#if HOPPER
        asm("ld.global.nc.L1::no_allocate.L2::cache_hint.v4.u32 {%0, %1, %2, %3}, [%4], %5;"
            : "=r"(quads[i].x), "=r"(quads[i].y), "=r"(quads[i].z), "=r"(quads[i].w)
            : "l"(at), "l"(evict_first_policy()));
#else
        quads[i] = __ldcs(at);
#endif
    }
    LaneItems<T> run;
    memcpy(&run, quads, sizeof run);
    return run;
}

// A warp's progress through its share.
struct RowSums {
    // The sums of the rows that have ended.
    Value* sums;
    u32 count;
    // The sum since then.
    Value open;

    __forceinline__ void add_round(LaneItems<u32> columns, LaneItems<Value> products) {
        u32 rank = count, closing_lanes = 0;
        Value tail = 0;
#pragma unroll
        for (int i = 0; i < RUN; ++i) {
            bool ends = columns.items[i] >= ENDS_ROW;
            u32 lanes = __ballot_sync(ALL_LANES, ends);
            closing_lanes |= lanes;
            rank += __popc(lanes & lanes_below());
            count += __popc(lanes);
            tail = ends ? 0 : tail + products.items[i];
        }

        // A lane's tail reaches back to the nearest lane, itself included, in which a row ends.
        u32 behind = closing_lanes << (LANES - 1 - lane_index());
        u32 reach = min(u32(__clz(behind)), lane_index());
#pragma unroll
        for (int distance = 1; distance < LANES; distance *= 2) {
            Value earlier = shuffle_up(tail, distance);
            if (distance <= reach) tail += earlier;
        }
        if (behind == 0) tail += open;
        Value sum = shuffle_up(tail, 1);
        if (lane_index() == 0) sum = open;
        open = shuffle(tail, LANES - 1);

#pragma unroll
        for (int i = 0; i < RUN; ++i) {
            sum += products.items[i];
            if (columns.items[i] >= ENDS_ROW) {
                sums[rank++] = sum;
                sum = 0;
            }
        }
    }
};

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    multiply(const __grid_constant__ Arguments arguments) {
    __shared__ Value sums[WARPS][SHARE_SLOTS];
    __shared__ Value tails[WARPS];
    __shared__ bool ends_a_row[WARPS];
    __shared__ Margins own_margins;
    Ticket ticket = JOINS ? arguments.signals.draw_ticket() : Ticket{blockIdx.x};
    u32 warp = uniform(warp_index());
    u64 share = u64(ticket.number) * WARPS + warp;
    u32 first_row = arguments.first_rows[share];

    LaneItems<u32> columns[ROUNDS];
    LaneItems<Value> products[ROUNDS];
#pragma unroll
    for (int round = 0; round < ROUNDS; ++round) {
        u64 slot = share * SHARE_SLOTS + (round * LANES + lane_index()) * RUN;
        columns[round] = load_once(arguments.columns + slot);
        products[round] = load_once(arguments.values + slot);
    }
#if JOINS
    FirstRow joined(arguments, ticket.number);
#endif
#pragma unroll
    for (int round = 0; round < ROUNDS; ++round) {
#pragma unroll
        for (int i = 0; i < RUN; ++i) {
            u32 column = columns[round].items[i] & ~ENDS_ROW;
            products[round].items[i] *= column == NO_COLUMN ? 0 : __ldg(arguments.x + column);
        }
    }
    RowSums rows = {sums[warp], 0, 0};
#pragma unroll
    for (int round = 0; round < ROUNDS; ++round)
        rows.add_round(columns[round], products[round]);

    if (lane_index() == 0) {
        tails[warp] = rows.open;
        ends_a_row[warp] = rows.count > 0;
    }
    __syncwarp();
    for (u32 rank = lane_index(); rank < rows.count; rank += LANES) {
        if (rank > 0) arguments.finish_row(first_row + rank, sums[warp][rank]);
    }
    __syncthreads();

    // The share's first row may have begun in earlier shares.
    Value before = 0;
    bool began_in_tile = false, leads = lane_index() == 0;
    for (int earlier = warp - 1; leads && earlier >= 0 && !began_in_tile; --earlier) {
        before += tails[earlier];
        began_in_tile = ends_a_row[earlier];
    }
    Margins& margins = JOINS ? own_margins : arguments.margins[ticket.number];
    if (leads && rows.count > 0) {
        Value sum = before + sums[warp][0];
        began_in_tile ? arguments.finish_row(first_row, sum) : void(margins.head = sum);
    }
    if (leads && warp == WARPS - 1) margins.tail = rows.count > 0 ? rows.open : before + rows.open;
#if JOINS
    __syncthreads();
    if (warp != 0) return;
    auto* slots = reinterpret_cast<Slot<Value>*>(arguments.signals.slot_words);
    if (leads) slots[ticket.number].publish(margins.tail, ticket.tag);
    joined.finish(arguments, margins.head, [&](u32 earlier) {
        Value tail;
        while (!slots[earlier].poll(tail, ticket.tag)) {
        }
        return tail;
    });
#endif
}
