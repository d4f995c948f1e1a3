// Puts each tile of the dealt items, which a visit has written, in the order of the indices.
//
// The host also defines ITEM_BYTES.
#include "regions.cuh"
#include "rows.cuh"

using Item = Unsigned<ITEM_BYTES>;

constexpr int ROWS = TILE_ITEMS / THREADS;

extern "C" __global__ void __launch_bounds__(THREADS)
    regions_restore(const __grid_constant__ Regions regions) {
    auto& dealt = dynamic_shared<Item[TILE_ITEMS]>();
    regions.for_each_tile([&](u32, u64 first, u32 count) {
        Item* output = static_cast<Item*>(regions.dealt_items) + first;
        Rows<ROWS> rows(count);
        prefetch(regions.slots + first, count);
        rows.pipe([&](int row) { return output[rows.index(row)]; },
                  [&](int row, Item item) { dealt[rows.index(row)] = item; });
        __syncthreads();
        rows.pipe<12>([&](int row) { return regions.slots[first + rows.index(row)]; },
                      [&](int row, u16 slot) { output[rows.index(row)] = dealt[slot]; });
    });
}
