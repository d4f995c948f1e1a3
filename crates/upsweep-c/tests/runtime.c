// Devices, streams, events and memory.
#include "harness.h"

#ifdef WITH_CUDA
#include <cuda_runtime_api.h>
#endif

static void a_device_describes_itself(void) {
    upsweep_bytes name;
    upsweep_memory memory;
    int32_t ordinal, most_urgent, least_urgent, warp;
    OK(upsweep_device_name(device, &name));
    CHECK(name.len > 0 && strlen(name.data) == name.len);
    upsweep_bytes_free(&name);
    OK(upsweep_device_ordinal(device, &ordinal));
    CHECK(ordinal == (on_gpu ? 0 : -1));
    OK(upsweep_device_stream_priorities(device, &most_urgent, &least_urgent));
    CHECK(most_urgent <= least_urgent);
    buffer(UPSWEEP_U8, 5000, NULL);
    OK(upsweep_device_reset_peak_memory(device));
    OK(upsweep_device_memory(device, &memory));
    CHECK(memory.live >= 5000 && memory.peak == memory.live && memory.free <= memory.total);
    OK(upsweep_device_synchronize(device));

    const upsweep_status status = upsweep_device_attribute(device, "warp-size", &warp);
    CHECK(on_gpu ? status == UPSWEEP_OK && warp == 32 : status == UPSWEEP_ERROR_UNSUPPORTED);
    FAILS(upsweep_device_attribute(device, "colour", &warp), UPSWEEP_ERROR_INVALID_ARGUMENT,
          "warp-size");
}

static void a_gpu_takes_settings(void) {
    if (!on_gpu) return;
    size_t value;
    uint32_t setting;
    OK(upsweep_cuda_count(&value));
    CHECK(value >= 1);
    OK(upsweep_device_set_limit(device, "stack-bytes", 2048));
    OK(upsweep_device_limit(device, "stack-bytes", &value));
    CHECK(value == 2048);
    OK(upsweep_device_set_cache_preference(device, UPSWEEP_PREFER_SHARED));
    OK(upsweep_device_cache_preference(device, &setting));
    CHECK(setting == UPSWEEP_PREFER_SHARED);
    OK(upsweep_device_set_cache_preference(device, UPSWEEP_PREFER_NONE));
    OK(upsweep_device_set_bank_size(device, UPSWEEP_BANK_EIGHT_BYTES));
    OK(upsweep_device_bank_size(device, &setting));
    CHECK(setting == UPSWEEP_BANK_FOUR_BYTES);
    OK(upsweep_device_can_access_peer(device, device, &setting));
    CHECK(setting == 0);
    CHECK(upsweep_device_set_peer_access(device, device, 1) != UPSWEEP_OK);
}

static void a_pool_of_its_own(void) {
    upsweep_device* cpu;
    upsweep_stream* own;
    upsweep_buffer* wrapped;
    int32_t keys[] = {2, 3, 1};
    OK(upsweep_device_open_cpu(3, &cpu));
    OK(upsweep_stream_create(cpu, 0, &own));
    OK(upsweep_device_destroy(cpu));
    OK(upsweep_buffer_wrap(own, keys, sizeof keys, &wrapped));
    const upsweep_array all = upsweep_buffer_array(wrapped, UPSWEEP_I32, 0, 3);
    OK(upsweep_sort(own, &all, NULL, NULL));
    CHECK(keys[0] == 1 && keys[2] == 3);
    OK(upsweep_stream_destroy(own));
    OK(upsweep_buffer_destroy(wrapped));
}

static void fills_and_copies(void) {
    const upsweep_array *padded = ZEROS(I32, 6), *dense = ZEROS(I32, 4);
    OK(upsweep_fill(stream, padded, NULL, &(int32_t){-1}));
    OK(upsweep_fill(stream, padded, &(upsweep_rows){1, 2, 3}, &(int32_t){7}));
    HOLDS(padded, int32_t, 7, -1, -1, 7, -1, -1);
    OK(upsweep_copy_2d(stream, padded, &(upsweep_rows){2, 2, 3}, dense, &(upsweep_rows){2, 2, 2}));
    HOLDS(dense, int32_t, 7, -1, 7, -1);
}

