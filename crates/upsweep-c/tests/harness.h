// What the C tests share. Each runs once for each place that an array can lie in.
#ifndef HARNESS_H
#define HARNESS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include <upsweep.h>

extern upsweep_device* device;
extern upsweep_stream* stream;
extern bool on_gpu;
// Whether the user's own CUDA source can be compiled.
extern bool has_nvrtc;

// An array in the place under test, which is freed when the test ends. NULL items are zeros.
const upsweep_array* array(upsweep_type type, size_t len, const void* items);
// The same, always in a buffer.
const upsweep_array* buffer(upsweep_type type, size_t len, const void* items);
// Waits, and gives a copy of the items that lasts until the test ends.
const void* fetch(const upsweep_array* items);
// Destroyed when the test ends. NULL on a GPU without NVRTC.
upsweep_function* function(upsweep_item_callback callback, const char* snippet);

void check(bool holds, const char* file, int line);

#define CHECK(condition) check(condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == UPSWEEP_OK)
// The call fails with this status, and its message has these words.
#define FAILS(call, status, words) CHECK((call) == (status) && strstr(upsweep_last_error(), words))

#define COUNT(T, ...) (sizeof((T[]){__VA_ARGS__}) / sizeof(T))
#define ARRAY(type, T, ...) array(type, COUNT(T, __VA_ARGS__), (T[]){__VA_ARGS__})
#define U8(...) ARRAY(UPSWEEP_U8, uint8_t, __VA_ARGS__)
#define I32(...) ARRAY(UPSWEEP_I32, int32_t, __VA_ARGS__)
#define U32(...) ARRAY(UPSWEEP_U32, uint32_t, __VA_ARGS__)
#define U64(...) ARRAY(UPSWEEP_U64, uint64_t, __VA_ARGS__)
#define F32(...) ARRAY(UPSWEEP_F32, float, __VA_ARGS__)
#define F64(...) ARRAY(UPSWEEP_F64, double, __VA_ARGS__)
#define TEXT(text) array(UPSWEEP_U8, sizeof(text) - 1, text)
#define ZEROS(type, len) array(UPSWEEP_##type, len, NULL)
#define HOLDS(items, T, ...)                                                                       \
    CHECK((items)->len == COUNT(T, __VA_ARGS__) &&                                                 \
          !memcmp(fetch(items), (T[]){__VA_ARGS__}, sizeof((T[]){__VA_ARGS__})))
#define OPTIONS(...) (&(upsweep_options){.size = sizeof(upsweep_options), __VA_ARGS__})

typedef struct {
    const char* name;
    void (*run)(void);
} Test;

#define TEST(name) {#name, name}

// Each list ends with an empty entry.
extern const Test scan_tests[], sort_tests[], step_tests[], solver_tests[], text_tests[],
    memory_tests[], random_tests[], error_tests[], runtime_tests[], graph_tests[], kernel_tests[],
    expression_tests[], selection_tests[], group_tests[];

#endif
