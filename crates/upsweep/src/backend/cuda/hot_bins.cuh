// A block's own counts of the bins that a sample finds.
//
// Atomic additions to one word of global memory take turns, about a nanosecond each, so a bin with
// a tenth of the items would take ten times as long as all the rest. Such a bin is all but sure to
// be in the sample, and to get a slot here.
#pragma once
#include "core.cuh"

struct HotBins {
    static constexpr int SLOT_BITS = 12, SLOTS = 1 << SLOT_BITS;
    static constexpr u32 FREE = ~0u;

    u32 bins[SLOTS];
    u32 counts[SLOTS];

    // Neighbouring bins, such as the commonest words of a vocabulary, never share one.
    static __forceinline__ u32 slot_of(u32 bin) {
        return (bin + ((bin >> SLOT_BITS) * 0x9e3779b1 >> 32 - SLOT_BITS)) % SLOTS;
    }

    // Gives each slot to the first sampled bin below `bin_count` that asks for it. Each block has
    // another sample, so that no bin is unlucky in all. If the bins are few, all get one. The whole
    // block calls it.
    template <class BinAt>
    __forceinline__ void choose(u64 length, u64 bin_count, BinAt bin_at) {
        for (u32 slot = threadIdx.x; slot < SLOTS; slot += THREADS)
            bins[slot] = bin_count <= SLOTS ? slot : FREE, counts[slot] = 0;
        __syncthreads();
        u32 samples = min(length / gridDim.x / 16, u64(SLOTS / 2));
        for (u32 sample = threadIdx.x; sample < samples; sample += THREADS) {
            u64 fraction = (u64(blockIdx.x) * samples + sample) * 0x9e3779b97f4a7c15;
            u64 bin = bin_at(__umul64hi(fraction, length));
            if (bin < min(bin_count, u64(FREE))) atomicCAS(&bins[slot_of(bin)], FREE, u32(bin));
        }
        __syncthreads();
    }

    // Counts the bin if it has a slot, and says whether it has.
    __forceinline__ bool count(u64 bin) {
        u32 slot = slot_of(bin);
        bool is_hot = bins[slot] == bin && bin != FREE;
        if (is_hot) atomicAdd(&counts[slot], 1);
        return is_hot;
    }

    // Calls `use(slot, bin, count)` for this thread's slots that have counted, after a barrier.
    template <class Use>
    __forceinline__ void for_each(Use use) const {
        for (u32 slot = threadIdx.x; slot < SLOTS; slot += THREADS) {
            if (counts[slot] > 0) use(slot, bins[slot], counts[slot]);
        }
    }
};
