// What a selection reads, what it looks for, and where it writes that: see `arguments.rs`.
#pragma once
#include "entries.cuh"
#include "segments.cuh"

constexpr int MOST_TARGETS = 8;

struct Input {
    const Key* keys;
    Segments segments;
    Length length;
    KeyMap map;

    __forceinline__ Keys operator[](u64 segment) const {
        SegmentRange range = segments[segment];
        return {keys + range.start, u32(min(range.count, length.get())), map};
    }
};

// `Rule` and `Position` of `targets.rs`.
enum Rule : u32 { RANK, LINEAR, LOWER, HIGHER, NEAREST, MIDPOINT, MEAN };

struct Position {
    u32 rank;
    f64 share;
};

struct Targets {
    // A rank, or the bits of a quantile. The one target of a top-k is the rank k - 1.
    u64 places[MOST_TARGETS];
    u64 columns[MOST_TARGETS];
    // Greater images are those of NaNs.
    u64 last_number;
    u32 count;
    Rule rule;

    // Among so many keys. A rank that lies past them becomes the last.
    __forceinline__ Position position(u32 target, u32 numbers) const {
        u32 last = max(numbers, 1u) - 1;
        if (rule == RANK) return {u32(min(places[target], u64(last))), 0};
        f64 exact = bit_cast<f64>(places[target]) * last, lower = floor(exact);
        if (rule == HIGHER) return {u32(ceil(exact)), 0};
        if (rule == NEAREST) return {u32(rint(exact)), 0};
        if (rule == LOWER || exact == lower) return {u32(lower), 0};
        return {u32(lower), rule == LINEAR ? exact - lower : 0.5};
    }
};

// `interpolate` of `targets.rs`.
__forceinline__ f64 interpolate(Rule rule, f64 low, f64 high, f64 share) {
    f64 gap = high - low, sum = low + high;
    if (rule == MEAN && isfinite(sum)) return sum / 2;
    if (!isfinite(gap) || rule == MEAN) return low * (1 - share) + high * share;
    return share < 0.5 ? low + gap * share : high - gap * (1 - share);
}

enum KeyKind : u32 { UNSIGNED, SIGNED, FLOAT, BRAIN_FLOAT };

__forceinline__ f64 value_of(Key key, KeyKind kind) {
    constexpr int SPARE_BITS = 64 - 8 * KEY_BYTES;
    if (kind == UNSIGNED) return key;
    if (kind == SIGNED) return i64(u64(key) << SPARE_BITS) >> SPARE_BITS;
    if (KEY_BYTES == 8) return bit_cast<f64>(u64(key));
    if (KEY_BYTES == 4) return bit_cast<f32>(u32(key));
    return kind == FLOAT ? f32(f16{u16(key)}) : f32(bf16{u16(key)});
}

// Each array but the values may be null.
struct Output {
    // Keys, or quantiles.
    void* results;
    void* indices;
    const u8* values;
    u8* chosen_values;
    u64 per_segment;
    u64 missing_key;
    Status too_short;
    u32 allows_short;
    u32 skips_nans;
    KeyKind key_kind;
    u32 quantile_bytes;
    u32 index_bytes;
    u16 value_bytes;
    // The widest in which values can move.
    u16 word_bytes;

    template <class Word>
    __forceinline__ void copy_value(u64 from, u64 to, bool is_missing) const {
        u32 words = value_bytes / sizeof(Word);
#pragma unroll 1
        for (u32 word = 0; word < words; ++word) {
            reinterpret_cast<Word*>(chosen_values)[to * words + word] =
                is_missing ? 0 : reinterpret_cast<const Word*>(values)[from * words + word];
        }
    }

    // Writes item `index` of a segment, which may be NO_INDEX.
    __forceinline__ void put(const Input& input, const Keys& keys, u64 place, u32 index) const {
        bool is_missing = index >= keys.count;
        if (results)
            static_cast<Key*>(results)[place] = is_missing ? missing_key : keys.items[index];
        if (index_bytes == 4) static_cast<u32*>(indices)[place] = index;
        if (index_bytes == 8) static_cast<u64*>(indices)[place] = is_missing ? ~0ull : index;
        if (value_bytes == 0) return;
        u64 from = keys.items - input.keys + index;
        if (word_bytes >= 4) {
            copy_value<u32>(from, place, is_missing);
        } else {
            copy_value<u8>(from, place, is_missing);
        }
    }

    __forceinline__ void put_quantile(u64 place, f64 quantile) const {
        if (quantile_bytes == 4) static_cast<f32*>(results)[place] = quantile;
        if (quantile_bytes == 8) static_cast<f64*>(results)[place] = quantile;
    }

    __forceinline__ void report_short() const {
        if (!allows_short) too_short.report();
    }
};

struct Request {
    Input input;
    Targets targets;
    Output output;
};
