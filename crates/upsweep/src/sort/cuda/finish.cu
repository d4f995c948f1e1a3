// Sorts each leaf in shared memory, and writes it to the output.
//
// One counting pass, with about as many bins as items, brings evenly spread items next to their
// places however long the keys are. Comparisons do the rest.
//
// The host defines BLOCKS_PER_SM, BINS_PER_THREAD and the macros of `arrays.cuh`.
#include "block.cuh"
#include "claim.cuh"
#include "leaves.cuh"
#include "queue.cuh"
#include "rows.cuh"
#include "windows.cuh"

constexpr int LEAF_ITEMS = THREADS * WINDOW;
using LeafRows = Rows<WINDOW>;
constexpr int BINS = THREADS * BINS_PER_THREAD;

// What is compared: an image, and in a stable sort below it the item's index in the leaf.
template <class Bits, int INDEX_BITS> struct PackedItem {
    Bits bits;

    static __forceinline__ PackedItem of(Word image, u32 index) {
        return {Bits(image) << INDEX_BITS | (INDEX_BITS > 0 ? index : 0)};
    }
    static __forceinline__ PackedItem greatest() { return {Bits(~Bits(0))}; }
    __forceinline__ Word image() const { return bits >> INDEX_BITS; }
    __forceinline__ u32 index() const { return u16(bits); }
    __forceinline__ bool operator<(PackedItem other) const { return bits < other.bits; }
};

template <int INDEX_BITS>
__forceinline__ void put_in_order(PackedItem<u32, INDEX_BITS> &low, PackedItem<u32, INDEX_BITS> &high) {
    u32 least = min(low.bits, high.bits);
    high.bits = max(low.bits, high.bits);
    low.bits = least;
}

struct WideItem {
    u32 high, low, position;

    static __forceinline__ WideItem of(u64 image, u32 index) {
        return {u32(image >> 32), u32(image), index};
    }
    static __forceinline__ WideItem greatest() { return {~0u, ~0u, ~0u}; }
    __forceinline__ u64 image() const { return u64(high) << 32 | low; }
    __forceinline__ u32 index() const { return position; }
    __forceinline__ bool operator<(WideItem other) const {
        return image() < other.image() || (image() == other.image() && position < other.position);
    }
};

using StableItem = If<sizeof(Key) <= 2, PackedItem<u32, 16>, If<sizeof(Key) == 4, PackedItem<u64, 32>, WideItem>>;
using Item = If<STABLE, StableItem, PackedItem<Word, 0>>;

// Spreads a leaf's items over the bins, in order.
class Binning {
    Word least;
    u32 right_shift, left_factor, index_factor, scale;

  public:
    __forceinline__ Binning(Extent<Word> extent, u32 count) : least(extent.least) {
        // Distances from the least image are first stretched or cut to 32 bits.
        Word span = extent.greatest - extent.least;
        int bits = bit_length(span | 1);
        right_shift = max(bits - 32, 0);
        left_factor = 1u << max(32 - bits, 0);
        // The room between stretched images spreads equal keys by their index.
        index_factor = STABLE ? left_factor / count : 0;
        u32 greatest = u32(span >> right_shift) * left_factor + (left_factor - 1);
        scale = (u32(BINS) << 16) / ((greatest >> 16) + 1);
    }

    __forceinline__ u32 bin(Word image, u32 index) const {
        u32 distance = sizeof(Word) == 8 ? (image - least) >> right_shift : image - least;
        return __umulhi(distance * left_factor + index * index_factor, scale);
    }
};

union Room {
    struct {
        alignas(16) u32 bins[BINS];
        Item items[LEAF_ITEMS];
    };
    Key keys[LEAF_ITEMS];
    Value values[LEAF_ITEMS];
};

// A thread's share of the bins. With an odd number of quads, a warp's accesses do not conflict.
struct alignas(16) OwnBins {
    u32 bins[BINS_PER_THREAD];
};

