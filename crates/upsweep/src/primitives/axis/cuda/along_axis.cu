// A scan or a reduction along an axis, in one pass.
//
// The tree has three storeys: over a thread's run, over the runs of a tile, and over the tiles. The
// upper two are Fenwick trees, where place p holds the block that ends there. A prefix is joined by
// the block of each set bit of its place, smallest first.
//
// The host defines RUN, SCANS and BLOCKS_PER_SM.
#include "signals.cuh"
#include "tile.cuh"
#include "walk.cuh"

struct Arguments {
    Reduction reduction;
    const Items* input;
    Walk lanes;
    Axis along;
    u64 lane_count;
    u64 seed;
    Signals signals;
    u32 lane_bits, bands, tiles_in_band;
    u32 input_access, output_access, is_exclusive;
};

// The place that holds the block for bit `level` of `place`.
__forceinline__ u32 place_of_block(u32 place, int level) {
    return (place >> level << level) - 1;
}

// Builds the tree over a tile's runs, from each thread's total.
__forceinline__ void total_runs(Tile tile, Cells total, Cells* blocks) {
    blocks[threadIdx.x] = total;
    __syncthreads();
    for (u32 level = 0; level < tile.run_bits(); ++level) {
        if ((tile.run() + 1 & (2 << level) - 1) == 0) {
            total = combine(blocks[threadIdx.x - (1 << level + tile.lane_bits)], total);
            blocks[threadIdx.x] = total;
        }
        __syncthreads();
    }
}

// The tiles of one band, as the block with tile `place` sees them.
struct EarlierTiles {
    Tile tile;
    Slot<Cells>* slots;
    u64 slot_stride;
    u32 place, tag;
    // A row of lanes for each level.
    Cells* fetched;

    // Waits for the blocks of these bits of the place, a level to a thread.
    __forceinline__ void fetch(u32 levels) const {
        for (u32 level = tile.run(); level < bit_length(levels); level += 1 << tile.run_bits()) {
            if ((levels >> level & 1) == 0) continue;
            Cells block;
            while (!slots[place_of_block(place, level) * slot_stride].poll(block, tag)) {
            }
            fetched[(level << tile.lane_bits) + tile.lane()] = block;
        }
        __syncthreads();
    }

    template <class Step>
    __forceinline__ void for_each(u32 levels, Step step) const {
#pragma unroll 1
        for (; levels != 0; levels &= levels - 1)
            step(fetched[(__ffs(levels) - 1 << tile.lane_bits) + tile.lane()]);
    }

    // Publishes the block that ends with this tile, and gives the levels that it fetched for that.
    // It waits for no others first, or the tiles would take turns.
    __forceinline__ u32 publish(Cells total) const {
        u32 merged = place & ~(place + 1);
        fetch(merged);
        if (tile.run() == 0) {
            for_each(merged, [&](Cells block) { total = combine(block, total); });
            slots[place * slot_stride].publish(total, tag);
        }
        return merged;
    }
};

