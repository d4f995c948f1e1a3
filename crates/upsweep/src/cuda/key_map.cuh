// `KeyMap` of `key_map.rs`.
#pragma once
#include "core.cuh"

struct KeyMap {
    u64 negative_flip;
    u64 flip;
    u64 mask;
    u64 offset;

    // The image of a whole key, of an unsigned type as wide as the keys.
    template <class Key>
    __forceinline__ Key image(Key key) const {
        Key sign_spread = 0 - (key >> 8 * sizeof(Key) - 1);
        return (key ^ sign_spread & Key(negative_flip) ^ Key(flip)) + Key(offset);
    }
};
