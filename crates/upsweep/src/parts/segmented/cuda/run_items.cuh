// A thread's run and the way up its tree, in two levels, so that only the totals of its groups of
// items need registers.
#pragma once
#include "runs.cuh"

struct RunItems {
    static constexpr int GROUP = sizeof(Item) <= 4 || ROUNDS<Operator> ? 4
                                 : sizeof(Item) <= 8                   ? 2
                                                                       : 1;
    static constexpr int GROUPS = RUN_ITEMS / GROUP;

    // Moves with one instruction, if the items' size is a power of two.
    static constexpr int GROUP_BYTES = GROUP * sizeof(Item);
    static constexpr int ALIGNMENT = GROUP_BYTES % 16 == 0 ? 16 : GROUP_BYTES & -GROUP_BYTES;
    struct alignas(ALIGNMENT) Group {
        Item items[GROUP];
    };

    const Segmented& op;
    // A bit for each item that starts a segment.
    u32 heads;
    Group* groups = reinterpret_cast<Group*>(ThreadRun::of_thread(threadIdx.x).items);

    __forceinline__ u32 is_head(int group, int i) const { return heads >> group * GROUP + i & 1; }

    __forceinline__ void sum_group(int group, Headed (&places)[GROUP]) const {
        Group own = groups[group];
#pragma unroll
        for (int i = 0; i < GROUP; ++i)
            places[i] = {Operator::Value(own.items[i]), is_head(group, i)};
        thread_tree_up(op, places);
    }

    __forceinline__ void sum_groups(Headed (&totals)[GROUPS]) const {
#pragma unroll
        for (int group = 0; group < GROUPS; ++group) {
            Headed places[GROUP];
            sum_group(group, places);
            totals[group] = places[GROUP - 1];
        }
        thread_tree_up(op, totals);
    }

    __forceinline__ Headed balanced_total() const {
        Headed totals[GROUPS];
        sum_groups(totals);
        return totals[GROUPS - 1];
    }

    // Keeps the compiler from holding earlier sums in registers, of which there are too few.
    __forceinline__ void forget_sums() { asm volatile("" : "+r"(heads)::"memory"); }
};
