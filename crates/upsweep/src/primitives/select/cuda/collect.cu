// For a top-k that no block can hold: lists, in any order, the indices of each segment's items up
// to its k-th.
#include "batch.cuh"
#include "request.cuh"

struct Arguments {
    Input input;
    // For each segment: the index of its k-th item or NO_INDEX, a zero, and room for `k`.
    const u32* last_indices;
    u32* cursors;
    u32* indices;
    u64 k;
};

extern "C" __global__ void __launch_bounds__(THREADS) select_collect(Arguments arguments) {
    using Own = Batch<Keys>;
    u32 segments = arguments.input.segments.count, segment = blockIdx.x % segments;
    Keys keys = arguments.input[segment];
    u32 last_index = arguments.last_indices[segment];
    Entry last = last_index < keys.count ? read_entry(keys, last_index) : Entry::last();
    u32* indices = arguments.indices + segment * arguments.k;
    for (u64 start = u64(blockIdx.x / segments) * Own::BLOCK_ITEMS; start < keys.count;
         start += u64(gridDim.x / segments) * Own::BLOCK_ITEMS) {
        Own batch(keys, start + warp_index() * Own::WARP_ITEMS);
        u32 kept = batch.rows_up_to(last);
        batch.store_few(keys, kept, claim_for_block(kept, arguments.cursors + segment), arguments.k,
                        [&](u32 place, Entry entry) { indices[place] = entry.index; });
    }
}
