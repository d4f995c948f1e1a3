// Writes 1 for each place where a distinct key starts.
#include "arguments.cuh"

// For sorted rows whose codes have the same highest word.
__forceinline__ bool differs_from_previous(const Table& table, u64 place) {
    u64 rows[2] = {table.order[place - 1], table.order[place]}, images[2];
    for (u32 number = table.column_count; number-- > 0;) {
        table.columns[number].load_images(rows, images);
        if (images[0] != images[1]) return true;
    }
    return false;
}

extern "C" __global__ void __launch_bounds__(THREADS)
    mark_distinct(const __grid_constant__ Arguments arguments) {
    const Table& table = arguments.table;
    bool is_tallied = table.findings->is_tallied, has_lower_words = table.findings->bits > 64;
    for_each_tile(table.findings->places, [&](const u64(&places)[ROWS], u32 count) {
        u32 starts = 0;
#pragma unroll
        for (int i = 0; i < ROWS; ++i) {
            u64 place = places[i];
            starts |=
                (is_tallied ? arguments.tally.counts[place] > 0
                            : place == 0 | table.words[place] != table.words[place - (place > 0)])
                << i;
        }
#pragma unroll 1
        for (u32 i = 0; i < count; ++i) {
            u64 place = places[0] + i * THREADS;
            arguments.ranks[place] =
                starts >> i & 1 || has_lower_words && differs_from_previous(table, place);
        }
    });
}
