// Clears the counts and checks the offsets. A thread for each edge checks that too, and brings it
// to the type of the comparisons.
#include "arguments.cuh"

__forceinline__ f64 exact_edge(const Arguments& arguments, u32 number) {
    if (arguments.given_bytes == 0) return arguments.even.edge(number, arguments.bins);
    if (arguments.given_bytes == 8) return static_cast<const f64*>(arguments.given_edges)[number];
    return Real(static_cast<const ITEM*>(arguments.given_edges)[number]);
}

extern "C" __global__ void __launch_bounds__(THREADS) histogram_edges(Arguments arguments) {
    u32 number = blockIdx.x * THREADS + threadIdx.x, threads = gridDim.x * THREADS;
    u64 words = arguments.histograms * arguments.bins * (arguments.count_bytes / sizeof(u32));
    for (u64 word = number; word < words; word += threads)
        static_cast<u32*>(arguments.counts)[word] = 0;
    for (u64 segment = number; segment < arguments.segments.count; segment += threads) {
        if (arguments.segments[segment].is_bad) arguments.segments.bad_offsets.report();
    }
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
}
