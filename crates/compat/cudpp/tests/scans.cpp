// Scans, reductions and compaction of every type, against plain loops.
#include <limits>

#include "support.hpp"

template <class T>
T combine(CUDPPOperator op, T a, T b) {
    return op == CUDPP_ADD        ? T(a + b)
           : op == CUDPP_MULTIPLY ? T(a * b)
           : op == CUDPP_MIN      ? std::min(a, b)
                                  : std::max(a, b);
}

template <class T>
T identity(CUDPPOperator op) {
    const T identities[] = {0, 1, std::numeric_limits<T>::max(), std::numeric_limits<T>::lowest()};
    return identities[op];
}

// Scans `items[start..end]` in place.
template <class T>
void scan(std::vector<T>& items, size_t start, size_t end, CUDPPOperator op, unsigned options) {
    T total = identity<T>(op);
    for (size_t step = start; step < end; step++) {
        T& item = items[options & CUDPP_OPTION_BACKWARD ? start + end - 1 - step : step];
        T before = total;
        total = combine(op, total, item);
        item = options & CUDPP_OPTION_EXCLUSIVE ? before : total;
    }
}

template <class T>
std::vector<T> operands(size_t n, CUDPPOperator op) {
    if (op != CUDPP_MULTIPLY) return random_items<T>(n, -9, 20);
    std::vector<T> signs(n);
    for (T& sign : signs)
        sign = T(random_word() % 2 || T(-1) > 0 ? 1 : -1);
    if (n > 1) signs[n / 2] = 3;
    return signs;
}

template <class T>
void test_scan(CUDPPDatatype type, CUDPPOperator op, unsigned options, size_t n) {
    const std::vector<T> items = operands<T>(n, op);
    std::vector<T> expected = items;
    scan(expected, 0, n, op, options);
    Array<T> in(items), out(n);
    Plan plan(CUDPP_SCAN, type, options, op);
    OK(cudppScan(plan, out.data, in.data, n));
    CHECK(out.read() == expected && in.read() == items);

    Words flags(n);
    std::vector<T> segments = items;
    for (size_t start = 0, end; start < n; start = end) {
        end = std::min(n, start + 1 + random_word() % 90);
        flags[start] = start > 0;
        scan(segments, start, end, op, options);
    }
    Array<unsigned> heads(flags);
    OK(cudppSegmentedScan(Plan(CUDPP_SEGMENTED_SCAN, type, options, op), out.data, in.data,
                          heads.data, n));
    CHECK(out.read() == segments);

    OK(cudppScan(plan, in.data, in.data, n));
    CHECK(in.read() == expected);
}

template <class T>
void test_rows(CUDPPDatatype type, CUDPPOperator op, unsigned options) {
    const size_t width = 45, pitch = 47, rows = 5, n = (rows - 1) * pitch + width;
    std::vector<T> expected = operands<T>(n, op);
    Array<T> in(expected), out(n);
    for (size_t row = 0; row < rows; row++)
        scan(expected, row * pitch, row * pitch + width, op, options);
    for (size_t index = 0; index < n; index++)
        if (index % pitch >= width) expected[index] = 77;
    Plan plan({CUDPP_SCAN, op, type, options, CUDPP_LSB_BUCKET_MAPPER}, pitch);
    OK(cudppMultiScan(plan, out.data, in.data, width, rows));
    CHECK(out.read() == expected);
    CHECK(cudppMultiScan(plan, out.data, in.data, pitch + 1, 2) ==
          CUDPP_ERROR_ILLEGAL_CONFIGURATION);
}

template <class T>
void test_reduce(CUDPPDatatype type, CUDPPOperator op, size_t n) {
    const std::vector<T> items = operands<T>(n, op);
    T expected = identity<T>(op);
    for (T item : items)
        expected = combine(op, expected, item);
    Array<T> in(items), out(2);
    OK(cudppReduce(Plan(CUDPP_REDUCE, type, 0, op), out.data, in.data, n));
    CHECK(out.read() == std::vector<T>({expected, 77}));
}

template <class T>
void test_compact(CUDPPDatatype type, unsigned options, size_t n) {
    const std::vector<T> items = random_items<T>(n, 0, 70);
    const Words flags = random_items<unsigned>(n, 0, 3);
    std::vector<T> expected;
    for (size_t index = 0; index < n; index++)
        if (flags[index]) expected.push_back(items[index]);
    if (options & CUDPP_OPTION_BACKWARD) std::reverse(expected.begin(), expected.end());
    const size_t kept = expected.size();
    expected.push_back(77);

    Array<T> in(items), out(kept + 1);
    Array<unsigned> valid(flags);
    Array<size_t> count(1);
    OK(cudppCompact(Plan(CUDPP_COMPACT, type, options), out.data, count.data, in.data, valid.data,
                    n));
    CHECK(out.read() == expected && count.read()[0] == kept);
}

template <class T>
void test_type(CUDPPDatatype type) {
    const unsigned backward = CUDPP_OPTION_BACKWARD, exclusive = CUDPP_OPTION_EXCLUSIVE;
    for (CUDPPOperator op : {CUDPP_ADD, CUDPP_MULTIPLY, CUDPP_MIN, CUDPP_MAX}) {
        for (unsigned options : {0u, backward, exclusive, backward | exclusive}) {
            for (size_t n : LENGTHS)
                test_scan<T>(type, op, options, n);
            test_rows<T>(type, op, options);
        }
        for (size_t n : LENGTHS)
            test_reduce<T>(type, op, n);
    }
    for (unsigned options : {0u, backward})
        for (size_t n : LENGTHS)
            test_compact<T>(type, options, n);
}

void test_overlap() {
    Array<int> items({1, 2, 3, 4});
    OK(cudppScan(Plan(CUDPP_SCAN, CUDPP_INT, 0, CUDPP_ADD), items.data + 1, items.data, 3));
    CHECK(items.read() == std::vector<int>({1, 1, 3, 6}));
    // With no operator, a reduction adds.
    OK(cudppReduce(Plan(CUDPP_REDUCE, CUDPP_INT), items.data, items.data, 4));
    CHECK(items.read()[0] == 11);
}

int main() {
    FOR_EVERY_TYPE(test_type);
    test_overlap();
}