static void streams_and_events(void) {
    upsweep_stream* other;
    upsweep_event *start, *end;
    uint32_t is_done;
    uint64_t nanoseconds;
    int32_t priority;
    size_t scratch;
    const upsweep_array* items = ZEROS(U32, 3);
    OK(upsweep_stream_create(device, 0, &other));
    OK(upsweep_stream_priority(other, &priority));
    CHECK(priority == 0);
    OK(upsweep_event_create(other, &start));
    OK(upsweep_iota(other, items, 5));
    OK(upsweep_event_create(other, &end));
    OK(upsweep_stream_wait_for(stream, end));
    HOLDS(items, uint32_t, 5, 6, 7);
    OK(upsweep_event_synchronize(end));
    OK(upsweep_event_is_done(end, &is_done));
    CHECK(is_done);
    OK(upsweep_event_elapsed(start, end, &nanoseconds));
    CHECK(nanoseconds > 0);
    OK(upsweep_stream_is_done(other, &is_done));
    CHECK(is_done);

    OK(upsweep_stream_reserve_scratch(other, 1 << 20));
    OK(upsweep_stream_scratch_bytes(other, &scratch));
    CHECK(scratch >= 1 << 20);
    OK(upsweep_stream_trim_scratch(other));
    OK(upsweep_stream_scratch_bytes(other, &scratch));
    CHECK(scratch == 0);
    OK(upsweep_event_destroy(start));
    OK(upsweep_event_destroy(end));
    OK(upsweep_stream_destroy(other));
}

static void read_item(void* context, void* items) {
    *(int32_t*)context = *(int32_t*)items;
}

static void note_address(void* context, void* items) {
    *(void**)context = items;
}

static void host_functions_and_loans(void) {
    upsweep_buffer* pinned;
    int32_t seen = 0;
    void *address, *lent;
    OK(upsweep_buffer_create_pinned(stream, 8, &pinned));
    const upsweep_array second = upsweep_buffer_array(pinned, UPSWEEP_I32, 1, 1);
    OK(upsweep_reduce(stream, I32(20, 22), &second, UPSWEEP_ADD, NULL));
    OK(upsweep_stream_on_host(stream, &second, read_item, &seen, NULL));
    OK(upsweep_stream_synchronize(stream));
    CHECK(seen == 42);
    OK(upsweep_buffer_address(pinned, &address));
    OK(upsweep_stream_lend(stream, &second, 0, note_address, &lent));
    CHECK(lent == (int32_t*)address + 1);
    OK(upsweep_buffer_destroy(pinned));
}

static void the_callers_context_stream_and_capture(void) {
#ifdef WITH_CUDA
    void *context, *handle;
    int32_t *keys, got[3];
    upsweep_device* borrowed;
    upsweep_stream* wrapped;
    cudaStream_t theirs;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK(!cudaStreamCreateWithFlags(&theirs, cudaStreamNonBlocking));
    CHECK(!cudaMalloc((void**)&keys, sizeof got));
    OK(upsweep_device_context(device, &context));
    OK(upsweep_device_from_context(context, &borrowed));
    OK(upsweep_stream_wrap(borrowed, theirs, &wrapped));
    OK(upsweep_stream_cuda(wrapped, &handle));
    CHECK(handle == theirs);

    const upsweep_array all = upsweep_device_array(keys, UPSWEEP_I32, 3);
    CHECK(!cudaStreamBeginCapture(theirs, cudaStreamCaptureModeGlobal));
    OK(upsweep_sort(wrapped, &all, NULL, NULL));
    CHECK(!cudaStreamEndCapture(theirs, &graph) && !cudaGraphInstantiate(&executable, graph, 0));
    CHECK(!cudaMemcpyAsync(keys, ((int32_t[]){3, 1, 2}), sizeof got, cudaMemcpyDefault, theirs));
    CHECK(!cudaGraphLaunch(executable, theirs));
    OK(upsweep_scan_inclusive(wrapped, &all, &all, UPSWEEP_ADD, NULL));
    CHECK(!cudaMemcpyAsync(got, keys, sizeof got, cudaMemcpyDefault, theirs));
    CHECK(!cudaStreamSynchronize(theirs) && got[0] == 1 && got[1] == 3 && got[2] == 6);

    CHECK(!cudaGraphExecDestroy(executable) && !cudaGraphDestroy(graph));
    OK(upsweep_stream_destroy(wrapped));
    OK(upsweep_device_destroy(borrowed));
    CHECK(!cudaFree(keys) && !cudaStreamDestroy(theirs));
#endif
}

const Test runtime_tests[] = {TEST(a_device_describes_itself),
                              TEST(a_gpu_takes_settings),
                              TEST(a_pool_of_its_own),
                              TEST(fills_and_copies),
                              TEST(streams_and_events),
                              TEST(host_functions_and_loans),
                              TEST(the_callers_context_stream_and_capture),
                              {0}};
