// Maps, gathers, searches, histograms and runs.
#include <math.h>

#include "harness.h"

static void scale_and_add(void* factor, const void* a, const void* b, void* result) {
    *(double*)result = *(const float*)factor * *(const int32_t*)a + *(const uint8_t*)b;
}

static int releases;

static void count_release(void* context) {
    (void)context;
    releases++;
}

static void a_map_with_parameters(void) {
    float factor = 0.5f;
    upsweep_function* map;
    OK(upsweep_function_create(
        scale_and_add, &factor, count_release,
        "using Item = int; using Other = unsigned char; using Output = double;"
        "struct Function {"
        "  float factor;"
        "  Output operator()(Item a, Other b) const { return factor * a + b; }"
        "};",
        &factor, sizeof factor, &map));
    const upsweep_array *input = I32(1, -4), *other = U8(10, 200), *output = ZEROS(F64, 2);
    if (on_gpu && !has_nvrtc) {
        FAILS(upsweep_map(stream, input, other, map, output, NULL), UPSWEEP_ERROR_UNAVAILABLE,
              "NVRTC");
    } else {
        OK(upsweep_map(stream, input, other, map, output, NULL));
        HOLDS(output, double, 10.5, 198);
    }
    releases = 0;
    OK(upsweep_function_destroy(map));
    CHECK(releases == 1);
}

static void gather_and_scatter(void) {
    const upsweep_array *input = F64(10, 20, 30), *output = ZEROS(F64, 3);
    OK(upsweep_gather(stream, input, I32(2, 0, 2), output, NULL));
    HOLDS(output, double, 30, 10, 30);
    OK(upsweep_scatter(stream, input, U64(2, 0, 2), output, NULL));
    HOLDS(output, double, 20, 10, 30);
}

static void points_of_three_floats(void) {
    // The library carries no kernels for this size.
    if (on_gpu && !has_nvrtc) return;
    typedef struct {
        float x, y, z;
    } float3;
    const upsweep_type type = UPSWEEP_BYTES(sizeof(float3));
    const upsweep_array* points = array(type, 3, (float3[]){{1, 2, 3}, {4, 5, 6}, {7, 8, 9}});
    const upsweep_array* picked = array(type, 2, NULL);
    OK(upsweep_gather(stream, points, I32(2, 0), picked, NULL));
    HOLDS(picked, float3, {7, 8, 9}, {1, 2, 3});
    OK(upsweep_compact(stream, points, U8(0, 1, 1), picked, ZEROS(U32, 1), NULL));
    HOLDS(picked, float3, {4, 5, 6}, {7, 8, 9});
}

static void searches_and_histograms(void) {
    const upsweep_array *keys = F32(1, 2, 2, 5), *needles = F32(2, 9, 0), *places = ZEROS(U32, 3);
    OK(upsweep_lower_bound(stream, keys, needles, places, NULL));
    HOLDS(places, uint32_t, 1, 4, 0);
    OK(upsweep_upper_bound(stream, keys, needles, places, OPTIONS(.key_length = I32(2))));
    HOLDS(places, uint32_t, 2, 2, 0);
    OK(upsweep_histogram(stream, U8(2, 0, 2, 2), places, NULL));
    HOLDS(places, uint32_t, 1, 0, 3);
}

static void runs(void) {
    const upsweep_array *keys = I32(7, 7, 3, 7), *run_keys = ZEROS(I32, 3), *count = ZEROS(U32, 1);
    const upsweep_array *lengths = ZEROS(U32, 3), *totals = ZEROS(F64, 3);
    OK(upsweep_encode_runs(stream, keys, run_keys, lengths, count, NULL));
    HOLDS(run_keys, int32_t, 7, 3, 7);
    HOLDS(lengths, uint32_t, 2, 1, 1);
    HOLDS(count, uint32_t, 3);
    OK(upsweep_reduce_by_key(stream, keys, F32(1, 2, 4, 8), run_keys, totals, count, UPSWEEP_ADD,
                             NULL));
    HOLDS(totals, double, 3, 4, 8);

    const upsweep_array *items = ZEROS(U32, 4), *ranks = ZEROS(U32, 4);
    OK(upsweep_expand_runs(stream, lengths, items, ranks, count, NULL));
    HOLDS(items, uint32_t, 0, 0, 1, 2);
    HOLDS(ranks, uint32_t, 0, 1, 0, 0);
    HOLDS(count, uint32_t, 4);
}

static void zeros_and_nans_tie(void) {
    const upsweep_array *keys = F32(-1, -0.0f, 0.0f, NAN, -NAN), *index = ZEROS(U32, 1);
    OK(upsweep_lower_bound(stream, keys, F32(0.0f), index, NULL));
    HOLDS(index, uint32_t, 1);
    OK(upsweep_argmax(stream, keys, index, NULL));
    HOLDS(index, uint32_t, 1);
    OK(upsweep_argmin(stream, keys, index, OPTIONS(.nan_first = 1)));
    HOLDS(index, uint32_t, 3);

    const upsweep_array *run_keys = ZEROS(F32, 3), *totals = ZEROS(F32, 3);
    OK(upsweep_reduce_by_key(stream, keys, F32(1, 2, NAN, 4, 5), run_keys, totals, index,
                             UPSWEEP_MAX_OR_NAN, NULL));
    HOLDS(run_keys, float, -1, -0.0f, NAN);
    const float* greatest = fetch(totals);
    CHECK(greatest[0] == 1 && isnan(greatest[1]) && greatest[2] == 5);
    OK(upsweep_encode_runs(stream, keys, run_keys, ZEROS(U32, 3), index, NULL));
    HOLDS(index, uint32_t, 3);
    OK(upsweep_encode_runs(stream, keys, run_keys, ZEROS(U32, 3), index,
                           OPTIONS(.total_order = 1)));
    HOLDS(index, uint32_t, 5);
}

const Test step_tests[] = {TEST(a_map_with_parameters),
                           TEST(gather_and_scatter),
                           TEST(points_of_three_floats),
                           TEST(searches_and_histograms),
                           TEST(runs),
                           TEST(zeros_and_nans_tie),
                           {0}};
