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
    bool is_first = rounds.round == 0, is_high = blockIdx.x % ENDS == 0;
    u32 task = blockIdx.x / ENDS, brackets = is_first ? targets.count : 1, own = task % brackets;
    if (task / brackets >= rounds.tracks()) return;
    Track track(rounds, task / brackets);
    Survivors left = is_first ? Survivors{} : track.survivors();
    Sample sample = track.sample(is_first ? track.keys().count : left.entries.count);

    Entry end = is_high ? Entry::last() : Entry::first();
    if (uniform(sample.size) > 0) {
        // Until the first round has counted the NaNs, the sample says how many there are.
        auto end_rank = [&](u32 numbers) {
            u32 rank = is_first ? targets.position(own, sample.scaled(numbers)).rank : left.rank;
            int2 ranks = sample.bracket(rank, DEVIATIONS_SHARED);
            return is_high ? ranks.y : ranks.x;
        };
        auto nearest_rank = [&](u32 numbers) {
            return u32(min(max(end_rank(numbers), 0), int(sample.size) - 1));
        };
        Listed source = {track.samples(), uniform(sample.size)};
        Found found = find(source, targets.last_number, false, nearest_rank);
        if (u32(end_rank(found.numbers)) < sample.size) end = found.at.entry;
    }
    Bracket& bracket = track.record(rounds.round).brackets[own];
    if (threadIdx.x == 0) (is_high ? bracket.high : bracket.low) = end;
}
