// Writes 1 for each sorted string that differs from the one before. A thread compares the first
// bytes of its pair, and its warp helps with the rest of each long pair in turn.
//
// The host defines OFFSET_BYTES.
#include "warp.cuh"

constexpr u64 OWN_BYTES = 64;

struct Arguments {
    const u8* text;
    const Unsigned<OFFSET_BYTES>* offsets;
    const u32* order;
    u32* changes;
    u64 count;
};

struct Pair {
    u64 one, other, length;
};

extern "C" __global__ void __launch_bounds__(THREADS) string_changes(Arguments arguments) {
    u64 place = u64(blockIdx.x) * THREADS + threadIdx.x;
    const u8* text = arguments.text;
    Pair pair = {};
    bool differs = false;
    if (place > 0 && place < arguments.count) {
        auto *one = arguments.offsets + arguments.order[place],
             *other = arguments.offsets + arguments.order[place - 1];
        pair = {one[0], other[0], one[1] - one[0]};
        differs = pair.length != other[1] - other[0];
    }
    for (u64 i = 0; i < min(pair.length, OWN_BYTES) && !differs; ++i)
        differs = text[pair.one + i] != text[pair.other + i];

    u32 undecided = __ballot_sync(ALL_LANES, !differs && pair.length > OWN_BYTES);
    for (; undecided != 0; undecided &= undecided - 1) {
        u32 owner = __ffs(undecided) - 1;
        Pair shared = shuffle(pair, owner);
        bool found = false;
        for (u64 i = OWN_BYTES + lane_index(); i < shared.length; i += LANES)
            found |= text[shared.one + i] != text[shared.other + i];
        found = __any_sync(ALL_LANES, found);
        if (lane_index() == owner) differs = found;
    }
    if (place < arguments.count) arguments.changes[place] = differs;
}
