// A block's exact search for the entry of some rank, in any source.
//
// Each step spreads the entries that are still in question over bins, by the range that their
// images really span or, once those tie, their indices. The last few are ranked by comparison.
#pragma once
#include "block.cuh"
#include "entries.cuh"

constexpr u32 FEW = THREADS < 512 ? 32 : 128;
constexpr u32 BINS = THREADS < 512 ? 4 * THREADS : 2048;

// An entry, and the one after it.
struct Neighbours {
    Entry entry;
    Entry next;
};

struct ChosenBin {
    u32 bin;
    u32 before;
    u32 count;
};

__shared__ u32 bin_counts[BINS];
__shared__ ChosenBin chosen_bin;
__shared__ Entry few_entries[FEW];
__shared__ u32 few_count;
__shared__ Neighbours found_neighbours;

template <int UNROLL, class Source, class Visit>
__forceinline__ void for_each_entry(const Source& source, Bracket bracket, Visit visit) {
    using Index = If<UNROLL == 1, u32, u64>;
    for (Index first = threadIdx.x; first < source.count; first += UNROLL * THREADS) {
        typename Source::Item items[UNROLL];
#pragma unroll
        for (int turn = 0; turn < UNROLL; ++turn)
            items[turn] = source.items[min(first + turn * THREADS, Index(source.count - 1))];
#pragma unroll
        for (int turn = 0; turn < UNROLL; ++turn) {
            Index index = first + turn * THREADS;
            Entry entry = source.entry(items[turn], index);
            if (index < source.count && bracket.holds(entry)) visit(entry);
        }
    }
}

// The bin that holds `rank`, once all have been counted.
__forceinline__ ChosenBin choose_bin(u32 rank) {
    constexpr int OWN = BINS / THREADS;
    u32 counts[OWN], total = 0;
#pragma unroll
    for (int i = 0; i < OWN; ++i)
        total += counts[i] = bin_counts[threadIdx.x * OWN + i];
    u32 before = block_exclusive_sum(total);
#pragma unroll
    for (int i = 0; i < OWN; ++i) {
        if (before <= rank && rank - before < counts[i]) {
            chosen_bin = {threadIdx.x * OWN + i, before, counts[i]};
        }
        before += counts[i];
    }
    __syncthreads();
    return chosen_bin;
}

// `next` is `Entry::last()` if it fell into another bin. UNROLL is 1 for shared memory.
template <int UNROLL, class Source>
__forceinline__ Neighbours narrow_down(const Source& source, u32 rank) {
    Bracket live = Bracket::all();
    u32 count = source.count;
    if (threadIdx.x == 0) few_count = 0;
    __syncthreads();
    while (count > FEW) {
        for (u32 bin = threadIdx.x; bin < BINS; bin += THREADS)
            bin_counts[bin] = 0;
        auto images = Extent<Image>::empty();
        auto indices = Extent<u32>::empty();
        for_each_entry<UNROLL>(source, live, [&](Entry entry) {
            images.include(entry.image);
            indices.include(entry.index);
        });
        images = images.over_block();
        Extent<Image> span = images;
        bool by_index = uniform(images.least == images.greatest);
        if (by_index) {
            __syncthreads();
            indices = indices.over_block();
            span = {indices.least, indices.greatest};
        }
        int shift = max(bit_length(span.greatest - span.least) - bits_of(BINS), 0);
        for_each_entry<UNROLL>(source, live, [&](Entry entry) {
            atomicAdd(&bin_counts[(by_index ? entry.index : entry.image) - span.least >> shift], 1);
        });
        __syncthreads();
        ChosenBin chosen = choose_bin(rank);
        Image from = span.least + (Image(chosen.bin) << shift);
        Image to = from + min((Image(1) << shift) - 1, span.greatest - from);
        live = by_index ? Bracket{{from, images.least}, {to, images.least}}
                        : Bracket{{0, from}, {NO_INDEX, to}};
        rank -= chosen.before;
        count = uniform(chosen.count);
    }

    for_each_entry<UNROLL>(source, live,
                           [&](Entry entry) { few_entries[atomicAdd(&few_count, 1)] = entry; });
    __syncthreads();
    if (threadIdx.x < count) {
        Entry own = few_entries[threadIdx.x];
        u32 place = 0;
#pragma unroll 4
        for (u32 other = 0; other < count; ++other)
            place += few_entries[other] < own;
        if (place == rank) found_neighbours.entry = own;
        if (place == rank + 1) found_neighbours.next = own;
    }
    __syncthreads();
    return {found_neighbours.entry, rank + 1 < count ? found_neighbours.next : Entry::last()};
}

// The entry of `rank`, and with `wants_next` the one after, which the source must have. The whole
// block calls it.
template <int UNROLL, class Source>
__forceinline__ Neighbours entries_at(const Source& source, u32 rank, bool wants_next) {
    Neighbours found;
    // A loop, so that there is one copy of the code.
#pragma unroll 1
    for (u32 step = 0; step < 2; ++step) {
        Neighbours more = narrow_down<UNROLL>(source, rank + step);
        found = step == 0 ? more : Neighbours{found.entry, more.entry};
        if (uniform(!wants_next || found.next.index != NO_INDEX)) break;
    }
    return found;
}
