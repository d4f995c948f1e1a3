// A round's third launch: lists the entries that lie within a bracket, and counts those between.
//
// The host defines READS_KEYS, for the first round, and IS_TOP, whose bracket has no lower end.
#include "batch.cuh"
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
    __shared__ Bracket brackets[MOST_TARGETS];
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
    u32 targets = IS_TOP ? 1 : rounds.request.targets.count;
    if (threadIdx.x < targets) brackets[threadIdx.x] = record.brackets[threadIdx.x];
    if (!IS_TOP && threadIdx.x < LANES) {
#pragma unroll
        for (auto& row : counts)
            row[threadIdx.x] = 0;
    }
    __syncthreads();

    for (; start < source.count; start += u64(parts) * Own::BLOCK_ITEMS) {
        Own batch(source, start + warp_index() * Own::WARP_ITEMS);
        // Brackets may overlap, so the first that an entry is not past decides.
        u32 kept = 0, decided = 0;
#pragma unroll 1
        for (u32 target = 0; target < targets; ++target) {
            Bracket bracket = brackets[target];
            u32 early = IS_TOP ? 0 : batch.rows_before(bracket.low) & ~decided;
            if (early != 0) atomicAdd(&counts[target][lane_index()], __popc(early));
            decided |= early;
            kept |= batch.rows_up_to(bracket.high) & ~decided;
            decided |= kept;
        }
        if (READS_KEYS && !IS_TOP) {
            u32 nans = batch.count_above(rounds.request.targets.last_number);
            if (nans > 0) atomicAdd(&counts[MOST_TARGETS][lane_index()], nans);
        }
        u32 place = claim_for_block(kept, &record.kept);
        Entry* list = slot.list(rounds.round);
        batch.store(source, kept, place, slot.room(rounds.round),
                    [&](u32 place, Entry entry) { list[place] = entry; });
    }

    // The barriers of the last claim came after every count.
    for (u32 row = uniform(warp_index()); !IS_TOP && row <= MOST_TARGETS; row += WARPS) {
        u32 total = warp_sum(counts[row][lane_index()]);
        u32* sum = row < MOST_TARGETS ? &record.dropped[row] : &record.nans;
        if (lane_index() == 0 && total > 0) atomicAdd(sum, total);
    }
}
