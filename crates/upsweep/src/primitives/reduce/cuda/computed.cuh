// A source of `tile_input.cuh` whose packs are an expression's results, held in registers.
#pragma once
#include "expression.cuh"
#include "pack.cuh"

#ifdef FUSED
template <class T, int VECTOR>
class ComputedShare {
    Pack<T, VECTOR> rows[ROWS];

    template <class Fetch>
    __forceinline__ void compute(const Expression& expression, u64 start, Fetch fetch) {
#pragma unroll
        for (int row = 0; row < ROWS; ++row) {
            u64 first = start + (row * LANES + lane_index()) * VECTOR;
            Expression::Operands operands[VECTOR];
            fetch(first, operands);
            rows[row] = Pack<T, VECTOR>::of(
                [&](int i) { return expression.compute_as<T>(operands[i], first + i); });
        }
    }

  public:
    // For the warp's items from `start` on, of `length`, which is not 0.
    __forceinline__ ComputedShare(const Expression& expression, u64 start, u64 length) {
        if (start + ROWS * LANES * VECTOR <= length && expression.has_groups()) {
            compute(expression, start,
                    [&](u64 first, auto& operands) { expression.fetch_group(first, operands); });
        } else {
            compute(expression, start, [&](u64 first, auto& operands) {
#pragma unroll
                for (int i = 0; i < VECTOR; ++i)
                    operands[i] = expression.fetch(min(first + i, length - 1));
            });
        }
    }

    __forceinline__ Pack<T, VECTOR> operator()(int row) const { return rows[row]; }
};
#endif
