// Sorts each leaf in shared memory, and writes it to the output.
//
// A counting pass (`leaf_bins.cuh`) brings evenly spread items next to their places, and
// comparisons (`windows.cuh`) do the rest. Smooth but uneven keys get a second counting pass, and
// keys in lumps are merged. A stable sort of keys with many ties goes by their digits instead
// (`leaf_digits.cuh`), which keeps the ties in order.
//
// The host defines BLOCKS_PER_SM, BINS_PER_THREAD, ONLY_LONG_ITEMS and the macros of `arrays.cuh`.
#include "block.cuh"
#include "items.cuh"
#include "leaf_bins.cuh"
#include "leaf_digits.cuh"
#include "leaves.cuh"
#include "queue.cuh"
#include "rows.cuh"
#include "windows.cuh"

static_assert(!STABLE || LEAF_ITEMS < 1 << INDEX_BITS, "an item must hold its index");

// A second sort of three-word items would triple the time to compile this. So the widest distances
// are sorted by their leading bits, and sorted again if those tie.
constexpr bool CUTS_DISTANCES = sizeof(LongItem) > sizeof(u64);
using LeafItem = If<CUTS_DISTANCES, ShortItem, LongItem>;

struct Binned {
    Bins bins;
    LeafItem items[LEAF_ITEMS];
};

union LeafMemory {
    Binned binned;
    Key keys[LEAF_ITEMS];
    Value values[LEAF_ITEMS];
};

// Moves a column's items to where their keys went. `from` and `to` start at this lane's first item.
// All is read before any is written, since a leaf may be sorted in place.
template <class Source, class T>
__forceinline__ void permute(LeafRows rows, const u32 (&sources)[WINDOW], Source from, T* held,
                             T* to) {
    __syncthreads();
    rows.pipe([&](int row) { return from[row * LANES]; },
              [&](int row, T item) { held[rows.index(row)] = item; });
    __syncthreads();
    rows.for_each([&](int row) { to[row * LANES] = held[sources[row]]; });
}

template <class Item>
__forceinline__ bool has_ties(const Item* sorted, u32 count) {
    bool ties = false;
#pragma unroll 2
    for (u32 i = threadIdx.x + 1; i < count; i += THREADS)
        ties |= sorted[i - 1].distance() == sorted[i].distance();
    return __syncthreads_or(ties);
}

// Gives distances that fit an item and are in the keys' order: the rank of a key's leading bits in
// `sorted`, and then the bits that were cut from it.
template <class Item>
__forceinline__ void rank_leading_bits(const Arrays& arrays, const Leaf& leaf, Word least, u32 cut,
                                       const Item* sorted, Word (&distances)[WINDOW]) {
    LeafRows(leaf.count).load(arrays.keys[leaf.place] + leaf.start, distances);
#pragma unroll
    for (Word& word : distances) {
        Word distance = arrays.image(word) - least;
        Item bound = Item::of(distance >> cut, 0);
        u32 rank = 0;
#pragma unroll 1
        for (u32 step = 1 << bits_of(LEAF_ITEMS); step > 0; step /= 2) {
            if (sorted[min(rank + step, LEAF_ITEMS) - 1] < bound) rank += step;
        }
        word = rank << cut | u32(distance) & (1 << cut) - 1;
    }
}

// Puts a leaf's items in order, padded to LEAF_ITEMS.
template <class Item>
__forceinline__ void sort_items(u32 count, const Word (&distances)[WINDOW], Word span,
                                Binned& binned) {
    LeafRows rows(count);
    Item* items = reinterpret_cast<Item*>(binned.items);
    auto put = [&](int row, u32 place) {
        items[place] = Item::of(distances[row], rows.index(row));
    };
#pragma unroll 1
    for (u32 i = count + threadIdx.x; i < LEAF_ITEMS; i += THREADS)
        items[i] = Item::greatest();

    Binning binning(span, count);
    auto bin_of = [&](int row) { return binning.bin(distances[row], rows.index(row)); };
    rows.for_each([&](int row) { atomicAdd(&binned.bins.words[bin_of(row)], 1); });
    __syncthreads();
    // Bare keys that lie so close have a bin each.
    bool is_crowded = binned.bins.sum(count) && (STABLE || span >= BINS / 2);

    u32 bits = bit_length(span), ignored_bits = 0;
    bool takes_digits = false;
    if (is_crowded) {
        rows.for_each([&](int row) { put(row, rows.index(row)); });
        __syncthreads();
        if (STABLE) takes_digits = few_digits_tell(distances[0], rows.has(0), bits, ignored_bits);
        if (!takes_digits) {
            bool may_give_up = STABLE && bits <= MOST_BITS_BY_DIGITS;
            is_crowded = distribute_by_counts(items, count, binning, may_give_up, binned.bins);
            takes_digits = is_crowded && may_give_up;
        }
    } else {
        // A stable sort's equal keys are spread over bins, so they form no queue at one.
        if constexpr (STABLE) {
            claim_one_by_one(binned.bins.words, rows, bin_of, put);
        } else {
            claim_in_any_order(binned.bins.words, rows, bin_of, put);
        }
        __syncthreads();
    }
    if (STABLE && takes_digits) {
        sort_by_digits(items, count, ignored_bits, bits, binned.bins.words);
        if (ignored_bits == 0) return;
    }
    sort_windows(items, count, takes_digits || !is_crowded);
}

