// Looks each item up among the keys of a table of one column: in their tally, or their sorted
// codes.
#include "arguments.cuh"

struct ContainsArguments {
    Table table;
    Column items;
    const u32* counts;
    u8* flags;
    Length length;
};

extern "C" __global__ void __launch_bounds__(THREADS)
    contains(const __grid_constant__ ContainsArguments arguments) {
    const Table& table = arguments.table;
    Range range = table.findings->ranges[0];
    u32 keys = table.length.get();
    bool is_tallied = table.findings->is_tallied;
    for_each_tile(arguments.length.get(), [&](const u64(&indices)[ROWS], u32 count) {
        u64 images[ROWS];
        arguments.items.load_images(indices, images);
        // A thread's searches go on side by side, so that their loads overlap.
        u32 places[ROWS] = {};
        for (u32 left = is_tallied ? 0 : keys; left > 1; left -= left / 2) {
#pragma unroll
            for (int i = 0; i < ROWS; ++i) {
                if (table.words[places[i] + left / 2] <= images[i] - range.least())
                    places[i] += left / 2;
            }
        }
        bool found[ROWS];
#pragma unroll
        for (int i = 0; i < ROWS; ++i) {
            u64 code = images[i] - range.least();
            found[i] = images[i] >= range.least() && images[i] <= range.greatest &&
                       (is_tallied ? arguments.counts[code] > 0 : table.words[places[i]] == code);
        }
#pragma unroll
        for (int i = 0; i < ROWS; ++i) {
            if (i < count) arguments.flags[indices[i]] = found[i];
        }
    });
}
