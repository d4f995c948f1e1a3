// The keys of a reduction by key. They pass through the items' shared memory before the items do,
// and leave only a bit each: the speed is the items that a multiprocessor holds over the time that
// they wait for the look-back. A thread keeps its first few keys that end runs in its padding, and
// the others in local memory, which stays in the cache while the array's own keys pass through.
//
// The host defines KEY_BYTES and MAY_TIE, and gives a run room for its keys.
#pragma once
#include "key_map.cuh"
#include "runs.cuh"

using Key = Unsigned<KEY_BYTES>;

// `Keyed` of `mod.rs`.
struct Keyed {
    const Key* keys;
    Key* run_keys;
    void* count;
    u64 count_bytes;
    u64 most_runs;
    Equality equality;

    // Even asking costs integers a twentieth.
    __forceinline__ bool has_ties() const { return MAY_TIE && equality.has_ties<Key>(); }
};

// A warp's keys. The whole warp calls each step.
class WarpKeys {
    static constexpr int QUADS = RUN_ITEMS * KEY_BYTES / 16;
    static constexpr int RUN_KEYS = (sizeof(ThreadRun::items) + KEY_BYTES - 1) / KEY_BYTES;
    static constexpr int FIRST_KEPT = RUN_KEYS > RUN_ITEMS ? RUN_KEYS : RUN_ITEMS;
    static constexpr int SPARE_KEYS = RUN_BYTES / KEY_BYTES - FIRST_KEPT,
                         KEPT = SPARE_KEYS < 12 ? SPARE_KEYS : 12;
    // With more runs to a thread, lining them up takes fewer steps than a search for each.
    static constexpr int MOST_SEARCHED = KEPT < 4 ? KEPT : 4;
    struct alignas(16) OwnKeys {
        Key keys[RUN_ITEMS];
    };

  public:
    // The keys that end a thread's runs, but for the kept ones, in quads. It is a variable of its
    // own, or all else would go to local memory too.
    struct Spilled {
        static constexpr int QUAD = 4;
        struct alignas(QUAD* KEY_BYTES) Quad {
            Key keys[QUAD];
        } quads[(RUN_ITEMS + QUAD - 1) / QUAD];
    };

  private:
    // A bit for each of this thread's items that ends a run of equal keys.
    u32 tails;
    // The same for those that start a run of zeros or of NaNs, whose last key may have other bits.
    u32 tied_heads;
    bool goes_on_a_run;

    static __forceinline__ Key* keys_of(u32 lane) {
        return reinterpret_cast<Key*>(&ThreadRun::of_thread(warp_index() * LANES + lane));
    }

    static __forceinline__ Key& key_at(u32 place) {
        return keys_of(place / RUN_ITEMS)[place % RUN_ITEMS];
    }

    // The place of the bit that has `rank` set bits below it.
    static __forceinline__ u32 select_bit(u32 bits, u32 rank) {
        u32 place = 0;
#pragma unroll
        for (int step = RUN_ITEMS / 2; step > 0; step /= 2) {
            if (__popc(bits & (1u << place + step) - 1) <= rank) place += step;
        }
        return place;
    }

    static __forceinline__ void fetch_keys(const Key* all_keys, u64 first, u64 length) {
        const Key* keys = all_keys + first;
        if (QUADS > 0 && first + WARP_ITEMS <= length && (u64)keys % 16 == 0) {
#pragma unroll
            for (int turn = 0; turn < QUADS; ++turn) {
                Key& to = key_at(striped(turn) * (16 / KEY_BYTES));
                fetch_once(reinterpret_cast<const uint4*>(keys) + striped(turn),
                           reinterpret_cast<uint4*>(&to));
            }
        } else {
#pragma unroll 4
            for (int turn = 0; turn < RUN_ITEMS; ++turn) {
                if (first + striped(turn) < length)
                    fetch<1>(keys + striped(turn), 0, &key_at(striped(turn)));
            }
        }
    }

