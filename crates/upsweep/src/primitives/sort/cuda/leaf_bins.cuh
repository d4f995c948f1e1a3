// A counting pass over a leaf, with about as many bins as items. It brings evenly spread items next
// to their places, however long the keys are. The whole block calls each function.
//
// The host defines BINS_PER_THREAD.
#pragma once
#include "arrays.cuh"
#include "block.cuh"
#include "claim.cuh"
#include "rows.cuh"
#include "windows.cuh"

constexpr int LEAF_ITEMS = THREADS * WINDOW;
using LeafRows = Rows<WINDOW>;
constexpr int BINS = THREADS * BINS_PER_THREAD;

struct Bins {
    // A thread's part. With an odd number of quads, a warp's accesses do not conflict.
    struct alignas(16) Part {
        u32 words[BINS_PER_THREAD];
    };

    // Each bin's count, and then the place of its next item.
    alignas(16) u32 words[BINS];

    __forceinline__ Part& own() { return reinterpret_cast<Part*>(words)[threadIdx.x]; }

    // Turns counts into places, and returns whether a quarter of the `count` items crowd into few
    // bins. Includes barriers.
    __forceinline__ bool sum(u32 count) {
        // Several windows of items in a thread's part, which comparisons are slow to put in order.
        constexpr u32 CROWD = 64;
        Part part = own();
        u32 total = 0, fullest = 0;
#pragma unroll
        for (u32 in_bin : part.words) {
            total += in_bin;
            fullest = max(fullest, in_bin);
        }
        // Equal keys leave their bin in any order, which only a stable sort minds.
        bool is_crowd = total > CROWD || (STABLE && fullest > WINDOW);
        // The high half sums the crowds.
        u32 sums = is_crowd ? total << 16 | total : total;
        sums += block_exclusive_sum(sums);
        u32 end = sums % (1 << 16);
#pragma unroll
        for (int i = BINS_PER_THREAD - 1; i >= 0; --i)
            part.words[i] = end -= part.words[i];
        own() = part;
        return __syncthreads_or(threadIdx.x == THREADS - 1 && sums >> 16 > count / 4);
    }
};

// Spreads distances up to `span` over the bins, in order.
class Binning {
    u32 right_shift, left_factor, index_factor, scale;

  public:
    __forceinline__ Binning(Word span, u32 count) {
        // Distances are first stretched or cut to 32 bits.
        int bits = bit_length(span | 1);
        right_shift = max(bits - 32, 0);
        left_factor = 1u << max(32 - bits, 0);
        // The room between stretched distances spreads equal keys by their index.
        index_factor = STABLE ? left_factor / count : 0;
        u32 greatest = u32(span >> right_shift) * left_factor + (left_factor - 1);
        scale = (u32(BINS) << 16) / ((greatest >> 16) + 1);
    }

    __forceinline__ u32 bin(Word distance, u32 index) const {
        return __umulhi(stretched(distance, index), scale);
    }

    // How far along its bin an item lies, in units of 2^-32.
    __forceinline__ u32 fraction(Word distance, u32 index) const {
        return stretched(distance, index) * scale;
    }

  private:
    __forceinline__ u32 stretched(Word distance, u32 index) const {
        u32 leading = sizeof(Word) == 8 ? distance >> right_shift : distance;
        return leading * left_factor + index * index_factor;
    }
};

// A second try for crowded items, which are in their own order and have been counted by `binning`.
// Keys that are smooth but uneven, such as floats of several exponents, are even within a bin. So
// the counts tell each item's place nearly, which makes a better bin.
//
// Puts the items in the order of those bins, unless they are still crowded and `may_give_up`.
// Returns whether they are still crowded. It ends with a barrier.
template <class Item>
__forceinline__ bool distribute_by_counts(Item* items, u32 count, Binning binning, bool may_give_up,
                                          Bins& bins) {
    LeafRows rows(count);
    u32 bins_a_place = (BINS << 16) / count, pairs[(WINDOW + 1) / 2] = {};
    auto bin_of = [&](int row) { return pairs[row / 2] >> row % 2 * 16 & 0xffff; };
    // Missing items repeat the last, which spares the code that asks for each.
    auto item_at = [&](int row) { return items[min(rows.index(row), count - 1)]; };
    if (rows.has_any()) {
#pragma unroll
        for (int row = 0; row < WINDOW; ++row) {
            Item item = item_at(row);
            u32 bin = binning.bin(item.distance(), item.index()), start = bins.words[bin];
            u32 in_bin = (bin + 1 < BINS ? bins.words[bin + 1] : count) - start;
            u32 place = start + __umulhi(in_bin, binning.fraction(item.distance(), item.index()));
            pairs[row / 2] |= place * bins_a_place >> 16 << row % 2 * 16;
        }
    }
    __syncthreads();
    bins.own() = {};
    __syncthreads();
    Item own[WINDOW] = {};
    rows.for_each([&](int row) {
        atomicAdd(&bins.words[bin_of(row)], 1);
        own[row] = items[rows.index(row)];
    });
    __syncthreads();
    bool is_crowded = bins.sum(count);
    if (is_crowded && may_give_up) return true;
    rows.template pipe<4>([&](int row) { return atomicAdd(&bins.words[bin_of(row)], 1); },
                          [&](int row, u32 place) { items[place] = own[row]; });
    __syncthreads();
    return is_crowded;
}
