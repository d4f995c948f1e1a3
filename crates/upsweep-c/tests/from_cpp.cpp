// The header from C++, with a smart pointer and a lambda. It uses the best device.
#include <algorithm>
#include <cstdint>
#include <iostream>
#include <memory>
#include <random>
#include <stdexcept>
#include <vector>

#include <upsweep.h>

namespace {

void check(upsweep_status status) {
    if (status != UPSWEEP_OK) throw std::runtime_error(upsweep_last_error());
}

using Stream = std::unique_ptr<upsweep_stream, decltype(&upsweep_stream_destroy)>;

Stream open_stream() {
    upsweep_device* device;
    upsweep_stream* stream;
    check(upsweep_device_open(nullptr, &device));
    check(upsweep_stream_create(device, 0, &stream));
    check(upsweep_device_destroy(device));
    return {stream, upsweep_stream_destroy};
}

} // namespace

int main() {
    const Stream stream = open_stream();
    std::vector<std::uint64_t> keys(100000);
    std::generate(keys.begin(), keys.end(), std::mt19937_64(1));
    std::vector<std::uint64_t> expected = keys;
    std::sort(expected.rbegin(), expected.rend());

    upsweep_options options{};
    options.size = sizeof options;
    options.descending = 1;
    const upsweep_array array = upsweep_host_array(keys.data(), UPSWEEP_U64, keys.size());
    check(upsweep_sort(stream.get(), &array, nullptr, &options));

    bool was_called = false;
    const auto note = [](void* flag, void*) { *static_cast<bool*>(flag) = true; };
    check(upsweep_stream_on_host(stream.get(), nullptr, note, &was_called, nullptr));
    check(upsweep_stream_synchronize(stream.get()));

    const bool passed = keys == expected && was_called;
    std::cout << "upsweep.h from C++: " << (passed ? "passed" : "FAILED") << '\n';
    return passed ? 0 : 1;
}
