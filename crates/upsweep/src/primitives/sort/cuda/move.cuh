// The last step of a level: each tile's items go where the counts say.
#pragma once
#include "block.cuh"
#include "children.cuh"
#include "claim.cuh"
#include "digit_counts.cuh"
#include "fetch.cuh"
#include "kept_digits.cuh"
#include "queue.cuh"
#include "rows.cuh"

constexpr int TILE_ITEMS = THREADS * ROWS;
using TileRows = Rows<ROWS>;

// The stage's items of one digit are a run, and leave together. This tells for each item which run
// it is in, for less than it would cost to find its digit again.
struct StagedRuns {
    // Where each begins on the stage, and after the last of them NONE.
    u16 starts[DIGITS];
    static constexpr u32 NONE = 0xffff;
    // What to add to an index on the stage to get the item's new index in the array.
    u64 displacements[DIGITS];
    // For each row of a warp's items: the run of the first, and a bit for each that begins another.
    struct alignas(8) Row {
        u32 first_run, heads;
    } rows[TILE_ITEMS / LANES];

    // The whole block calls this, between barriers.
    __forceinline__ void index_rows() {
        static_assert(ROWS <= LANES, "a thread indexes one row");
        u32 first = threadIdx.x * LANES;
        if (first >= TILE_ITEMS) return;
        Row row = {};
#pragma unroll
        for (int step = DIGITS / 2; step > 0; step /= 2) {
            if (starts[row.first_run + step] <= first) row.first_run += step;
        }
#pragma unroll 1
        for (u32 run = row.first_run + 1; run < DIGITS && starts[run] < first + LANES; ++run)
            row.heads |= 1 << starts[run] - first;
        rows[threadIdx.x] = row;
    }

    // For the item of this lane in a row.
    __forceinline__ u64 displacement(u32 row_index) const {
        Row row = rows[row_index];
        return displacements[row.first_run + __popc(row.heads << LANES - 1 - lane_index())];
    }
};

// A tile is put in digit order here first, so that it leaves in runs of neighbouring addresses.
struct Stage {
    Value values[HAS_VALUES ? TILE_ITEMS : 1];
    Key keys[TILE_ITEMS];
    // The next free index above for each digit; in a stable sort, for each warp too.
    u32 cursors[STABLE ? WARPS : 1][DIGITS];
    StagedRuns runs;
    DigitStarts digits;
};

// Sets the stage's `digits` and its runs, and returns to each of the first DIGITS threads
// the index at which its digit starts on the stage.
__forceinline__ u32 locate_digits(const Level& level, const Tile& tile, u32 number,
                                  DigitCounts counts, Stage& stage) {
    // One sum serves the segment's items, the tile's runs and, in the low bits, the tile's items.
    constexpr int TILE_BITS = 16, RUN_BITS = DIGIT_BITS + 1;
    static_assert(TILE_ITEMS < StagedRuns::NONE, "a tile's counts must not carry");
    u32 digit = threadIdx.x;
    bool has_run = counts.in_tile > 0;
    u64 starts = block_exclusive_sum((counts.in_segment << RUN_BITS | has_run) << TILE_BITS |
                                     counts.in_tile);
    u64 in_segment = starts >> RUN_BITS + TILE_BITS;
    u32 run = (starts >> TILE_BITS) % (1 << RUN_BITS), on_stage = starts % (1 << TILE_BITS);
    if (digit == DIGITS) stage.digits.starts[digit] = in_segment;
    if (uniform(digit) < DIGITS) {
        Bundle bundle = counts.bundle;
        u64 bundle_end = bundle.last(in_segment + counts.in_segment);
        stage.digits.starts[digit] = bundle.leads() ? in_segment : bundle_end;
        stage.digits.bundle_bits[digit] = bundle.bits;
        u64 segment_start = tile.start - level.offset(number, tile.segment_first_tile);
        u64 start = bundle.leads() ? segment_start + in_segment - on_stage : 0;
        // Digits without a run fill the table from its end.
        if (!has_run) run += DIGITS - 1 - digit;
        stage.runs.starts[run] = has_run ? on_stage : StagedRuns::NONE;
        stage.runs.displacements[run] = bundle.sum(start + counts.in_earlier_tiles);
    }
    return on_stage;
}

__forceinline__ KeptDigits kept_digits(const Level& level, const Tile& tile, u32 number) {
    return {level.arguments, number, tile.cuts().has_bounds()};
}

__forceinline__ PackedDigits<ROWS> own_digits(const Level& level, const Tile& tile, u32 number,
                                              const Word (&keys)[ROWS]) {
    Cuts cuts = tile.cuts();
    TileRows rows(tile.count);
    KeptDigits kept = kept_digits(level, tile, number);
    if (kept.exist()) return kept.load(rows);
    PackedDigits<ROWS> digits;
    if (!rows.has_any()) return digits;
    auto image_at = [&](int row) { return level.arguments.arrays.image(keys[row]); };
    auto set = [&](int row, u32 digit) { digits.set(row, digit); };
    if (cuts.has_bounds()) {
        cuts.bounds.for_each_digit<ROWS>(image_at, set);
    } else {
        cuts.even.for_each_digit<ROWS>(image_at, set);
    }
    return digits;
}

