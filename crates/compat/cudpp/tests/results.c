/* The constants, and the result codes of calls that are wrong. */
#include <cudpp_hash.h>
#include <stddef.h>

#include "../../shared/tests/testing.h"

#define BAD_HANDLE(call) CHECK((call) == CUDPP_ERROR_INVALID_HANDLE)
#define ILLEGAL(call) CHECK((call) == CUDPP_ERROR_ILLEGAL_CONFIGURATION)
#define BAD_PLAN(call) CHECK((call) == CUDPP_ERROR_INVALID_PLAN)

static CUDPPHandle instance;
static unsigned* d_words;

static CUDPPConfiguration configuration(CUDPPAlgorithm algorithm, unsigned options) {
    const CUDPPConfiguration config = {algorithm, CUDPP_ADD, CUDPP_UINT, options,
                                       CUDPP_CUSTOM_BUCKET_MAPPER};
    return config;
}

static CUDPPHandle plan_for(CUDPPConfiguration config) {
    CUDPPHandle plan;
    OK(cudppPlan(instance, &plan, config, 4, 1, 0));
    return plan;
}

static void test_constants(void) {
    CHECK(sizeof(CUDPPConfiguration) == 20 && offsetof(CUDPPConfiguration, options) == 12);
    CHECK(sizeof(CUDPPHashTableConfig) == 12 && CUDPP_INVALID_HANDLE == 0xC0DABAD1);
    CHECK(CUDPP_DATATYPE_INVALID == 10 && CUDPP_OPERATOR_INVALID == 4);
    CHECK(CUDPP_SA == 14 && CUDPP_ALGORITHM_INVALID == 16 && CUDPP_INVALID_HASH_TABLE == 3);
}

static void test_refused_plans(void) {
    const CUDPPConfiguration refused[] = {
        configuration(CUDPP_SCAN, CUDPP_OPTION_FORWARD | CUDPP_OPTION_BACKWARD),
        configuration(CUDPP_SORT_RADIX, CUDPP_OPTION_INCLUSIVE | CUDPP_OPTION_EXCLUSIVE),
        configuration(CUDPP_COMPACT, 0), configuration(CUDPP_TRIDIAGONAL, 0)};
    const CUDPPHashTableConfig unknown = {CUDPP_INVALID_HASH_TABLE, 1, 1.5f};
    CUDPPHandle plan;
    for (size_t index = 0; index < sizeof refused / sizeof *refused; index++) {
        plan = 5;
        ILLEGAL(cudppPlan(instance, &plan, refused[index], 4, 2, 4));
        CHECK(plan == CUDPP_INVALID_HANDLE);
        BAD_HANDLE(cudppDestroyPlan(plan));
    }
    plan = 5;
    ILLEGAL(cudppPlan(instance, &plan, configuration(CUDPP_SPMVMULT, 0), 4, 1, 0));
    ILLEGAL(cudppPlan(instance, &plan, configuration(CUDPP_ALGORITHM_INVALID, 0), 4, 1, 0));
    CHECK(plan == 5);
    ILLEGAL(cudppPlan(instance, NULL, configuration(CUDPP_SCAN, 0), 4, 1, 0));
    ILLEGAL(cudppHashTable(instance, &plan, &unknown));
    ILLEGAL(cudppHashTable(instance, &plan, NULL));
    ILLEGAL(cudppCreate(NULL));
}

