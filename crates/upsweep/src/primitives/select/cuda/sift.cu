// A round's third launch: lists the entries that lie within a bracket, and counts those between.
//
// The brackets' ends cut the entries into zones, of which the odd ones are kept. Where brackets
// overlap, an end is raised to the one before it.
//
// The host defines READS_KEYS, for the first round, and IS_TOP, whose bracket has no lower end.
#include "batch.cuh"
#include "rounds.cuh"

using Source = If<READS_KEYS, Keys, Listed>;
using Own = Batch<Source>;

static_assert(ZONES == 2 * MOST_TARGETS, "a zone before and within each bracket");
// For more brackets, a search of their ends is quicker than a comparison with each.
constexpr u32 MOST_COMPARED = 3;

#if READS_KEYS
__forceinline__ Keys source_of(const Slot& slot) {
    return slot.keys();
}
#else
__forceinline__ Listed source_of(const Slot& slot) {
    return slot.survivors();
}
#endif

// This lane's end of a zone: the least entry of the next. The whole warp calls it.
__forceinline__ Entry raised_end(const Record& record, u32 targets) {
    Bracket bracket = record.brackets[lane_index() / 2 % MOST_TARGETS];
    Entry end = lane_index() % 2 == 0 ? bracket.low : bracket.high.successor();
    if (lane_index() >= 2 * targets) end = Entry::last();
    for (u32 distance = 1; !IS_TOP && distance < 2 * targets; distance *= 2) {
        Entry earlier = shuffle_up(end, distance);
        if (end < earlier) end = earlier;
    }
    return end;
}

extern "C" __global__ void __launch_bounds__(THREADS, 1024 / THREADS)
    select_sift(const __grid_constant__ Rounds rounds) {
    // A count for each lane, so that they do not meet in a bank. The last row is for NaNs.
    __shared__ u32 counts[ZONES + 1][LANES];
    __shared__ Entry ends[ZONES];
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
    if (uniform(warp_index()) == 0) {
        Entry end = raised_end(record, targets);
        if (threadIdx.x < ZONES) ends[threadIdx.x] = end;
#pragma unroll
        for (int zone = 0; !IS_TOP && zone <= ZONES; ++zone)
            counts[zone][threadIdx.x] = 0;
    }
    __syncthreads();

    for (; start < source.count; start += u64(parts) * Own::BLOCK_ITEMS) {
        Own batch(source, start + warp_index() * Own::WARP_ITEMS);
        u32 kept = 0;
        auto add_to = [&](u32 zone) {
            atomicAdd(&counts[zone][lane_index()], 1);
            kept = 2 * kept + zone % 2;
        };
        if (targets > MOST_COMPARED && batch.find_zones(ends, add_to)) {
            kept &= batch.rows_before(ends[2 * targets - 1]);
        } else {
            u32 earlier = 0;
#pragma unroll 1
            for (u32 zone = 0; zone < 2 * targets; zone += 2) {
                u32 below = IS_TOP ? 0 : batch.rows_before(ends[zone]);
                if (!IS_TOP) atomicAdd(&counts[zone][lane_index()], __popc(below & ~earlier));
                earlier = batch.rows_before(ends[zone + 1]);
                kept |= earlier & ~below;
            }
        }
        if (READS_KEYS && !IS_TOP) {
            u32 nans = batch.count_above(rounds.request.targets.last_number);
            if (nans > 0) atomicAdd(&counts[ZONES][lane_index()], nans);
        }
        u32 place = claim_for_block(kept, &record.kept);
        Entry* list = slot.list(rounds.round);
        batch.store_few(source, kept, place, slot.room(rounds.round),
                        [&](u32 place, Entry entry) { list[place] = entry; });
    }

    // The barriers of the last claim came after every count.
    for (u32 row = uniform(warp_index()); !IS_TOP && row <= MOST_TARGETS; row += WARPS) {
        u32 total = warp_sum(counts[2 * row][lane_index()]);
        u32* sum = row < MOST_TARGETS ? &record.dropped[row] : &record.nans;
        if (lane_index() == 0 && total > 0) atomicAdd(sum, total);
    }
}