__forceinline__ void stage_in_any_order(const Level& level, const Tile& tile, u32 number,
                                        const Word (&keys)[ROWS], Stage& stage) {
    DigitCounts counts = PREVIEWS && tile.action == Action::SPLIT_PREVIEWED
                             ? claim_counts(level, tile, keys, stage.cursors[0])
                             : look_up_counts(level, tile, number);
    u32 start = locate_digits(level, tile, number, counts, stage);
    if (threadIdx.x < DIGITS) stage.cursors[0][threadIdx.x] = start;
    __syncthreads();
    stage.runs.index_rows();
    claim_in_any_order(stage.cursors[0], TileRows(tile.count),
                       own_digits(level, tile, number, keys),
                       [&](int row, u32 index) { stage.keys[index] = keys[row]; });
}

// Whether values can go to the stage without a register, while the next rows find their places.
constexpr bool FETCHES_VALUES = HOPPER && VALUE_BYTES >= 4 && VALUE_BYTES == VALUE_ALIGNMENT;

__forceinline__ void fetch_value(const Values& values, u32 index, Value& to) {
    if constexpr (FETCHES_VALUES) {
        if (INDICES && !values.stored) {
            to = values[index];
        } else {
            fetch<1>(values.stored + index, 0, &to);
        }
    }
}

__forceinline__ void stage_in_order(const Level& level, const Tile& tile, u32 number,
                                    const Word (&keys)[ROWS], Stage& stage) {
    const Arrays& arrays = level.arguments.arrays;
    if (tile.cuts().has_bounds() && !kept_digits(level, tile, number).exist()) __syncthreads();
    PackedDigits<ROWS> digit_of = own_digits(level, tile, number, keys);

    // Each warp counts its keys, so that its cursors can start behind the earlier warps' keys.
    u32* cursors = stage.cursors[warp_index()];
#pragma unroll
    for (int i = 0; i < DIGITS / LANES; ++i)
        cursors[i * LANES + lane_index()] = 0;
    __syncwarp();
    TileRows rows(tile.count);
    rows.for_each([&](int row) { atomicAdd(&cursors[digit_of(row)], 1); });
    u32 start = locate_digits(level, tile, number, look_up_counts(level, tile, number), stage);
    if (threadIdx.x < DIGITS) {
#pragma unroll 4
        for (auto& warp_cursors : stage.cursors) {
            u32 count = warp_cursors[threadIdx.x];
            warp_cursors[threadIdx.x] = start;
            start += count;
        }
    }
    __syncthreads();

    stage.runs.index_rows();
    u64 position = level.offset(number, tile.segment_first_tile) + rows.index(0);
    Values values = arrays.values_from(tile.place, tile.start + rows.index(0), position);
    u32 indices[ROWS];
    rows.specialize([&](auto has) {
#pragma unroll
        for (int row = 0; row < ROWS; ++row) {
            indices[row] = claim_in_order<DIGIT_BITS>(cursors, digit_of(row));
            if (!has(row)) continue;
            stage.keys[indices[row]] = keys[row];
            if (FETCHES_VALUES) fetch_value(values, row * LANES, stage.values[indices[row]]);
        }
    });
    if constexpr (FETCHES_VALUES) {
        await_fetches();
    } else if constexpr (HAS_VALUES) {
        rows.pipe([&](int row) { return values[row * LANES]; },
                  [&](int row, Value value) { stage.values[indices[row]] = value; });
    }
}

// Writes out BATCH of the stage's items, a row of the block apart.
template <int BATCH>
__forceinline__ void unstage(const Arrays& arrays, bool moves_keys, Place to, const Stage& stage,
                             u32 first) {
    Key keys[BATCH];
    u64 indices[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
        keys[i] = stage.keys[first + i * THREADS];
        indices[i] = stage.runs.displacement(first / LANES + i * WARPS) + first + i * THREADS;
    }
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
        if (moves_keys) arrays.keys[to][indices[i]] = keys[i];
        if (HAS_VALUES) arrays.values[to][indices[i]] = stage.values[first + i * THREADS];
    }
}

__forceinline__ void leave_stage(const Arrays& arrays, const Tile& tile, const Stage& stage) {
    constexpr int BATCH = sizeof(Value) <= 8 ? 4 : 2;
    bool moves_keys = !INDICES || !tile.is_final;
    Place to = destination(tile);
    u32 count = tile.count, first = threadIdx.x;
#pragma unroll 1
    for (; first + (BATCH - 1) * THREADS < count; first += BATCH * THREADS) {
        unstage<BATCH>(arrays, moves_keys, to, stage, first);
    }
#pragma unroll 1
    for (; first < count; first += THREADS)
        unstage<1>(arrays, moves_keys, to, stage, first);
}

