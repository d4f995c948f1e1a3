// Brings each group's strings to its slots, and finds how many bytes they all share. It leaves the
// number of each slot's group in place of its key.
#include "round.cuh"
#include "warp.cuh"

__forceinline__ u32 group_of(const Round& round, u32 slot) {
    u32 low = 0, high = round.group_count;
    while (high - low > 1) {
        u32 middle = (low + high) / 2;
        (round.groups[middle].slot <= slot ? low : high) = middle;
    }
    return low;
}

// Compares eight bytes of every `stride`, from `first` on. Gives the first place that differs, or
// `most`. The least that any of a string's threads finds is what it shares with the leader.
__forceinline__ u32 shared_bytes(const Text& text, Tail one, Tail other, u32 first, u32 stride,
                                 u32 most) {
    for (u32 place = first; place < most; place += stride) {
        Tail one_rest = one.after(place), other_rest = other.after(place);
        u32 equal = text.take(one_rest).shared_with(text.take(other_rest));
        if (equal < 8) return min(place + equal, most);
    }
    return most;
}

extern "C" __global__ void __launch_bounds__(THREADS)
    string_gather(const __grid_constant__ Round round) {
    // Threads past the end repeat the last slot's reading, so that warps stay whole.
    u32 slot = min(own_slot() >> round.reader_bits, round.count - 1ull);
    u32 reader = own_slot() % (1 << round.reader_bits);
    u32 number = group_of(round, slot);
    Group& group = round.groups[number];
    u32 leader = round.old_strings ? round.old_strings[group.old_slot] : 0;
    u32 string = round.old_strings ? round.old_strings[group.old_slot + (slot - group.slot)] : slot;
    if (own_slot() == u64(slot) << round.reader_bits) {
        round.strings[slot] = string;
        round.keys[slot] = number;
    }
    if (!round.old_strings) {
        bool has_fault = __syncthreads_or(!round.text.is_valid(string));
        if (has_fault && threadIdx.x == 0) round.status.report();
    }

    // Whatever other strings have found so far spares this one some reading.
    u32 most = *static_cast<volatile u32*>(&group.shared), shared = 0;
    if (most > 0) {
        const Text& text = round.text;
        shared = shared_bytes(text, text.tail(leader, group.depth), text.tail(string, group.depth),
                              8 * reader, 8 << round.reader_bits,
                              min(most, SERIAL_BYTES << round.reader_bits));
    }
    bool speaks = true;
    if (__all_sync(ALL_LANES, number == uniform(number))) {
        shared = warp_min(shared);
        speaks = lane_index() == 0;
    }
    if (speaks && shared < most) atomicMin(&group.shared, shared);
}
