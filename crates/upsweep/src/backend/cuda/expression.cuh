// A kernel's input, if that is an expression: see `parts/program/bound.rs`, which defines FUSED and
// the masks SCALAR_INPUTS and PER_ROW_INPUTS.
#pragma once
#include "core.cuh"

#ifdef FUSED
namespace expression {
#include "expression.cu"
}

// Fetching and computing are separate steps, so that many items' loads can be under way at once.
struct Expression {
    using Operands = expression::Operands;
    using Results = expression::Results;

    const void* arrays[16];
    u64 lengths[16];
    u64 width;
    // (2^64 - 1) / width, by which a row comes out right or one too low.
    u64 reciprocal;
    // The index that the columns' first item has in the whole array.
    u64 first;
    u32 words[256];

    __forceinline__ Operands fetch(u64 index) const {
        Operands operands;
#define FETCH(NUMBER) operands.input##NUMBER = item<expression::Input##NUMBER, NUMBER>(index);
        FOR_EACH_INPUT(FETCH)
#undef FETCH
        return operands;
    }

    // Whether `fetch_group` may be used.
    __forceinline__ bool has_groups() const {
        u64 addresses = 0;
#define JOIN(NUMBER) addresses |= is_column(NUMBER) ? (u64)arrays[NUMBER] : 0;
        FOR_EACH_INPUT(JOIN)
#undef JOIN
        return addresses % 16 == 0;
    }

    // Fetches N items from a multiple of N on, with the widest loads.
    template <int N>
    __forceinline__ void fetch_group(u64 start, Operands (&operands)[N]) const {
#define FETCH(NUMBER)                                                                              \
    {                                                                                              \
        auto items = group<expression::Input##NUMBER, NUMBER, N>(start);                           \
        _Pragma("unroll") for (int i = 0; i < N; ++i) operands[i].input##NUMBER = items.items[i];  \
    }
        FOR_EACH_INPUT(FETCH)
#undef FETCH
    }

    // Any operands will do, so lanes without an item need no branch.
    __forceinline__ Results compute(const Operands& operands, u64 index) const {
        return expression::compute(*this, operands, place(index));
    }

    // The first output, as a kernel's own type of that size.
    template <class T>
    __forceinline__ T compute_as(const Operands& operands, u64 index) const {
        return bit_cast<T>(compute(operands, index).output0);
    }

  private:
    template <class T, int N, int BYTES = N * sizeof(T)>
    struct alignas(BYTES % 16 == 0 ? 16 : BYTES & -BYTES) Group {
        T items[N];
    };

    static constexpr bool is_column(int input) {
        return !((SCALAR_INPUTS | PER_ROW_INPUTS) >> input & 1);
    }

    // The compiler drops what a program does not use of it.
    __forceinline__ expression::Place place(u64 index) const {
        index += first;
        u64 row = __umul64hi(index, reciprocal), column = index - row * width;
        return {index, row + (column >= width), column >= width ? column - width : column};
    }

    template <class T, int INPUT_NUMBER>
    __forceinline__ T item(u64 index) const {
        u64 own = is_column(INPUT_NUMBER)             ? index
                  : SCALAR_INPUTS >> INPUT_NUMBER & 1 ? 0
                                                      : place(index).row;
        return static_cast<const T*>(arrays[INPUT_NUMBER])[own];
    }

    template <class T, int INPUT_NUMBER, int N>
    __forceinline__ Group<T, N> group(u64 start) const {
        if (is_column(INPUT_NUMBER))
            return static_cast<const Group<T, N>*>(arrays[INPUT_NUMBER])[start / N];
        Group<T, N> group;
#pragma unroll
        for (int i = 0; i < N; ++i)
            group.items[i] = item<T, INPUT_NUMBER>(start + i);
        return group;
    }
};
#endif
