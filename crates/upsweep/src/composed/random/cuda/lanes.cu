// An XORWOW or MRG32k3a fill. The output is cut into rows that take one item from every lane,
// starting at the cursor's, so a lane is a column. 4096 columns would leave most of a GPU idle, so
// each is cut into pieces, and a thread jumps to the start of its own. A block holds all pieces of
// its columns, so one barrier is enough to let the last piece replace the state.
//
// The host defines PIECES.
#include "fill.cuh"
#include "recurrences.cuh"

constexpr int COLUMNS = THREADS / PIECES;
constexpr bool KEEPS_SPARE = METHOD == Method::RoundedNormal;
constexpr int UNROLL = IS_SHORT ? RECURRENCE::ORDER : 1;

struct Arguments {
    FillArguments fill;
    u64 piece_draws;
    // Whether a piece takes each step to its start, and has no jump.
    u64 walks;
    Jump jumps[32];
};

struct alignas(DRAW_VALUES * sizeof(Value)) Draw {
    Value values[DRAW_VALUES];
};

__forceinline__ void take_words(RECURRENCE& state, u32 (&words)[DRAW_WORDS]) {
#pragma unroll
    for (u32& word : words)
        word = state.step();
}

// Gives `draws` items of a column, from `item` on. `dropped` values of item 0 precede the array.
__forceinline__ void give_items(const FillArguments& fill, const Sampler& sampler,
                                RECURRENCE& state, u64 item, u32 draws, u32 dropped) {
    auto next = [&] {
        u32 words[DRAW_WORDS];
        take_words(state, words);
        Draw draw;
        sampler.draw(words, item, draw.values);
        return draw;
    };
    // Pairs are stored by halves unless they are aligned, and the array holds both.
    bool cut_short = (item + u64(draws - 1) * LANE_COUNT + 1) * DRAW_VALUES > fill.len;
    u32 whole = !dropped && u64(fill.output) % sizeof(Draw) == 0 ? draws - cut_short : 0;
#pragma unroll UNROLL
    for (u32 i = 0; i < whole; ++i, item += LANE_COUNT) {
        reinterpret_cast<Draw*>(fill.output)[item] = next();
    }
    if constexpr (DRAW_VALUES == 2) {
#pragma unroll 1
        for (u32 i = whole; i < draws; ++i, item += LANE_COUNT) {
            Draw draw = next();
            u64 first = 2 * item - dropped, second = first + 1;
            if (first < fill.len) fill.output[first] = draw.values[0];
            if (second < fill.len) fill.output[second] = draw.values[1];
        }
    }
}

// The same for rounded normals, where a draw gives two rows, or one and a spare.
__forceinline__ void give_rounded(const FillArguments& fill, const Sampler& sampler, Lane& lane,
                                  u64 item, u32 draws) {
    for (u32 i = 0; i < draws; ++i, item += 2 * LANE_COUNT) {
        u32 words[DRAW_WORDS];
        take_words(lane.state, words);
        f32 normals[2];
        standard_normals(words, normals);
        fill.output[item] = sampler.from_normal(normals[0]);
        if (item + LANE_COUNT < fill.len) {
            fill.output[item + LANE_COUNT] = sampler.from_normal(normals[1]);
        } else {
            lane.spare = __float_as_uint(normals[1]);
        }
    }
}

extern "C" __global__ void __launch_bounds__(THREADS)
    lanes(const __grid_constant__ Arguments arguments) {
    const FillArguments& fill = arguments.fill;
    Header header = fill.shared->header;
    u32 column = blockIdx.x * COLUMNS + threadIdx.x % COLUMNS, piece = threadIdx.x / COLUMNS;
    u32 lane_number = (u32(header.cursor) + column) % LANE_COUNT;
    Lane lane = Lane::load(fill.lanes, lane_number);
    u32 dropped = DRAW_VALUES == 2 && !KEEPS_SPARE && header.owed == Owed::HalfAPair;
    u32 extra_item = dropped && fill.len % 2 == 0;
    u64 items = fill.items + extra_item;
    fill.finish_reading({header.seed, header.position + extra_item, header.cursor + extra_item});
    if (column >= items) return;

    Sampler sampler(fill, header);
    u64 item = column, draws = (items - column - 1) / LANE_COUNT + 1;
    if constexpr (KEEPS_SPARE) {
        if (lane.spare != NO_SPARE) {
            if (piece == 0) fill.output[item] = sampler.from_normal(__uint_as_float(lane.spare));
            lane.spare = NO_SPARE;
            item += LANE_COUNT;
            --draws;
        }
        draws = (draws + 1) / 2;
    }

    u64 first = piece * arguments.piece_draws;
    if (piece > 0) {
        if (first >= draws) return;
        if (arguments.walks) {
#pragma unroll 10
            for (u32 step = 0; step < u32(first) * DRAW_WORDS; ++step)
                lane.state.step();
        } else {
            lane.state.jump(arguments.jumps[piece]);
        }
    }
    u32 count = min(draws - first, arguments.piece_draws);
    if constexpr (KEEPS_SPARE) {
        give_rounded(fill, sampler, lane, item + 2 * first * LANE_COUNT, count);
    } else {
        give_items(fill, sampler, lane.state, item + first * LANE_COUNT, count, dropped);
    }
    if (first + count == draws) lane.store(fill.lanes, lane_number);
}