    // Makes this thread's keys that are equal the same, and gives a bit for each zero and NaN.
    static __forceinline__ u32 replace_tied_keys(Equality equality) {
        struct alignas(QUADS > 0 ? 16 : KEY_BYTES) Quad {
            Key keys[QUADS > 0 ? 16 / KEY_BYTES : RUN_ITEMS];
        };
        Quad* quads = reinterpret_cast<Quad*>(keys_of(lane_index()));
        u32 tied = 0;
#pragma unroll 1
        for (u32 item = 0; item < RUN_ITEMS; ++quads) {
            Quad quad = *quads;
#pragma unroll
            for (Key& key : quad.keys) {
                tied |= u32(equality.is_tied(key)) << item++;
                key = equality.representative(key);
            }
            *quads = quad;
        }
        sync_warp_memory();
        return tied;
    }

    // Moves the prefixes that end runs side by side to the start of the warp's memory, and gives
    // them. A lane takes half a run at a time, for which it has the registers. None moves up, so
    // none is overwritten before it is read. `runs_before` end in the lanes below.
    __forceinline__ const Item* line_up_totals(u32 runs_before) const {
        constexpr int HALF = RUN_ITEMS / 2;
        struct alignas(HALF * sizeof(Item) % 16 == 0 ? 16 : alignof(Item)) Half {
            Item items[HALF];
        };
        Item* line = &warp_item(0);
        u32 skipped = lane_index() % 2 * HALF;
#pragma unroll 1
        for (u32 owner = lane_index() / 2; owner < LANES; owner += LANES / 2) {
            u32 ends = shuffle(tails, owner);
            Half half = reinterpret_cast<Half&>(warp_item(owner * RUN_ITEMS + skipped));
            Item* to = line + shuffle(runs_before, owner) + __popc(ends & (1 << skipped) - 1);
            ends >>= skipped;
            sync_warp_memory();
#pragma unroll
            for (int i = 0; i < HALF; ++i) {
                if (ends >> i & 1) *to++ = half.items[i];
            }
        }
        sync_warp_memory();
        return line;
    }

    // Stores the first `count` of the warp's runs through its shared memory.
    template <class StoreKey>
    __forceinline__ void store_lined_up(u32 count, u32 runs_before, const Spilled& spilled,
                                        Item* totals, StoreKey store_key) const {
        u32 own_count = __popc(tails);
        // The totals' line overwrites the padding.
        Key kept[KEPT > 0 ? KEPT : 1];
#pragma unroll
        for (int rank = 0; rank < KEPT; ++rank)
            kept[rank] = keys_of(lane_index())[FIRST_KEPT + rank];
        const Item* line = line_up_totals(runs_before);

        // Local memory is slow, so the first of these loads overlaps the totals' stores.
        Spilled::Quad quads[2];
        auto load_spilled = [&](u32 rank) {
#pragma unroll
            for (int i = 0; i < 2; ++i) {
                if (rank + i * Spilled::QUAD < own_count)
                    quads[i] = spilled.quads[(rank - KEPT) / Spilled::QUAD + i];
            }
        };
        load_spilled(KEPT);
#pragma unroll 4
        for (u32 run = lane_index(); run < count; run += LANES)
            totals[run] = line[run];
        sync_warp_memory();

        Key *key_line = keys_of(0), *own = key_line + runs_before;
#pragma unroll
        for (int rank = 0; rank < KEPT; ++rank) {
            if (rank < own_count) own[rank] = kept[rank];
        }
#pragma unroll 1
        for (u32 rank = KEPT; rank < own_count; load_spilled(rank += 2 * Spilled::QUAD)) {
#pragma unroll
            for (int i = 0; i < 2 * Spilled::QUAD; ++i) {
                if (rank + i < own_count)
                    own[rank + i] = quads[i / Spilled::QUAD].keys[i % Spilled::QUAD];
            }
        }
        sync_warp_memory();
#pragma unroll 4
        for (u32 run = lane_index(); run < count; run += LANES)
            store_key(run, key_line[run]);
    }

