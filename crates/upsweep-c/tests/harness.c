// Runs every test on the CPU, or, built with -DWITH_CUDA, on a GPU with cudaMalloc's memory too.
// The argument "without-nvrtc" says that NVRTC has been hidden, and checks that it has.
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef WITH_CUDA
#include <cuda_runtime_api.h>
#endif

upsweep_device* device;
upsweep_stream* stream;
bool on_gpu, has_nvrtc;

enum { MOST_OBJECTS = 2048 };
static upsweep_place place;
static upsweep_array arrays[MOST_OBJECTS];
static upsweep_function* functions[MOST_OBJECTS];
static size_t array_count, function_count;
static const char* test_name = "start-up";
static int checks, failures;

void check(bool holds, const char* file, int line) {
    checks++;
    if (holds) return;
    failures++;
    fprintf(stderr, "%s:%d: %s failed in place %u; the last error: %s\n", file, line, test_name,
            place, upsweep_last_error());
}

static size_t item_bytes(upsweep_type type) {
    static const size_t sizes[] = {0, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8};
    return type > UPSWEEP_BYTES(0) ? type - UPSWEEP_BYTES(0) : sizes[type];
}

static const upsweep_array* allocate(upsweep_place where, upsweep_type type, size_t len) {
    if (array_count == MOST_OBJECTS) abort();
    const size_t bytes = len * item_bytes(type);
    upsweep_array* made = &arrays[array_count++];
    if (where == UPSWEEP_HOST) {
        *made = upsweep_host_array(calloc(bytes, 1), type, len);
    } else if (where == UPSWEEP_BUFFER) {
        // It starts one item in, as a view does.
        upsweep_buffer* whole;
        OK(upsweep_buffer_create(stream, bytes + item_bytes(type), &whole));
        *made = upsweep_buffer_array(whole, type, 1, len);
    } else {
#ifdef WITH_CUDA
        void* address;
        CHECK(!cudaMalloc(&address, bytes) && !cudaMemset(address, 0, bytes));
        CHECK(!cudaDeviceSynchronize());
        *made = upsweep_device_array(address, type, len);
#endif
    }
    return made;
}

static const upsweep_array* filled(const upsweep_array* made, const void* items) {
    const upsweep_array source = upsweep_host_array(items, made->type, made->len);
    if (items) OK(upsweep_copy(stream, &source, made));
    return made;
}

const upsweep_array* array(upsweep_type type, size_t len, const void* items) {
    return filled(allocate(place, type, len), items);
}

const upsweep_array* buffer(upsweep_type type, size_t len, const void* items) {
    return filled(allocate(UPSWEEP_BUFFER, type, len), items);
}

const void* fetch(const upsweep_array* items) {
    const upsweep_array* copy = allocate(UPSWEEP_HOST, items->type, items->len);
    OK(upsweep_copy(stream, items, copy));
    return copy->base;
}

upsweep_function* function(upsweep_item_callback callback, const char* snippet) {
    if (on_gpu && !has_nvrtc) return NULL;
    OK(upsweep_function_create(callback, NULL, NULL, snippet, NULL, 0, &functions[function_count]));
    return functions[function_count++];
}

static void free_objects(void) {
    OK(upsweep_stream_synchronize(stream));
    while (function_count > 0)
        OK(upsweep_function_destroy(functions[--function_count]));
    while (array_count > 0) {
        const upsweep_array last = arrays[--array_count];
        if (last.place == UPSWEEP_HOST) free((void*)last.base);
        if (last.place == UPSWEEP_BUFFER) OK(upsweep_buffer_destroy((upsweep_buffer*)last.base));
#ifdef WITH_CUDA
        if (last.place == UPSWEEP_DEVICE) CHECK(!cudaFree((void*)last.base));
#endif
    }
}

int main(int argument_count, char** arguments) {
    has_nvrtc = argument_count < 2 || strcmp(arguments[1], "without-nvrtc") != 0;
#ifdef WITH_CUDA
    on_gpu = true;
#endif
    OK(upsweep_device_open(on_gpu ? "cuda" : "cpu", &device));
    OK(upsweep_stream_create(device, 0, &stream));
    if (failures > 0) return EXIT_FAILURE;

    const Test* lists[] = {scan_tests,      sort_tests,   step_tests,   solver_tests,
                           text_tests,      memory_tests, random_tests, error_tests,
                           runtime_tests,   graph_tests,  kernel_tests, expression_tests,
                           selection_tests, group_tests};
    for (place = UPSWEEP_HOST; place <= UPSWEEP_BUFFER; place++) {
        if (place == UPSWEEP_DEVICE && !on_gpu) continue;
        for (size_t list = 0; list < sizeof lists / sizeof *lists; list++) {
            for (const Test* test = lists[list]; test->name; test++) {
                test_name = test->name;
                test->run();
                free_objects();
            }
        }
    }
    OK(upsweep_stream_destroy(stream));
    OK(upsweep_device_destroy(device));
    printf("upsweep.h on %s: %d checks, %d failed\n", on_gpu ? "cuda" : "cpu", checks, failures);
    return failures > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
