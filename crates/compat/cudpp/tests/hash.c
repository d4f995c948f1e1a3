/* The three hash tables. */
#include <cudpp_hash.h>

#include "../../shared/tests/testing.h"

enum { N = 3000, DISTINCT = 1000, QUERIES = DISTINCT + 1 };

static CUDPPHandle instance;
static unsigned *d_keys, *d_values, *d_queries, *d_found;
/* One word more, for an output that is not aligned to a pair. */
static unsigned found[2 * QUERIES + 1];

/* They ascend to the one that CUDPP reserves. */
static unsigned key(unsigned rank) {
    return 0xFFFFFFFF - 7 * (DISTINCT - 1 - rank);
}

static CUDPPHandle make(CUDPPHashTableType type) {
    const CUDPPHashTableConfig config = {type, 10, 1.0f};
    CUDPPHandle table;
    OK(cudppHashTable(instance, &table, &config));
    return table;
}

static void retrieve(CUDPPHandle table, size_t skipped) {
    OK(cudppHashRetrieve(table, d_queries, d_found + skipped, QUERIES));
    transfer(found, d_found + skipped, 2 * QUERIES * sizeof(unsigned));
}

/* A key's first value is its rank, so both kinds give the same. */
static void test_single_values(CUDPPHashTableType type, const unsigned* values) {
    const CUDPPHandle table = make(type);
    unsigned size;
    retrieve(table, 0);
    CHECK(found[0] == CUDPP_HASH_KEY_NOT_FOUND && found[DISTINCT] == 0xFFFFFFFF);
    for (unsigned n = N; n > 0; n /= 100) {
        OK(cudppHashInsert(table, d_keys, values, n));
        retrieve(table, 0);
        for (unsigned rank = 0; rank < QUERIES; rank++)
            CHECK(found[rank] == (rank < n && rank < DISTINCT ? rank : CUDPP_HASH_KEY_NOT_FOUND));
    }
    CHECK(cudppMultivalueHashGetValuesSize(table, &size) == CUDPP_ERROR_ILLEGAL_CONFIGURATION);
    OK(cudppDestroyHashTable(instance, table));
    CHECK(cudppHashRetrieve(table, d_queries, d_found, 1) == CUDPP_ERROR_INVALID_HANDLE);
    CHECK(cudppDestroyHashTable(instance, table) == CUDPP_ERROR_INVALID_HANDLE);
}

static void test_multivalue(void) {
    const CUDPPHandle table = make(CUDPP_MULTIVALUE_HASH_TABLE);
    unsigned size, *d_all, all[N];
    OK(cudppMultivalueHashGetValuesSize(table, &size));
    CHECK(size == 0);
    for (unsigned repeats = 2; repeats <= N / DISTINCT; repeats++) {
        OK(cudppHashInsert(table, d_keys, d_values, repeats * DISTINCT));
        OK(cudppMultivalueHashGetValuesSize(table, &size));
        OK(cudppMultivalueHashGetAllValues(table, &d_all));
        CHECK(size == repeats * DISTINCT);
        transfer(all, d_all, size * sizeof(unsigned));
        for (unsigned index = 0; index < size; index++)
            CHECK(all[index] == index / repeats + index % repeats * DISTINCT);
        retrieve(table, repeats % 2);
        for (unsigned rank = 0; rank < DISTINCT; rank++)
            CHECK(found[2 * rank] == rank * repeats && found[2 * rank + 1] == repeats);
        CHECK(found[2 * DISTINCT] == 0 && found[2 * DISTINCT + 1] == 0);
    }
    OK(cudppDestroyHashTable(0, table));
}

int main(void) {
    unsigned keys[N], values[N], queries[QUERIES];
    for (unsigned index = 0; index < N; index++)
        keys[index] = key(index % DISTINCT), values[index] = index;
    memcpy(queries, keys, sizeof queries);
    queries[DISTINCT] = 5;
    d_keys = uploaded(keys, sizeof keys);
    d_values = uploaded(values, sizeof values);
    d_queries = uploaded(queries, sizeof queries);
    d_found = uploaded(found, sizeof found);

    OK(cudppCreate(&instance));
    test_single_values(CUDPP_BASIC_HASH_TABLE, d_values);
    test_single_values(CUDPP_COMPACTING_HASH_TABLE, NULL);
    test_multivalue();
    OK(cudppDestroy(instance));
    release(d_keys), release(d_values), release(d_queries), release(d_found);
}
