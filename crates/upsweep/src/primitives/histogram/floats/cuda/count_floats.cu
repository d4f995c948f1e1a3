// Adds floats to the counts of their bins. If the bins fit, a block has their edges in shared
// memory, and counts there in several copies, so that its lanes do not meet in a bank.
//
// With segments, each block takes a stripe of the array, whatever their lengths. A warp counts a
// short part of one, and the whole block a long part.
//
// The host defines IS_SHARED and SEGMENTED.
#include "arguments.cuh"
#include "sorted.cuh"

constexpr int ROWS = 8;

class Counter {
    const Arguments& arguments;
    const Real* edges;
    u32* slots;
    u32 bins;
    Real first, last, scale;

    __forceinline__ void add_to_count(u64 histogram, u32 bin, u32 more) const {
        if (arguments.count_bytes == 4) {
            atomicAdd(static_cast<u32*>(arguments.counts) + histogram * bins + bin, more);
        } else {
            atomicAdd(static_cast<u64*>(arguments.counts) + histogram * bins + bin, u64(more));
        }
    }

    // Calls `add(bin)` for the items from `start` to `end`, which a TEAM of threads takes ROWS rows
    // at a time, `step` apart.
    template <int TEAM, class Add>
    __forceinline__ void for_each_bin(u64 start, u64 end, u64 step, Add add) const {
        auto take = [&](Real item) {
            if (!(first <= item && item <= last)) return;
            u32 bin = min(u32(fmin(fmax((item - first) * scale, Real(0)), Real(bins))), bins - 1);
            if (!((edges[bin] <= item) & (item < edges[bin + 1])))
                bin = partition_point(1u, bins, [&](u32 edge) { return edges[edge] <= item; }) - 1;
            add(bin);
        };
        for (start += threadIdx.x % TEAM; start + (ROWS - 1) * TEAM < end; start += step) {
            ITEM items[ROWS];
#pragma unroll
            for (int row = 0; row < ROWS; ++row)
                items[row] = arguments.items[start + row * TEAM];
#pragma unroll
            for (int row = 0; row < ROWS; ++row)
                take(items[row]);
        }
        for (; start < end; start += TEAM)
            take(arguments.items[start]);
    }

  public:
    // The whole block calls this.
    __forceinline__ explicit Counter(const Arguments& arguments)
        : arguments(arguments), bins(arguments.bins) {
        Real* shared_edges = dynamic_shared<Real[SHARED_BYTES / sizeof(Real)]>();
        slots = reinterpret_cast<u32*>(shared_edges + (IS_SHARED ? bins + 1 : 0));
        for (u32 number = threadIdx.x; IS_SHARED && number <= bins; number += THREADS)
            shared_edges[number] = arguments.edges[number];
        __syncthreads();
        edges = IS_SHARED ? shared_edges : arguments.edges;
        first = edges[0];
        last = edges[bins];
        scale = bins / (last - first);
    }

    // The whole block calls this, after a barrier.
    __forceinline__ void count_by_block(u64 histogram, u64 start, u64 end, u64 step) const {
        if (!IS_SHARED) {
            return for_each_bin<THREADS>(start, end, step,
                                         [&](u32 bin) { add_to_count(histogram, bin, 1); });
        }
        u32 copy_bits = arguments.copy_bits, copy_mask = (1 << copy_bits) - 1;
        for (u32 slot = threadIdx.x; slot < bins << copy_bits; slot += THREADS)
            slots[slot] = 0;
        __syncthreads();
        for_each_bin<THREADS>(start, end, step, [&](u32 bin) {
            atomicAdd(&slots[(bin << copy_bits) + (lane_index() & copy_mask)], 1);
        });
        __syncthreads();
        for (u32 bin = threadIdx.x; bin < bins; bin += THREADS) {
            u32 total = 0;
            // Each lane starts at another copy, and so in another bank.
            for (u32 copy = 0; copy <= copy_mask; ++copy)
                total += slots[(bin << copy_bits) + (copy + bin & copy_mask)];
            if (total > 0) add_to_count(histogram, bin, total);
        }
    }

    // The whole warp calls this. If there is a copy for each warp, it counts in its own.
    __forceinline__ void count_by_warp(u64 histogram, u64 start, u64 end) const {
        bool has_own = IS_SHARED && 1 << arguments.copy_bits >= WARPS && end - start >= bins / 4;
        u32* own = slots + (has_own ? warp_index() * bins : 0);
        for (u32 bin = lane_index(); has_own && bin < bins; bin += LANES)
            own[bin] = 0;
        __syncwarp();
        for_each_bin<LANES>(start, end, ROWS * LANES, [&](u32 bin) {
            if (has_own) {
                atomicAdd(&own[bin], 1);
            } else {
                add_to_count(histogram, bin, 1);
            }
        });
        __syncwarp();
        for (u32 bin = lane_index(); has_own && bin < bins; bin += LANES) {
            if (own[bin] > 0) add_to_count(histogram, bin, own[bin]);
        }
    }
};

__forceinline__ void count_segments(const Segments& segments, const Counter& counter) {
    constexpr u32 MOST_LONG = 128, LEAST_LONG_ITEMS = 2 * ROWS * THREADS;
    __shared__ u64 long_segments[MOST_LONG];
    __shared__ u32 long_count;
    if (threadIdx.x == 0) long_count = 0;
    __syncthreads();

    u64 stripe = (segments.length + gridDim.x - 1) / gridDim.x, stripe_start = blockIdx.x * stripe;
    u64 long_items = max(stripe / MOST_LONG + 1, u64(LEAST_LONG_ITEMS));
    auto starting_before = [&](u64 index) {
        return partition_point(0ull, segments.count,
                               [&](u64 number) { return segments[number].start < index; });
    };
    auto part_of = [&](u64 number) {
        SegmentRange whole = segments[number];
        u64 start = max(whole.start, stripe_start);
        u64 end = min(whole.start + whole.count, stripe_start + stripe);
        return SegmentRange{start, whole.is_bad ? 0 : max(end, start) - start};
    };
    u64 first = max(starting_before(stripe_start), 1ull) - 1;
    u64 end = starting_before(stripe_start + stripe);
    for (u64 number = first + warp_index(); number < end; number += WARPS) {
        SegmentRange part = part_of(number);
        if (part.count < long_items) {
            if (part.count > 0) counter.count_by_warp(number, part.start, part.start + part.count);
        } else if (lane_index() == 0) {
            // Only bad offsets make more.
            u32 place = atomicAdd(&long_count, 1);
            if (place < MOST_LONG) long_segments[place] = number;
        }
    }
    __syncthreads();
    for (u32 place = 0; place < min(long_count, MOST_LONG); ++place) {
        SegmentRange part = part_of(long_segments[place]);
        counter.count_by_block(long_segments[place], part.start, part.start + part.count,
                               ROWS * THREADS);
        __syncthreads();
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, HOPPER ? 2 : 1)
    count_floats(const __grid_constant__ Arguments arguments) {
    Counter counter(arguments);
    if constexpr (SEGMENTED) {
        count_segments(arguments.segments, counter);
    } else {
        counter.count_by_block(0, u64(blockIdx.x) * THREADS * ROWS, arguments.length.get(),
                               u64(gridDim.x) * THREADS * ROWS);
    }
}
