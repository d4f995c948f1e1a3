// A round's third launch: lists the entries that lie within a bracket, and counts those between.
//
// The host defines READS_KEYS, for the first round, and BRACKETS: 0 for the one of a top-k, which
// has no lower end, or the most that there are, 1 or MOST_TARGETS.
#include "rounds.cuh"

using Source = If<READS_KEYS, Keys, Listed>;
using Own = Batch<Source, 32>;

#if READS_KEYS
__forceinline__ Keys source_of(const Slot& slot) {
    return slot.keys();
}
#else
__forceinline__ Listed source_of(const Slot& slot) {
    return slot.survivors();
}
#endif

extern "C" __global__ void __launch_bounds__(THREADS, 1024 / THREADS)
    select_sift(const __grid_constant__ Rounds rounds) {
    // A count for each lane, so that they do not meet in a bank. The last row is for NaNs.
    __shared__ u32 counts[MOST_TARGETS + 1][LANES];
    __shared__ Entry lows[MOST_TARGETS], dividers[MOST_TARGETS];
    u32 slots = rounds.slot_count();
    if (slots == 0) return;
    u32 part = blockIdx.x / slots, parts = gridDim.x / slots;
    Slot slot(rounds, blockIdx.x % slots);
    Source source = source_of(slot);
    u64 start = u64(part) * Own::BLOCK_ITEMS;
    if (part >= parts || start >= source.count) return;
    // The keys are on their way while the brackets are read.
    prefetch(source.items + start, min(Own::BLOCK_ITEMS, u32(source.count - start)));

    Record& record = slot.record(rounds.round);
    u32 last = BRACKETS > 1 ? rounds.request.targets.count - 1 : 0;
    Bracket whole = {record.lows[0], record.highs[last]};
    if (BRACKETS > 0) {
        for (u32 place = threadIdx.x; place < (MOST_TARGETS + 1) * LANES; place += THREADS)
            counts[place / LANES][place % LANES] = 0;
    }
    if (BRACKETS > 1) {
        if (threadIdx.x < MOST_TARGETS) {
            lows[threadIdx.x] = record.lows[threadIdx.x];
            dividers[threadIdx.x] = threadIdx.x < last ? record.highs[threadIdx.x] : Entry::last();
        }
        __syncthreads();
    }
    Entry middle = BRACKETS > 1 ? dividers[MOST_TARGETS / 2 - 1] : Entry::last();
    Image last_number = rounds.request.targets.last_number;
    u32 below = 0, nans = 0;
    auto keeps = [&](Entry entry) -> bool {
        if (BRACKETS == 0) return !(whole.high < entry);
        if (READS_KEYS) nans += entry.image > last_number;
        if (BRACKETS == 1) {
            below += entry < whole.low;
            return whole.holds(entry);
        }
        // The first bracket that does not end before the entry, or the last.
        u32 bracket = middle < entry ? 4 : 0;
        bracket += dividers[bracket + 1] < entry ? 2 : 0;
        bracket += dividers[bracket] < entry ? 1 : 0;
        bool is_below = entry < lows[bracket];
        atomicAdd(&counts[bracket][lane_index()], is_below);
        return !is_below & !(whole.high < entry);
    };

    Entry* list = slot.list(rounds.round);
    for (; start < source.count; start += u64(parts) * Own::BLOCK_ITEMS) {
        Own batch(source, start + warp_index() * Own::WARP_ITEMS, keeps);
        batch.store(claim_for_block(batch, &record.kept), slot.room(rounds.round),
                    [&](u32 place, Entry entry) { list[place] = entry; });
    }

    if (BRACKETS == 0) return;
    if (below > 0) atomicAdd(&counts[0][lane_index()], below);
    if (nans > 0) atomicAdd(&counts[MOST_TARGETS][lane_index()], nans);
    __syncthreads();
    for (u32 row = uniform(warp_index()); row <= MOST_TARGETS; row += WARPS) {
        u32 total = warp_sum(counts[row][lane_index()]);
        u32* sum = row < MOST_TARGETS ? &record.dropped[row] : &record.nans;
        if (lane_index() == 0 && total > 0) atomicAdd(sum, total);
    }
}
