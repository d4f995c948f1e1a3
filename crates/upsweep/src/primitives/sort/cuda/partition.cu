// Splits an array by its keys until every piece is in order or is a leaf.
//
// The plain method is a radix sort from the top: count each piece's keys by a digit, move them into
// the digits' order, and go on with each digit that is still too large. The tricks:
// - The digits follow the keys. Each piece is cut into equal ranges if a sample shows that they
//   will fill evenly, and otherwise at the sample's quantiles, with a digit for each common key.
// - The blocks stay for as many levels as the keys need, so the launch does not depend on the keys.
// - A level reads its pieces twice, to count and to move, so no tile waits for another.
//   `preview.cuh` saves one of those reads, and `kept_digits.cuh` the second search for a digit.
//
// The host defines ROWS, BLOCKS_PER_SM, MOST_STRIPES, SAMPLES and the macros of `arrays.cuh`.
#include "levels.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    partition(const __grid_constant__ Arguments arguments) {
    if (blockIdx.x == 0 && threadIdx.x == 0)
        arguments.leaves->count = arguments.leaves->tickets = 0;
    if (PREVIEWS && arguments.preview) arguments.preview->clear();
    split_levels<true>(arguments);
}
