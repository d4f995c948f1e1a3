// One step of `tiling.rs`. A block takes a tile, and each thread a run of its equations, whose
// inner unknowns it eliminates in registers. A tree of shuffles joins the runs of a warp, and
// another those of the block. The unknowns then come back down the same way. A tile that turns out
// not to be dominant starts again with pivoting.
//
// The host defines RESIDENT_BLOCKS and PREFETCH_TILES.
#include "pivoting.cuh"
#include "runs.cuh"
#include "verdict.cuh"

// What the quick way needs to know of its equations.
struct Dominance {
    bool holds = true;
    // A dominant matrix can be singular only if some row's upper item is as great as its diagonal.
    bool is_doubtful = false;

    __forceinline__ Equation include(Equation row) {
        // A diagonal that is meant to be the others' sum can miss it by their roundings.
        holds &= (fabs(row.lower) + fabs(row.upper)) * (1 - 2 * EPSILON) <= fabs(row.diagonal);
        is_doubtful |= fabs(row.upper) >= fabs(row.diagonal);
        return row;
    }
};

__forceinline__ Relation relation_of(Ends<End> run) {
    return {{{{run.first.outward, 1, run.first.across, 0}, run.first.right},
             {{0, run.last.across, 1, run.last.outward}, run.last.right}}};
}

// How the quick way ends, for the whole block.
enum class Outcome { DONE, IN_DOUBT, NEEDS_PIVOTING };

// Clears `is_finite` if this thread gets an unknown that is not.
__forceinline__ Outcome step_quickly(const Arguments& arguments, bool& is_finite) {
    __shared__ Ends<End> warp_runs[WARPS];
    WarpShare share(arguments);
    share.start_fetching();
    if (PREFETCH_TILES > 0 && share.warp == 0 && blockIdx.x + PREFETCH_TILES < gridDim.x) {
        Tile ahead = arguments.tiling.tile(blockIdx.x + PREFETCH_TILES);
#pragma unroll
        for (int array = 0; array < SOLUTION; ++array)
            prefetch(arguments.arrays[array] + ahead.start, ahead.length);
    }
    Ends<Real> known = {};
    Dominance dominance;
    if (arguments.step == FINISH) {
        const Ends<Boundary>& ends = arguments.nodes[blockIdx.x].ends;
        known = {ends.first.after, ends.last.before};
        dominance.is_doubtful =
            arguments.roots[arguments.tiling.first_system(blockIdx.x)].is_doubtful;
    }
    Reader next = share.reader();
    await_fetches();

    Elimination run;
    Tree<bits_of(LANES)> warp_tree;
    Tree<bits_of(WARPS)> block_tree;
    Ends<End> own = run.eliminate([&] { return dominance.include(next()); });
    // The votes end the life of the equations here, before the trees need their registers.
    bool needs_pivoting = __any_sync(ALL_LANES, !dominance.holds) && arguments.pivots;
    bool is_doubtful = __any_sync(ALL_LANES, dominance.is_doubtful) && arguments.pivots;
    if (!needs_pivoting) {
        Ends<End> warp_run = warp_tree.join(own);
        if (lane_index() == 0) warp_runs[share.warp] = warp_run;
    }
    if (__syncthreads_or(needs_pivoting)) return Outcome::NEEDS_PIVOTING;

    Ends<End> whole = block_tree.join(warp_runs[lane_index() % WARPS]);
    if (arguments.step == REDUCE) {
        store_node(arguments, relation_of(whole), __syncthreads_or(is_doubtful));
        return Outcome::DONE;
    }
    if (arguments.step == SOLVE) known = solve_alone(whole);
    known = warp_tree.split(shuffle(block_tree.split(known), share.warp));
    is_finite = run.substitute(known, share.own(RIGHT));
    share.store_solution();
    return __syncthreads_or(is_doubtful || !is_finite) ? Outcome::IN_DOUBT : Outcome::DONE;
}

// Inlined, it would have the quick way keep values for it that are as soon worked out again.
__noinline__ void step_carefully(const Arguments& arguments, bool needs_pivoting, bool is_finite) {
    // Pivoting overwrites the equations, so this comes first.
    Transfers transfers = arguments.step == REDUCE ? Transfers{} : transfers_of_tile(arguments);
    if (needs_pivoting) is_finite = step_with_pivoting(arguments);
    if (arguments.step != REDUCE) judge(arguments, transfers, is_finite);
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    tridiagonal(const __grid_constant__ Arguments arguments) {
    bool is_finite = true;
    Outcome outcome = step_quickly(arguments, is_finite);
    if (outcome != Outcome::DONE)
        step_carefully(arguments, outcome == Outcome::NEEDS_PIVOTING, is_finite);
}
