// The offsets that lie in a tile or at its ends. The whole block calls each step.
#pragma once
#include "runs.cuh"
#include "segments.cuh"

class TileOffsets {
    const Segments& segments;
    bool backward;
    u64 tile_start;

    // The numbers of the tile's first offset and of the one after its last.
    static __forceinline__ u64 (&bounds())[2] {
        __shared__ u64 bounds[2];
        return bounds;
    }

    // A search with a probe for each lane. Even among offsets that fall, a greater index gives no
    // smaller result, so the tiles' ranges leave out no offset and each is checked.
    __forceinline__ u64 offsets_below(u64 index) const {
        u64 low = 0, high = segments.count + 1;
        while (low < high) {
            u64 step = (high - low + LANES - 1) / LANES;
            u64 probe = low + (lane_index() + 1) * step - 1;
            bool is_below = probe < high && segments.offset(probe) < index;
            low += step * __popc(__ballot_sync(ALL_LANES, is_below));
            high = min(high, low + step - 1);
        }
        return low;
    }

    // From an index between two items to the place that follows it in the scan, or back.
    __forceinline__ u64 oriented(u64 index) const {
        return backward ? segments.length - index : index;
    }

  public:
    __forceinline__ TileOffsets(const Segments& segments, bool backward, u64 tile_start)
        : segments(segments), backward(backward), tile_start(tile_start) {}

    // Comes before the other steps, and gives the heads of this thread's run.
    __forceinline__ u32 find_heads(u32 warp) const {
        u64 tile_end = min(tile_start + TILE_ITEMS, segments.length);
        if (warp < 2) {
            u64 index = oriented(warp == backward ? tile_start : tile_end);
            bool takes_the_rest = warp == 1 && index == segments.length;
            u64 bound = takes_the_rest ? segments.count + 1 : offsets_below(index + warp);
            if (lane_index() == 0) bounds()[warp] = bound;
        }
        ThreadRun::of_thread(threadIdx.x).heads = 0;
        __syncthreads();

        bool has_bad = false;
#pragma unroll 2
        for (u64 number = bounds()[0] + threadIdx.x; number < bounds()[1]; number += THREADS) {
            SegmentRange segment = segments[number];
            has_bad |= segment.is_bad;
            u64 place = oriented(segment.start) - tile_start;
            if (place >= TILE_ITEMS) continue;
            atomicOr(&ThreadRun::of_thread(place / RUN_ITEMS).heads, 1u << place % RUN_ITEMS);
        }
        if (__syncthreads_or(has_bad) && threadIdx.x == 0) segments.bad_offsets.report();
        return ThreadRun::of_thread(threadIdx.x).heads;
    }

    __forceinline__ bool has_any() const { return bounds()[0] < bounds()[1]; }

    // Leaves out of a share the items that lie in no segment.
    template <class Share>
    __forceinline__ void clip(Share& share) const {
        u64 first = oriented(min(segments.offset(0), segments.length));
        u64 last = oriented(min(segments.offset(segments.count), segments.length));
        share.clip(backward ? last : first, backward ? first : last);
    }

    // Stores the totals of the segments that end here, from the tile's inclusive prefixes.
    __forceinline__ void store_totals(Item* totals, Item of_nothing) const {
        __syncthreads();
        for (u64 end = max(bounds()[0], 1ull) + threadIdx.x; end < bounds()[1]; end += THREADS) {
            SegmentRange segment = segments[end - 1];
            u64 last_place = segment.start + segment.count - 1 - tile_start;
            if (segment.count == 0) {
                totals[end - 1] = of_nothing;
            } else if (last_place < TILE_ITEMS) {
                totals[end - 1] = tile_item(last_place);
            }
        }
    }
};
