// Misuse gives a status and a message, and leaves everything usable.
#include <pthread.h>

#include "harness.h"

static void versions(void) {
    CHECK(upsweep_abi_version() == UPSWEEP_ABI_VERSION);
    CHECK(strchr(upsweep_version(), '.') != NULL);
}

static void bad_handles(void) {
    upsweep_stream* gone;
    OK(upsweep_stream_create(device, 0, &gone));
    OK(upsweep_stream_destroy(gone));
    FAILS(upsweep_stream_synchronize(gone), UPSWEEP_ERROR_INVALID_HANDLE, "destroyed");
    FAILS(upsweep_stream_destroy(gone), UPSWEEP_ERROR_INVALID_HANDLE, "stream");
    FAILS(upsweep_stream_synchronize(NULL), UPSWEEP_ERROR_INVALID_HANDLE, "null");
    FAILS(upsweep_buffer_destroy((upsweep_buffer*)stream), UPSWEEP_ERROR_INVALID_HANDLE, "buffer");
    OK(upsweep_stream_destroy(NULL));
    CHECK(upsweep_last_driver_code() == 0);

    upsweep_device* none;
    CHECK(upsweep_device_open("abacus", &none) != UPSWEEP_OK && none == NULL);
    CHECK(strstr(upsweep_last_error(), "abacus") != NULL);
}

static void bad_arrays(void) {
    const upsweep_status invalid = UPSWEEP_ERROR_INVALID_ARGUMENT;
    const upsweep_array* items = I32(2, 1, 3);
    upsweep_array odd = *items;
    FAILS(upsweep_sort(stream, NULL, NULL, NULL), invalid, "keys is null");
    FAILS(upsweep_sort(stream, items, items, NULL), invalid, "values overlaps keys");
    FAILS(upsweep_sort(stream, items, I32(1, 2), NULL), invalid, "length");
    FAILS(upsweep_scan_inclusive(stream, items, ZEROS(U8, 3), UPSWEEP_ADD, NULL), invalid,
          "widens");
    FAILS(upsweep_reduce(stream, items, ZEROS(F64, 1), UPSWEEP_ADD, NULL), invalid,
          "must be i32 or i64");
    FAILS(upsweep_scan_inclusive(stream, items, items, 99, NULL), invalid, "op is 99");
    odd.type = 77;
    FAILS(upsweep_sort(stream, &odd, NULL, NULL), invalid, "unknown type 77");
    odd = upsweep_host_array((char*)(int64_t[2]){0} + 1, UPSWEEP_I32, 2);
    FAILS(upsweep_sort(stream, &odd, NULL, NULL), invalid, "multiple of 4");
    odd = upsweep_host_array(NULL, UPSWEEP_I32, 2);
    FAILS(upsweep_sort(stream, &odd, NULL, NULL), invalid, "null address");
    odd.len = 0;
    OK(upsweep_sort(stream, &odd, NULL, NULL));
    odd = *buffer(UPSWEEP_I32, 3, NULL);
    odd.len = 4;
    FAILS(upsweep_sort(stream, &odd, NULL, NULL), UPSWEEP_ERROR_OUT_OF_RANGE, "4 items");
    odd.len = SIZE_MAX;
    FAILS(upsweep_sort(stream, &odd, NULL, NULL), UPSWEEP_ERROR_OUT_OF_RANGE, "memory");
    if (!on_gpu) {
        odd = upsweep_device_array(&odd, UPSWEEP_I32, 1);
        FAILS(upsweep_sort(stream, &odd, NULL, NULL), UPSWEEP_ERROR_WRONG_DEVICE, "GPU");
    }
    HOLDS(items, int32_t, 2, 1, 3);
}

static void options_of_other_releases(void) {
    const upsweep_status invalid = UPSWEEP_ERROR_INVALID_ARGUMENT;
    const upsweep_array* keys = I32(1, 2);
    struct {
        upsweep_options known;
        uint64_t later;
    } options = {.known = {.descending = 1}};
    FAILS(upsweep_sort(stream, keys, NULL, &options.known), invalid, "sizeof");
    options.known.size = sizeof options;
    OK(upsweep_sort(stream, keys, NULL, &options.known));
    HOLDS(keys, int32_t, 2, 1);
    options.later = 1;
    FAILS(upsweep_sort(stream, keys, NULL, &options.known), invalid, "later release");
    options.known.size = sizeof options.known.size;
    OK(upsweep_sort(stream, keys, NULL, &options.known));
    HOLDS(keys, int32_t, 1, 2);
    FAILS(upsweep_sort(stream, keys, NULL, OPTIONS(.backward = 1)), invalid,
          "backward is no option");
}

static void the_memory_limit(void) {
    upsweep_memory memory;
    upsweep_buffer* large;
    OK(upsweep_device_memory(device, &memory));
    OK(upsweep_device_set_memory_limit(device, memory.live + 1024));
    FAILS(upsweep_buffer_create(stream, 1 << 20, &large), UPSWEEP_ERROR_OUT_OF_MEMORY, "limit");
    OK(upsweep_device_set_memory_limit(device, SIZE_MAX));
    OK(upsweep_buffer_create(stream, 1 << 20, &large));
    OK(upsweep_buffer_destroy(large));
    CHECK(upsweep_buffer_create(stream, SIZE_MAX / 2, &large) == UPSWEEP_ERROR_OUT_OF_MEMORY);
}

// Sorts a buffer until another thread destroys it. Gives the buffer if all went as it should.
static void* sort_until_destroyed(void* keys) {
    const bool had_no_error = !*upsweep_last_error();
    const upsweep_array all = upsweep_buffer_array(keys, UPSWEEP_U32, 0, 256);
    upsweep_status status = UPSWEEP_OK;
    for (int round = 0; round < 1000 && status == UPSWEEP_OK; round++) {
        status = upsweep_sort(stream, &all, NULL, NULL);
    }
    upsweep_stream_synchronize(NULL);
    return had_no_error && status <= UPSWEEP_ERROR_INVALID_HANDLE ? keys : NULL;
}

static void threads_race_and_keep_their_own_errors(void) {
    for (int round = 0; round < 8; round++) {
        upsweep_buffer* keys;
        pthread_t thread;
        void* outcome;
        OK(upsweep_buffer_create(stream, 1024, &keys));
        CHECK(upsweep_sort(stream, NULL, NULL, NULL) != UPSWEEP_OK);
        CHECK(!pthread_create(&thread, NULL, sort_until_destroyed, keys));
        for (int i = 0; i < round * 20; i++)
            OK(upsweep_stream_synchronize(stream));
        OK(upsweep_buffer_destroy(keys));
        CHECK(!pthread_join(thread, &outcome) && outcome == keys);
        CHECK(!strcmp(upsweep_last_error(), "keys is null"));
    }
}

const Test error_tests[] = {TEST(versions),
                            TEST(bad_handles),
                            TEST(bad_arrays),
                            TEST(options_of_other_releases),
                            TEST(the_memory_limit),
                            TEST(threads_race_and_keep_their_own_errors),
                            {0}};
