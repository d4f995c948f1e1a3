// A block's tile of some lanes by some steps along the axis, and how it moves to and from memory.
//
// Each thread owns a *run* of RUN steps of one lane. Where neighbouring threads' runs do not lie
// side by side, they load other items of the tile instead, and hand them over in shared memory.
#pragma once
#include "../../reduction/cuda/reduction.cuh"

constexpr int THREAD_BITS = bits_of(THREADS);

// `Access` of `mod.rs`. A packed run is a thread's own, and lies in aligned packs.
enum Access : u32 { OWN_RUN, ACROSS_LANES, ALONG_AXIS, PACKED_RUN };

__forceinline__ bool is_traded(u32 access) {
    return access == ACROSS_LANES || access == ALONG_AXIS;
}

// Loads a whole run of adjacent items.
__forceinline__ void load_packs(const Items* first, Items (&items)[RUN]) {
    constexpr int PER_PACK = 16 / sizeof(Items) < RUN ? 16 / sizeof(Items) : RUN;
    using Word = Unsigned<sizeof(INPUT)>;
#pragma unroll
    for (int start = 0; start < RUN; start += PER_PACK) {
        auto pack = *reinterpret_cast<const Pack<Word, PER_PACK>*>(first + start);
#pragma unroll
        for (int i = 0; i < PER_PACK; ++i)
            items[start + i].words[0] = pack[i];
    }
}

// The items that a thread moves: so many of one lane, evenly spaced.
struct Share {
    u32 lane, first, spacing, count;
};

struct Tile {
    static constexpr int MOST_PADDING = 16;
    static constexpr int STAGE_CELLS = RUN * (THREADS + MOST_PADDING);

    u32 lane_bits;
    // Those that exist.
    u32 lanes, steps;

    __forceinline__ u32 run_bits() const { return THREAD_BITS - lane_bits; }
    __forceinline__ u32 lane() const { return threadIdx.x & (1 << lane_bits) - 1; }
    __forceinline__ u32 run() const { return threadIdx.x >> lane_bits; }

    __forceinline__ Share share(u32 access) const {
        u32 runs = 1 << run_bits();
        Share own = {lane(), run() * RUN, 1, 0};
        if (access == ACROSS_LANES) own = {lane(), run(), runs, 0};
        if (access == ALONG_AXIS)
            own = {threadIdx.x >> run_bits(), threadIdx.x & runs - 1, runs, 0};
        u32 left = own.lane < lanes ? steps - min(own.first, steps) : 0;
        own.count = is_traded(access) ? left + runs - 1 >> run_bits() : left;
        return own;
    }

    // An item's place on the stage. The padding spreads a warp's items over the banks.
    __forceinline__ u32 slot(u32 access, u32 lane, u32 step) const {
        u32 padding = access == ACROSS_LANES ? min(1 << lane_bits, MOST_PADDING) : 1;
        return step % RUN * (THREADS + padding) + (step / RUN << lane_bits) + lane;
    }

    // Trades what the threads hold as `from` for what they would hold as `to`.
    template <class T>
    __forceinline__ void trade(T (&items)[RUN], u32 access, Share from, Share to, T* stage) const {
#pragma unroll
        for (int i = 0; i < RUN; ++i)
            stage[slot(access, from.lane, from.first + i * from.spacing)] = items[i];
        __syncthreads();
#pragma unroll
        for (int i = 0; i < RUN; ++i)
            items[i] = stage[slot(access, to.lane, to.first + i * to.spacing)];
    }
};
