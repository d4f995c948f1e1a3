// A round's third launch, for one bracket: lists the entries within it, and counts those below.
//
// The host defines READS_KEYS, for the first round, and IS_TOP, whose bracket has no lower end.
#include "batch.cuh"
#include "rounds.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, 1024 / THREADS)
    select_sift(const __grid_constant__ Rounds rounds) {
    __shared__ u32 below, nans;
    Part part = Part::of_block(rounds);
    if (part.stride == 0) return;
    Track track(rounds, part.track);
#if READS_KEYS
    Keys source = track.keys();
#else
    Listed source = track.survivors().entries;
#endif
    using Own = Batch<decltype(source)>;
    u64 start = u64(part.first_tile) * Own::BLOCK_ITEMS;
    if (start >= source.count) return;

    // The items are on their way while the bracket is read.
    prefetch(source.items + start, min(Own::BLOCK_ITEMS, u32(source.count - start)));
    Record& record = track.record(rounds.round);
    Bracket bracket = record.brackets[0];
    if (threadIdx.x == 0) below = nans = 0;
    __syncthreads();
    auto add = [](u32* sum, u32 own) {
        own = warp_sum(own);
        if (lane_index() == 0 && own > 0) atomicAdd(sum, own);
    };

    for (; start < source.count; start += u64(part.stride) * Own::BLOCK_ITEMS) {
        Own batch(source, start + warp_index() * Own::WARP_ITEMS);
        u32 kept = batch.rows_up_to(bracket.high);
        if (!IS_TOP) {
            u32 early = batch.rows_before(bracket.low);
            kept &= ~early;
            add(&below, __popc(early));
            if (READS_KEYS) add(&nans, batch.count_above(rounds.request.targets.last_number));
        }
        u32 place = claim_for_block(kept, &record.zone_counts[1]);
        Entry* list = track.list(rounds.round, track.target());
        batch.store_few(source, kept, place, track.room(rounds.round, track.target()),
                        [&](u32 place, Entry entry) { list[place] = entry; });
    }

    // The barriers of the last claim came after every count.
    if (IS_TOP || threadIdx.x != 0) return;
    if (below > 0) atomicAdd(&record.zone_counts[0], below);
    if (nans > 0) atomicAdd(&record.nans, nans);
}