// Sklansky's scan, which also folds smallest first.
__forceinline__ void scan_run(Cells (&rows)[RUN]) {
#pragma unroll
    for (int level = 0; level < bits_of(RUN); ++level) {
#pragma unroll
        for (int i = 0; i < RUN; ++i) {
            if (i >> level & 1) rows[i] = combine(rows[place_of_block(i, level)], rows[i]);
        }
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    along_axis(const __grid_constant__ Arguments arguments) {
    __shared__ If<(sizeof(Items) > sizeof(Cells)), Items, Cells> stage_memory[Tile::STAGE_CELLS];
    __shared__ Cells run_blocks[THREADS];
    Cells* stage = reinterpret_cast<Cells*>(stage_memory);
    const Reduction& reduction = arguments.reduction;
    Ticket ticket = {blockIdx.x, 0};
    if (arguments.tiles_in_band > 1) ticket = arguments.signals.draw_ticket();
    u32 place = ticket.number / arguments.bands, band = ticket.number % arguments.bands;
    u32 lane_bits = arguments.lane_bits, tile_steps = RUN * THREADS >> lane_bits;
    u64 first_lane = u64(band) << lane_bits, first_step = u64(place) * tile_steps;
    Tile tile = {lane_bits, u32(min(arguments.lane_count - first_lane, 1ull << lane_bits)),
                 u32(min(arguments.along.length - first_step, u64(tile_steps)))};
    Share own = tile.share(OWN_RUN);
    Places own_places = arguments.lanes.places(first_lane + own.lane);
    auto places_of = [&](u32 access, Share share) {
        return access == ALONG_AXIS ? arguments.lanes.places(first_lane + share.lane) : own_places;
    };

    Items items[RUN] = {};
    {
        u32 access = arguments.input_access;
        Share share = tile.share(access);
        i64 stride = arguments.along.strides.input;
        const Items* next = arguments.input + places_of(access, share).input +
                            i64(first_step + share.first) * stride;
        if (CELLS == 1 && access == PACKED_RUN && share.count >= RUN) {
            load_packs(next, items);
        } else if (share.count > 0) {
#pragma unroll
            for (int i = 0; i < RUN; ++i, next += share.spacing * stride) {
                if (i < share.count) items[i] = *next;
            }
        }
        if (is_traded(access))
            tile.trade(items, access, share, own, reinterpret_cast<Items*>(stage));
    }
    Cells rows[RUN];
#pragma unroll
    for (int i = 0; i < RUN; ++i)
        rows[i] = reduction.lift(items[i], first_step + own.first + i);
    // No prefix depends on a later item, so only a reduction needs padding.
    if (!SCANS && own.count > 0) reduction.deviate(rows, own_places.output);
    if (!SCANS && own.count < RUN) {
#pragma unroll
        for (int i = 0; i < RUN; ++i) {
            if (i >= own.count) rows[i] = reduction.all(reduction.identity);
        }
    }
    if (SCANS) scan_run(rows);
    total_runs(tile, SCANS ? rows[RUN - 1] : total_of(rows), run_blocks);
    Cells total = run_blocks[THREADS - (1 << lane_bits) + own.lane];

    auto* slots = reinterpret_cast<Slot<Cells>*>(arguments.signals.slot_words);
    EarlierTiles earlier = {
        tile, slots + first_lane + own.lane, u64(arguments.bands) << lane_bits, place, ticket.tag,
        stage};
    bool is_last = place + 1 == arguments.tiles_in_band;
    u32 fetched = is_last ? 0 : earlier.publish(total);

#if SCANS
    if (arguments.is_exclusive) {
#pragma unroll
        for (int i = RUN - 1; i > 0; --i)
            rows[i] = rows[i - 1];
        rows[0] = reduction.all(reduction.identity);
    }
    auto join = [&](Cells block) {
#pragma unroll
        for (Cells& row : rows)
            row = combine(block, row);
    };
#pragma unroll 1
    for (u32 levels = tile.run(); levels != 0; levels &= levels - 1)
        join(run_blocks[(levels - 1 << lane_bits) + own.lane]);
    if (place != fetched) earlier.fetch(place ^ fetched);
    earlier.for_each(place, join);
    join(reduction.all(arguments.seed));

    u32 access = arguments.output_access;
    Share share = tile.share(access);
    if (is_traded(access)) {
        __syncthreads();
        tile.trade(rows, access, own, share, stage);
    }
    i64 stride = arguments.along.strides.output;
    i64 start = places_of(access, share).output + i64(first_step + share.first) * stride;
    reduction.with_output([&](auto* next) {
        next += start;
#pragma unroll
        for (int i = 0; i < RUN; ++i, next += share.spacing * stride) {
            if (i < share.count) reduction.store(next, rows[i]);
        }
    });
#else
    if (!is_last) return;
    if (place != fetched) earlier.fetch(place);
    if (tile.run() > 0 || own.lane >= tile.lanes) return;
    earlier.for_each(place, [&](Cells block) { total = combine(block, total); });
    reduction.finish(own_places.output, total, arguments.along.length, false);
#endif
}
