// Looks up hashes that have been dealt to the table's regions.
#include "find.cuh"
#include "visit.cuh"

struct Arguments {
    Lookup lookup;
    Regions regions;
};

extern "C" __global__ void __launch_bounds__(THREADS, 3)
    look_up_by_regions(const __grid_constant__ Arguments arguments) {
    const Lookup& lookup = arguments.lookup;
    visit<2>(
        arguments.regions, [&](Key hash) { return lookup.find(hash); },
        [&](u32 number, Answer answer) {
            lookup.values[number] = answer.value;
            if (lookup.found) lookup.found[number] = answer.is_present;
        });
}
