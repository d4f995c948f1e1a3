// Writes the inverse in the rows' order: from the ranks of their codes, or from ranks that have
// been sorted back.
#include "arguments.cuh"

extern "C" __global__ void __launch_bounds__(THREADS)
    invert_distinct(const __grid_constant__ Arguments arguments) {
    const Table& table = arguments.table;
    bool is_tallied = table.findings->is_tallied;
    if (!is_tallied && !arguments.sorts_back) return;
    for_each_tile(table.length.get(), [&](const u64(&rows)[ROWS], u32 count) {
        u32 ranks[ROWS];
#pragma unroll
        for (int i = 0; i < ROWS; ++i)
            ranks[i] = is_tallied ? table.words[rows[i]] : rows[i];
#pragma unroll
        for (u32& rank : ranks)
            rank = arguments.ranks[rank];
#pragma unroll
        for (int i = 0; i < ROWS; ++i) {
            if (i < count) arguments.inverse.set(rows[i], ranks[i] - 1);
        }
    });
}
