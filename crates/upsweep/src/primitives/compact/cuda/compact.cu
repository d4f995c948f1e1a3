// A compaction in one pass. Each warp closes the gaps in its share of a tile in shared memory,
// learns from the look-back how many items were kept before, and writes whole lines.
//
// The host defines ROWS, WORD_BYTES, ITEM_WORDS, FLAG_BYTES (0 for a predicate) and PREFETCH_TILES.
#include "custom.cuh"
#include "fetch.cuh"
#include "kept.cuh"
#include "tile_input.cuh"

using Flag = Unsigned<FLAG_BYTES == 4 ? 4 : 1>;

struct Arguments {
    Item* input;
    Flag* flags;
    Item* output;
    void* count;
    Length length;
    Signals signals;
    Parameters parameters;
    u64 output_len;
    u32 count_bytes;
    u32 backward;
};

struct WarpBuffer {
    alignas(16) u8 items[WARP_ITEMS * sizeof(Item) + 16];
    alignas(16) u8 flags[WARP_ITEMS * FLAG_BYTES + 16];
};

// Starts fetching `count` items from `start` on, and gives where the first of them will be.
template <class T>
__forceinline__ T* fetch_share(Sequence<T> sequence, u64 start, int count, u8* buffer) {
    T* lowest = fetch_range(sequence.range(start, count), count, buffer);
    return sequence.backward ? lowest + (count - 1) : lowest;
}

__forceinline__ bool stays(const Arguments& arguments, const Item& item, const Flag* flag) {
#if FLAG_BYTES == 0
    return arguments.parameters.function()(bit_cast<user::Item>(item));
#else
    return *flag != 0;
#endif
}

// Moves the items that stay to the front, and gives their number. Items lie STEP apart.
template <int STEP>
__forceinline__ u32 close_gaps(const Arguments& arguments, Item* items, const Flag* flags,
                               int count) {
    constexpr int BATCH = ROWS % 4 == 0 && sizeof(Item) <= 16 ? 4 : 1;
    u32 kept = 0;
#pragma unroll 2
    for (int first = 0; first < count; first += BATCH * LANES) {
        Item own[BATCH] = {};
        bool keeps[BATCH] = {};
#pragma unroll
        for (int row = 0; row < BATCH; ++row) {
            int index = first + row * LANES + lane_index();
            if (index < count) {
                own[row] = items[index * STEP];
                keeps[row] = stays(arguments, own[row], flags + index * STEP);
            }
        }
        // A lane may overwrite what another has just read.
        __syncwarp();
#pragma unroll
        for (int row = 0; row < BATCH; ++row) {
            u32 keepers = __ballot_sync(ALL_LANES, keeps[row]);
            if (keeps[row]) items[int(kept + __popc(keepers & lanes_below())) * STEP] = own[row];
            kept += __popc(keepers);
        }
    }
    __syncwarp();
    return kept;
}

extern "C" __global__ void __launch_bounds__(THREADS, 3)
    compact(const __grid_constant__ Arguments arguments) {
    u64 length = arguments.length.get();
    Ticket ticket = arguments.signals.draw_ticket();
    u64 tile_start = u64(ticket.number) * TILE_ITEMS;
    if (tile_start >= length && ticket.number > 0) return;

    u32 warp = uniform(warp_index());
    u64 start = min(tile_start + warp * WARP_ITEMS, length);
    int count = min(length - start, u64(WARP_ITEMS));
    bool backward = arguments.backward;
    Sequence<Item> input = {arguments.input, length, backward};
    Sequence<Flag> all_flags = {arguments.flags, length, backward};
    WarpBuffer& buffer = dynamic_shared<WarpBuffer[WARPS]>()[warp];
    Item* items = fetch_share(input, start, count, buffer.items);
    Flag* flags = FLAG_BYTES > 0 ? fetch_share(all_flags, start, count, buffer.flags) : nullptr;
    u64 ahead = tile_start + PREFETCH_TILES * TILE_ITEMS;
    if (PREFETCH_TILES > 0 && ahead + TILE_ITEMS <= length) {
        prefetch(input.range(ahead, TILE_ITEMS), TILE_ITEMS);
        if (FLAG_BYTES > 0) prefetch(all_flags.range(ahead, TILE_ITEMS), TILE_ITEMS);
    }
    await_fetches();

    u64 kept = backward ? close_gaps<-1>(arguments, items, flags, count)
                        : close_gaps<1>(arguments, items, flags, count);
    deliver(arguments, ticket, warp, items, input.step(), kept, tile_start + TILE_ITEMS >= length);
}
