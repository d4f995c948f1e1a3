// A round's second launch: a block for each end of each target's bracket, which it finds in the
// sample.
//
// The host defines IS_TOP, for which brackets have only an upper end.
#include "rounds.cuh"
#include "shortlist.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, 1)
    select_set_brackets(const __grid_constant__ Rounds rounds) {
    constexpr u32 ENDS = IS_TOP ? 1 : 2;
    const Targets& targets = rounds.request.targets;
    u32 task = blockIdx.x / ENDS, target = task % targets.count;
    bool is_high = blockIdx.x % ENDS == 0;
    if (task / targets.count >= rounds.slot_count()) return;
    Slot slot(rounds, task / targets.count);
    Sample sample = slot.sample();

    Entry end = is_high ? Entry::last() : Entry::first();
    if (uniform(sample.size) > 0) {
        u32 known_rank = rounds.round == 0 ? 0 : max(slot.surviving_rank(target), 0ll);
        // Until the first round has counted the NaNs, the sample says how many there are.
        auto end_rank = [&](u32 numbers) {
            u32 rank = rounds.round == 0 ? targets.position(target, sample.scaled(numbers)).rank
                                         : known_rank;
            int2 ranks = sample.bracket(rank, DEVIATIONS_SHARED);
            return is_high ? ranks.y : ranks.x;
        };
        auto nearest_rank = [&](u32 numbers) {
            return u32(min(max(end_rank(numbers), 0), int(sample.size) - 1));
        };
        Listed source = {slot.samples(), uniform(sample.size)};
        Found found = find(source, targets.last_number, false, nearest_rank);
        if (u32(end_rank(found.numbers)) < sample.size) end = found.at.entry;
    }
    Bracket& bracket = slot.record(rounds.round).brackets[target];
    if (threadIdx.x == 0) (is_high ? bracket.high : bracket.low) = end;
}
