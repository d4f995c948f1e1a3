// Scans, reductions and compaction.
#include "harness.h"

static void scans_with_each_option(void) {
    const upsweep_array *input = I32(3, 1, 4, 1, 5, 9), *output = ZEROS(I32, 6);
    OK(upsweep_scan_inclusive(stream, input, output, UPSWEEP_ADD, NULL));
    HOLDS(output, int32_t, 3, 4, 8, 9, 14, 23);
    OK(upsweep_scan_exclusive(stream, input, output, UPSWEEP_MUL, NULL));
    HOLDS(output, int32_t, 1, 3, 3, 12, 12, 60);
    OK(upsweep_scan_inclusive(stream, input, output, UPSWEEP_MIN, OPTIONS(.backward = 1)));
    HOLDS(output, int32_t, 1, 1, 1, 1, 5, 9);
    OK(upsweep_scan_exclusive(stream, input, output, UPSWEEP_MAX,
                              OPTIONS(.initial = &(int32_t){2}, .length = U64(4))));
    HOLDS(output, int32_t, 2, 3, 3, 4, 5, 9);
    OK(upsweep_scan_inclusive(stream, input, output, UPSWEEP_ADD,
                              OPTIONS(.heads = U8(0, 0, 1, 0, 0, 1))));
    HOLDS(output, int32_t, 3, 4, 4, 5, 10, 9);
    OK(upsweep_scan_inclusive(stream, input, output, UPSWEEP_ADD,
                              OPTIONS(.offsets = I32(0, 1, 1, 6))));
    HOLDS(output, int32_t, 3, 1, 5, 6, 11, 20);
    OK(upsweep_scan_inclusive(stream, input, input, UPSWEEP_ADD,
                              OPTIONS(.rows = &(upsweep_rows){2, 2, 3})));
    HOLDS(input, int32_t, 3, 4, 4, 1, 6, 9);
}

// 1 to `len`, in `type`.
static const upsweep_array* counting(upsweep_type type, size_t len) {
    const upsweep_array *indices = ZEROS(U32, len), *numbers = array(type, len, NULL);
    OK(upsweep_iota(stream, indices, 1));
    OK(upsweep_cast(stream, indices, numbers, NULL));
    return numbers;
}

static void every_number_type_widens(void) {
    for (upsweep_type type = UPSWEEP_I8; type <= UPSWEEP_F64; type++) {
        const upsweep_type wide = type >= UPSWEEP_F16   ? UPSWEEP_F64
                                  : type == UPSWEEP_U64 ? UPSWEEP_U64
                                                        : UPSWEEP_I64;
        const upsweep_array *sum = array(wide, 1, NULL), *shown = ZEROS(I32, 1);
        OK(upsweep_reduce(stream, counting(type, 100), sum, UPSWEEP_ADD, NULL));
        OK(upsweep_cast(stream, sum, shown, NULL));
        HOLDS(shown, int32_t, 5050);
    }
}

static void a_long_scan(void) {
    enum { LEN = 200003 };
    const upsweep_array* sums = ZEROS(U64, LEN);
    OK(upsweep_scan_inclusive(stream, counting(UPSWEEP_U32, LEN), sums, UPSWEEP_ADD, NULL));
    const uint64_t* got = fetch(sums);
    size_t wrong = 0;
    for (uint64_t i = 0; i < LEN; i++)
        wrong += got[i] != (i + 1) * (i + 2) / 2;
    CHECK(wrong == 0);
}

static void reductions(void) {
    const upsweep_array *input = F32(2.5f, -1, 8, 8, -1), *totals = ZEROS(F64, 2);
    const upsweep_array* index = ZEROS(U64, 1);
    OK(upsweep_reduce(stream, input, totals, UPSWEEP_ADD,
                      OPTIONS(.offsets = U64(0, 2, 5), .initial = &(double){10})));
    HOLDS(totals, double, 11.5, 25);
    OK(upsweep_argmin(stream, input, index, NULL));
    HOLDS(index, uint64_t, 1);
    OK(upsweep_argmax(stream, input, index, NULL));
    HOLDS(index, uint64_t, 2);
}

// The map x -> a x + b, after another.
static void then(void* context, const void* left, const void* right, void* result) {
    const int32_t *f = left, *g = right, both[] = {f[0] * g[0], f[1] * g[0] + g[1]};
    (void)context;
    memcpy(result, both, sizeof both);
}

