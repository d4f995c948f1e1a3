// A block's tile: where it lies, and how its threads read their equations and write their unknowns.
//
// The host defines ROWS, the equations of a thread, which is odd so that threads start in different
// banks.
#pragma once
#include "fetch.cuh"
#include "node.cuh"
#include "status.cuh"

constexpr int WARP_ROWS = ROWS * LANES;

// The arrays of a batch, in this order.
enum { LOWER, DIAGONAL, UPPER, RIGHT, SOLUTION, ARRAYS };

// `Tile` of `tiling.rs`.
struct Tile {
    u64 start;
    u32 length;
    u32 size;
    u32 pitch;
};

// `Tiling` of `tiling.rs`.
struct Tiling {
    u64 size;
    u64 count;
    u64 pitch;
    u64 capacity;
    u64 systems_per_tile;
    u64 tiles_per_system;

    __forceinline__ u64 first_system(u32 tile) const {
        return tile / u32(tiles_per_system) * systems_per_tile;
    }

    __forceinline__ u32 part(u32 tile) const { return tile % u32(tiles_per_system); }

    __forceinline__ Tile tile(u32 number) const {
        u64 system = first_system(number), skipped = part(number) * capacity;
        u64 length = (min(systems_per_tile, count - system) - 1) * pitch + size - skipped;
        return {system * pitch + skipped, u32(min(length, capacity)),
                u32(min(size - skipped, capacity + 1)), u32(min(pitch, capacity + 1))};
    }
};

struct Arguments {
    Real* arrays[ARRAYS];
    // For long systems: a node for each tile, and one for each system.
    Node* nodes;
    Node* roots;
    Tiling tiling;
    Step step;
    u64 pivots;
    Status singular;
    Status not_finite;
};

struct SharedMemory {
    struct {
        alignas(16) u8 arrays[SOLUTION][WARP_ROWS * sizeof(Real) + 16];
    } warps[WARPS];
    RelationTree<THREADS> tree;
};

// Gives a thread's equations in order. It cuts each system from its neighbours, and puts `x = 0`
// wherever there is no equation.
struct Reader {
    Real* arrays[SOLUTION];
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
        for (Real*& array : arrays)
            ++array;
        ++index;
        position = position + 1 == tile.pitch ? 0 : position + 1;
        return row;
    }
};

// A warp's share of the block's tile, in shared memory. The whole warp calls its functions.
struct WarpShare {
    const Arguments& arguments;
    Tile tile;
    u32 warp;
    // In the tile.
    u32 start;
    int count;

    __forceinline__ explicit WarpShare(const Arguments& arguments)
        : arguments(arguments), tile(arguments.tiling.tile(blockIdx.x)),
          warp(uniform(warp_index())), start(min(warp * WARP_ROWS, tile.length)),
          count(min(tile.length - start, WARP_ROWS)) {}

    __forceinline__ Real* in_memory(int array) const {
        return arguments.arrays[array] + tile.start + start;
    }

    __forceinline__ u8* buffer(int array) const {
        return dynamic_shared<SharedMemory>().warps[warp].arrays[array];
    }

    __forceinline__ void start_fetching() const {
#pragma unroll
        for (int array = 0; array < SOLUTION; ++array)
            fetch_range(in_memory(array), count, buffer(array));
    }

    // This thread's items of an input.
    __forceinline__ Real* own(int array) const {
        return fetched_range(in_memory(array), buffer(array)) + lane_index() * ROWS;
    }

    __forceinline__ Reader reader() const {
        u32 index = threadIdx.x * ROWS;
        return {{own(LOWER), own(DIAGONAL), own(UPPER), own(RIGHT)},
                tile,
                arguments.tiling.part(blockIdx.x) == 0,
                index,
                index % tile.pitch};
    }

    // Writes out the unknowns, which have taken the places of the right-hand sides.
    __forceinline__ void store_solution() const {
        sync_warp_memory();
        const Real* unknowns = fetched_range(in_memory(RIGHT), buffer(RIGHT));
        Real* solution = in_memory(SOLUTION);
        bool has_padding = tile.size < min(tile.pitch, tile.length);
#pragma unroll
        for (int row = 0; row < ROWS; ++row) {
            int place = row * LANES + lane_index();
            if (place >= count || (has_padding && (start + place) % tile.pitch >= tile.size))
                continue;
            solution[place] = unknowns[place];
        }
    }
};

// The end of a REDUCE step.
__forceinline__ void store_node(const Arguments& arguments, Relation relation, bool is_doubtful) {
    if (threadIdx.x != 0) return;
    arguments.nodes[blockIdx.x].relation = relation;
    arguments.nodes[blockIdx.x].is_doubtful = is_doubtful;
}
