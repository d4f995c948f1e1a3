/* The header's switches. Like many old programs, this sets only the fields that it needs. */
#define CUDPP_1_1_API
#define CUDPP_2_1_BWT
#include <cudpp.h>

#include "../../shared/tests/testing.h"

static int holds(const void* d_items, const void* expected, size_t bytes) {
    char items[64];
    transfer(items, d_items, bytes);
    return memcmp(items, expected, bytes) == 0;
}

static void test_sort_by_low_bits(int keybits, const unsigned order[4]) {
    const unsigned keys[] = {0x12, 0x21, 0x02, 0x31}, values[] = {0, 1, 2, 3};
    void *d_keys = uploaded(keys, sizeof keys), *d_values = uploaded(values, sizeof values);
    CUDPPHandle plan;
    CUDPPConfiguration config;
    config.algorithm = CUDPP_SORT_RADIX;
    config.datatype = CUDPP_UINT;
    config.options = CUDPP_OPTION_KEY_VALUE_PAIRS;
    OK(cudppPlan(&plan, config, 4, 1, 0));
    OK(cudppSort(plan, d_keys, d_values, keybits, 4));
    CHECK(holds(d_values, order, sizeof values));
    OK(cudppDestroyPlan(plan));
    release(d_keys), release(d_values);
}

static void test_matrix(void) {
    const float values[] = {2, 3}, x[] = {10, 100}, expected[] = {210, 130};
    const unsigned starts[] = {0, 1}, columns[] = {1, 0};
    void* d_vector = uploaded(x, sizeof x);
    CUDPPHandle matrix;
    CUDPPConfiguration config;
    config.algorithm = CUDPP_SPMVMULT;
    config.datatype = CUDPP_FLOAT;
    OK(cudppSparseMatrix(&matrix, config, 2, 2, values, starts, columns));
    OK(cudppSparseMatrixVectorMultiply(matrix, d_vector, d_vector));
    CHECK(holds(d_vector, expected, sizeof expected));
    OK(cudppDestroySparseMatrix(matrix));
    release(d_vector);
}

/* In suffix order, the transform would be "bab" and the index 2. */
static void test_rotations(void) {
    const int row = 1;
    unsigned char *d_in = uploaded("bab", 3), *d_out = allocate(3);
    int* d_indices = allocate(2 * sizeof(int));
    unsigned* d_words = allocate(300 * sizeof(unsigned));
    CUDPPHandle transform, compress;
    CUDPPConfiguration config;
    config.algorithm = CUDPP_BWT;
    config.datatype = CUDPP_UCHAR;
    config.options = 0;
    OK(cudppPlan(&transform, config, 3, 1, 0));
    config.algorithm = CUDPP_COMPRESS;
    OK(cudppPlan(&compress, config, 3, 1, 0));
    OK(cudppBurrowsWheelerTransform(transform, d_in, d_out, d_indices, 3));
    OK(cudppCompress(compress, d_in, d_indices + 1, NULL, d_words, d_words + 256, d_words + 257,
                     d_words + 258, 3));
    CHECK(holds(d_out, "bba", 3));
    CHECK(holds(d_indices, &row, sizeof row) && holds(d_indices + 1, &row, sizeof row));
    OK(cudppDestroyPlan(transform));
    OK(cudppDestroyPlan(compress));
    release(d_in), release(d_out), release(d_indices), release(d_words);
}

int main(void) {
    test_sort_by_low_bits(0, (const unsigned[]){0, 1, 2, 3});
    test_sort_by_low_bits(4, (const unsigned[]){1, 3, 0, 2});
    test_sort_by_low_bits(32, (const unsigned[]){2, 0, 1, 3});
    test_matrix();
    test_rotations();
}
