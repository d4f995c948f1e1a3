// Finds out whether a tile's systems, once solved, are singular or not finite, and names one that
// is. The whole block calls these functions.
#pragma once
#include "determinant.cuh"
#include "tile.cuh"

struct Transfers {
    Transfer by_prime[PRIME_COUNT];
};

// The tile's three diagonals must still be in shared memory. Short systems are looked at again one
// by one if a first prime divides, so they need no other here.
__forceinline__ Transfers transfers_of_tile(const Arguments& arguments) {
    Transfers transfers = {};
#pragma unroll 1
    for (u32 prime = 0; prime < (arguments.step == SOLVE ? 1 : PRIME_COUNT); ++prime) {
        Determinant determinant(prime);
        Reader next = WarpShare(arguments).reader();
        Transfer own = Transfer::of_no_rows();
#pragma unroll
        for (int row = 0; row < ROWS; ++row)
            own = determinant.extended(own, next());
        own = determinant.over_block(own);
        if (prime == 0) transfers.by_prime[0] = own;
        if (prime == 1) transfers.by_prime[1] = own;
    }
    return transfers;
}

// One thread's elimination of a whole system, from the first equation to the last. Says whether the
// unknowns are finite.
__forceinline__ bool solve_serially(Reader next, Row<2>* formulas, Real* unknowns) {
    u32 size = next.tile.size;
    Equation first = equilibrated(next());
    Row<2> carried[] = {{{first.diagonal, first.upper}, first.right}};
    for (u32 i = 0; i < size; ++i) {
        Equation row = i + 1 < size ? equilibrated(next()) : Equation{};
        Row<3> rows[] = {{{carried[0].by[0], carried[0].by[1], 0}, carried[0].right},
                         {{row.lower, row.diagonal, row.upper}, row.right}};
        formulas[i] = Pivoting::going_on().eliminate<0>(rows, carried);
    }
    Real latest = 0, second = 0;
    for (u32 i = size; i-- > 0;) {
        Real unknown = unknowns[i] = formulas[i].evaluate({latest, second});
        second = latest, latest = unknown;
    }
    return isfinite(latest);
}

__forceinline__ bool is_singular(Reader reader) {
#pragma unroll 1
    for (u32 prime = 0; prime < PRIME_COUNT; ++prime) {
        Determinant determinant(prime);
        Reader next = reader;
        Transfer whole = Transfer::of_no_rows();
#pragma unroll 1
        for (u32 i = 0; i < reader.tile.size; ++i)
            whole = determinant.extended(whole, next());
        if (!determinant.vanishes(whole)) return false;
    }
    return true;
}

// A system that fails spoils its neighbours in the tile. So a thread takes each by itself.
__forceinline__ void single_out(const Arguments& arguments) {
    // Twice the number of the first that fails, plus 1 unless it is singular.
    __shared__ u32 first_failure;
    if (threadIdx.x == 0) first_failure = ~0u;
    __syncthreads();
    Tile tile = arguments.tiling.tile(blockIdx.x);
    auto& formulas = dynamic_shared<Row<2>[THREADS * ROWS]>();
#pragma unroll 1
    for (u32 system = threadIdx.x; system * tile.pitch < tile.length; system += THREADS) {
        u32 start = system * tile.pitch;
        auto own = [&](int array) { return arguments.arrays[array] + tile.start + start; };
        Reader reader = {{own(LOWER), own(DIAGONAL), own(UPPER), own(RIGHT)}, tile, true, start, 0};
        if (is_singular(reader)) {
            atomicMin(&first_failure, 2 * system);
        } else if (!solve_serially(reader, formulas + start, own(SOLUTION))) {
            atomicMin(&first_failure, 2 * system + 1);
        }
    }
    __syncthreads();
    if (threadIdx.x != 0 || first_failure == ~0u) return;
    const Status& status = first_failure % 2 == 0 ? arguments.singular : arguments.not_finite;
    status.report(arguments.tiling.first_system(blockIdx.x) + first_failure / 2);
}

// Each tile of a doubtful system leaves its transfers, and the last to do so joins them all.
__forceinline__ void judge_long_system(const Arguments& arguments, u64 system, Transfers transfers,
                                       bool is_finite) {
    Node& root = arguments.roots[system];
    u32 tiles = arguments.tiling.tiles_per_system;
    bool is_last = false;
    if (threadIdx.x == 0) {
        memcpy(arguments.nodes[blockIdx.x].transfers, &transfers, sizeof transfers);
        if (!is_finite) atomicOr(&root.has_failed, 1);
        __threadfence();
        is_last = atomicAdd(&root.arrivals, 1) == tiles - 1;
        __threadfence();
    }
    if (!__syncthreads_or(is_last)) return;

    const Node* nodes = arguments.nodes + system * tiles;
    u32 share = (tiles + THREADS - 1) / THREADS, end = min((threadIdx.x + 1) * share, tiles);
    bool is_singular = true;
#pragma unroll 1
    for (u32 prime = 0; prime < PRIME_COUNT && is_singular; ++prime) {
        Determinant determinant(prime);
        Transfer own = Transfer::of_no_rows();
        for (u32 tile = threadIdx.x * share; tile < end; ++tile) {
            const i32* items = nodes[tile].transfers[prime];
            own = determinant.joined(own, {{{items[0], items[1]}, {items[2], items[3]}}});
        }
        is_singular = determinant.vanishes(determinant.over_block(own));
    }
    if (threadIdx.x == 0 && (is_singular || root.has_failed))
        (is_singular ? arguments.singular : arguments.not_finite).report(system);
}

// `is_finite` is that of this thread's unknowns.
__forceinline__ void judge(const Arguments& arguments, Transfers transfers, bool is_finite) {
    is_finite = __syncthreads_and(is_finite);
    u64 system = arguments.tiling.first_system(blockIdx.x);
    if (arguments.pivots && arguments.step == SOLVE) {
        if (!is_finite || Determinant(0).vanishes(transfers.by_prime[0])) single_out(arguments);
    } else if (arguments.pivots && arguments.roots[system].is_doubtful) {
        judge_long_system(arguments, system, transfers, is_finite);
    } else if (!is_finite && threadIdx.x == 0) {
        arguments.not_finite.report(system);
    }
}
