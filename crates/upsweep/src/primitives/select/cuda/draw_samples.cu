// A round's first launch: a thread for each entry of each slot's sample.
#include "rounds.cuh"

extern "C" __global__ void __launch_bounds__(THREADS)
    select_draw_samples(const __grid_constant__ Rounds rounds) {
    u32 slot_blocks = rounds.sample_size / THREADS;
    if (blockIdx.x / slot_blocks >= rounds.slot_count()) return;
    Slot slot(rounds, blockIdx.x / slot_blocks);
    u32 number = blockIdx.x % slot_blocks * THREADS + threadIdx.x;
    if (number == 0) slot.record(rounds.round) = {};
    Sample sample = slot.sample();
    if (number >= sample.size) return;
    u32 index = sample.index(number);
    slot.samples()[number] =
        rounds.round == 0 ? read_entry(slot.keys(), index) : read_entry(slot.survivors(), index);
}
