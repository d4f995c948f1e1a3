// The tree over a thread's run, in two levels, so that only the totals of its groups of items need
// registers. Integers give the same bits in any bracketing, so they take a plain loop.
#pragma once
#include "runs.cuh"

class RunTree {
    static constexpr int GROUP = sizeof(Item) <= 4 ? 4 : sizeof(Item) <= 8 ? 2 : 1;
    static constexpr int GROUPS = RUN_ITEMS / GROUP;

    // Moves with one instruction, if the items' size is a power of two.
    static constexpr int GROUP_BYTES = GROUP * sizeof(Item);
    static constexpr int ALIGNMENT = GROUP_BYTES % 16 == 0 ? 16 : GROUP_BYTES & -GROUP_BYTES;
    struct alignas(ALIGNMENT) Group {
        Item items[GROUP];
    };

    const Segmented& op;
    Group* groups = reinterpret_cast<Group*>(Run::of_thread(threadIdx.x).items);
    u32 heads;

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

    // Keeps the compiler from holding earlier sums in registers, of which there are too few.
    __forceinline__ void forget_sums() { asm volatile("" : "+r"(heads)::"memory"); }

    __forceinline__ Headed total_in_turn() const {
        Operator::Value total = {};
#pragma unroll
        for (int group = 0; group < GROUPS; ++group) {
            Group own = groups[group];
#pragma unroll
            for (int i = 0; i < GROUP; ++i) {
                Operator::Value item(own.items[i]);
                total = group + i == 0 || is_head(group, i) ? item : op.inner.apply(total, item);
            }
        }
        return {total, CUTS == BY_KEYS ? u32(__popc(heads)) : heads << LANES - RUN_ITEMS != 0};
    }

    __forceinline__ void scan_in_turn(Operator::Value prefix, bool exclusive) {
#pragma unroll
        for (int group = 0; group < GROUPS; ++group) {
            Group own = groups[group];
#pragma unroll
            for (int i = 0; i < GROUP; ++i) {
                Operator::Value before = is_head(group, i) ? op.initial : prefix;
                prefix = op.inner.apply(before, Operator::Value(own.items[i]));
                own.items[i] = Item(exclusive ? before : prefix);
            }
            groups[group] = own;
        }
    }

  public:
    // `heads` has a bit for each item that starts a segment.
    __forceinline__ RunTree(const Segmented& op, u32 heads) : op(op), heads(heads) {}

    __forceinline__ Headed total() const {
        if constexpr (IS_EXACT) return total_in_turn();
        Headed totals[GROUPS];
        sum_groups(totals);
        return totals[GROUPS - 1];
    }

    // Replaces the items with their prefixes.
    __forceinline__ void scan(Span<Headed> span, bool exclusive) {
        forget_sums();
        if constexpr (IS_EXACT) return scan_in_turn(span.before.value, exclusive);
        Headed totals[GROUPS];
        sum_groups(totals);
        thread_tree_down(op, totals, span);
        forget_sums();
#pragma unroll
        for (int group = 0; group < GROUPS; ++group) {
            Headed before = group == 0 ? span.before : totals[group - 1];
            Headed places[GROUP];
            sum_group(group, places);
            thread_tree_down(op, places, Span<Headed>{before, totals[group]});
            Group results;
#pragma unroll
            for (int i = 0; i < GROUP; ++i) {
                Headed previous = i == 0 ? before : places[i - 1];
                Operator::Value without = is_head(group, i) ? op.initial : previous.value;
                results.items[i] = Item(exclusive ? without : places[i].value);
            }
            groups[group] = results;
        }
    }
};
