// Sparse products, tridiagonal systems and list ranking.
#include <cmath>

#include "support.hpp"

template <class T>
void test_sparse(CUDPPDatatype type) {
    const size_t height = 300, width = 41;
    const std::vector<T> x = random_items<T>(width, -5, 11), y = random_items<T>(height, 0, 9);
    std::vector<T> values, expected = y;
    Words starts, columns;
    for (size_t row = 0; row < height; row++) {
        starts.push_back(columns.size());
        // Some rows are empty.
        for (T value : random_items<T>(random_word() % 5, 0, 30)) {
            columns.push_back(random_word() % width);
            values.push_back(value);
            expected[row] += 2 * value * x[columns.back()];
        }
    }
    CUDPPHandle instance, matrix;
    CUDPPConfiguration config;
    config.algorithm = CUDPP_SPMVMULT;
    config.datatype = type;
    OK(cudppCreate(&instance));
    OK(cudppSparseMatrix(instance, &matrix, config, values.size(), height, values.data(),
                         starts.data(), columns.data()));
    values.assign(values.size(), 0);

    Array<T> d_x(x), d_y(y);
    OK(cudppSparseMatrixVectorMultiply(matrix, d_y.data, d_x.data));
    OK(cudppSparseMatrixVectorMultiply(matrix, d_y.data, d_x.data));
    CHECK(d_y.read() == expected);
    OK(cudppDestroySparseMatrix(matrix));
    OK(cudppDestroy(instance));
}

// System 2 is singular, which must not harm the others.
template <class T>
void test_tridiagonal(CUDPPDatatype type, int size, int systems) {
    const int n = size * systems;
    const std::vector<T> expected = random_items<T>(n, -9, 19);
    std::vector<T> a = random_items<T>(n, -2, 5), b = random_items<T>(n, 6, 4),
                   c = random_items<T>(n, -2, 5), d(n);
    for (int i = 0; i < n; i++) {
        if (i % size == 0) a[i] = 0;
        if (i % size == size - 1) c[i] = 0;
        d[i] = b[i] * expected[i] + (a[i] ? a[i] * expected[i - 1] : 0) +
               (c[i] ? c[i] * expected[i + 1] : 0);
        if (i / size == 2) a[i] = b[i] = c[i] = 0;
    }
    Array<T> d_a(a), d_b(b), d_c(c), d_d(d), d_x(n);
    OK(cudppTridiagonal(Plan(CUDPP_TRIDIAGONAL, type), d_a.data, d_b.data, d_c.data, d_d.data,
                        d_x.data, size, systems));
    const std::vector<T> x = d_x.read();
    for (int i = 0; i < n; i++)
        CHECK(i / size == 2 ? std::isnan(x[i]) : std::abs(x[i] - expected[i]) < 1e-4);
    CHECK(d_b.read() == b && d_d.read() == d);
}

template <class T>
void test_list(CUDPPDatatype type) {
    Plan plan(CUDPP_LISTRANK, type);
    for (size_t n : LENGTHS) {
        Words order = indices(n);
        for (size_t index = 1; index < n; index++)
            std::swap(order[index], order[random_word() % (index + 1)]);
        std::vector<int> next(n, -1);
        for (size_t index = 1; index < n; index++)
            next[order[index - 1]] = order[index];
        const std::vector<T> items = random_items<T>(n, 0, 70);
        Array<T> values(items), ordered(n);
        Array<int> successors(next);
        OK(cudppListRank(plan, ordered.data, values.data, successors.data, n ? order[0] : 0, n));
        CHECK(ordered.read() == gathered(items, order));
    }
    Array<T> values(3), ordered(3);
    Array<int> cycle({1, 2, 0});
    CHECK(cudppListRank(plan, ordered.data, values.data, cycle.data, 0, 3) ==
          CUDPP_ERROR_ILLEGAL_CONFIGURATION);
}

int main() {
    FOR_EVERY_TYPE(test_sparse);
    FOR_EVERY_TYPE(test_list);
    for (int size : {1, 2, 17, 1500}) {
        for (int systems : {0, 1, 7}) {
            test_tridiagonal<float>(CUDPP_FLOAT, size, systems);
            test_tridiagonal<double>(CUDPP_DOUBLE, size, systems);
        }
    }
}