static void an_operator_that_does_not_commute(void) {
    upsweep_function* combine = function(
        then, "struct Item { int a, b; };"
              "struct Function {"
              "  Item operator()(Item f, Item g) const { return {f.a * g.a, f.b * g.a + g.b}; }"
              "};");
    if (!combine) return;
    const upsweep_array* steps = array(UPSWEEP_BYTES(8), 3, (int32_t[]){2, 1, 3, 0, 1, 5});
    OK(upsweep_scan_inclusive(stream, steps, steps, UPSWEEP_CUSTOM,
                              OPTIONS(.combine = combine, .identity = (int32_t[]){1, 0})));
    CHECK(!memcmp(fetch(steps), (int32_t[]){2, 1, 6, 3, 6, 8}, 24));
}

static void is_odd(void* context, const void* item, const void* other, void* result) {
    (void)context, (void)other;
    *(uint8_t*)result = *(const int32_t*)item & 1;
}

static void compaction(void) {
    const upsweep_array *input = I32(3, 8, 5, 7, 2), *kept = ZEROS(I32, 2), *count = ZEROS(U32, 1);
    OK(upsweep_compact(stream, input, U8(0, 1, 0, 9, 1), kept, count, OPTIONS(.backward = 1)));
    HOLDS(kept, int32_t, 2, 7);
    HOLDS(count, uint32_t, 3);

    upsweep_function* predicate =
        function(is_odd, "using Item = int;"
                         "struct Function { bool operator()(Item x) const { return x & 1; } };");
    if (!predicate) return;
    OK(upsweep_compact_if(stream, input, predicate, kept, count, OPTIONS(.length = I32(3))));
    HOLDS(kept, int32_t, 3, 5);
    HOLDS(count, uint32_t, 2);
}

static void a_carry_gives_the_bits_of_one_call(void) {
    const upsweep_array *whole = F32(.1f, .2f, .3f, .4f, .5f, .6f), *last = F32(.6f);
    OK(upsweep_scan_inclusive(stream, whole, whole, UPSWEEP_ADD, NULL));
    const float* sums = fetch(whole);

    upsweep_carry *carry, *later, *restored;
    upsweep_bytes saved;
    OK(upsweep_carry_create(UPSWEEP_ADD, UPSWEEP_F32, NULL, 0, 0, &carry));
    OK(upsweep_carry_create(UPSWEEP_ADD, UPSWEEP_F32, NULL, 0, 3, &later));
    OK(upsweep_carry_reduce(stream, later, F32(.4f, .5f)));
    OK(upsweep_carry_save(later, &saved));
    OK(upsweep_carry_restore(saved.data, saved.len, &restored));
    FAILS(upsweep_carry_join(carry, restored), UPSWEEP_ERROR_INVALID_ARGUMENT, "starts at item 3");
    OK(upsweep_carry_reduce(stream, carry, F32(.1f, .2f, .3f)));
    OK(upsweep_carry_join(carry, restored));
    OK(upsweep_carry_inclusive(stream, carry, last, last));
    HOLDS(last, float, sums[5]);

    float total;
    uint64_t first, end;
    OK(upsweep_carry_total(carry, UPSWEEP_F32, &total));
    OK(upsweep_carry_items(carry, &first, &end));
    CHECK(total == sums[5] && first == 0 && end == 6);
    FAILS(upsweep_carry_total(carry, UPSWEEP_U32, &total), UPSWEEP_ERROR_INVALID_ARGUMENT, "f32");
    upsweep_bytes_free(&saved);
    OK(upsweep_carry_destroy(carry));
    OK(upsweep_carry_destroy(later));
    OK(upsweep_carry_destroy(restored));

    const upsweep_array* output = ZEROS(U32, 2);
    OK(upsweep_carry_create(UPSWEEP_ADD, UPSWEEP_U32, &(uint32_t){100}, 1, 0, &carry));
    OK(upsweep_carry_exclusive(stream, carry, U8(2, 3), output));
    HOLDS(output, uint32_t, 103, 100);
    OK(upsweep_carry_destroy(carry));
}

const Test scan_tests[] = {TEST(scans_with_each_option),
                           TEST(every_number_type_widens),
                           TEST(a_long_scan),
                           TEST(reductions),
                           TEST(a_carry_gives_the_bits_of_one_call),
                           TEST(an_operator_that_does_not_commute),
                           TEST(compaction),
                           {0}};
