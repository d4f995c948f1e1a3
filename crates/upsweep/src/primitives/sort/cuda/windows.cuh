// Sorts THREADS * WINDOW items in shared memory by comparison, fastest when each is near its place.
// A thread works on a window of consecutive items. The whole block calls these, after a barrier,
// and they end with one.
#pragma once
#include "../../../parts/merge_path.cuh"
#include "network.cuh"

// Odd, so that the windows of a warp start in different banks.
constexpr int WINDOW = 17;

template <class T>
__forceinline__ void load_sorted_window(const T* items, T (&window)[WINDOW]) {
#pragma unroll
    for (int i = 0; i < WINDOW; ++i)
        window[i] = items[threadIdx.x * WINDOW + i];
    thread_sort(window);
}

template <int COUNT, class T>
__forceinline__ void store_items(const T* from, T* to) {
#pragma unroll
    for (int i = 0; i < COUNT; ++i)
        to[i] = from[i];
}

// Merges the items between the middles of neighbouring sorted windows. Returns whether that has
// surely put all in order.
template <class T>
__forceinline__ bool merge_neighbourhoods(T* items, const T (&window)[WINDOW], bool takes_part) {
    constexpr int HALF = WINDOW / 2;
    T* own = items + threadIdx.x * WINDOW;
    if (takes_part) store_items<HALF + 1>(window, own);
    __syncthreads();

    bool ordered = true;
    if (takes_part && threadIdx.x == THREADS - 1) {
        store_items<HALF>(window + HALF + 1, own + HALF + 1);
    } else if (takes_part) {
        T between[2 * HALF];
        store_items<HALF>(window + HALF + 1, between);
        store_items<HALF>(own + WINDOW, between + HALF);
        thread_merge_halves(between);
        store_items<2 * HALF>(between, own + HALF + 1);
        ordered = !(between[0] < window[HALF]) && !(own[WINDOW + HALF] < between[2 * HALF - 1]);
    }
    return __syncthreads_and(ordered);
}

// The items from `skipped` on of the merge of two neighbouring runs.
template <class T>
__forceinline__ void merge_window(const T* runs, u32 run_items, u32 skipped, T (&window)[WINDOW]) {
    u32 low = taken_from_left(runs, run_items, runs + run_items, run_items, skipped,
                              [](const T& right, const T& left) { return right < left; });
    u32 left = low, right = run_items + skipped - low, last = 2 * run_items - 1;
    T left_item = runs[left], right_item = runs[min(right, last)];
#pragma unroll
    for (T& item : window) {
        bool takes_right = right <= last && (left >= run_items || right_item < left_item);
        item = takes_right ? right_item : left_item;
        T following = runs[takes_right ? min(++right, last) : ++left];
        right_item = takes_right ? following : right_item;
        left_item = takes_right ? left_item : following;
    }
}

// Merges the sorted windows of the first `threads`, a power of two. A thread rests while its
// window lies outside the overlap of two runs.
template <class T>
__forceinline__ void merge_windows(T* items, T (&window)[WINDOW], u32 threads) {
    bool takes_part = threadIdx.x < threads, changed = takes_part;
#pragma unroll 1
    for (u32 run_threads = 1;; run_threads *= 2) {
        if (changed) store_items<WINDOW>(window, items + threadIdx.x * WINDOW);
        __syncthreads();
        if (run_threads >= threads) return;

        u32 rank = threadIdx.x % (2 * run_threads), run_items = run_threads * WINDOW;
        const T* runs = items + (threadIdx.x - rank) * WINDOW;
        changed = takes_part && (rank < run_threads ? runs[run_items] < window[WINDOW - 1]
                                                    : window[0] < runs[run_items - 1]);
        if (changed) merge_window(runs, run_items, rank * WINDOW, window);
        __syncthreads();
    }
}

// The items from `count` on are padding. If the others `are_near` their places, merging neighbours
// is tried first.
template <class T>
__forceinline__ void sort_windows(T* items, u32 count, bool are_near) {
    u32 threads = min(THREADS, 1 << bit_length((count - 1) / WINDOW));
    T window[WINDOW] = {};
    // A loop, so that the network is compiled once.
#pragma unroll 1
    for (;; are_near = false) {
        bool takes_part = uniform(are_near ? threadIdx.x * WINDOW < count : threadIdx.x < threads);
        if (takes_part) load_sorted_window(items, window);
        if (!are_near) break;
        if (merge_neighbourhoods(items, window, takes_part)) return;
    }
    merge_windows(items, window, threads);
}