  public:
    // Goes through the keys from `first` on, and gives the heads of this thread's items.
    __forceinline__ u32 find_heads(const Keyed& keyed, u64 first, u64 length, Spilled& spilled) {
        const Key* keys = keyed.keys;
        fetch_keys(keys, first, length);
        // Lane 0 has the key before the warp's, and the last lane the one after.
        u64 index = lane_index() == 0 ? first - 1 : first + WARP_ITEMS;
        Key outer = lane_index() % (LANES - 1) == 0 && index < length ? keys[index] : 0;
        await_fetches();

        u32 lane = lane_index(), place = lane * RUN_ITEMS;
        tied_heads = 0;
        if (keyed.has_ties()) {
            outer = keyed.equality.representative(outer);
            tied_heads = replace_tied_keys(keyed.equality);
        }
        OwnKeys own = reinterpret_cast<OwnKeys&>(key_at(place));
        Key before = shuffle_up(own.keys[RUN_ITEMS - 1], 1), after = shuffle(own.keys[0], lane + 1);
        u32 heads = first + place == 0 || own.keys[0] != (lane == 0 ? outer : before);
#pragma unroll
        for (int i = 1; i < RUN_ITEMS; ++i)
            heads |= u32(own.keys[i] != own.keys[i - 1]) << i;
        // Seeing through to narrow keys' comparisons, CUDA 12's assembler runs out of predicates.
        if (KEY_BYTES < 4) heads = shuffle(heads, lane);
        bool ends = own.keys[RUN_ITEMS - 1] != (lane == LANES - 1 ? outer : after);
        tails = heads >> 1 | u32(ends) << RUN_ITEMS - 1;

        u64 left = length - min(length, first + place);
        if (left <= RUN_ITEMS) {
            u32 present = (1ull << left) - 1;
            heads &= present;
            tails = tails & present | present & ~(present >> 1);
        }
        tied_heads &= heads;
        goes_on_a_run = shuffle(heads, 0) % 2 == 0;
        u32 rest = tails;
        for (u32 rank = 0; rest != 0 && rank < KEPT; rest &= rest - 1)
            keys_of(lane)[FIRST_KEPT + rank++] = keys_of(lane)[__ffs(rest) - 1];
#pragma unroll 1
        for (u32 number = 0; rest != 0; ++number) {
            Spilled::Quad quad;
#pragma unroll
            for (Key& key : quad.keys) {
                key = keys_of(lane)[max(__ffs(rest) - 1, 0)];
                rest &= rest - 1;
            }
            spilled.quads[number] = quad;
        }
        sync_warp_memory();
        return heads;
    }

    // Stores the runs that end here, from the inclusive prefixes, with neighbouring runs in
    // neighbouring lanes. `heads_before` are those before the warp's items.
    __forceinline__ void store_runs(const Keyed& keyed, u64 first, u64 length, u64 heads_before,
                                    Item* totals, const Spilled& spilled) const {
        sync_warp_memory();
        u32 own_count = __popc(tails), so_far = warp_inclusive_sum(own_count);
        u32 count = shuffle(so_far, LANES - 1);
        u64 first_run = heads_before - (goes_on_a_run && length > 0);
        if (lane_index() == 0 && first < max(length, 1ull) && first + WARP_ITEMS >= length) {
            if (keyed.count_bytes == 4) *static_cast<u32*>(keyed.count) = first_run + count;
            if (keyed.count_bytes == 8) *static_cast<u64*>(keyed.count) = first_run + count;
        }
        for (u32 rest = tied_heads; rest != 0; rest &= rest - 1) {
            u32 item = __ffs(rest) - 1;
            u64 run = first_run + so_far - __popc(tails >> item);
            if (run < keyed.most_runs)
                keyed.run_keys[run] = keyed.keys[first + lane_index() * RUN_ITEMS + item];
        }
        count = uniform(min(u64(count), keyed.most_runs - min(keyed.most_runs, first_run)));
        auto store_key = [&](u32 run, Key key) {
            if (!keyed.has_ties() || !keyed.equality.is_tied(key))
                keyed.run_keys[first_run + run] = key;
        };
        if (__any_sync(ALL_LANES, own_count > MOST_SEARCHED))
            return store_lined_up(count, so_far - own_count, spilled, totals + first_run,
                                  store_key);
        for (u32 done = 0; done < count; done += LANES) {
            u32 run = min(done + lane_index(), count - 1), owner = 0;
#pragma unroll
            for (int step = LANES / 2; step > 0; step /= 2) {
                if (shuffle(so_far, owner + step - 1) <= run) owner += step;
            }
            u32 rank = run - shuffle(so_far - own_count, owner);
            u32 place = owner * RUN_ITEMS + select_bit(shuffle(tails, owner), rank);
            if (done + lane_index() >= count) continue;
            totals[first_run + run] = warp_item(place);
            store_key(run, keys_of(owner)[FIRST_KEPT + rank]);
        }
    }
};