__forceinline__ void load_bounds(const Level& level, const Tile& tile) {
    Cuts cuts = tile.cuts();
    if (cuts.has_bounds()) cuts.bounds.load(level.arguments.bounds[tile.segment]);
}

__forceinline__ void split_tile(const Level& level, const Tile& tile, u32 number, Stage& stage) {
    const Arrays& arrays = level.arguments.arrays;
    Word keys[ROWS];
    TileRows(tile.count).load(arrays.keys[tile.place] + tile.start, keys);
    arrays.prefetch_values(tile.place, tile.start, tile.count);
    // A tile that will start soon. On an H200 a quarter of the grid is far enough.
    u32 soon = number + gridDim.x / 4;
    if (soon < level.tile_count && (!HOPPER || threadIdx.x == 0)) {
        const Tile& ahead = level.arguments.tiles[soon];
        if (ahead.action >= Action::SPLIT) {
            prefetch(arrays.keys[ahead.place] + ahead.start, ahead.count);
            KeptDigits(level.arguments, soon, ahead.bound_bits != 0).prefetch();
        }
    }
    if (!kept_digits(level, tile, number).exist() || number == tile.segment_first_tile)
        load_bounds(level, tile);
    if constexpr (STABLE) {
        stage_in_order(level, tile, number, keys, stage);
    } else {
        stage_in_any_order(level, tile, number, keys, stage);
    }
    __syncthreads();
    leave_stage(arrays, tile, stage);
    if (number == tile.segment_first_tile) add_children(level, tile, stage.digits);
}

__forceinline__ void fill_tile(const Level& level, const Tile& tile, u32 number, Stage& stage) {
    const Arrays& arrays = level.arguments.arrays;
    load_bounds(level, tile);
    locate_digits(level, tile, number, look_up_counts(level, tile, number), stage);
    __syncthreads();
    Cuts cuts = tile.cuts();
    u64 offset = level.offset(number, tile.segment_first_tile);
    Key* keys = arrays.keys[OUTPUT] + tile.start;
    for (u32 i = threadIdx.x; i < tile.count;) {
        u32 digit = stage.digits.digit_at(offset + i);
        Key key = arrays.key_of(cuts.has_bounds() ? cuts.bounds.least(digit) : tile.least + digit);
        u32 end = min(stage.digits.starts[digit + 1] - offset, u64(tile.count));
        for (; i < end; i += THREADS)
            keys[i] = key;
    }
}

template <class Source, class T>
__forceinline__ void copy_rows(TileRows rows, Source from, T* to) {
    rows.pipe([&](int row) { return from[row * LANES]; },
              [&](int row, T item) { to[row * LANES] = item; });
}

__forceinline__ void settle_tile(const Level& level, const Tile& tile, u32 number) {
    const Arrays& arrays = level.arguments.arrays;
    if (tile.place == OUTPUT) return;
    TileRows rows(tile.count);
    u64 first = tile.start + rows.index(0);
    if (!STABLE) {
        Key key = arrays.key_of(tile.least);
        rows.for_each([&](int row) { arrays.keys[OUTPUT][first + row * LANES] = key; });
        return;
    }
    u64 position = level.offset(number, tile.segment_first_tile) + rows.index(0);
    if (!INDICES) copy_rows(rows, arrays.keys[tile.place] + first, arrays.keys[OUTPUT] + first);
    if (HAS_VALUES)
        copy_rows(rows, arrays.values_from(tile.place, first, position),
                  arrays.values[OUTPUT] + first);
}

__forceinline__ void move_tiles(const Level& level) {
    const Arguments& arguments = level.arguments;
    Stage& stage = dynamic_shared<Stage>();
    auto queue = work_queue([&](u32 number) { return arguments.tiles[number]; }, level.tile_count,
                            &arguments.counters->tile_tickets);
    for (; queue.has_task(); queue.advance()) {
        const Tile& tile = queue.task();
        bool splits = tile.action == Action::SPLIT || tile.action == Action::SPLIT_PREVIEWED;
        // Bare bytes are always filled in.
        if ((STABLE || sizeof(Key) > 1) && splits) {
            split_tile(level, tile, queue.number(), stage);
        } else if (!STABLE && tile.action == Action::FILL) {
            fill_tile(level, tile, queue.number(), stage);
        } else if (tile.action == Action::SETTLE) {
            settle_tile(level, tile, queue.number());
        } else if (queue.number() == tile.segment_first_tile) {
            add_narrowed(level, tile);
        }
        // Neighbouring tiles share the sectors where their runs meet. Only if they start together
        // do the halves meet in L2; otherwise each costs a read of memory.
        queue.draw();
    }
}