static void test_handles(void) {
    const CUDPPHandle stale = plan_for(configuration(CUDPP_SCAN, 0));
    const CUDPPHandle wrong[] = {0, 1, CUDPP_INVALID_HANDLE, stale, instance, (size_t)d_words};
    CUDPPHandle plan;
    OK(cudppDestroyPlan(stale));
    plan = plan_for(configuration(CUDPP_SCAN, 0));
    for (size_t index = 0; index < sizeof wrong / sizeof *wrong; index++) {
        BAD_HANDLE(cudppScan(wrong[index], d_words, d_words, 4));
        BAD_HANDLE(cudppRandSeed(wrong[index], 1));
        BAD_HANDLE(cudppSparseMatrixVectorMultiply(wrong[index], d_words, d_words));
        BAD_HANDLE(cudppHashInsert(wrong[index], d_words, d_words, 4));
        BAD_HANDLE(cudppDestroyPlan(wrong[index]));
    }
    BAD_PLAN(cudppReduce(plan, d_words, d_words, 4));
    BAD_PLAN(cudppRandSeed(plan, 1));
    BAD_PLAN(cudppMultiSplit(plan, d_words, NULL, 4, 2));
    BAD_PLAN(cudppTridiagonal(plan, NULL, NULL, NULL, NULL, NULL, 0, 0));
    BAD_PLAN(cudppSparseMatrixVectorMultiply(plan, d_words, d_words));
    BAD_HANDLE(cudppDestroy(plan));
    BAD_HANDLE(cudppSetStream(stale, NULL));
    OK(cudppSetStream(plan, NULL));
    OK(cudppDestroyPlan(plan));
    BAD_HANDLE(cudppPlan(stale, &plan, configuration(CUDPP_SCAN, 0), 4, 1, 0));
    OK(cudppDestroy(0));
    OK(cudppDestroySparseMatrix(0));
}

static unsigned first_bucket(unsigned key) {
    return 0 * key;
}

static void test_arguments(void) {
    CUDPPConfiguration config = configuration(CUDPP_SCAN, 0);
    CUDPPHandle plans[5] = {plan_for(config), plan_for(configuration(CUDPP_MULTISPLIT, 0)),
                            plan_for(configuration(CUDPP_MTF, 0))};
    config.op = CUDPP_OPERATOR_INVALID;
    plans[3] = plan_for(config);
    config.op = CUDPP_ADD, config.datatype = CUDPP_DATATYPE_INVALID;
    plans[4] = plan_for(config);

    OK(cudppScan(plans[0], NULL, NULL, 0));
    ILLEGAL(cudppScan(plans[0], NULL, d_words, 4));
    ILLEGAL(cudppScan(plans[0], d_words, (char*)d_words + 1, 2));
    ILLEGAL(cudppScan(plans[0], d_words, d_words, SIZE_MAX));
    ILLEGAL(cudppMultiSplitCustomBucketMapper(plans[1], d_words, NULL, 4, 2, first_bucket));
    ILLEGAL(cudppMoveToFrontTransform(plans[2], (void*)d_words, (void*)d_words, 4));
    ILLEGAL(cudppScan(plans[3], d_words, d_words, 4));
    ILLEGAL(cudppScan(plans[4], d_words, d_words, 4));
    for (int index = 0; index < 5; index++)
        OK(cudppDestroyPlan(plans[index]));
}

static void test_matrices(void) {
    const CUDPPConfiguration config = configuration(CUDPP_SPMVMULT, 0);
    const unsigned rising[] = {0, 1}, too_far[] = {0, 3};
    CUDPPHandle matrix = 5;
    ILLEGAL(cudppSparseMatrix(instance, &matrix, config, 0, 2, rising, rising, rising));
    CHECK(matrix == CUDPP_INVALID_HANDLE);
    BAD_HANDLE(cudppDestroySparseMatrix(matrix));
    ILLEGAL(cudppSparseMatrix(instance, &matrix, configuration(CUDPP_SCAN, 0), 2, 2, rising, rising,
                              rising));
    ILLEGAL(cudppSparseMatrix(instance, &matrix, config, 2, 2, rising, too_far, rising));
    OK(cudppSparseMatrix(instance, &matrix, config, 2, 2, rising, rising, rising));
    ILLEGAL(cudppDestroyPlan(matrix));
    BAD_PLAN(cudppScan(matrix, d_words, d_words, 4));
    OK(cudppDestroySparseMatrix(matrix));
}

int main(void) {
    const unsigned words[] = {4, 3, 2, 1};
    unsigned after[4];
    d_words = uploaded(words, sizeof words);
    OK(cudppCreate(&instance));
    test_constants();
    test_refused_plans();
    test_handles();
    test_arguments();
    test_matrices();
    transfer(after, d_words, sizeof after);
    CHECK(memcmp(words, after, sizeof words) == 0);
    OK(cudppDestroy(instance));
    BAD_HANDLE(cudppDestroy(instance));
    release(d_words);
}
