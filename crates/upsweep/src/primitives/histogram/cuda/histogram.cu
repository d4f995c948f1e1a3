// A histogram, added to counts that are zero. A block counts in shared memory if the bins fit: in
// several copies, so that its lanes do not meet in a bank. Otherwise it counts the common ones
// there.
//
// The host defines BIN_BYTES, COUNT_BYTES and IS_SHARED, and for an expression FUSED_BATCH.
#include "expression.cuh"
#include "hot_bins.cuh"
#include "pack.cuh"
#include "status.cuh"

using Bin = Unsigned<BIN_BYTES>;
using Count = Unsigned<COUNT_BYTES>;
constexpr int PACK_BINS = 16 / BIN_BYTES;
using Bins = Pack<Bin, PACK_BINS>;
constexpr int SLOTS = SHARED_BYTES / sizeof(u32);

struct Arguments {
    const Bin* bins;
    Count* counts;
    Length length;
    u64 reachable;
    // A bin has 2^copy_bits slots in shared memory. One more bin takes those out of range, which
    // spares a branch.
    u64 copy_bits;
    Status bad_bin;
#ifdef FUSED
    Expression expression;
#endif
};

__forceinline__ bool are_all_equal(Bins bins) {
    constexpr Bins::Word ONES = Bins::Word(~0ull) / Bin(~0ull);
    Bins::Word differing = 0;
#pragma unroll
    for (Bins::Word word : bins.words)
        differing |= word ^ bins[0] * ONES;
    return differing == 0;
}

// Calls `add(bin, how_often)` for this thread's bins.
template <class Add>
__forceinline__ void for_each_bin(const Arguments& arguments, Add add) {
#ifdef FUSED
    u64 length = arguments.length.get(), first = blockIdx.x * THREADS * FUSED_BATCH + threadIdx.x;
    for (; first < length; first += gridDim.x * THREADS * FUSED_BATCH) {
        Expression::Operands batch[FUSED_BATCH];
#pragma unroll
        for (int turn = 0; turn < FUSED_BATCH; ++turn)
            batch[turn] = arguments.expression.fetch(min(first + turn * THREADS, length - 1));
#pragma unroll
        for (int turn = 0; turn < FUSED_BATCH; ++turn) {
            u64 index = first + turn * THREADS;
            if (index < length) add(arguments.expression.compute_as<Bin>(batch[turn], index), 1);
        }
    }
#else
    constexpr int BATCH = 4;
    u64 length = arguments.length.get(), thread = blockIdx.x * THREADS + threadIdx.x;
    u64 head = min(length, (0 - (u64)arguments.bins) % sizeof(Bins) / BIN_BYTES);
    u64 pack_count = (length - head) / PACK_BINS, tail = head + pack_count * PACK_BINS;
    if (thread < head) add(arguments.bins[thread], 1);
    if (tail + thread < length) add(arguments.bins[tail + thread], 1);
    const Bins* packs = reinterpret_cast<const Bins*>(arguments.bins + head);
    u64 first = blockIdx.x * THREADS * BATCH + threadIdx.x;
    for (; first < pack_count; first += gridDim.x * THREADS * BATCH) {
        Bins batch[BATCH];
#pragma unroll
        for (int turn = 0; turn < BATCH; ++turn)
            batch[turn] = packs[min(first + turn * THREADS, pack_count - 1)];
#pragma unroll
        for (int turn = 0; turn < BATCH; ++turn) {
            if (first + turn * THREADS >= pack_count) continue;
            // Bytes arrive faster than they can be counted one by one, and often in long runs.
            if (IS_SHARED && BIN_BYTES == 1 && are_all_equal(batch[turn])) {
                add(batch[turn][0], PACK_BINS);
                continue;
            }
#pragma unroll
            for (int i = 0; i < PACK_BINS; ++i)
                add(batch[turn][i], 1);
        }
    }
#endif
}

__forceinline__ void count_in_shared(const Arguments& arguments) {
    u32* slots = dynamic_shared<u32[SLOTS]>();
    // Every byte has slots, so none needs a check.
    constexpr bool HOLDS_ALL = BIN_BYTES == 1;
    u32 copy_bits = HOLDS_ALL ? bits_of(LANES) : arguments.copy_bits;
    u32 slot_count = (HOLDS_ALL ? 256 : arguments.reachable + 1) << copy_bits;
    for (u32 slot = threadIdx.x; slot < slot_count; slot += THREADS)
        slots[slot] = 0;
    __syncthreads();

    u32* own_copy = slots + (lane_index() & (1 << copy_bits) - 1);
    using Wide = If<BIN_BYTES == 8, u64, u32>;
    Wide reachable = arguments.reachable;
    for_each_bin(arguments, [&](Wide bin, u32 count) {
        atomicAdd(own_copy + u32(HOLDS_ALL ? bin : min(bin, reachable)) * (1u << copy_bits), count);
    });
    __syncthreads();

    for (u32 bin = threadIdx.x; bin < slot_count >> copy_bits; bin += THREADS) {
        u32 total = 0;
        // Each lane starts at another copy, and so in another bank.
        for (u32 copy = 0; copy < 1 << copy_bits; ++copy)
            total += slots[(bin << copy_bits) + (copy + bin & (1 << copy_bits) - 1)];
        if (total > 0 && bin >= reachable) arguments.bad_bin.report();
        if (total > 0 && bin < reachable) atomicAdd(arguments.counts + bin, Count(total));
    }
}

__forceinline__ void count_in_global(const Arguments& arguments) {
    __shared__ HotBins hot;
    u64 reachable = arguments.reachable;
    hot.choose(arguments.length.get(), reachable, [&](u64 index) -> u64 {
#ifdef FUSED
        return arguments.expression.compute_as<Bin>(arguments.expression.fetch(index), index);
#else
        return arguments.bins[index];
#endif
    });
    bool has_bad = false;
    for_each_bin(arguments, [&](u64 bin, u32) {
        if (bin >= reachable) {
            has_bad = true;
        } else if (!hot.count(bin)) {
            atomicAdd(arguments.counts + bin, Count(1));
        }
    });
    if (__syncthreads_or(has_bad) && threadIdx.x == 0) arguments.bad_bin.report();
    hot.for_each([&](u32, u32 bin, u32 count) { atomicAdd(arguments.counts + bin, Count(count)); });
}

extern "C" __global__ void __launch_bounds__(THREADS) histogram(Arguments arguments) {
#if IS_SHARED
    count_in_shared(arguments);
#else
    count_in_global(arguments);
#endif
}
