// The arithmetic of a reduction: `DeviceReduction` of `mod.rs`. A thread works on CELLS adjacent
// lanes at once, so that it can load them with one instruction.
//
// The host defines INPUT, OUTPUT (the type computed in), OP, EXTREMUM and CELLS.
#pragma once
#include "convert.cuh"
#include "key_map.cuh"
#include "op.cuh"
#include "pack.cuh"
#include "warp.cuh"

#if EXTREMUM
struct Value {
    If<sizeof(INPUT) == 8, u64, u32> image, place;
};

__forceinline__ Value combine_values(Value left, Value right) {
    bool wins = right.image < left.image || (right.image == left.image && right.place < left.place);
    return {wins ? right.image : left.image, wins ? right.place : left.place};
}
#else
using Value = OP<OUTPUT>::Value;

__forceinline__ Value combine_values(Value left, Value right) {
    return OP<OUTPUT>::apply(left, right);
}
#endif

using Items = Pack<INPUT, CELLS>;

struct alignas(sizeof(Value) * CELLS) Cells {
    Value values[CELLS];

    template <class Each>
    static __forceinline__ Cells of(Each each) {
        Cells cells;
#pragma unroll
        for (int i = 0; i < CELLS; ++i)
            cells.values[i] = each(i);
        return cells;
    }
};

__forceinline__ Cells combine(Cells left, Cells right) {
    return Cells::of([&](int i) { return combine_values(left.values[i], right.values[i]); });
}

// The balanced tree over a thread's rows, which it spoils.
template <int N>
__forceinline__ Cells total_of(Cells (&rows)[N]) {
#pragma unroll
    for (int half = 1; half < N; half *= 2) {
#pragma unroll
        for (int i = 0; i < N; i += 2 * half)
            rows[i] = combine(rows[i], rows[i + half]);
    }
    return rows[0];
}

// Places in the output and the means count cells.
struct Reduction {
    KeyMap map;
    u64 identity;
    u64 of_nothing;
    // Null unless this is the second pass of a variance.
    const Cells* means;
    void* output;
    u32 output_bytes;
    u32 is_bf16;
    u32 divides;
    u32 correction;

#if EXTREMUM
    using Word = decltype(Value::image);

    __forceinline__ Cells all(u64) const { return {{{~Word(0), ~Word(0)}}}; }

    __forceinline__ Cells lift(Items items, u64 place) const {
        return {{{map.image(items[0]), Word(place)}}};
    }

    template <int N>
    __forceinline__ void deviate(Cells (&)[N], i64) const {}

    __forceinline__ void finish(i64 place, Cells total, u64 count, bool) const {
        u64 found = count == 0 ? ~0ull : total.values[0].place;
        if (output_bytes == 4) {
            static_cast<u32*>(output)[place] = found;
        } else {
            static_cast<u64*>(output)[place] = found;
        }
    }
#else
    __forceinline__ Cells all(u64 bits) const {
        return Cells::of([&](int) { return Value(from_low_bytes<OUTPUT>(bits)); });
    }

    template <class T>
    __forceinline__ Cells lift(Pack<T, CELLS> items, u64 = 0) const {
        return Cells::of([&](int i) { return Value(If<__is_class(T), f32, T>(items[i])); });
    }

    // For a variance, makes each row its squared distance from the means at `place`.
    template <int N>
    __forceinline__ void deviate(Cells (&rows)[N], i64 place) const {
        if (!IS_FLOAT<OUTPUT> || !means) return;
        Cells mean = means[place];
#pragma unroll
        for (Cells& row : rows) {
            row = Cells::of([&](int i) {
                Value distance = row.values[i] - mean.values[i];
                return distance * distance;
            });
        }
    }

    // Calls `use` with the output, as packs of its own type.
    template <class Use>
    __forceinline__ void with_output(Use use) const {
        if constexpr (IS_FLOAT<OUTPUT> && sizeof(OUTPUT) == 4) {
            if (is_bf16) return use(static_cast<Pack<bf16, CELLS>*>(output));
            if (output_bytes == 2) return use(static_cast<Pack<f16, CELLS>*>(output));
        }
        use(static_cast<Pack<OUTPUT, CELLS>*>(output));
    }

    template <class T>
    static __forceinline__ void store(Pack<T, CELLS>* to, Cells cells) {
        *to = Pack<T, CELLS>::of([&](int i) {
            T item;
            convert(cells.values[i], item);
            return item;
        });
    }

    // Writes the result for a `total` of `count` rows, perhaps `onto` what is there.
    __forceinline__ void finish(i64 place, Cells total, u64 count, bool onto) const {
        if (count == 0 && onto) return;
        if (count == 0) total = all(of_nothing);
        if (IS_FLOAT<OUTPUT> && divides) {
            Value divisor = Value(count - min(count, u64(correction)));
            total = Cells::of([&](int i) { return total.values[i] / divisor; });
        }
        with_output([&](auto* packs) {
            store(packs + place, onto ? combine(lift(packs[place]), total) : total);
        });
    }
#endif
};
