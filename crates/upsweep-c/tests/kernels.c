// The user's own kernels.
#include "harness.h"

static const upsweep_program PROGRAM = {
    .size = sizeof PROGRAM,
    .name = "shift.cu",
    .source = "#include \"step.h\"\n"
              "__device__ int base;\n"
              "extern \"C\" __global__ void shift(const int* input, int* output, int by) {\n"
              "    output[threadIdx.x] = input[threadIdx.x] + by * STEP + base;\n"
              "}\n",
    .header_names = (const char* const[]){"step.h"},
    .header_texts = (const char* const[]){"#define STEP (UNIT * 10)"},
    .header_count = 1,
    .options = (const char* const[]){"-DUNIT=1"},
    .option_count = 1,
};

static void compiling_needs_nvrtc_but_no_gpu(void) {
    upsweep_bytes code;
    if (!has_nvrtc) {
        FAILS(upsweep_program_ptx(&PROGRAM, 75, &code), UPSWEEP_ERROR_UNAVAILABLE, "NVRTC");
        return;
    }
    OK(upsweep_program_cubin(&PROGRAM, 90, &code));
    CHECK(code.len > 4 && !memcmp(code.data, "\177ELF", 4));
    upsweep_bytes_free(&code);
    upsweep_program broken = PROGRAM;
    broken.option_count = 0;
    FAILS(upsweep_program_ptx(&broken, 75, &code), UPSWEEP_ERROR_COMPILE, "UNIT");
}

static void launch_from(upsweep_module* module) {
    upsweep_kernel* kernel;
    upsweep_buffer* global;
    OK(upsweep_module_kernel(module, "shift", &kernel));
    OK(upsweep_module_global(module, "base", &global));
    OK(upsweep_module_destroy(module));
    const upsweep_array base = upsweep_buffer_array(global, UPSWEEP_I32, 0, 1);
    OK(upsweep_fill(stream, &base, NULL, &(int32_t){100}));

    const upsweep_array* input = buffer(UPSWEEP_I32, 2, (int32_t[]){1, 2});
    const upsweep_array* output = buffer(UPSWEEP_I32, 2, NULL);
    const upsweep_launch launch = {.grid = {1, 1, 1}, .block = {2, 1, 1}};
    int32_t by = 3;
    const upsweep_argument arguments[] = {
        {.input = input}, {.output = output}, {.value = &by, .value_bytes = sizeof by}};
    CHECK(upsweep_kernel_launch(stream, kernel, &launch, arguments, 2) != UPSWEEP_OK);
    OK(upsweep_kernel_launch(stream, kernel, &launch, arguments, 3));
    HOLDS(output, int32_t, 131, 132);

    upsweep_node* node;
    upsweep_graph* graph;
    upsweep_executable* executable;
    size_t number;
    by = 4;
    OK(upsweep_node_create_kernel(kernel, &launch, arguments, 3, &node));
    OK(upsweep_graph_create(device, &graph));
    OK(upsweep_graph_add(graph, node, NULL, 0, &number));
    OK(upsweep_graph_instantiate(graph, &executable));
    OK(upsweep_executable_replay(stream, executable));
    HOLDS(output, int32_t, 141, 142);

    int32_t bytes;
    uint32_t threads, blocks;
    void* handle;
    OK(upsweep_kernel_set_attribute(kernel, "max-dynamic-shared-bytes", 60000));
    OK(upsweep_kernel_attribute(kernel, "max-dynamic-shared-bytes", &bytes));
    OK(upsweep_kernel_set_cache_preference(kernel, UPSWEEP_PREFER_L1));
    OK(upsweep_kernel_best_block_size(kernel, 0, &threads));
    OK(upsweep_kernel_blocks_per_multiprocessor(kernel, threads, 0, &blocks));
    OK(upsweep_kernel_cuda(kernel, &handle));
    CHECK(bytes == 60000 && threads >= 32 && blocks >= 1 && handle != NULL);

    OK(upsweep_executable_destroy(executable));
    OK(upsweep_graph_destroy(graph));
    OK(upsweep_node_destroy(node));
    OK(upsweep_buffer_destroy(global));
    OK(upsweep_kernel_destroy(kernel));
}

static void compiled_loaded_and_linked_modules(void) {
    upsweep_module* module;
    if (!on_gpu) {
        CHECK(upsweep_module_compile(device, &PROGRAM, &module) == UPSWEEP_ERROR_UNSUPPORTED);
    }
    if (!on_gpu || !has_nvrtc) return;
    OK(upsweep_module_compile(device, &PROGRAM, &module));
    launch_from(module);

    upsweep_bytes ptx, cubin, log;
    const upsweep_jit_options verbose = {.size = sizeof verbose, .verbose = 1};
    OK(upsweep_program_ptx(&PROGRAM, 75, &ptx));
    OK(upsweep_module_load(device, ptx.data, ptx.len, NULL, &module));
    OK(upsweep_module_log(module, &log));
    upsweep_bytes_free(&log);
    launch_from(module);

    const upsweep_code input = {ptx.data, ptx.len, UPSWEEP_PTX};
    OK(upsweep_link(device, &input, 1, &verbose, &cubin, &log));
    CHECK(strstr(log.data, "registers") != NULL);
    OK(upsweep_module_load(device, cubin.data, cubin.len, NULL, &module));
    launch_from(module);
    upsweep_bytes_free(&ptx);
    upsweep_bytes_free(&cubin);
    upsweep_bytes_free(&log);
}

const Test kernel_tests[] = {
    TEST(compiling_needs_nvrtc_but_no_gpu), TEST(compiled_loaded_and_linked_modules), {0}};
