// How a block answers for a segment and one of its targets. The whole block calls each function.
#pragma once
#include "least.cuh"
#include "request.cuh"

// The items that a top-k finds in a segment.
__forceinline__ u32 top_count(const Request& request, const Keys& keys) {
    return min(request.output.per_segment, u64(keys.count));
}

// Writes a top-k from the shortlist.
__forceinline__ void put_least(const Request& request, u64 segment, const Keys& keys) {
    u32 k = request.output.per_segment;
    if (threadIdx.x == 0 && keys.count < k) request.output.report_short();
    for (u32 column = threadIdx.x; column < k; column += THREADS) {
        u32 index = column < keys.count ? u32(shortlist()[column].index) : NO_INDEX;
        request.output.put(request.input, keys, segment * k + column, index);
    }
}

// Writes the item of a rank, or a quantile.
__forceinline__ void put_found(const Request& request, u64 segment, const Keys& keys, u32 target,
                               Found found) {
    if (threadIdx.x != 0) return;
    const Targets& targets = request.targets;
    const Output& output = request.output;
    u64 place = segment * output.per_segment + targets.columns[target];
    if (targets.rule == RANK) {
        bool is_missing = targets.places[target] >= keys.count;
        if (is_missing) output.report_short();
        return output.put(request.input, keys, place,
                          is_missing ? NO_INDEX : u32(found.at.entry.index));
    }
    if (found.numbers == 0 || (found.numbers < keys.count && !output.skips_nans)) {
        return output.put_quantile(place, bit_cast<f64>(0x7ff8ull << 48));
    }
    f64 share = targets.position(target, found.numbers).share;
    f64 quantile = value_of(keys.items[found.at.entry.index], output.key_kind);
    if (share > 0) {
        f64 high = value_of(keys.items[found.at.next.index], output.key_kind);
        quantile = interpolate(targets.rule, quantile, high, share);
    }
    output.put_quantile(place, quantile);
}

__forceinline__ Found find_in_keys(const Targets& targets, const Keys& keys, u32 target) {
    if (keys.count == 0) return {};
    bool may_interpolate = targets.rule == LINEAR || targets.rule >= MIDPOINT;
    return find(keys, targets.last_number, may_interpolate,
                [&](u32 numbers) { return targets.position(target, numbers).rank; });
}
