// Sends the indices by regions if many would miss the cache otherwise. One block looks at a few
// windows of consecutive indices. It expects a miss where an index names a line that it has not yet
// seen, in a region too seldom named in that window to stay cached.
#include "regions.cuh"

constexpr int WINDOWS = 8;
constexpr int ROWS = 4;
constexpr u32 WINDOW_ITEMS = ROWS * THREADS;
constexpr int SEEN_BITS = 18;
// A miss takes about three times as long as the whole way by regions, but in a hash table, whose
// visit reads more, little longer.
constexpr u32 MOST_MISSES = WINDOWS * WINDOW_ITEMS * (HASHES ? 9 : 4) / 12;

extern "C" __global__ void __launch_bounds__(THREADS)
    regions_choose_way(const __grid_constant__ Regions regions) {
    __shared__ u32 seen[(1 << SEEN_BITS) / 32], visits[WINDOWS][REGIONS], misses;
    u64 count = regions.length.get();
    if (count < regions.least_count) {
        if (threadIdx.x == 0) *regions.counts = {count, 0};
        return;
    }
    u32 places[WINDOWS][ROWS];
    u64 stride = (count - min(count, u64(WINDOW_ITEMS))) / (WINDOWS - 1);
#pragma unroll
    for (int window = 0; window < WINDOWS; ++window) {
#pragma unroll
        for (int row = 0; row < ROWS; ++row) {
            u64 number = window * stride + row * THREADS + threadIdx.x;
            places[window][row] = top_word(regions.place_of(min(number, count - 1)));
        }
    }
    for (u32 i = threadIdx.x; i < sizeof seen / sizeof(u32); i += THREADS)
        seen[i] = 0;
    for (u32 i = threadIdx.x; i < WINDOWS * REGIONS; i += THREADS)
        visits[i / REGIONS][i % REGIONS] = 0;
    if (threadIdx.x == 0) misses = 0;
    __syncthreads();

    // A quarter of the indices is enough to count, and ordered ones queue for a single word.
#pragma unroll
    for (int window = 0; window < WINDOWS; ++window) {
        u32 place = places[window][0];
#pragma unroll
        for (int row = 1; row < ROWS; ++row)
            place = lane_index() % ROWS == row ? places[window][row] : place;
        atomicAdd(&visits[window][regions.region_of(place)], 1);
    }
    __syncthreads();

    u32 own_misses = 0;
#pragma unroll
    for (int window = 0; window < WINDOWS; ++window) {
#pragma unroll
        for (u32 place : places[window]) {
            if (visits[window][regions.region_of(place)] * regions.cached_regions >= THREADS)
                continue;
            u32 line = hash_of(place >> regions.line_shift, 0) >> 32 - SEEN_BITS;
            own_misses += ~atomicOr(&seen[line / 32], 1 << line % 32) >> line % 32 & 1;
        }
    }
    atomicAdd(&misses, own_misses);
    __syncthreads();
    if (threadIdx.x == 0)
        *regions.counts = misses > MOST_MISSES ? Counts{0, count} : Counts{count, 0};
}
