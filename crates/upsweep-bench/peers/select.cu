// The peers of selection and merging, from CUB 3.6 and its Thrust. Each top-k is in its quickest
// form: neither sorted nor repeatable, and with the sizes of a batch known when it is compiled.

#include "peer.cuh"

#include <cub/device/device_batched_topk.cuh>
#include <cub/device/device_merge.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_topk.cuh>
#include <cub/version.cuh>
#include <cuda/iterator>
#include <cuda_bf16.h>
#include <thrust/execution_policy.h>
#include <thrust/set_operations.h>

// Mirrors `Call` in src/gpu/select_peers.rs. With a null `scratch`, a routine only sets
// `scratch_bytes`.
struct Call {
    void* scratch;
    size_t scratch_bytes;
    void* keys;
    // The second input of a merge, or the indices of a top-k.
    void* second;
    void* output;
    cudaStream_t stream;
    uint32_t length;
    // A top-k's k. A set operation leaves its count here.
    uint32_t count;
};

namespace {

namespace execution = cuda::execution;

template <class Key>
cudaError_t top_k(Call& call) {
    auto loosest = execution::require(execution::determinism::not_guaranteed,
                                      execution::output_ordering::unsorted);
    return cub::DeviceTopK::MaxPairs(
        call.scratch, call.scratch_bytes, static_cast<const Key*>(call.keys),
        static_cast<Key*>(call.output), cuda::counting_iterator<uint32_t>(0),
        static_cast<uint32_t*>(call.second), call.length, call.count,
        cuda::std::execution::env{cuda::stream_ref{call.stream}, loosest});
}

template <class T>
auto rows_of(void* items, int width) {
    return cuda::make_strided_iterator(cuda::make_counting_iterator(static_cast<T*>(items)), width);
}

template <class Key, int WIDTH, int K>
cudaError_t top_k_of_rows(Call& call) {
    auto loosest =
        execution::require(execution::determinism::not_guaranteed,
                           execution::tie_break::unspecified, execution::output_ordering::unsorted);
    return cub::DeviceBatchedTopK::MaxPairs(
        call.scratch, call.scratch_bytes, rows_of<const Key>(call.keys, WIDTH),
        rows_of<Key>(call.output, K),
        cuda::make_constant_iterator(cuda::counting_iterator<uint32_t>(0)),
        rows_of<uint32_t>(call.second, K), cuda::args::constant<WIDTH>{}, cuda::args::constant<K>{},
        int(call.length / WIDTH),
        cuda::std::execution::env{cuda::stream_ref{call.stream}, loosest});
}

cudaError_t merge(Call& call) {
    return cub::DeviceMerge::MergeKeys(
        call.scratch, call.scratch_bytes, static_cast<const uint32_t*>(call.keys), call.length,
        static_cast<const uint32_t*>(call.second), call.length, static_cast<uint32_t*>(call.output),
        cuda::std::less<>{}, call.stream);
}

// Gives Thrust the call's scratch memory, so that it is not timed allocating.
struct ScratchAllocator {
    using value_type = char;
    char* next;
    char* end;

    char* allocate(std::ptrdiff_t bytes) {
        bytes = (bytes + 255) / 256 * 256;
        if (bytes > end - next) throw std::bad_alloc();
        next += bytes;
        return next - bytes;
    }

    void deallocate(char*, size_t) {}
};

cudaError_t intersect(Call& call) try {
    if (!call.scratch) {
        call.scratch_bytes = 64 << 20;
        return cudaSuccess;
    }
    auto scratch = static_cast<char*>(call.scratch);
    ScratchAllocator allocator = {scratch, scratch + call.scratch_bytes};
    auto lefts = static_cast<const uint32_t*>(call.keys);
    auto rights = static_cast<const uint32_t*>(call.second);
    auto output = static_cast<uint32_t*>(call.output);
    auto end = thrust::set_intersection(thrust::cuda::par_nosync(allocator).on(call.stream), lefts,
                                        lefts + call.length, rights, rights + call.length, output);
    call.count = end - output;
    return cudaSuccess;
} catch (const std::exception&) {
    return cudaErrorUnknown;
}

cudaError_t sort(Call& call) {
    return cub::DeviceRadixSort::SortKeys(
        call.scratch, call.scratch_bytes, static_cast<const float*>(call.keys),
        static_cast<float*>(call.output), call.length, 0, 32, call.stream);
}

} // namespace

PEER_API int cub_version() {
    return CUB_VERSION;
}

#define ROUTINE(name, ...)                                                                         \
    PEER_API cudaError_t name(Call& call) {                                                        \
        return __VA_ARGS__(call);                                                                  \
    }

ROUTINE(top_k_f32, top_k<float>)
ROUTINE(top_50_of_4096_f32, top_k_of_rows<float, 4096, 50>)
ROUTINE(top_50_of_131072_f32, top_k_of_rows<float, 131072, 50>)
ROUTINE(top_2048_of_131072_f32, top_k_of_rows<float, 131072, 2048>)
ROUTINE(top_50_of_131072_bf16, top_k_of_rows<__nv_bfloat16, 131072, 50>)
ROUTINE(top_2048_of_131072_bf16, top_k_of_rows<__nv_bfloat16, 131072, 2048>)
ROUTINE(merge_u32, merge)
ROUTINE(intersect_u32, intersect)
ROUTINE(sort_f32, sort)
