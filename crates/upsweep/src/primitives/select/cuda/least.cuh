// Leaves the least entries of a source at the start of the shortlist, in order. The whole block
// calls each function.
#pragma once
#include "shortlist.cuh"

// What a warp sorts in its registers, two to a lane.
constexpr u32 WARP_RUN = 2 * LANES;

// The steps of a bitonic merge whose partners are lanes, from `distance` apart down.
__forceinline__ Entry merge_lanes(Entry own, int distance, bool ascends) {
#pragma unroll
    for (; distance > 0; distance /= 2) {
        Entry other = shuffle_xor(own, distance);
        bool takes_less = ((lane_index() & distance) == 0) == ascends;
        if ((other < own) == takes_less) own = other;
    }
    return own;
}

__forceinline__ void order_pair(Entry& early, Entry& late, bool ascends) {
    Entry a = early, b = late;
    bool swaps = (b < a) == ascends;
    early = swaps ? b : a;
    late = swaps ? a : b;
}

__forceinline__ u32 sorted_length(u32 count) {
    return max(WARP_RUN, 1u << bit_length(count - 1));
}

// A bitonic sort of the first `count` entries.
__noinline__ void sort_shortlist(u32 count) {
    Entry* list = shortlist();
    u32 length = uniform(sorted_length(count));
    for (u32 place = count + threadIdx.x; place < length; place += THREADS)
        list[place] = Entry::last();
    __syncthreads();
    for (u32 run = WARP_RUN; run <= length; run *= 2) {
        for (u32 distance = run / 2; distance >= WARP_RUN; distance /= 2) {
            for (u32 pair = threadIdx.x; pair < length / 2; pair += THREADS) {
                u32 place = 2 * pair - (pair & distance - 1);
                order_pair(list[place], list[place + distance], (place & run) == 0);
            }
            __syncthreads();
        }
        for (u32 first = uniform(warp_index()) * WARP_RUN; first < length;
             first += WARPS * WARP_RUN) {
            u32 place = first + lane_index();
            Entry early = list[place], late = list[place + LANES];
            if (run == WARP_RUN) {
#pragma unroll
                for (int size = 2; size <= LANES; size *= 2) {
                    early = merge_lanes(early, size / 2, (place & size) == 0);
                    late = merge_lanes(late, size / 2, (place + LANES & size) == 0);
                }
            }
            bool ascends = (first & run) == 0;
            order_pair(early, late, ascends);
            list[place] = merge_lanes(early, LANES / 2, ascends);
            list[place + LANES] = merge_lanes(late, LANES / 2, ascends);
        }
        __syncthreads();
    }
}

// Moves those of `count` listed entries that are not past `last` to the front.
__forceinline__ void keep_up_to(u32 count, Entry last) {
    start_tally();
    for (u32 first = 0; first < count; first += THREADS) {
        Entry entry =
            first + threadIdx.x < count ? shortlist()[first + threadIdx.x] : Entry::last();
        // Only places that have been read are written.
        __syncthreads();
        if (!(last < entry)) shortlist()[atomicAdd(&shared_tally.kept, 1)] = entry;
    }
    __syncthreads();
}

// `k` is at least 1, and at most CAPACITY and the source's count.
template <class Source>
__forceinline__ void list_least(const Source& source, u32 k) {
    u32 count = list_around<true>(source, LAST_IMAGE, [&](u32) { return k - 1; }).kept;
    if (count < k || count > CAPACITY) {
        Entry last = entries_at<SEARCH_UNROLL>(source, k - 1, false).entry;
        count = list_bracket<true>(source, {Entry::first(), last}, LAST_IMAGE).kept;
    }
    if (count > sorted_length(k)) {
        keep_up_to(count, shortlisted_at(count, k - 1, false).entry);
        count = k;
    }
    sort_shortlist(count);
}
