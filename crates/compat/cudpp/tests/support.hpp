// Arrays and plans for the C++ tests.
#pragma once

#include <algorithm>
#include <cudpp.h>
#include <numeric>
#include <vector>

#include "../../shared/tests/testing.h"

using Words = std::vector<unsigned>;
using Bytes = std::vector<unsigned char>;

// On both sides of a warp and of a tile.
#ifdef ON_GPU
const size_t LENGTHS[] = {0, 1, 33, 4097, 300001};
#else
const size_t LENGTHS[] = {0, 1, 33, 4097};
#endif

inline uint64_t random_word() {
    static uint64_t state = 1;
    return next_random(&state);
}

// Whole numbers from `least` on, which are exact in every type.
template <class T>
std::vector<T> random_items(size_t n, int least, uint64_t choices) {
    std::vector<T> items(n);
    for (T& item : items)
        item = T(least + (long long)(random_word() % choices));
    return items;
}

inline Words indices(size_t n) {
    Words all(n);
    std::iota(all.begin(), all.end(), 0);
    return all;
}

template <class T>
std::vector<T> gathered(const std::vector<T>& items, const Words& order) {
    std::vector<T> result;
    for (unsigned index : order)
        result.push_back(items[index]);
    return result;
}

template <class T>
struct Array {
    T* data;
    size_t n;

    explicit Array(const std::vector<T>& items)
        : data((T*)uploaded(items.data(), items.size() * sizeof(T))), n(items.size()) {}
    // Poisoned, so that an item that was not written shows.
    explicit Array(size_t n) : Array(std::vector<T>(n, T(77))) {}
    Array(const Array&) = delete;
    ~Array() { release(data); }

    std::vector<T> read() const {
        std::vector<T> items(n);
        transfer(items.data(), data, n * sizeof(T));
        return items;
    }
};

// It is planned for one element, so most calls are larger than their plan.
struct Plan {
    CUDPPHandle instance, handle;

    explicit Plan(CUDPPConfiguration config, size_t pitch = 0) {
        OK(cudppCreate(&instance));
        OK(cudppPlan(instance, &handle, config, 1, 1, pitch));
    }
    Plan(CUDPPAlgorithm algorithm, CUDPPDatatype datatype, unsigned options = 0,
         CUDPPOperator op = CUDPP_OPERATOR_INVALID)
        : Plan({algorithm, op, datatype, options, CUDPP_CUSTOM_BUCKET_MAPPER}) {}
    Plan(const Plan&) = delete;
    ~Plan() {
        OK(cudppDestroyPlan(handle));
        OK(cudppDestroy(instance));
    }
    operator CUDPPHandle() const { return handle; }
};

// On a GPU each type has kernels of its own to compile, so ONLY_TYPE lets processes share the
// types.
inline void run_for(CUDPPDatatype type, void (*test)(CUDPPDatatype)) {
    const char* only = getenv("ONLY_TYPE");
    if (!only || atoi(only) == type) test(type);
}

#define FOR_EVERY_TYPE(test)                                                                       \
    run_for(CUDPP_CHAR, test<char>), run_for(CUDPP_UCHAR, test<unsigned char>),                    \
        run_for(CUDPP_SHORT, test<short>), run_for(CUDPP_USHORT, test<unsigned short>),            \
        run_for(CUDPP_INT, test<int>), run_for(CUDPP_UINT, test<unsigned>),                        \
        run_for(CUDPP_FLOAT, test<float>), run_for(CUDPP_DOUBLE, test<double>),                    \
        run_for(CUDPP_LONGLONG, test<long long>),                                                  \
        run_for(CUDPP_ULONGLONG, test<unsigned long long>)
