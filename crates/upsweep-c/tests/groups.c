// Groups, distinct keys, sorts by columns, and axes.
#include <math.h>

#include "harness.h"

#define LAYOUT(strides, ...)                                                                       \
    (&(upsweep_layout){COUNT(size_t, __VA_ARGS__), (size_t[]){__VA_ARGS__}, strides})

static void sums_by_index(void) {
    const upsweep_array *indices = I32(1, 0, 1), *values = F32(1, 2, 3, 4, 5, 6),
                        *table = F32(10, 20, 30, 40);
    OK(upsweep_group_reduce(stream, indices, values, 2, table, UPSWEEP_ADD,
                            OPTIONS(.onto_output = 1)));
    HOLDS(table, float, 13, 24, 36, 48);
    OK(upsweep_group_reduce(stream, indices, values, 2, table, UPSWEEP_MAX,
                            OPTIONS(.length = U32(2))));
    HOLDS(table, float, 3, 4, 1, 2);
    FAILS(upsweep_group_reduce(stream, indices, values, 2, table, UPSWEEP_MEAN,
                               OPTIONS(.correction = 1)),
          UPSWEEP_ERROR_INVALID_ARGUMENT, "UPSWEEP_VARIANCE");
}

static void a_grouping_serves_several_reductions(void) {
    const upsweep_array *order = ZEROS(U32, 4), *offsets = ZEROS(U32, 3), *values = I32(1, 7, 5, 3);
    const upsweep_array *floats = ZEROS(F64, 2), *numbers = ZEROS(I32, 2);
    OK(upsweep_group_arrange(stream, U8(1, 0, 1, 1), order, offsets, NULL));
    HOLDS(order, uint32_t, 1, 0, 2, 3);
    OK(upsweep_group_count(stream, order, numbers, OPTIONS(.offsets = offsets)));
    HOLDS(numbers, int32_t, 1, 3);
    OK(upsweep_group_reduce(stream, order, values, 1, floats, UPSWEEP_MEAN,
                            OPTIONS(.offsets = offsets)));
    HOLDS(floats, double, 7, 3);
    OK(upsweep_group_reduce(stream, order, values, 1, numbers, UPSWEEP_ARGMAX,
                            OPTIONS(.offsets = offsets)));
    HOLDS(numbers, int32_t, 1, 2);
}

static void columns_and_distinct_keys(void) {
    const upsweep_column by[] = {
        {.keys = TEXT("redbluered"), .offsets = U32(0, 3, 7, 10)},
        {.keys = F32(NAN, 0.5f, 2), .descending = 1, .float_order = UPSWEEP_NAN_LAST}};
    const upsweep_array *rows = ZEROS(U32, 3), *keys = ZEROS(I32, 2), *counts = ZEROS(U32, 2),
                        *count = ZEROS(U32, 1);
    OK(upsweep_sort_by_columns(stream, by, 2, rows, NULL));
    HOLDS(rows, uint32_t, 1, 2, 0);
    OK(upsweep_unique(stream, by, 1, NULL, keys, NULL, NULL, count, NULL));
    HOLDS(keys, int32_t, 1, 0);
    OK(upsweep_unique(stream, &(upsweep_column){.keys = I32(9, -4, 9)}, 1, keys, NULL, counts, rows,
                      count, NULL));
    HOLDS(keys, int32_t, -4, 9);
    HOLDS(counts, uint32_t, 1, 2);
    HOLDS(rows, uint32_t, 1, 0, 1);
    HOLDS(count, uint32_t, 2);
    const upsweep_array* flags = ZEROS(U8, 3);
    OK(upsweep_contains(stream, keys, I32(9, 0, -4), flags, NULL));
    HOLDS(flags, uint8_t, 1, 0, 1);
    FAILS(upsweep_sort_by_columns(stream, NULL, 0, rows, NULL), UPSWEEP_ERROR_INVALID_ARGUMENT,
          "1 to 16");
}

static void along_an_axis(void) {
    const upsweep_array *table = I32(1, 10, 2, 20, 6, 30), *other = ZEROS(I32, 6),
                        *results = ZEROS(F64, 2);
    const upsweep_layout *rows = LAYOUT(NULL, 3, 2), *columns = LAYOUT(((int64_t[]){1, 3}), 3, 2);
    OK(upsweep_axis_reduce(stream, table, rows, 0, results, UPSWEEP_VARIANCE,
                           OPTIONS(.correction = 1)));
    HOLDS(results, double, 7, 100);
    OK(upsweep_copy_strided(stream, table, rows, other, columns));
    HOLDS(other, int32_t, 1, 2, 6, 10, 20, 30);
    OK(upsweep_axis_scan_exclusive(stream, table, rows, 0, other, columns, UPSWEEP_ADD,
                                   OPTIONS(.backward = 1, .initial = &(int32_t){100})));
    HOLDS(other, int32_t, 108, 106, 100, 150, 130, 100);
    OK(upsweep_axis_scan_inclusive(stream, table, rows, 0, table, rows, UPSWEEP_ADD, NULL));
    HOLDS(table, int32_t, 1, 10, 3, 30, 9, 60);
    FAILS(upsweep_axis_scan_inclusive(stream, table, rows, 0, table, columns, UPSWEEP_ADD, NULL),
          UPSWEEP_ERROR_INVALID_ARGUMENT, "overlaps");
}

const Test group_tests[] = {TEST(sums_by_index),
                            TEST(a_grouping_serves_several_reductions),
                            TEST(columns_and_distinct_keys),
                            TEST(along_an_axis),
                            {0}};
