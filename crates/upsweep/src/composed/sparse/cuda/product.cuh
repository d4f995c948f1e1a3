// What the two kernels of a product share.
#pragma once
#include "signals.cuh"
#include "slots.cuh"
#include "warp.cuh"

// The parts of a tile's sum that belong to rows which other tiles may have a part of.
struct Margins {
    // Up to the first end of a row, if there is one.
    Value head;
    // After the last end of a row, or else everything.
    Value tail;
};

struct Arguments {
    const u32* columns;
    const Value* values;
    const u32* first_rows;
    const Value* x;
    Value* y;
    Margins* margins;
    u64 tiles;
    u64 alpha_bits;
    u64 beta_bits;
    Signals signals;

    __forceinline__ void finish_row(u32 row, Value sum) const {
        Value scaled = from_low_bytes<Value>(alpha_bits) * sum;
        Value beta = from_low_bytes<Value>(beta_bits);
        y[row] = beta == 0 ? scaled : scaled + beta * y[row];
    }
};

// The first row that ends in a tile, which may have begun in earlier ones. The whole warp calls
// each function.
struct FirstRow {
    u32 tile, row;
    // The first tile whose tail is part of it.
    u32 first_tile;
    bool exists;

    __forceinline__ FirstRow(const Arguments& arguments, u32 tile) : tile(tile) {
        auto row_at = [&](u64 tile) { return arguments.first_rows[tile * TILE_SHARES]; };
        row = row_at(tile);
        exists = row_at(tile + 1) != row;
        // Most rows are short, so the search for the first tile that starts in this one gallops
        // back.
        u32 first = tile, step = 1;
        for (; exists && step <= first && row_at(first - step) == row; step *= 2)
            first -= step;
        for (step /= 2; step > 0; step /= 2) {
            if (step <= first && row_at(first - step) == row) first -= step;
        }
        first_tile = max(first, 1u) - 1;
    }

    // Adds the earlier tiles' tails to its `head`, in an order that depends on the matrix alone.
    template <class TailOf>
    __forceinline__ void finish(const Arguments& arguments, const Value& head,
                                TailOf tail_of) const {
        if (!exists) return;
        Value sum = 0;
#pragma unroll 8
        for (u32 earlier = first_tile + lane_index(); earlier < tile; earlier += LANES)
            sum += tail_of(earlier);
        sum = warp_sum(sum);
        if (lane_index() == 0) arguments.finish_row(row, sum + head);
    }
};
