// The aligned binary tree of every scan and reduction, over a thread's registers, a warp's lanes or
// a block's threads.
//
// Going up, place i gets the block that ends there, whose size is the lowest set bit of i + 1, so
// the last place gets the total. Going down, place i gets prefix(i + 1). Trees nest: the totals of
// small ones are the items of a larger one, which hands each its `Span` on the way down. No prefix
// depends on a later item, so padding may hold anything and operators need no identity.
//
// This way down (Brent and Kung's) folds a prefix's blocks largest first, for one operation a
// place. Float sums and products take that of `smallest_first.cuh`.
#pragma once
#include "warp.cuh"

// The prefixes at the two ends of a block. Rounding makes `after` more than `before` plus the
// block: it comes from higher up in the tree.
template <class Value>
struct Span {
    Value before;
    Value after;
};

// The prefix at a block's end, from the one at its start. An operator may overload this.
template <class Op, class Value>
__forceinline__ Value extend(const Op& op, Value prefix, Value block) {
    return op.apply(prefix, block);
}

template <class Op, int N, class Value>
__forceinline__ void thread_tree_up(const Op& op, Value (&places)[N]) {
#pragma unroll
    for (int half = 1; half < N; half *= 2) {
#pragma unroll
        for (int i = 2 * half - 1; i < N; i += 2 * half) {
            places[i] = op.apply(places[i - half], places[i]);
        }
    }
}

template <class Op, int N, class Value>
__forceinline__ void thread_tree_down(const Op& op, Value (&places)[N], Span<Value> span) {
#pragma unroll
    for (int i = 0; i < N - 1; ++i) {
        int start = i & (i + 1);
        places[i] = extend(op, start == 0 ? span.before : places[start - 1], places[i]);
    }
    places[N - 1] = span.after;
}

// The tree over the first WIDTH lanes. The whole warp calls these.
template <int WIDTH = LANES, class Op, class Value>
__forceinline__ Value warp_tree_up(const Op& op, Value place) {
#pragma unroll
    for (int half = 1; half < WIDTH; half *= 2) {
        Value left = shuffle_up(place, half);
        if ((lane_index() + 1) % (2 * half) == 0) place = op.apply(left, place);
    }
    return place;
}

// Returns each lane's own span. Only the last lane needs `span.after`.
template <int WIDTH = LANES, class Op, class Value>
__forceinline__ Span<Value> warp_tree_down(const Op& op, Value place, Span<Value> span) {
    u32 end = lane_index() + 1;
    if ((end & (end - 1)) == 0) place = end == WIDTH ? span.after : extend(op, span.before, place);
#pragma unroll
    for (int size = WIDTH / 4; size > 0; size /= 2) {
        Value before = shuffle_up(place, size);
        if (end % (2 * size) == size && end != size) place = extend(op, before, place);
    }
    Value before = shuffle_up(place, 1);
    return {end == 1 ? span.before : before, place};
}

// For a block that goes through its input alone.
//
// Gives the prefix before this thread's value, starting from `carry`, which becomes the prefix
// after the last thread's. The whole block calls it; it has two barriers.
template <class Op, class Value = typename Op::Value>
__forceinline__ Value block_prefix(typename Op::Value value, typename Op::Value& carry) {
    __shared__ Value warp_totals[WARPS];
    Op op;
    Value place = warp_tree_up(op, value);
    if (lane_index() == LANES - 1) warp_totals[warp_index()] = place;
    __syncthreads();
    Value warp_place = warp_tree_up<WARPS>(op, warp_totals[lane_index() % WARPS]);
    __syncthreads();
    Span<Value> whole = {carry, op.apply(carry, shuffle(warp_place, WARPS - 1))};
    carry = whole.after;
    Span<Value> of_warp = shuffle(warp_tree_down<WARPS>(op, warp_place, whole), warp_index());
    return warp_tree_down(op, place, of_warp).before;
}
