// A block's selection in one read: a sample brackets the rank, the entries within the bracket go
// to a list in shared memory, and that is searched. If the sample misled, the source is searched.
// The whole block calls each function.
//
// The host defines CAPACITY, the entries of the list: a power of two.
#pragma once
#include "batch.cuh"
#include "narrowing.cuh"
#include "sampling.cuh"

// The reads that are under way when a search has to go through global memory.
constexpr int SEARCH_UNROLL = 4;

// How many items are on their way to L2.
template <class Source>
constexpr u32 PREFETCHED = Batch<Source>::BLOCK_ITEMS;

struct Tally {
    u32 kept;
    u32 below;
    u32 nans;
};

__shared__ Tally shared_tally;

__forceinline__ Entry* shortlist() {
    return dynamic_shared<Entry[CAPACITY]>();
}

__noinline__ Neighbours shortlisted_at(u32 count, u32 rank, bool wants_next) {
    return entries_at<1>(Listed{shortlist(), count}, rank, wants_next);
}

// Its first barrier lets the list be overwritten.
__forceinline__ void start_tally() {
    __syncthreads();
    if (threadIdx.x == 0) shared_tally = {};
    __syncthreads();
}

__forceinline__ Tally end_tally(u32 below, u32 nans) {
    below = warp_sum(below);
    nans = warp_sum(nans);
    if (lane_index() == 0 && below > 0) atomicAdd(&shared_tally.below, below);
    if (lane_index() == 0 && nans > 0) atomicAdd(&shared_tally.nans, nans);
    __syncthreads();
    return {uniform(shared_tally.kept), uniform(shared_tally.below), uniform(shared_tally.nans)};
}

// Lists a sample, and gives its NaNs: the images past `last_number`.
template <class Source>
__forceinline__ u32 list_sample(const Source& source, Sample sample, Image last_number) {
    constexpr int ROWS = 4;
    start_tally();
    u32 nans = 0;
    for (u32 first = threadIdx.x; first < sample.size; first += ROWS * THREADS) {
        typename Source::Item items[ROWS] = {};
        u32 indices[ROWS] = {};
#pragma unroll
        for (int row = 0; row < ROWS; ++row) {
            if (first + row * THREADS >= sample.size) continue;
            indices[row] = sample.index(first + row * THREADS);
            items[row] = source.items[indices[row]];
        }
#pragma unroll
        for (int row = 0; row < ROWS; ++row) {
            if (first + row * THREADS >= sample.size) continue;
            Entry entry = source.entry(items[row], indices[row]);
            shortlist()[first + row * THREADS] = entry;
            nans += entry.image > last_number;
        }
    }
    return end_tally(0, nans).nans;
}

template <class Source>
__forceinline__ void prefetch_part(const Source& source, u64 first, u32 count) {
    if (first < source.count) prefetch(source.items + first, min(count, u32(source.count - first)));
}

// Keys around a rank are read again more often, so their batches must fit the L1 cache.
template <bool FROM_FIRST, class Source>
using BlockBatch = Batch<Source, FROM_FIRST || !Source::IS_IN_ORDER ? 32 : 16>;

// Lists the entries within `bracket`, as far as they fit. FROM_FIRST says that none lie below it,
// and that NaNs need no count.
template <bool FROM_FIRST, class Source>
__forceinline__ Tally list_bracket(const Source& source, Bracket bracket, Image last_number) {
    using Own = BlockBatch<FROM_FIRST, Source>;
    start_tally();
    u32 below = 0, nans = 0;
    for (u64 start = 0; start < source.count; start += Own::BLOCK_ITEMS) {
        prefetch_part(source, start + PREFETCHED<Source>, Own::BLOCK_ITEMS);
        Own batch(source, start + warp_index() * Own::WARP_ITEMS);
        u32 kept = batch.rows_up_to(bracket.high);
        if (!FROM_FIRST) {
            u32 early = batch.rows_before(bracket.low);
            kept &= ~early;
            below += __popc(early);
            nans += batch.count_above(last_number);
        }
        u32 place = claim_for_warp(kept, &shared_tally.kept);
        auto put = [](u32 place, Entry entry) { shortlist()[place] = entry; };
        if (Source::IS_IN_ORDER) {
            batch.store_few(source, kept, place, CAPACITY, put);
        } else {
            batch.store(kept, place, CAPACITY, put);
        }
    }
    return end_tally(below, nans);
}

// The least sample whose bracket fits the list, and costs about as much to search.
template <bool FROM_FIRST>
__forceinline__ Sample sample_for(u32 count, u32 rank) {
    Sample sample = {THREADS, count};
    for (; sample.size < CAPACITY / 2; sample.size *= 2) {
        int2 ranks = sample.bracket(rank, DEVIATIONS_ALONE);
        f32 width = ranks.y - (FROM_FIRST ? 0 : max(ranks.x, 0));
        f32 stride = __fdividef(count, sample.size);
        f32 most = (width + DEVIATIONS_ALONE * (sqrtf(width) + 1)) * stride;
        if (most <= CAPACITY && width * stride <= 6 * sample.size) break;
    }
    return sample;
}

// Lists the entries around rank `rank_of(the number of entries that are no NaN)`, or with
// FROM_FIRST up to there. The source is not empty.
template <bool FROM_FIRST, class Source, class RankOf>
__forceinline__ Tally list_around(const Source& source, Image last_number, RankOf rank_of) {
    bool fits = source.count <= CAPACITY;
    Sample sample = {source.count, source.count};
    if (!fits) sample = sample_for<FROM_FIRST>(source.count, rank_of(source.count));
    u32 nans = list_sample(source, sample, last_number);
    if (fits) return {source.count, 0, nans};

    prefetch_part(source, 0, PREFETCHED<Source>);
    int2 ranks = sample.bracket(rank_of(sample.scaled(sample.size - nans)), DEVIATIONS_ALONE);
    Bracket bracket = Bracket::all();
    if (!FROM_FIRST && ranks.x >= 0) {
        bracket.low = shortlisted_at(sample.size, ranks.x, false).entry;
    }
    if (ranks.y < sample.size) bracket.high = shortlisted_at(sample.size, ranks.y, false).entry;
    return list_bracket<FROM_FIRST>(source, bracket, last_number);
}

struct Found {
    Neighbours at;
    // The entries that are no NaN.
    u32 numbers;
};

// The entry of rank `rank_of(numbers)`, and with `wants_next` any that follows it.
template <class Source, class RankOf>
__forceinline__ Found find(const Source& source, Image last_number, bool wants_next,
                           RankOf rank_of) {
    Tally tally = list_around<false>(source, last_number, rank_of);
    u32 numbers = source.count - tally.nans, rank = rank_of(numbers);
    wants_next &= rank + 1 < source.count;
    bool is_listed = tally.kept <= CAPACITY && rank >= tally.below &&
                     rank - tally.below + wants_next < tally.kept;
    if (is_listed) return {shortlisted_at(tally.kept, rank - tally.below, wants_next), numbers};
    return {entries_at<SEARCH_UNROLL>(source, rank, wants_next), numbers};
}
