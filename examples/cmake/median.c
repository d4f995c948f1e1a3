// Draws a million numbers from 1 to 7 on the best device, sorts them there, and prints the median.
#include <stdio.h>
#include <stdlib.h>

#include <upsweep.h>

static void check(upsweep_status status) {
    if (status == UPSWEEP_OK) return;
    fprintf(stderr, "%s\n", upsweep_last_error());
    exit(EXIT_FAILURE);
}

int main(void) {
    const size_t count = 1000000;
    const int32_t least = 1, greatest = 7;
    upsweep_device* device;
    upsweep_stream* stream;
    upsweep_buffer* buffer;
    upsweep_generator* generator;
    check(upsweep_device_open("auto", &device));
    check(upsweep_stream_create(device, 0, &stream));
    check(upsweep_buffer_create(stream, count * sizeof(int32_t), &buffer));
    check(upsweep_generator_create(stream, UPSWEEP_PHILOX, 42, NULL, &generator));

    const upsweep_array numbers = upsweep_buffer_array(buffer, UPSWEEP_I32, 0, count);
    check(upsweep_random_integers(stream, generator, &numbers, &least, &greatest));
    check(upsweep_sort(stream, &numbers, NULL, NULL));

    int32_t median;
    const upsweep_array middle = upsweep_buffer_array(buffer, UPSWEEP_I32, count / 2, 1);
    const upsweep_array on_host = upsweep_host_array(&median, UPSWEEP_I32, 1);
    check(upsweep_copy(stream, &middle, &on_host));
    printf("median %d\n", median);

    upsweep_generator_destroy(generator);
    upsweep_buffer_destroy(buffer);
    upsweep_stream_destroy(stream);
    upsweep_device_destroy(device);
    return EXIT_SUCCESS;
}
