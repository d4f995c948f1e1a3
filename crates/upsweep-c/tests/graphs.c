// Graphs, captured and built.
#include "harness.h"

static void a_capture_replays_on_new_data(void) {
    upsweep_stream* capture;
    upsweep_graph* graph;
    upsweep_executable* executable;
    const upsweep_array* keys = buffer(UPSWEEP_I32, 3, NULL);
    const upsweep_array on_host = upsweep_host_array((int32_t[]){1}, UPSWEEP_I32, 1);
    OK(upsweep_capture_begin(device, &capture));
    OK(upsweep_sort(capture, keys, NULL, NULL));
    CHECK(upsweep_sort(capture, &on_host, NULL, NULL) == UPSWEEP_ERROR_NOT_CAPTURABLE);
    OK(upsweep_scan_inclusive(capture, keys, keys, UPSWEEP_ADD, NULL));
    OK(upsweep_capture_finish(capture, &graph));
    OK(upsweep_graph_instantiate(graph, &executable));
    OK(upsweep_graph_destroy(graph));
    for (int32_t round = 1; round <= 2; round++) {
        OK(upsweep_copy(stream, I32(30, round, 20), keys));
        OK(upsweep_executable_replay(stream, executable));
        HOLDS(keys, int32_t, round, round + 20, round + 50);
    }
    void* handle;
    OK(upsweep_executable_cuda(executable, &handle));
    CHECK((handle != NULL) == on_gpu);
    OK(upsweep_executable_destroy(executable));
}

static upsweep_node* memset_node(const upsweep_array* destination, uint32_t value) {
    upsweep_node* node;
    const upsweep_memset fill = {value, .element_size = 4, .width = 1, .height = 2, .pitch = 8};
    OK(upsweep_node_create_memset(destination, &fill, &node));
    return node;
}

static size_t add(upsweep_graph* graph, upsweep_node* node, const size_t* after) {
    size_t number;
    OK(upsweep_graph_add(graph, node, after, after != NULL, &number));
    OK(upsweep_node_destroy(node));
    return number;
}

static void count_call(void* calls, void* items) {
    *(int*)calls += items == NULL;
}

static void a_built_graph(void) {
    upsweep_graph *graph, *clone, *parent;
    upsweep_executable* executable;
    upsweep_node* node;
    int calls = 0;
    const upsweep_array *source = buffer(UPSWEEP_U32, 4, NULL),
                        *copy = buffer(UPSWEEP_U32, 4, NULL);
    OK(upsweep_graph_create(device, &graph));
    const size_t fill = add(graph, memset_node(source, 1), NULL);
    OK(upsweep_node_create_copy(source, NULL, copy, NULL, &node));
    const size_t copying = add(graph, node, NULL);
    CHECK(upsweep_graph_instantiate(graph, &executable) == UPSWEEP_ERROR_RACE);
    OK(upsweep_graph_add_dependency(graph, fill, copying));
    CHECK(upsweep_graph_add_dependency(graph, copying, fill) == UPSWEEP_ERROR_CYCLE);
    OK(upsweep_node_create_empty(&node));
    const size_t join = add(graph, node, &copying);
    OK(upsweep_node_create_host(NULL, count_call, &calls, NULL, &node));
    add(graph, node, &join);

    OK(upsweep_graph_instantiate(graph, &executable));
    OK(upsweep_executable_update(executable, fill, node = memset_node(source, 2)));
    OK(upsweep_node_destroy(node));
    OK(upsweep_executable_replay(stream, executable));
    HOLDS(copy, uint32_t, 2, 0, 2, 0);
    OK(upsweep_executable_destroy(executable));

    OK(upsweep_graph_clone(graph, &clone));
    OK(upsweep_graph_update(clone, fill, node = memset_node(source, 3)));
    OK(upsweep_node_destroy(node));
    OK(upsweep_graph_create(device, &parent));
    OK(upsweep_node_create_child(clone, &node));
    add(parent, node, NULL);
    OK(upsweep_graph_instantiate(parent, &executable));
    OK(upsweep_executable_replay(stream, executable));
    HOLDS(copy, uint32_t, 3, 0, 3, 0);
    OK(upsweep_stream_synchronize(stream));
    CHECK(calls == 2);
    OK(upsweep_executable_destroy(executable));
    OK(upsweep_graph_destroy(graph));
    OK(upsweep_graph_destroy(clone));
    OK(upsweep_graph_destroy(parent));
}

static void a_graph_describes_itself(void) {
    upsweep_graph* graph;
    upsweep_node* node;
    upsweep_bytes text;
    upsweep_memset fill;
    size_t count, numbers[2];
    const upsweep_array* items = buffer(UPSWEEP_U32, 4, NULL);
    OK(upsweep_graph_create(device, &graph));
    const size_t first = add(graph, memset_node(items, 1), NULL);
    const size_t second = add(graph, memset_node(items, 2), &first);
    OK(upsweep_graph_len(graph, &count));
    CHECK(count == 2);
    OK(upsweep_graph_dependencies(graph, second, numbers, 2, &count));
    CHECK(count == 1 && numbers[0] == first);
    FAILS(upsweep_graph_node(graph, 2, &node), UPSWEEP_ERROR_INVALID_ARGUMENT, "of only 2");
    OK(upsweep_graph_node(graph, second, &node));
    OK(upsweep_node_memset(node, &fill));
    CHECK(fill.value == 2 && fill.pitch == 8);
    OK(upsweep_node_kind(node, &text));
    CHECK(!strcmp(text.data, "memset"));
    upsweep_bytes_free(&text);
    OK(upsweep_graph_to_dot(graph, &text));
    CHECK(strstr(text.data, "->") != NULL);
    upsweep_bytes_free(&text);
    OK(upsweep_node_destroy(node));
    OK(upsweep_graph_destroy(graph));
}

const Test graph_tests[] = {
    TEST(a_capture_replays_on_new_data), TEST(a_built_graph), TEST(a_graph_describes_itself), {0}};
