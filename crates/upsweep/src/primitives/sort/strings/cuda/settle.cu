// Once the keys are sorted, writes out each string whose place they tell. Short runs of equal keys
// are ranked by comparison, and each long one becomes a group of the next round. So does a
// short run whose comparisons turn out long.
//
// The host defines SHORT_RUN and LEAST_REACH.
#include "round.cuh"

// A group may be read this many times further than its parent's shared bytes went. So a long common
// prefix takes few rounds, and the reading that is wasted stays in proportion to the progress.
constexpr u64 REACH_FACTOR = 16;
constexpr u64 MOST_REACH = 1 << 30;

// The slots around `slot` that have its key, but no more than SHORT_RUN on either side.
struct EqualKeys {
    u32 start, end;

    __forceinline__ EqualKeys(const Round& round, u32 slot, u64 key) : start(slot), end(slot + 1) {
        if (slot >= SHORT_RUN && round.keys[slot - SHORT_RUN] == key) {
            start -= SHORT_RUN;
            return;
        }
        while (start > 0 && round.keys[start - 1] == key)
            --start;
        while (end < round.count && end - start <= SHORT_RUN && round.keys[end] == key)
            ++end;
    }

    __forceinline__ bool is_short() const { return end - start <= SHORT_RUN; }
};

// Where a run that is not short ends.
__forceinline__ u32 end_of_run(const Round& round, u32 start, u64 key) {
    u32 last = start + SHORT_RUN, end = round.count;
    while (end - last > 1) {
        u32 middle = last + (end - last) / 2;
        (round.keys[middle] == key ? last : end) = middle;
    }
    return end;
}

// `shared` is how far its strings were last found to agree.
__forceinline__ void add_group(const Round& round, u32 start, u32 end, u64 depth, u64 shared,
                               u32 place) {
    // One addition takes both a number and slots, so groups lie in the order of their numbers.
    u64 earlier = atomicAdd(round.next_counts, 1ull << 32 | (end - start));
    u32 reach = min(LEAST_REACH + REACH_FACTOR * shared, MOST_REACH);
    round.next_groups[earlier >> 32] = {depth, reach, u32(earlier), start, place};
}

constexpr u32 GIVEN_UP = ~0u;

// How many strings of the run come before that in `slot`. It gives up on a long comparison while
// the next round has room for a further group; beyond that there are enough to keep the GPU busy.
__forceinline__ u32 rank_in_run(const Round& round, EqualKeys run, u32 slot, u64 depth) {
    const Text& text = round.text;
    Tail own_rest = text.tail(round.strings[slot], depth);
    Piece own_first = text.take(own_rest);
    u32 rank = 0;
    bool may_give_up = true;
    for (u32 rival = run.start; rival < run.end; ++rival) {
        if (rival == slot) continue;
        Tail own_tail = own_rest, rival_tail = text.tail(round.strings[rival], depth);
        Piece own = own_first, other = text.take(rival_tail);
        while (own.word == other.word && own.count == 8 && other.count == 8) {
            if (may_give_up && own_tail.start - own_rest.start >= SERIAL_BYTES) {
                if (atomicAdd(round.requests, 1) < round.most_requests) return GIVEN_UP;
                may_give_up = false;
            }
            own = text.take(own_tail);
            other = text.take(rival_tail);
        }
        bool are_equal = own.word == other.word && own.count == other.count;
        rank += are_equal ? rival < slot : (other < own) == (round.flip == 0);
    }
    return rank;
}

extern "C" __global__ void __launch_bounds__(THREADS)
    string_settle(const __grid_constant__ Round round) {
    if (own_slot() >= round.count) return;
    u32 slot = own_slot();
    u64 key = round.keys[slot];
    Group group = round.groups[key >> round.group_shift()];
    u32 place = group.place + (slot - group.slot);
    if (round.goes_on(key)) {
        u64 depth = group.depth + group.shared + round.key_bytes;
        EqualKeys run(round, slot, key);
        if (!run.is_short()) {
            if (slot == run.start)
                add_group(round, slot, end_of_run(round, slot, key), depth, group.shared, place);
            return;
        }
        place -= slot - run.start;
        u32 rank = run.end - run.start > 1 ? rank_in_run(round, run, slot, depth) : 0;
        if (rank == GIVEN_UP) {
            // The group then writes all its places, those of strings that had their rank too.
            if (!atomicExch(&round.is_regrouped[run.start], true))
                add_group(round, run.start, run.end, depth, max(group.shared, SERIAL_BYTES), place);
            return;
        }
        place += rank;
    }
    if (round.index_bytes == 4) {
        static_cast<u32*>(round.indices)[place] = round.strings[slot];
    } else {
        static_cast<u64*>(round.indices)[place] = round.strings[slot];
    }
}
