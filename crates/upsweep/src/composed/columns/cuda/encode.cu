// Writes one word of each row's code, in the order that the sorts by the lower words have left. If
// the codes have no such word, it tells the sort that follows to do nothing.
#include "table.cuh"

struct Arguments {
    Table table;
    u32 word;
    // Codes of fewer bits are tallied, not sorted.
    u32 least_sorted_bits;
};

extern "C" __global__ void __launch_bounds__(THREADS)
    encode_rows(const __grid_constant__ Arguments arguments) {
    const Table& table = arguments.table;
    Findings& findings = *table.findings;
    int bits = 0, low = 64 * arguments.word;
    for (u32 number = 0; number < table.column_count; ++number)
        bits += findings.ranges[number].bits();
    bool is_tallied = bits < arguments.least_sorted_bits;
    u64 length = low == 0 || bits > low ? table.length.get() : 0;
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        findings.sort_length = is_tallied ? 0 : length;
        findings.places = is_tallied ? 1ull << bits : table.length.get();
        findings.sorted_rows = is_tallied ? 0 : table.length.get();
        findings.bits = bits;
        findings.is_tallied = is_tallied;
    }

    for_each_tile(length, [&](const u64(&places)[ROWS], u32 count) {
        u64 rows[ROWS], images[ROWS];
        Word words[ROWS] = {};
#pragma unroll
        for (int i = 0; i < ROWS; ++i)
            rows[i] = low == 0 ? places[i] : table.order[places[i]];
        // Where a column's bits start and end, counted from this word's lowest.
        int end = (bits > 64 ? (bits + 63) / 64 * 64 : bits) - low;
        for (u32 number = 0; number < table.column_count && end > 0; ++number) {
            Range range = findings.ranges[number];
            int start = end - range.bits();
            if (start < min(end, 64)) {
                table.columns[number].load_images(rows, images);
#pragma unroll
                for (int i = 0; i < ROWS; ++i)
                    words[i] |= images[i] - range.least() >> max(-start, 0) << max(start, 0);
            }
            end = start;
        }
#pragma unroll
        for (int i = 0; i < ROWS; ++i) {
            if (i >= count) break;
            table.words[places[i]] = words[i];
            if (low == 0 && table.order && !is_tallied) table.order[places[i]] = places[i];
        }
    });
}
