// A round's first launch: a thread for each entry of each track's sample.
#include "rounds.cuh"

extern "C" __global__ void __launch_bounds__(THREADS)
    select_draw_samples(const __grid_constant__ Rounds rounds) {
    u32 track_blocks = rounds.sample_size / THREADS;
    if (blockIdx.x / track_blocks >= rounds.tracks()) return;
    Track track(rounds, blockIdx.x / track_blocks);
    u32 number = blockIdx.x % track_blocks * THREADS + threadIdx.x;
    if (number == 0) track.record(rounds.round) = {};
    auto draw = [&](const auto& source) {
        Sample sample = track.sample(source.count);
        if (number < sample.size)
            track.samples()[number] = read_entry(source, sample.index(number));
    };
    if (rounds.round == 0) {
        draw(track.keys());
    } else {
        draw(track.survivors().entries);
    }
}
