// The record of a thread's way through a window of both inputs, and the writing of what it keeps.
#pragma once
#include "lookback.cuh"
#include "tile.cuh"

struct WalkArguments {
    Arguments merge;
    Signals signals;
};

// Each mask has a bit for each step. A step takes a left key, a right one, or a pair.
struct Walk {
    // `Kept` of `job.rs`.
    static constexpr u32 KEEPS_LEFT = 1, KEEPS_RIGHT = 2, KEEPS_PAIRED = 4;

    // Where it started, in the tile.
    u32 left;
    u32 right;
    u32 took_left;
    u32 took_right;
    u32 kept;
    // What the warp's earlier lanes keep.
    u32 before;

    // A bit for each of the first steps that take no more than so many items.
    __forceinline__ u32 steps_within(u32 items) const {
        u32 pairs = took_left & took_right, steps = 0;
#pragma unroll
        for (u32 more = 16; more > 0; more /= 2) {
            if (steps + more + __popc(pairs & (1u << steps + more) - 1) <= items) steps += more;
        }
        return (1u << steps) - 1;
    }

    // Keeps the keys of these `kinds` among the first `items`.
    __forceinline__ void keep(u32 kinds, u32 items) {
        u32 pairs = took_left & took_right;
        if (kinds & KEEPS_LEFT) kept |= took_left & ~pairs;
        if (kinds & KEEPS_RIGHT) kept |= took_right & ~pairs;
        if (kinds & KEEPS_PAIRED) kept |= pairs;
        kept &= steps_within(items);
    }

    // Sets `before`, and gives what the block's earlier warps and all earlier tiles keep. The whole
    // block calls it.
    __forceinline__ Span<u64> find_place(const Signals& signals, Ticket ticket) {
        u32 through = warp_inclusive_sum(u32(__popc(kept)));
        before = through - __popc(kept);
        return span_of_warp(Sum(), signals, ticket, uniform(warp_index()), u64(through), 0, true);
    }

    // Calls `put(place, key)` for what the whole warp keeps, with its place among that and in the
    // tile.
    template <class Put>
    __forceinline__ void for_each_kept(Put put) const {
        // Up to so many keys, each lane writes its own. More are written a window at a time.
        constexpr u32 MOST_SCATTERED = 4 * LANES;
        if (shuffle(before + __popc(kept), LANES - 1) <= MOST_SCATTERED) {
            for (u32 steps = kept; steps != 0; steps &= steps - 1)
                put_step(__ffs(steps) - 1, put);
        } else if (__all_sync(ALL_LANES, (kept & ~took_left) == 0)) {
            // An intersection or a difference needs only half of a walk.
            u32 both = left << 16 | before;
#pragma unroll 4
            for (u32 lane = 0; lane < LANES; ++lane) {
                u32 starts = shuffle(both, lane), taken = shuffle(took_left, lane);
                u32 steps = shuffle(kept, lane);
                if (steps >> lane_index() & 1)
                    put(u16(starts) + __popc(steps & lanes_below()),
                        (starts >> 16) + __popc(taken & lanes_below()));
            }
        } else {
#pragma unroll 4
            for (u32 lane = 0; lane < LANES; ++lane) {
                Walk other = shuffle(*this, lane);
                if (other.kept >> lane_index() & 1) other.put_step(lane_index(), put);
            }
        }
    }

    // Writes a set operation's keys from the place `first` on, as far as they fit.
    __forceinline__ void write_kept(const Arguments& arguments, u64 first) const {
        Key* output = arguments.output + first;
        u64 room = arguments.output_length - min(first, arguments.output_length);
        for_each_kept([&](u32 place, u32 key) {
            if (place < room) output[place] = tile_keys[key];
        });
    }

  private:
    struct Sum {
        using Value = u64;

        static __forceinline__ u64 apply(u64 left, u64 right) { return left + right; }
    };

    template <class Put>
    __forceinline__ void put_step(u32 step, Put put) const {
        u32 earlier = (1u << step) - 1;
        u32 key = took_left >> step & 1 ? left + __popc(took_left & earlier)
                                        : right + __popc(took_right & earlier);
        put(before + __popc(kept & earlier), key);
    }
};

// Writes one of a set operation's counts.
__forceinline__ void write_count(const Arguments& arguments, u64 index, u64 count) {
    if (arguments.word_bytes == 4) {
        static_cast<u32*>(arguments.second_output)[index] = count;
    } else {
        static_cast<u64*>(arguments.second_output)[index] = count;
    }
}
