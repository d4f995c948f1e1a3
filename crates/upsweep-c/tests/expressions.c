// Expressions: built step by step, and fused into calls.
#include "harness.h"

static upsweep_expr* expr;

static upsweep_value input(upsweep_type type) {
    upsweep_value value = 0;
    OK(upsweep_expr_input(expr, type, 1, &value));
    return value;
}

static upsweep_value int_parameter(int32_t number) {
    upsweep_value value = 0;
    OK(upsweep_expr_parameter(expr, UPSWEEP_I32, &number, &value));
    return value;
}

static upsweep_value binary(const char* operation, upsweep_value a, upsweep_value b) {
    upsweep_value operands[] = {a, b};
    OK(upsweep_expr_apply(expr, operation, operands, 2, &operands[0]));
    return operands[0];
}

static void output(upsweep_value value) {
    OK(upsweep_expr_output(expr, &value, 1));
}

// Ends the expression.
static upsweep_function* finish(void) {
    upsweep_function* made = NULL;
    OK(upsweep_expr_function(expr, &made));
    OK(upsweep_expr_destroy(expr));
    return made;
}

#define FUSED(made, ...) {.size = sizeof(upsweep_fused), .function = made, __VA_ARGS__}

static void an_expression_is_the_input_of_calls(void) {
    OK(upsweep_expr_create(&expr));
    upsweep_value count = input(UPSWEEP_U8), offset = input(UPSWEEP_I32);
    OK(upsweep_expr_cast(expr, count, UPSWEEP_I32, &count));
    output(binary("add", binary("mul", count, int_parameter(2)), offset));
    upsweep_function* made = finish();

    upsweep_array inputs[] = {*U8(1, 2, 0, 1), *I32(0, 1)};
    upsweep_access accesses[] = {UPSWEEP_PER_ITEM, UPSWEEP_PER_ROW};
    upsweep_fused fused =
        FUSED(made, .inputs = inputs, .input_count = 2, .accesses = accesses, .width = 2);
    upsweep_array items = upsweep_fused_array(&fused, 4);
    const upsweep_array *four = ZEROS(I32, 4), *two = ZEROS(I32, 2), *counts = ZEROS(U32, 5);
    if (on_gpu && !has_nvrtc) {
        FAILS(upsweep_evaluate(stream, &items, four, 1, NULL), UPSWEEP_ERROR_UNAVAILABLE,
              "an expression needs NVRTC");
    } else {
        OK(upsweep_evaluate(stream, &items, four, 1, NULL));
        HOLDS(four, int32_t, 2, 4, 1, 3);
        OK(upsweep_scan_exclusive(stream, &items, four, UPSWEEP_ADD, NULL));
        HOLDS(four, int32_t, 0, 2, 6, 7);
        OK(upsweep_histogram(stream, &items, counts, NULL));
        HOLDS(counts, uint32_t, 0, 1, 1, 1, 1);
        OK(upsweep_sort_indices(stream, &items, four, NULL));
        HOLDS(four, int32_t, 2, 0, 3, 1);
        fused.width = 0;
        OK(upsweep_reduce(stream, &items, two, UPSWEEP_MAX,
                          OPTIONS(.rows = &(upsweep_rows){2, 2, 2})));
        HOLDS(two, int32_t, 4, 3);
    }
    FAILS(upsweep_cast(stream, &items, four, NULL), UPSWEEP_ERROR_INVALID_ARGUMENT,
          "input cannot be an expression");
    fused.input_count = 1;
    FAILS(upsweep_evaluate(stream, &items, four, 1, NULL), UPSWEEP_ERROR_INVALID_ARGUMENT,
          "has 2 inputs, but was given 1");
    OK(upsweep_function_destroy(made));
}

static void two_outputs_in_place_or_filtered(void) {
    if (on_gpu && !has_nvrtc) return;
    OK(upsweep_expr_create(&expr));
    size_t table = 0;
    upsweep_value key = input(UPSWEEP_I32), found = 0, index = 0;
    OK(upsweep_expr_table(expr, UPSWEEP_I32, &table));
    OK(upsweep_expr_lookup(expr, table, key, int_parameter(-1), &found));
    OK(upsweep_expr_position(expr, UPSWEEP_INDEX, UPSWEEP_I32, &index));
    output(found);
    output(binary("gt", index, int_parameter(0)));
    upsweep_function* made = finish();

    const upsweep_array *keys = I32(1, 5, 0), *flags = ZEROS(U8, 3);
    const upsweep_array *kept = ZEROS(I32, 2), *count = ZEROS(U32, 1);
    upsweep_array inputs[] = {*keys, *I32(70, 80)}, outputs[] = {*keys, *flags};
    upsweep_fused fused = FUSED(made, .inputs = inputs, .input_count = 2);
    upsweep_array items = upsweep_fused_array(&fused, 3);
    OK(upsweep_filter(stream, &items, kept, count, NULL));
    HOLDS(kept, int32_t, -1, 70);
    HOLDS(count, uint32_t, 2);
    OK(upsweep_evaluate(stream, &items, outputs, 2, NULL));
    HOLDS(keys, int32_t, 80, -1, 70);
    HOLDS(flags, uint8_t, 0, 1, 1);
    OK(upsweep_function_destroy(made));
}

static void an_expression_is_an_operator(void) {
    if (on_gpu && !has_nvrtc) return;
    OK(upsweep_expr_create(&expr));
    upsweep_value a = input(UPSWEEP_U32), b = input(UPSWEEP_U32);
    output(binary("xor", a, b));
    upsweep_function* made = finish();

    const upsweep_options* options = OPTIONS(.combine = made, .identity = &(uint32_t){0});
    const upsweep_array *items = U32(1, 3, 6), *floats = F32(1);
    OK(upsweep_scan_inclusive(stream, items, items, UPSWEEP_CUSTOM, options));
    HOLDS(items, uint32_t, 1, 2, 4);
    FAILS(upsweep_scan_inclusive(stream, floats, floats, UPSWEEP_CUSTOM, options),
          UPSWEEP_ERROR_INVALID_ARGUMENT, "is from (u32, u32) to (u32), not from (f32, f32)");
    OK(upsweep_function_destroy(made));
}

static void a_wrong_step_is_named(void) {
    OK(upsweep_expr_create(&expr));
    upsweep_value operands[2], value = 0;
    operands[0] = input(UPSWEEP_F32);
    OK(upsweep_expr_constant(expr, UPSWEEP_BOOL, &(uint8_t){1}, &operands[1]));
    const upsweep_status invalid = UPSWEEP_ERROR_INVALID_ARGUMENT;
    FAILS(upsweep_expr_apply(expr, "add", operands, 2, &value), invalid,
          "add takes values of one type, not f32 and bool");
    FAILS(upsweep_expr_apply(expr, "plus", operands, 2, &value), invalid, "`plus`");
    FAILS(upsweep_expr_bit_cast(expr, operands[0], UPSWEEP_F64, &value), invalid, "bit_cast needs");
    FAILS(upsweep_expr_cast(expr, 99, UPSWEEP_F64, &value), invalid, "value 99");
    upsweep_function* made = NULL;
    FAILS(upsweep_expr_function(expr, &made), invalid, "has no output");
    OK(upsweep_expr_destroy(expr));
}

const Test expression_tests[] = {
    TEST(an_expression_is_the_input_of_calls),
    TEST(two_outputs_in_place_or_filtered),
    TEST(an_expression_is_an_operator),
    TEST(a_wrong_step_is_named),
    {0},
};
