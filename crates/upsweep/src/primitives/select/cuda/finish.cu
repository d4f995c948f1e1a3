// After the rounds: a block for each target of each slot, which finds it among the survivors. If
// a sample has misled, the block starts again from the keys.
//
// The host defines IS_TOP.
#include "answers.cuh"
#include "rounds.cuh"

// Whether all that was dropped lies on the side of these entries on which it was counted.
__forceinline__ bool is_bracketed(const Rounds& rounds, const Slot& slot, u32 target, Entry first,
                                  Entry last) {
    u32 round = threadIdx.x / MOST_TARGETS, bracket = threadIdx.x % MOST_TARGETS;
    bool is_outside = false;
    if (round < rounds.round && bracket < rounds.request.targets.count) {
        Bracket ends = slot.record(round).brackets[bracket];
        is_outside =
            (bracket <= target && first < ends.low) || (bracket >= target && ends.high < last);
    }
    return !__syncthreads_or(is_outside);
}

extern "C" __global__ void __launch_bounds__(THREADS, 1)
    select_finish(const __grid_constant__ Rounds rounds) {
    const Request& request = rounds.request;
    if (blockIdx.x / request.targets.count >= rounds.slot_count()) return;
    Slot slot(rounds, blockIdx.x / request.targets.count);
    Keys keys = slot.keys();
    Listed survivors = slot.survivors();
    keys.count = uniform(keys.count);
    survivors.count = uniform(survivors.count);
#if IS_TOP
    u32 k = top_count(request, keys);
    if (survivors.count < k) {
        list_least(keys, k);
    } else if (k > 0) {
        list_least(survivors, k);
    }
    put_least(request, slot.segment(), keys);
#else
    u32 target = blockIdx.x % request.targets.count;
    Found found = {{}, slot.numbers()};
    i64 rank = slot.surviving_rank(target);
    bool wants_next = request.targets.position(target, found.numbers).share > 0;
    bool is_found = uniform(rank >= 0 && rank + wants_next < survivors.count);
    if (is_found) {
        found.at = find(survivors, LAST_IMAGE, wants_next, [&](u32) { return u32(rank); }).at;
        Entry last = wants_next ? found.at.next : found.at.entry;
        is_found = is_bracketed(rounds, slot, target, found.at.entry, last);
    }
    if (!is_found) found = find_in_keys(request.targets, keys, target);
    put_found(request, slot.segment(), keys, target, found);
#endif
}
