// The calls of SmallCall.java, from C, on the device that UPSWEEP_DEVICE names.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <upsweep.h>

enum { LENGTH = 1024, CALLS = 50000 };

static void check(upsweep_status status) {
    if (status == UPSWEEP_OK) return;
    fprintf(stderr, "%s\n", upsweep_last_error());
    exit(EXIT_FAILURE);
}

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static upsweep_array zeros(upsweep_stream* stream) {
    upsweep_buffer* buffer;
    check(upsweep_buffer_create(stream, LENGTH * sizeof(int32_t), &buffer));
    return upsweep_buffer_array(buffer, UPSWEEP_I32, 0, LENGTH);
}

static double time_scan(upsweep_stream* stream, const upsweep_array* ones,
                        const upsweep_array* sums, bool wait) {
    check(upsweep_stream_synchronize(stream));
    const double start = microseconds();
    for (int call = 0; call < CALLS; call++) {
        check(upsweep_scan_inclusive(stream, ones, sums, UPSWEEP_ADD, NULL));
        if (wait) check(upsweep_stream_synchronize(stream));
    }
    return (microseconds() - start) / CALLS;
}

int main(void) {
    upsweep_device* device;
    upsweep_stream* stream;
    check(upsweep_device_open("auto", &device));
    check(upsweep_stream_create(device, 0, &stream));
    const upsweep_array ones = zeros(stream), sums = zeros(stream);
    const int32_t one = 1;
    check(upsweep_fill(stream, &ones, NULL, &one));

    time_scan(stream, &ones, &sums, false); // warms up
    printf("scan %.2f us\n", time_scan(stream, &ones, &sums, false));
    printf("scanAndWait %.2f us\n", time_scan(stream, &ones, &sums, true));
    return EXIT_SUCCESS;
}