// Puts the items in the order of their bins, and pads them to LEAF_ITEMS.
template <class Queue>
__forceinline__ void distribute(const Arrays &arrays, const Queue &queue, Room &room) {
    const Leaf &leaf = queue.task();
    LeafRows rows(leaf.count);
    Word images[WINDOW];
    rows.load(arrays.keys[leaf.place] + leaf.start, images);
    arrays.prefetch_values(leaf.place, leaf.start, leaf.count);
    OwnBins &own_bins = reinterpret_cast<OwnBins *>(room.bins)[threadIdx.x];
    own_bins = {};
    queue.look_ahead();

    auto extent = Extent<Word>::empty();
#pragma unroll
    for (Word &image : images) image = arrays.image(image);
    rows.for_each([&](int row) { extent.include(images[row]); });
    Binning binning(extent.over_block(), leaf.count);
    auto bin_of = [&](int row) { return binning.bin(images[row], rows.index(row)); };
    if (PREFETCH & 4 && queue.has_next()) {
        arrays.prefetch_keys(queue.next().place, queue.next().start, queue.next().count);
    }
    rows.for_each([&](int row) { atomicAdd(&room.bins[bin_of(row)], 1); });
#pragma unroll 1
    for (u32 i = leaf.count + threadIdx.x; i < LEAF_ITEMS; i += THREADS) room.items[i] = Item::greatest();
    __syncthreads();

    OwnBins counts = own_bins;
    u32 total = 0;
#pragma unroll
    for (u32 count : counts.bins) total += count;
    u32 end = block_exclusive_sum(total) + total;
#pragma unroll
    for (int i = BINS_PER_THREAD - 1; i >= 0; --i) counts.bins[i] = end -= counts.bins[i];
    own_bins = counts;
    __syncthreads();

    claim_in_any_order(room.bins, rows, bin_of, [&](int row, u32 place) {
        room.items[place] = Item::of(images[row], rows.index(row));
    });
    __syncthreads();
}

// Moves a column's items to where their keys went. `from` and `to` start at this lane's first item.
// All is read before any is written, since a leaf may be sorted in place.
template <class Source, class T>
__forceinline__ void permute(LeafRows rows, const u32 (&sources)[WINDOW], Source from, T *room, T *to) {
    __syncthreads();
    rows.pipe([&](int row) { return from[row * LANES]; }, [&](int row, T item) { room[rows.index(row)] = item; });
    __syncthreads();
    rows.for_each([&](int row) { to[row * LANES] = room[sources[row]]; });
}

__forceinline__ void write_out(const Arrays &arrays, const Leaf &leaf, Room &room) {
    LeafRows rows(leaf.count);
    u64 first = leaf.start + rows.index(0);
    Key *keys = arrays.keys[OUTPUT] + first;
    u32 sources[WINDOW] = {};
    rows.for_each([&](int row) {
        Item item = room.items[rows.index(row)];
        sources[row] = item.index();
        if (!INDICES && arrays.images_tell_keys()) keys[row * LANES] = arrays.key_of(item.image());
    });
    if (!INDICES && !arrays.images_tell_keys()) {
        permute(rows, sources, arrays.keys[leaf.place] + first, room.keys, keys);
    }
    if (HAS_VALUES) {
        permute(rows, sources, arrays.values_from(leaf.place, first), room.values, arrays.values[OUTPUT] + first);
    }
}

struct Arguments {
    Arrays arrays;
    // Null if the whole array is one leaf.
    LeafList *list;
};

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    finish(const __grid_constant__ Arguments arguments) {
    const Arrays &arrays = arguments.arrays;
    LeafList *list = arguments.list;
    auto leaf_at = [&](u32 number) {
        return list ? list->leaves[number] : Leaf{0, u32(arrays.length.get()), arrays.first_place};
    };
    u32 count = list ? list->count : arrays.length.get() > 0;
    auto queue = work_queue(leaf_at, count, list ? &list->tickets : nullptr);

    Room &room = dynamic_shared<Room>();
    for (; queue.has_task(); queue.advance()) {
        distribute(arrays, queue, room);
        if (!sort_neighbourhoods(room.items)) merge_sort(room.items);
        write_out(arrays, queue.task(), room);
    }
}
