// A thread for each edge: checks it, brings it to the type of the comparisons, and clears its
// count.
#include "arguments.cuh"

__forceinline__ f64 exact_edge(const Arguments& arguments, u32 number) {
    if (arguments.given_bytes == 0) return arguments.even.edge(number, arguments.bins);
    if (arguments.given_bytes == 8) return static_cast<const f64*>(arguments.given_edges)[number];
    return Real(static_cast<const ITEM*>(arguments.given_edges)[number]);
}

extern "C" __global__ void __launch_bounds__(THREADS) histogram_edges(Arguments arguments) {
    u32 number = blockIdx.x * THREADS + threadIdx.x;
    if (number > arguments.bins) return;
    bool is_last = number == arguments.bins;
    f64 edge = exact_edge(arguments, number);
    // Rounding towards the inside of each bin changes no comparison with an item.
    f32 narrow = is_last ? __double2float_rd(edge) : __double2float_ru(edge);
    arguments.edges[number] = sizeof(Real) == 8 ? edge : narrow;
    if (is_last) return;
    if (arguments.given_bytes != 0 && !(edge <= exact_edge(arguments, number + 1))) {
        arguments.bad_edges.report();
    }
    if (arguments.count_bytes == 4) static_cast<u32*>(arguments.counts)[number] = 0;
    if (arguments.count_bytes == 8) static_cast<u64*>(arguments.counts)[number] = 0;
}
