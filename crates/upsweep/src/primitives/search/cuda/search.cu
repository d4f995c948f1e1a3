// A binary search in each thread.
//
// Its first probes lie far apart, so each would keep a whole sector in cache for one key. With many
// needles, every `stride`th key is first copied to a dense array that L2 can hold, and is searched
// there.
//
// The host defines KEY_BYTES, INDEX_BYTES and SAMPLES, which says that this launch makes that copy.
#include "elementwise.cuh"
#include "key_map.cuh"
#include "segments.cuh"
#include "sorted.cuh"

using Key = Unsigned<KEY_BYTES>;
using Index = Unsigned<INDEX_BYTES>;

struct Arguments {
    const Key* keys;
    const Key* needles;
    Index* places;
    // The image of the last key of each stride.
    Key* samples;
    Length key_length;
    Length length;
    SegmentQueries queries;
    KeyMap map;
    // 0 without samples.
    u32 stride_bits;
    u32 passes_equal;
};

__forceinline__ Index place_of(const Arguments& arguments, const Key* keys, Index count,
                               Key needle) {
    needle = arguments.map.image(needle);
    if (arguments.passes_equal && ++needle == 0) return count;
    Index low = 0, high = count;
    if (u32 bits = arguments.stride_bits) {
        low = Index(partition_point<u32>(0, count >> bits,
                                         [&](u32 i) { return arguments.samples[i] < needle; }))
              << bits;
        high = low + min(count - low, (Index(1) << bits) - 1);
    }
    return partition_point(low, high,
                           [&](Index i) { return arguments.map.image(keys[i]) < needle; });
}

extern "C" __global__ void __launch_bounds__(THREADS)
    search(const __grid_constant__ Arguments arguments) {
    u64 key_count = arguments.key_length.get();
    if (SAMPLES) {
        auto fetch = [&](u64 i) { return arguments.keys[(i + 1 << arguments.stride_bits) - 1]; };
        for_each_index(key_count >> arguments.stride_bits, fetch,
                       [&](u64 i, Key key) { arguments.samples[i] = arguments.map.image(key); });
    } else {
        bool has_bad = false;
        auto fetch = [&](u64 number) { return __ldcs(arguments.needles + number); };
        for_each_index(arguments.length.get(), fetch, [&](u64 number, Key needle) {
            SegmentRange segment = arguments.queries.segment_of(number);
            has_bad |= segment.is_bad;
            Index place = place_of(arguments, arguments.keys + segment.start,
                                   min(segment.count, key_count), needle);
            __stcs(arguments.places + number, place);
        });
        if (__any_sync(ALL_LANES, has_bad) && lane_index() == 0)
            arguments.queries.segments.bad_offsets.report();
    }
}
