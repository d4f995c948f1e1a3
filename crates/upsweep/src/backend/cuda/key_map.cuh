// `KeyMap` and `Equality` of `key_map.rs`. Keys are of an unsigned type as wide as they are.
#pragma once
#include "core.cuh"

struct KeyMap {
    u64 negative_flip;
    u64 flip;
    u64 mask;
    u64 offset;
    i64 negative_step;
    u64 ceiling;
    u64 reversal;

    // `rank + (negative & negative_step)`, as one multiply-add, which leaves the logic unit free.
    template <class Word>
    __forceinline__ Word stepped(Word rank, Word negative) const {
        return rank + Word(i64(i32(negative)) * -i32(negative_step));
    }

    // A whole key's *image*: the unsigned word whose ascending order is the order asked for.
    template <class Key>
    __forceinline__ Key image(Key key) const {
        using Word = If<sizeof(Key) == 8, u64, u32>;
        Word negative = 0 - (Word(key) >> 8 * sizeof(Key) - 1);
        Word rank = stepped<Word>(key ^ negative & Word(negative_flip) ^ Word(flip), negative);
        return min(Word(Key(rank + Word(offset))), Word(ceiling)) ^ Word(reversal);
    }
};

struct Equality {
    u64 infinity;

    template <class Key>
    static constexpr Key ALL_BUT_SIGN = Key(~Key(0)) >> 1;

    // The other functions are only for keys that have ties.
    template <class Key>
    __forceinline__ bool has_ties() const {
        return sizeof(Key) > 1 && infinity != 0;
    }

    // Whether it is a zero or a NaN, and so equal to keys with other bits.
    template <class Key>
    __forceinline__ bool is_tied(Key key) const {
        return Key((key & ALL_BUT_SIGN<Key>)-1) >= Key(infinity);
    }

    template <class Key>
    __forceinline__ Key representative(Key key) const {
        Key magnitude = key & ALL_BUT_SIGN<Key>;
        return magnitude > Key(infinity) ? ALL_BUT_SIGN<Key> : magnitude == 0 ? 0 : key;
    }
};
