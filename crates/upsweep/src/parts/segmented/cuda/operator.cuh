// The items, the operator, and the operator's form that starts anew at each segment's head.
//
// The host defines INPUT, OUTPUT and OP, or else the macros of `custom.cuh`, WORD_BYTES and
// BACKWARD. It also defines CUTS, and HEAD_BYTES, the width of a count of heads.
#pragma once
#include "smallest_first.cuh"

enum Cuts { BY_ROWS, BY_OFFSETS, BY_BYTE_FLAGS, BY_WORD_FLAGS, BY_KEYS };

#include "custom.cuh"

#ifdef OP
using Input = INPUT;
using Item = OUTPUT;
using Operator = OP<OUTPUT>;
// Whether every bracketing gives the same bits.
constexpr bool IS_EXACT = !ROUNDS<Operator>;
#else
// The bytes of the user's item, which may have constructors that shared memory does not allow.
struct Item {
    Unsigned<WORD_BYTES> words[ITEM_BYTES / WORD_BYTES];
};
using Input = Item;
constexpr bool IS_EXACT = false;

struct Operator {
    using Value = Item;

    user::Function function;

    // The user's function gets its operands in the array's order.
    __forceinline__ Value apply(Value earlier, Value later) const {
        user::Item left = bit_cast<user::Item>(BACKWARD ? later : earlier);
        user::Item right = bit_cast<user::Item>(BACKWARD ? earlier : later);
        return bit_cast<Item, user::Item>(function(left, right));
    }
};
#endif

// A block of items: the combination of those from its last head on, or of all if it has none.
struct Headed {
    Operator::Value value;
    // Their number, by keys, where it says which run is which. Otherwise 1 if there is any.
    Unsigned<HEAD_BYTES> heads;
};

struct Segmented {
    using Value = Headed;

    Operator inner;
    Operator::Value initial;

    __forceinline__ Headed apply(Headed left, Headed right) const {
        Operator::Value joined = inner.apply(left.value, right.value);
        return {right.heads ? right.value : joined,
                CUTS == BY_KEYS ? left.heads + right.heads : left.heads | right.heads};
    }
};

// A prefix's own `heads` mean nothing unless they are counted.
__forceinline__ Headed extend(const Segmented& op, Headed prefix, Headed block) {
    return {op.inner.apply(block.heads ? op.initial : prefix.value, block.value),
            CUTS == BY_KEYS ? prefix.heads + block.heads : 0};
}

__forceinline__ bool hides_earlier(const Segmented&, Headed block) {
    return CUTS != BY_KEYS && block.heads;
}
