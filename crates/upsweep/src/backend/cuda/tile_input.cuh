// Where a thread gets the packs of its tile: ROWS of them, a row of lanes apart. Each source is
// called with a row and returns the pack. Items past the array's end may hold anything.
#pragma once
#include "fetch.cuh"
#include "pack.cuh"

// An array's items in the order of a scan.
template <class T>
struct Sequence {
    T* items;
    u64 length;
    bool backward;

    // The lowest address of the `count` items from `index` on.
    __forceinline__ T* range(u64 index, u64 count) const {
        return items + (backward ? length - index - count : index);
    }

    // From an address to that of the next item in the sequence.
    __forceinline__ int step() const { return backward ? -1 : 1; }
};

// A warp's *share* of a sequence: the consecutive items of its block's tile that it works on.
template <class T, int VECTOR>
struct WarpShare {
    static constexpr int ITEMS = ROWS * LANES * VECTOR;
    using Items = Pack<T, VECTOR>;

    Sequence<T> sequence;
    u64 start;

    __forceinline__ int count() const {
        return start < sequence.length ? min(sequence.length - start, u64(ITEMS)) : 0;
    }

    // Whether the share is whole and aligned.
    __forceinline__ bool has_packs() const {
        return count() == ITEMS && Items::fits(sequence.range(0, VECTOR));
    }

    __forceinline__ T* item(int index) const { return sequence.range(start + index, 1); }

    __forceinline__ Items* first_pack() const {
        return reinterpret_cast<Items*>(sequence.range(start + lane_index() * VECTOR, VECTOR));
    }
};

// Reads a forward share, which must have packs, each time it is asked.
template <class T, int VECTOR>
__forceinline__ auto read_by_pack(WarpShare<T, VECTOR> share) {
    return [first = share.first_pack()](int row) { return first[row * LANES]; };
}

// The same for any share. A row's loads share their cache lines, so memory sees each line once.
template <class T, int VECTOR>
__forceinline__ auto read_by_item(WarpShare<T, VECTOR> share) {
    int own = lane_index() * VECTOR;
    return [first = share.item(own), left = share.count() - own](int row) {
        return Pack<T, VECTOR>::of([&](int i) {
            int offset = row * LANES * VECTOR + i;
            return offset < left ? first[offset] : T{};
        });
    };
}

// Keeps a share in the block's dynamic shared memory. That holds more than the registers do, and
// a scan's speed is the bytes it holds over the time that they wait for their prefix.
template <class T, int VECTOR>
class HeldShare {
    using Items = Pack<T, VECTOR>;

    Items* rows = dynamic_shared<Items[WARPS][ROWS * LANES]>()[warp_index()];
    bool mirrored;

    __forceinline__ void fetch_by_item(WarpShare<T, VECTOR> share) const {
        constexpr int BATCH = 16;
        int count = (share.count() + LANES - 1 - lane_index()) / LANES;
        int step = LANES * share.sequence.step(), done = 0;
        const T* from = share.item(lane_index());
        T* to = reinterpret_cast<T*>(rows) + lane_index();
#pragma unroll 1
        for (; done + BATCH <= count; done += BATCH)
            fetch<BATCH>(from + done * step, step, to + done * LANES);
#pragma unroll 4
        for (; done < count; ++done)
            fetch<1>(from + done * step, step, to + done * LANES);
    }

    __forceinline__ Items& own(int row) const { return rows[row * LANES + lane_index()]; }

  public:
    // Starts fetching. The whole warp calls this, and then `await`.
    __forceinline__ explicit HeldShare(WarpShare<T, VECTOR> share) {
        mirrored = share.has_packs() && share.sequence.backward;
        if (share.has_packs()) {
            fetch<ROWS>(share.first_pack(), LANES * share.sequence.step(), &own(0));
        } else {
            fetch_by_item(share);
        }
    }

    __forceinline__ void await() const {
        await_fetches();
        if (!mirrored) return;
#pragma unroll 2
        for (int row = 0; row < ROWS; ++row)
            own(row) = Items(own(row)).reversed();
    }

    __forceinline__ Items operator()(int row) const { return own(row); }

    __forceinline__ void replace(int row, Items items) const { own(row) = items; }
};
