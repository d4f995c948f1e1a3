// After the rounds: a block for each track, which finds its target among the survivors. If
// a sample has misled, the block starts again from the keys.
//
// The host defines IS_TOP.
#include "answers.cuh"
#include "rounds.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, 1)
    select_finish(const __grid_constant__ Rounds rounds) {
    const Request& request = rounds.request;
    if (blockIdx.x >= rounds.tracks()) return;
    Track track(rounds, blockIdx.x);
    Keys keys = track.keys();
    Survivors left = track.survivors();
    keys.count = uniform(keys.count);
    left.entries.count = uniform(left.entries.count);
#if IS_TOP
    if (left.entries.count > 0) {
        list_least(left.entries, top_count(request, keys));
    } else if (keys.count > 0) {
        list_least(keys, top_count(request, keys));
    }
    put_least(request, track.segment(), keys);
#else
    Found found = {{}, track.numbers()};
    bool wants_next = request.targets.position(track.target(), found.numbers).share > 0;
    if (uniform(left.rank + wants_next < left.entries.count)) {
        found.at = find(left.entries, LAST_IMAGE, wants_next, [&](u32) { return left.rank; }).at;
    } else {
        found = find_in_keys(request.targets, keys, track.target());
    }
    put_found(request, track.segment(), keys, track.target(), found);
#endif
}
