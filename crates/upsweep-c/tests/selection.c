// Top-k, ranks, quantiles, merges, histograms of floats and weighted choices.
#include <math.h>

#include "harness.h"

static void top_k_and_ranks(void) {
    const upsweep_array *keys = I32(7, -2, 9, 7), *best = ZEROS(I32, 2), *indices = ZEROS(I32, 2);
    const upsweep_array* names = ZEROS(U8, 2);
    OK(upsweep_top_k(stream, keys, TEXT("abcd"), 2, best, indices, names,
                     OPTIONS(.descending = 1)));
    HOLDS(best, int32_t, 9, 7);
    HOLDS(indices, int32_t, 2, 0);
    HOLDS(names, uint8_t, 'c', 'a');
    OK(upsweep_select_ranks(stream, keys, NULL, (size_t[]){2, 0}, 2, NULL, indices, NULL, NULL));
    HOLDS(indices, int32_t, 3, 1);
    OK(upsweep_top_k(stream, I32(5), NULL, 2, NULL, indices, NULL, OPTIONS(.or_fewer = 1)));
    HOLDS(indices, int32_t, 0, -1);
    OK(upsweep_argmax(stream, keys, indices, OPTIONS(.offsets = U32(0, 1, 4))));
    HOLDS(indices, int32_t, 0, 1);
    FAILS(upsweep_top_k(stream, keys, NULL, 5, best, NULL, NULL, NULL),
          UPSWEEP_ERROR_INVALID_ARGUMENT, "only 4 items");
}

static void quantiles(void) {
    const upsweep_array *keys = F32(4, 1, NAN, 3, 2), *results = ZEROS(F64, 2);
    const double quartiles[] = {0.25, 0.75};
    OK(upsweep_quantiles(stream, keys, quartiles, 2, UPSWEEP_QUANTILE_LINEAR, results,
                         OPTIONS(.skip_nans = 1)));
    HOLDS(results, double, 1.75, 3.25);
    OK(upsweep_median(stream, keys, results, OPTIONS(.offsets = U32(0, 2, 5))));
    const double* medians = fetch(results);
    CHECK(medians[0] == 2.5 && isnan(medians[1]));
    FAILS(
        upsweep_quantiles(stream, keys, (double[]){0, 2}, 2, UPSWEEP_QUANTILE_LOWER, results, NULL),
        UPSWEEP_ERROR_INVALID_ARGUMENT, "from 0 to 1");
}

static void merges_and_sets(void) {
    const upsweep_array *lefts = I32(1, 4), *rights = I32(2, 4), *merged = ZEROS(I32, 4);
    const upsweep_array *names = ZEROS(U8, 4), *count = ZEROS(U32, 1);
    OK(upsweep_merge(stream, lefts, TEXT("ab"), rights, TEXT("xy"), merged, names, NULL));
    HOLDS(merged, int32_t, 1, 2, 4, 4);
    HOLDS(names, uint8_t, 'a', 'x', 'b', 'y');
    OK(upsweep_combine_sets(stream, lefts, rights, UPSWEEP_INTERSECTION, merged, count, NULL));
    HOLDS(merged, int32_t, 4, 2, 4, 4);
    HOLDS(count, uint32_t, 1);
    OK(upsweep_combine_sets(stream, lefts, rights, UPSWEEP_DIFFERENCE, merged, count,
                            OPTIONS(.right_length = U32(1))));
    HOLDS(count, uint32_t, 2);
    const upsweep_options* halves = OPTIONS(.offsets = U32(0, 1, 2), .right_offsets = U32(0, 2, 2));
    OK(upsweep_merge(stream, I32(5, 1), NULL, rights, NULL, merged, NULL, halves));
    HOLDS(merged, int32_t, 2, 4, 5, 1);
    const upsweep_array* offsets = ZEROS(U32, 3);
    OK(upsweep_combine_sets(stream, lefts, rights, UPSWEEP_UNION, merged, offsets,
                            OPTIONS(.rows = &(upsweep_rows){1, 2, 1})));
    HOLDS(offsets, uint32_t, 0, 2, 3);
    FAILS(upsweep_merge(stream, lefts, TEXT("ab"), rights, NULL, merged, names, NULL),
          UPSWEEP_ERROR_INVALID_ARGUMENT, "right_values");
}

static void histograms_of_floats(void) {
    const upsweep_array *items = F32(0, 0.5f, 1, 0.1f, 7, NAN), *counts = ZEROS(U32, 2);
    OK(upsweep_histogram_even(stream, items, 0, 1, counts, NULL));
    HOLDS(counts, uint32_t, 2, 2);
    OK(upsweep_histogram_edges(stream, items, F64(0, 0.1, 9), counts, NULL));
    HOLDS(counts, uint32_t, 1, 4);
    OK(upsweep_histogram_even(stream, items, 0, 1, counts, OPTIONS(.offsets = U32(0, 3, 6))));
    HOLDS(counts, uint32_t, 3, 1);
}

static void weighted_choices(void) {
    const upsweep_array *weights = F32(1, 0, 3, 2, 8, 1), *choices = ZEROS(U32, 2);
    const upsweep_options* by_row = OPTIONS(.rows = &(upsweep_rows){3, 2, 3});
    OK(upsweep_choose_with(stream, weights, F64(0.25, 0), SIZE_MAX, 1, choices, by_row));
    HOLDS(choices, uint32_t, 2, 0);
    upsweep_generator* generator;
    OK(upsweep_generator_create(stream, UPSWEEP_PHILOX, 1, NULL, &generator));
    OK(upsweep_random_choose(stream, generator, weights, 2, 0.5, choices, by_row));
    HOLDS(choices, uint32_t, 2, 1);
    OK(upsweep_generator_destroy(generator));
}

const Test selection_tests[] = {TEST(top_k_and_ranks),  TEST(quantiles),
                                TEST(merges_and_sets),  TEST(histograms_of_floats),
                                TEST(weighted_choices), {0}};
