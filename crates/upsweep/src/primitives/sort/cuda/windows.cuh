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

// Sorts each window, then merges the items between the middles of neighbouring windows. Those from
// `count` on are padding. Returns whether that has surely put all in order.
template <class T>
__forceinline__ bool sort_neighbourhoods(T* items, u32 count) {
    constexpr int HALF = WINDOW / 2;
    T window[WINDOW];
    T* own = items + threadIdx.x * WINDOW;
    bool takes_part = uniform(threadIdx.x * WINDOW < count);
    if (takes_part) {
        load_sorted_window(items, window);
        store_items<HALF + 1>(window, own);
    }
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

// A merge sort of the windows of the first `threads`, a power of two. A thread rests while its
// window lies outside the overlap of two runs.
template <class T>
__forceinline__ void merge_sort(T* items, u32 threads) {
    T window[WINDOW] = {};
    bool takes_part = threadIdx.x < threads, changed = takes_part;
    if (takes_part) load_sorted_window(items, window);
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
