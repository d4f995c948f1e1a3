// By regions, a gather fetches its items, and a scatter competes for its places.
//
// The host also defines SCATTERS and ITEM_BYTES.
#include "visit.cuh"

using Item = Unsigned<ITEM_BYTES>;

struct Arguments {
    Regions regions;
    const Item* input;
    Item* output;
    u32* winners;
};

extern "C" __global__ void __launch_bounds__(THREADS)
    permute_visit(const __grid_constant__ Arguments arguments) {
    if constexpr (SCATTERS) {
        visit<4>(
            arguments.regions, [](u32 place) { return place; },
            [&](u32 number, u32 place) {
                if (place != NOWHERE) atomicMax(arguments.winners + place, number + 1);
            });
    } else {
        visit<4>(
            arguments.regions,
            [&](u32 place) { return place == NOWHERE ? Item() : __ldg(arguments.input + place); },
            [&](u32 number, Item item) { arguments.output[number] = item; });
    }
}