// Gives the `sources` of this lane's places, and writes the keys if `items_tell_keys`.
template <class Item>
__forceinline__ void read_items(const Arrays& arrays, const Leaf& leaf, Word least,
                                bool items_tell_keys, const Binned& binned,
                                u32 (&sources)[WINDOW]) {
    LeafRows rows(leaf.count);
    Key* keys = arrays.keys[OUTPUT] + (leaf.start + rows.index(0));
    auto item_at = [&](int row) {
        Item item = reinterpret_cast<const Item*>(binned.items)[rows.index(row)];
        sources[row] = item.index();
        return item;
    };
    if (!INDICES && items_tell_keys) {
        rows.for_each(
            [&](int row) { keys[row * LANES] = arrays.key_of(least + item_at(row).distance()); });
    } else {
        rows.for_each(item_at);
    }
}

// Gives the `sources` of this lane's places. Writes the keys too if the items tell them, and
// returns whether they do.
__forceinline__ bool sort_leaf(const Arrays& arrays, const Leaf& leaf, Word (&distances)[WINDOW],
                               Extent<Word> extent, bool images_tell_keys, Binned& binned,
                               u32 (&sources)[WINDOW]) {
    Word span = extent.greatest - extent.least;
    u32 cut = CUTS_DISTANCES ? uniform(max(bit_length(span) - LeafItem::DISTANCE_BITS, 0)) : 0;
    bool are_short = sizeof(LeafItem) == sizeof(ShortItem) ||
                     (!ONLY_LONG_ITEMS && uniform(bit_length(span)) <= ShortItem::DISTANCE_BITS);
    span >>= cut;
#pragma unroll
    for (Word& distance : distances)
        distance >>= cut;
#pragma unroll 1
    for (bool is_exact = cut == 0;; is_exact = true) {
        if (are_short) {
            sort_items<ShortItem>(leaf.count, distances, span, binned);
        } else {
            sort_items<LeafItem>(leaf.count, distances, span, binned);
        }
        if (is_exact || !has_ties(binned.items, leaf.count)) break;
        rank_leading_bits(arrays, leaf, extent.least, cut, binned.items, distances);
        span = (leaf.count << cut) - 1;
        binned.bins.own() = {};
        __syncthreads();
    }

    bool items_tell_keys = images_tell_keys && cut == 0;
    if (are_short) {
        read_items<ShortItem>(arrays, leaf, extent.least, items_tell_keys, binned, sources);
    } else {
        read_items<LeafItem>(arrays, leaf, extent.least, items_tell_keys, binned, sources);
    }
    return items_tell_keys;
}

template <class Queue>
__forceinline__ void finish_leaf(const Arrays& arrays, const Queue& queue, LeafMemory& memory) {
    const Leaf& leaf = queue.task();
    LeafRows rows(leaf.count);
    Word words[WINDOW];
    rows.load(arrays.keys[leaf.place] + leaf.start, words);
    arrays.prefetch_values(leaf.place, leaf.start, leaf.count);
    memory.binned.bins.own() = {};
    queue.draw();

    auto extent = Extent<Word>::empty();
    bool has_negative_zero = false;
#pragma unroll
    for (Word& word : words) {
        has_negative_zero |= arrays.may_be_negative_zero(word);
        word = arrays.image(word);
    }
    rows.for_each([&](int row) { extent.include(words[row]); });
    extent = extent.over_block();
    // Bare keys have a third block to hide their wait.
    if (const Leaf* next = STABLE ? queue.drawn() : nullptr)
        prefetch(arrays.keys[next->place] + next->start, next->count);
    bool images_tell_keys = arrays.images_tell_keys();
    if (TIES && !INDICES) {
        images_tell_keys &= !__syncthreads_or(has_negative_zero) &&
                            !arrays.may_be_of_nan(extent.least) &&
                            !arrays.may_be_of_nan(extent.greatest);
    }
#pragma unroll
    for (Word& word : words)
        word -= extent.least;

    u32 sources[WINDOW] = {};
    bool has_keys =
        sort_leaf(arrays, leaf, words, extent, images_tell_keys, memory.binned, sources);

    u64 first = leaf.start + rows.index(0);
    if (!INDICES && !has_keys) {
        permute(rows, sources, arrays.keys[leaf.place] + first, memory.keys,
                arrays.keys[OUTPUT] + first);
    }
    if (HAS_VALUES) {
        permute(rows, sources, arrays.values_from(leaf.place, first, rows.index(0)), memory.values,
                arrays.values[OUTPUT] + first);
    }
}

struct Arguments {
    Arrays arrays;
    // Null if the whole array is one leaf.
    LeafList* list;
};

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    finish(const __grid_constant__ Arguments arguments) {
    const Arrays& arrays = arguments.arrays;
    LeafList* list = arguments.list;
    auto leaf_at = [&](u32 number) {
        return list ? list->leaves[number] : Leaf{0, u32(arrays.length.get()), arrays.first_place};
    };
    u32 count = list ? list->count : arrays.length.get() > 0;
    auto queue = work_queue(leaf_at, count, list ? &list->tickets : nullptr);

    LeafMemory& memory = dynamic_shared<LeafMemory>();
    for (; queue.has_task(); queue.advance())
        finish_leaf(arrays, queue, memory);
}
