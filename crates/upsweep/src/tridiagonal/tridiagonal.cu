// One pass of `passes.rs`. A block takes a tile, and each thread a run of ROWS equations, whose
// inner unknowns it eliminates in registers. A tree of shuffles joins the runs of a warp, and
// another those of the block. The unknowns then come back down the same way.
//
// The host defines ROWS, which is odd so that runs start in different banks, RESIDENT_BLOCKS
// and PREFETCH_TILES.
#include "fetch.cuh"
#include "runs.cuh"
#include "status.cuh"

constexpr int WARP_ROWS = ROWS * LANES;

// `Step` of `passes.rs`.
enum Step : u64 { SOLVE, REDUCE, FINISH };

// The arrays of a batch, in this order.
enum { LOWER, DIAGONAL, UPPER, RIGHT, SOLUTION, ARRAYS };

// `Tile` of `passes.rs`.
struct Tile {
    u64 start;
    u32 length;
    u32 size;
    u32 pitch;
};

// `Tiling` of `passes.rs`.
struct Tiling {
    u64 size;
    u64 count;
    u64 pitch;
    u64 capacity;
    u64 systems_per_tile;
    u64 tiles_per_system;

    __forceinline__ Tile tile(u32 number) const {
        u32 group = number / u32(tiles_per_system), part = number % u32(tiles_per_system);
        u64 system = group * systems_per_tile, skipped = part * capacity;
        u64 length = (min(systems_per_tile, count - system) - 1) * pitch + size - skipped;
        return {system * pitch + skipped, u32(min(length, capacity)),
                u32(min(size - skipped, capacity + 1)), u32(min(pitch, capacity + 1))};
    }
};

struct Arguments {
    Real* arrays[ARRAYS];
    Real* reduced[ARRAYS];
    Tiling tiling;
    Step step;
    Status breakdown;
};

struct Equation {
    Real lower;
    Real diagonal;
    Real upper;
    Real right;
};

// A thread's equations. Row `i` says: x[i] + by_first[i] x[0] + by_next[i] x[i + 1] = right[i].
struct Run {
    Real by_first[ROWS];
    Real by_next[ROWS];
    Real right[ROWS];

    // Takes the equations from `next()`, in order.
    template <class Next>
    __forceinline__ Ends<End> eliminate(Next next) {
        Equation first = next();
        // Row 0 says that x[0] is itself.
        by_first[0] = -1, by_next[0] = 0, right[0] = 0;
        // The first equation's term in the unknown that is eliminated next.
        Real coupling = first.upper;
#pragma unroll
        for (int i = 1; i < ROWS; ++i) {
            Equation row = next();
            Real scale = reciprocal(fma(-row.lower, by_next[i - 1], row.diagonal));
            by_first[i] = -row.lower * by_first[i - 1] * scale;
            by_next[i] = row.upper * scale;
            right[i] = fma(-row.lower, right[i - 1], row.right) * scale;
            if (i == ROWS - 1) break;
            first.diagonal = fma(-coupling, by_first[i], first.diagonal);
            first.right = fma(-coupling, right[i], first.right);
            coupling *= -by_next[i];
        }
        return {End::of(first.diagonal, first.lower, coupling, first.right),
                {by_next[ROWS - 1], by_first[ROWS - 1], right[ROWS - 1]}};
    }

    // Writes the unknowns, and says whether all are finite.
    __forceinline__ bool substitute(Ends<Real> known, Real* unknowns) const {
        Real unknown = unknowns[ROWS - 1] = known.last;
        unknowns[0] = known.first;
#pragma unroll
        for (int i = ROWS - 2; i > 0; --i) {
            unknown = fma(-by_next[i], unknown, fma(-by_first[i], known.first, right[i]));
            unknowns[i] = unknown;
        }
        // Whatever is not finite has spread to the last one computed.
        return isfinite(unknown);
    }
};

// Gives a thread's equations in order. It cuts each system from its neighbours, and puts `x = 0`
// wherever there is no equation.
struct Reader {
    const Real* arrays[SOLUTION];
    Tile tile;
    // A part of a long system keeps its tie to the part before.
    bool cuts_start;
    u32 index;
    u32 position;

