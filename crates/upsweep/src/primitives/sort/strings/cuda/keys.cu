// Makes each string's key, from the first bytes that its group does not share.
#include "round.cuh"

extern "C" __global__ void __launch_bounds__(THREADS)
    string_keys(const __grid_constant__ Round round) {
    u64 slot = own_slot();
    if (slot >= round.count) return;
    if (slot == 0) *round.next_counts = *round.requests = 0;
    round.is_regrouped[slot] = false;
    u64 number = round.keys[slot];
    const Group& group = round.groups[number];
    Tail tail = round.text.tail(round.strings[slot], group.depth + group.shared);
    round.keys[slot] = round.key(number, round.text.take(tail));
}
