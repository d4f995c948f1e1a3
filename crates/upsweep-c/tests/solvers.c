// Hash tables, sparse matrices, tridiagonal systems and lists.
#include "harness.h"

static void a_basic_table(void) {
    upsweep_table* table;
    size_t len;
    const upsweep_array *values = ZEROS(F64, 3), *found = ZEROS(U8, 3);
    OK(upsweep_table_create(stream, I32(-1, 0, -1), F64(1.5, 2.5, 3.5), 1.25, &table));
    OK(upsweep_table_len(table, &len));
    CHECK(len == 2);
    OK(upsweep_table_lookup(stream, table, I32(0, 8, -1), values, &(double){-9}, found, NULL));
    HOLDS(values, double, 2.5, -9, 1.5);
    HOLDS(found, uint8_t, 1, 0, 1);
    FAILS(upsweep_table_lookup(stream, table, U64(0, 8, 1), values, NULL, NULL, NULL),
          UPSWEEP_ERROR_INVALID_ARGUMENT, "keys has type u64");
    OK(upsweep_table_destroy(table));
}

static void tables_with_contents(void) {
    upsweep_table *compacting, *multi;
    upsweep_buffer *distinct, *grouped;
    const upsweep_array *keys = I32(9, -4, 9), *ids = ZEROS(U32, 3), *spans = ZEROS(U64, 3);
    OK(upsweep_table_create_compacting(stream, keys, 0, &compacting));
    OK(upsweep_table_create_multi(stream, keys, U8(1, 2, 3), 0, &multi));
    OK(upsweep_table_lookup(stream, compacting, keys, ids, NULL, NULL, NULL));
    HOLDS(ids, uint32_t, 1, 0, 1);
    OK(upsweep_table_lookup(stream, multi, I32(9, -4, 5), spans, NULL, NULL, NULL));
    HOLDS(spans, uint64_t, 2ull << 32 | 1, 1ull << 32, 0);

    OK(upsweep_table_contents(compacting, &distinct));
    OK(upsweep_table_contents(multi, &grouped));
    OK(upsweep_table_destroy(compacting));
    OK(upsweep_table_destroy(multi));
    const upsweep_array distinct_keys = upsweep_buffer_array(distinct, UPSWEEP_I32, 0, 2);
    const upsweep_array values = upsweep_buffer_array(grouped, UPSWEEP_U8, 0, 3);
    HOLDS(&distinct_keys, int32_t, -4, 9);
    HOLDS(&values, uint8_t, 2, 1, 3);
    OK(upsweep_buffer_destroy(distinct));
    OK(upsweep_buffer_destroy(grouped));
}

static void a_sparse_product(void) {
    upsweep_matrix* matrix;
    const upsweep_array *offsets = I32(0, 2, 2, 3), *x = F32(10, 100), *y = F32(1, 1, 1);
    OK(upsweep_matrix_create(stream, 2, offsets, U64(1, 0, 1), F32(1, 2, 3), &matrix));
    OK(upsweep_matrix_multiply(stream, &(float){2}, matrix, x, &(float){-1}, y));
    HOLDS(y, float, 239, -1, 599);
    OK(upsweep_matrix_multiply(stream, NULL, matrix, x, NULL, y));
    HOLDS(y, float, 120, 0, 300);
    OK(upsweep_matrix_destroy(matrix));
    FAILS(upsweep_matrix_create(stream, 2, offsets, I32(1, 0, 2), F32(1, 2, 3), &matrix),
          UPSWEEP_ERROR_INVALID_ARGUMENT, "columns reach 2");
    CHECK(matrix == NULL);

    OK(upsweep_matrix_from_coordinates(stream, 3, 2, U32(2, 0, 1), I32(0, 1, 1), F32(0, 0, 0),
                                       &matrix));
    OK(upsweep_matrix_set_values(stream, matrix, F32(1, 2, 3)));
    OK(upsweep_matrix_multiply(stream, NULL, matrix, x, NULL, y));
    HOLDS(y, float, 200, 300, 10);
    if (!on_gpu || has_nvrtc) {
        upsweep_matrix* transpose;
        OK(upsweep_matrix_transpose(stream, matrix, &transpose));
        OK(upsweep_matrix_multiply(stream, NULL, transpose, y, NULL, x));
        HOLDS(x, float, 10, 1300);
        OK(upsweep_matrix_destroy(transpose));
    }
    FAILS(upsweep_matrix_set_values(stream, matrix, I32(1, 2, 3)), UPSWEEP_ERROR_INVALID_ARGUMENT,
          "values");
    OK(upsweep_matrix_destroy(matrix));
}

static void tridiagonal_systems(void) {
    const upsweep_array* x = ZEROS(F64, 4);
    OK(upsweep_solve_tridiagonal(stream, F64(0, 1, 0, 0), F64(2, 2, 4, 8), F64(1, 0, 0, 0),
                                 F64(4, 5, 12, 32), x, &(upsweep_rows){2, 2, 2}));
    const double* got = fetch(x);
    for (int i = 0; i < 4; i++)
        CHECK(got[i] > i + 1 - 1e-12 && got[i] < i + 1 + 1e-12);

    // The first system has only zeros on its diagonal, and the second is singular.
    upsweep_status status =
        upsweep_solve_tridiagonal(stream, F64(0, 2, 0, 3), F64(0, 0, 1, 6), F64(4, 0, 2, 0),
                                  F64(8, 6, 1, 1), x, &(upsweep_rows){2, 2, 2});
    if (status == UPSWEEP_OK) status = upsweep_stream_synchronize(stream);
    FAILS(status, UPSWEEP_ERROR_INVALID_DATA, "singular: number 1");
    got = fetch(x);
    CHECK(got[0] == 3 && got[1] == 2);
}

static void lists(void) {
    const upsweep_array *successors = I32(-1, 2, 0), *ranks = ZEROS(I32, 3), *text = ZEROS(U8, 3);
    OK(upsweep_list_ranks(stream, successors, 1, ranks));
    HOLDS(ranks, int32_t, 2, 0, 1);
    OK(upsweep_list_values(stream, successors, 1, TEXT("tca"), text));
    HOLDS(text, char, 'c', 'a', 't');

    upsweep_status status = upsweep_list_ranks(stream, I32(1, 2, 1), 0, ranks);
    if (status == UPSWEEP_OK) status = upsweep_stream_synchronize(stream);
    CHECK(status == UPSWEEP_ERROR_INVALID_DATA);
}

const Test solver_tests[] = {TEST(a_basic_table),
                             TEST(tables_with_contents),
                             TEST(a_sparse_product),
                             TEST(tridiagonal_systems),
                             TEST(lists),
                             {0}};