    __forceinline__ Equation operator()() {
        Equation row = {0, 1, 0, 0};
        if (index < tile.length && position < tile.size) {
            row.diagonal = *arrays[DIAGONAL];
            row.right = *arrays[RIGHT];
            if (position > 0 || !cuts_start) row.lower = *arrays[LOWER];
            if (position + 1 < tile.size) row.upper = *arrays[UPPER];
        }
#pragma unroll
        for (const Real*& array : arrays)
            ++array;
        ++index;
        position = position + 1 == tile.pitch ? 0 : position + 1;
        return row;
    }
};

__forceinline__ void store_reduced(const Arguments& arguments, Ends<End> ends) {
    if (threadIdx.x >= 2) return;
    bool is_last = threadIdx.x == 1;
    u64 row = 2 * u64(blockIdx.x) + is_last;
    arguments.reduced[LOWER][row] = is_last ? ends.last.across : ends.first.outward;
    arguments.reduced[DIAGONAL][row] = 1;
    arguments.reduced[UPPER][row] = is_last ? ends.last.outward : ends.first.across;
    arguments.reduced[RIGHT][row] = is_last ? ends.last.right : ends.first.right;
}

struct WarpRoom {
    alignas(16) u8 arrays[SOLUTION][WARP_ROWS * sizeof(Real) + 16];
};

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    tridiagonal(const __grid_constant__ Arguments arguments) {
    __shared__ Ends<End> warp_runs[WARPS];
    Tile tile = arguments.tiling.tile(blockIdx.x);
    u32 warp = uniform(warp_index());
    u32 warp_start = min(warp * WARP_ROWS, tile.length);
    int count = min(tile.length - warp_start, WARP_ROWS);
    WarpRoom& room = dynamic_shared<WarpRoom[WARPS]>()[warp];

    u32 index = threadIdx.x * ROWS;
    Reader reader = {{}, tile, arguments.step == SOLVE, index, index % tile.pitch};
#pragma unroll
    for (int array = 0; array < SOLUTION; ++array) {
        const Real* share = arguments.arrays[array] + tile.start + warp_start;
        reader.arrays[array] = fetch_range(share, count, room.arrays[array]) + lane_index() * ROWS;
    }
    if (PREFETCH_TILES > 0 && warp == 0 && blockIdx.x + PREFETCH_TILES < gridDim.x) {
        Tile ahead = arguments.tiling.tile(blockIdx.x + PREFETCH_TILES);
#pragma unroll
        for (int array = 0; array < SOLUTION; ++array)
            prefetch(arguments.arrays[array] + ahead.start, ahead.length);
    }
    Ends<Real> known = {};
    if (arguments.step == FINISH) {
        const Real* ends = arguments.reduced[SOLUTION] + 2 * u64(blockIdx.x);
        known = {ends[0], ends[1]};
    }
    await_fetches();

    Run run;
    Tree<bits_of(LANES)> warp_tree;
    Tree<bits_of(WARPS)> block_tree;
    Ends<End> warp_run = warp_tree.join(run.eliminate(reader));
    if (lane_index() == 0) warp_runs[warp] = warp_run;
    __syncthreads();
    Ends<End> whole = block_tree.join(warp_runs[lane_index() % WARPS]);
    if (arguments.step == REDUCE) return store_reduced(arguments, whole);
    if (arguments.step == SOLVE) known = solve_alone(whole);
    known = warp_tree.split(shuffle(block_tree.split(known), warp));

    Real* unknowns = reinterpret_cast<Real*>(room.arrays[0]);
    bool is_finite = run.substitute(known, unknowns + lane_index() * ROWS);
    if (!__all_sync(ALL_LANES, is_finite) && lane_index() == 0) arguments.breakdown.report();
    sync_warp_memory();
    Real* solution = arguments.arrays[SOLUTION] + tile.start + warp_start;
    bool has_padding = tile.size < min(tile.pitch, tile.length);
#pragma unroll
    for (int row = 0; row < ROWS; ++row) {
        int place = row * LANES + lane_index();
        if (place >= count || (has_padding && (warp_start + place) % tile.pitch >= tile.size))
            continue;
        solution[place] = unknowns[place];
    }
}
