// CUB's and Thrust's algorithms behind one C signature. Built once for each CUB release.
//
// Counts are 32-bit, for which CUB has its fastest tunings.

#include "peer.cuh"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/device/device_select.cuh>
#include <cub/device/device_transform.cuh>
#include <cub/version.cuh>
#include <cuda/std/functional>
#include <cuda/std/iterator>
#include <cuda/std/tuple>
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/gather.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/scatter.h>
#include <thrust/transform.h>

// Mirrors `Call` in src/gpu/cub.rs. With a null `scratch`, a routine only sets `scratch_bytes`.
struct Call {
    void* scratch;
    size_t scratch_bytes;
    void* input;
    void* output;
    void* values_input;
    void* values_output;
    cudaStream_t stream;
    uint32_t length;
    uint32_t segment_count;
    const int* segment_offsets;
};

namespace {

template <class In, class Out, class Add>
cudaError_t scan(Call& call, Add add) {
    return cub::DeviceScan::InclusiveScan(
        call.scratch, call.scratch_bytes, static_cast<const In*>(call.input),
        static_cast<Out*>(call.output), add, call.length, call.stream);
}

template <class T>
cudaError_t prefix_sum(Call& call) {
    return cub::DeviceScan::InclusiveSum(call.scratch, call.scratch_bytes,
                                         static_cast<const T*>(call.input),
                                         static_cast<T*>(call.output), call.length, call.stream);
}

template <class T>
cudaError_t suffix_sum(Call& call) {
    cuda::std::reverse_iterator<const T*> input(static_cast<const T*>(call.input) + call.length);
    cuda::std::reverse_iterator<T*> output(static_cast<T*>(call.output) + call.length);
    return cub::DeviceScan::InclusiveSum(call.scratch, call.scratch_bytes, input, output,
                                         call.length, call.stream);
}

template <class T>
cudaError_t sum(Call& call) {
    return cub::DeviceReduce::Sum(call.scratch, call.scratch_bytes,
                                  static_cast<const T*>(call.input), static_cast<T*>(call.output),
                                  call.length, call.stream);
}

// The keys come as the values.
template <class T, class Key>
cudaError_t sum_by_key(Call& call) {
    return cub::DeviceScan::InclusiveSumByKey(
        call.scratch, call.scratch_bytes, static_cast<const Key*>(call.values_input),
        static_cast<const T*>(call.input), static_cast<T*>(call.output), call.length,
        cuda::std::equal_to<>{}, call.stream);
}

cudaError_t segment_sums(Call& call) {
    return cub::DeviceSegmentedReduce::Sum(
        call.scratch, call.scratch_bytes, static_cast<const uint32_t*>(call.input),
        static_cast<uint32_t*>(call.output), call.segment_count, call.segment_offsets,
        call.segment_offsets + 1, call.stream);
}

// The flags come as the values, and the count goes out as them.
template <class T>
cudaError_t select_flagged(Call& call) {
    return cub::DeviceSelect::Flagged(
        call.scratch, call.scratch_bytes, static_cast<const T*>(call.input),
        static_cast<const uint8_t*>(call.values_input), static_cast<T*>(call.output),
        static_cast<uint32_t*>(call.values_output), call.length, call.stream);
}

template <class Key>
cudaError_t sort_keys(Call& call) {
    return cub::DeviceRadixSort::SortKeys(
        call.scratch, call.scratch_bytes, static_cast<const Key*>(call.input),
        static_cast<Key*>(call.output), call.length, 0, 8 * sizeof(Key), call.stream);
}

template <class Key, class Value>
cudaError_t sort_pairs(Call& call) {
    return cub::DeviceRadixSort::SortPairs(
        call.scratch, call.scratch_bytes, static_cast<const Key*>(call.input),
        static_cast<Key*>(call.output), static_cast<const Value*>(call.values_input),
        static_cast<Value*>(call.values_output), call.length, 0, 8 * sizeof(Key), call.stream);
}

// The DoubleBuffer sorts overwrite their input, and leave the result in either array.
template <class Key>
cudaError_t sort_keys_double_buffer(Call& call) {
    cub::DoubleBuffer<Key> keys(static_cast<Key*>(call.input), static_cast<Key*>(call.output));
    return cub::DeviceRadixSort::SortKeys(call.scratch, call.scratch_bytes, keys, call.length, 0,
                                          8 * sizeof(Key), call.stream);
}

template <class Key, class Value>
cudaError_t sort_pairs_double_buffer(Call& call) {
    cub::DoubleBuffer<Key> keys(static_cast<Key*>(call.input), static_cast<Key*>(call.output));
    cub::DoubleBuffer<Value> values(static_cast<Value*>(call.values_input),
                                    static_cast<Value*>(call.values_output));
    return cub::DeviceRadixSort::SortPairs(call.scratch, call.scratch_bytes, keys, values,
                                           call.length, 0, 8 * sizeof(Key), call.stream);
}

struct Less {
    __device__ bool operator()(uint32_t left, uint32_t right) const { return left < right; }
};

// The merge sorts work in place, on the inputs.
cudaError_t merge_keys(Call& call) {
    return cub::DeviceMergeSort::StableSortKeys(call.scratch, call.scratch_bytes,
                                                static_cast<uint32_t*>(call.input), call.length,
                                                Less{}, call.stream);
}

cudaError_t merge_pairs(Call& call) {
    return cub::DeviceMergeSort::StableSortPairs(
        call.scratch, call.scratch_bytes, static_cast<uint32_t*>(call.input),
        static_cast<uint32_t*>(call.values_input), call.length, Less{}, call.stream);
}

// `arrays` are the keys and values, in any form that both segmented sorts take.
template <bool RADIX, bool PAIRS, class... Arrays>
cudaError_t sort_segments(Call& call, Arrays... arrays) {
    auto with = [&](auto sort, auto... bits) {
        return sort(call.scratch, call.scratch_bytes, arrays..., call.length, call.segment_count,
                    call.segment_offsets, call.segment_offsets + 1, bits..., call.stream);
    };
    if constexpr (RADIX && PAIRS) {
        return with([](auto&&... all) { return cub::DeviceSegmentedRadixSort::SortPairs(all...); },
                    0, 32);
    } else if constexpr (RADIX) {
        return with([](auto&&... all) { return cub::DeviceSegmentedRadixSort::SortKeys(all...); },
                    0, 32);
    } else if constexpr (PAIRS) {
        return with(
            [](auto&&... all) { return cub::DeviceSegmentedSort::StableSortPairs(all...); });
    } else {
        return with([](auto&&... all) { return cub::DeviceSegmentedSort::SortKeys(all...); });
    }
}

template <bool RADIX>
cudaError_t segmented_keys(Call& call) {
    return sort_segments<RADIX, false>(call, static_cast<const uint32_t*>(call.input),
                                       static_cast<uint32_t*>(call.output));
}

template <bool RADIX>
cudaError_t segmented_pairs(Call& call) {
    return sort_segments<RADIX, true>(call, static_cast<const uint32_t*>(call.input),
                                      static_cast<uint32_t*>(call.output),
                                      static_cast<const uint32_t*>(call.values_input),
                                      static_cast<uint32_t*>(call.values_output));
}

cudaError_t split_keys(Call& call, int bits) {
    return cub::DeviceRadixSort::SortKeys(
        call.scratch, call.scratch_bytes, static_cast<const uint32_t*>(call.input),
        static_cast<uint32_t*>(call.output), call.length, 0, bits, call.stream);
}

cudaError_t split_pairs(Call& call, int bits) {
    return cub::DeviceRadixSort::SortPairs(
        call.scratch, call.scratch_bytes, static_cast<const uint32_t*>(call.input),
        static_cast<uint32_t*>(call.output), static_cast<const uint32_t*>(call.values_input),
        static_cast<uint32_t*>(call.values_output), call.length, 0, bits, call.stream);
}

struct StringIsLess {
    const uint8_t* bytes;
    const uint32_t* offsets;

    __device__ bool operator()(uint32_t left, uint32_t right) const {
        uint32_t a = offsets[left], a_end = offsets[left + 1];
        uint32_t b = offsets[right], b_end = offsets[right + 1];
        for (; a < a_end && b < b_end; ++a, ++b) {
            if (bytes[a] != bytes[b]) return bytes[a] < bytes[b];
        }
        return b < b_end;
    }
};

// Sorts the strings' numbers. The two arrays of values are their bytes and their offsets.
cudaError_t merge_sort_strings(Call& call) {
    StringIsLess is_less{static_cast<const uint8_t*>(call.values_input),
                         static_cast<const uint32_t*>(call.values_output)};
    return cub::DeviceMergeSort::StableSortKeysCopy(
        call.scratch, call.scratch_bytes, static_cast<const uint32_t*>(call.input),
        static_cast<uint32_t*>(call.output), call.length, is_less, call.stream);
}

// The count goes to the offsets' place.
cudaError_t sum_runs(Call& call) {
    return cub::DeviceReduce::ReduceByKey(
        call.scratch, call.scratch_bytes, static_cast<const uint32_t*>(call.input),
        static_cast<uint32_t*>(call.output), static_cast<const uint32_t*>(call.values_input),
        static_cast<uint32_t*>(call.values_output), const_cast<int*>(call.segment_offsets),
        cuda::std::plus<uint32_t>{}, call.length, call.stream);
}

template <class Bin>
cudaError_t count_bins(Call& call) {
    return cub::DeviceHistogram::HistogramEven(
        call.scratch, call.scratch_bytes, static_cast<const Bin*>(call.input),
        static_cast<uint32_t*>(call.output), 257, 0, 256, int(call.length), call.stream);
}

// Calls `algorithm(policy, input, values, output)`, without Thrust's wait at the end. The values
// are as many as the input's items.
template <class Algorithm>
cudaError_t with_thrust(Call& call, Algorithm algorithm) {
    if (!call.scratch) return cudaSuccess;
    algorithm(thrust::cuda::par_nosync.on(call.stream), static_cast<const uint32_t*>(call.input),
              static_cast<const uint32_t*>(call.values_input), static_cast<uint32_t*>(call.output));
    return cudaGetLastError();
}

// The indices come as the values.
cudaError_t gather(Call& call) {
    return with_thrust(call, [&](auto policy, auto items, auto indices, auto output) {
        thrust::gather(policy, indices, indices + call.length, items, output);
    });
}

// The indices come as the values.
cudaError_t scatter(Call& call) {
    return with_thrust(call, [&](auto policy, auto items, auto indices, auto output) {
        thrust::scatter(policy, items, items + call.length, indices, output);
    });
}

struct Square {
    __device__ uint32_t operator()(uint32_t item) const { return item * item; }
};

cudaError_t squares(Call& call) {
    return with_thrust(call, [&](auto policy, auto items, auto, auto output) {
        thrust::transform(policy, items, items + call.length, output, Square{});
    });
}

// `plain` of src/price.rs.
struct Price {
    __host__ __device__ float operator()(float base, float discount, float tax) const {
        float gross = base * (1 - discount) * (1 + tax);
        return (gross > 0.5f ? gross * 0.75f : gross) + (tax - discount) * tax;
    }

    __host__ __device__ float operator()(cuda::std::tuple<float, float, float> row) const {
        return (*this)(cuda::std::get<0>(row), cuda::std::get<1>(row), cuda::std::get<2>(row));
    }
};

struct IsKept {
    __device__ bool operator()(float price) const { return price > 0.25f; }
};

// The second and third columns come as the values and their output.
template <class Make>
auto price_columns(const Call& call, Make make) {
    return make(static_cast<const float*>(call.input), static_cast<const float*>(call.values_input),
                static_cast<const float*>(call.values_output));
}

auto prices(const Call& call) {
    auto zip = [](auto... columns) { return thrust::make_zip_iterator(columns...); };
    return thrust::make_transform_iterator(price_columns(call, zip), Price{});
}

cudaError_t map_prices(Call& call) {
    if (!call.scratch) return cudaSuccess;
    auto tie = [](auto... columns) { return cuda::std::make_tuple(columns...); };
    return cub::DeviceTransform::Transform(price_columns(call, tie),
                                           static_cast<float*>(call.output), int(call.length),
                                           Price{}, call.stream);
}

cudaError_t sum_prices(Call& call) {
    return cub::DeviceReduce::Sum(call.scratch, call.scratch_bytes, prices(call),
                                  static_cast<float*>(call.output), call.length, call.stream);
}

// The count goes out as the offsets.
cudaError_t filter_prices(Call& call) {
    return cub::DeviceSelect::If(
        call.scratch, call.scratch_bytes, prices(call), static_cast<float*>(call.output),
        const_cast<int*>(call.segment_offsets), call.length, IsKept{}, call.stream);
}

// Writes each place's segment to the input, and its rank there to the output.
struct Locate {
    Call call;

    __device__ void operator()(int place) const {
        const int* ends = call.segment_offsets + 1;
        const int* end = thrust::upper_bound(thrust::seq, ends, ends + call.segment_count, place);
        static_cast<uint32_t*>(call.input)[place] = end - ends;
        static_cast<uint32_t*>(call.output)[place] = place - end[-1];
    }
};

cudaError_t expand(Call& call) {
    return with_thrust(call, [&](auto policy, auto...) {
        thrust::for_each_n(policy, thrust::counting_iterator<int>(0), call.length, Locate{call});
    });
}

// The least key goes out as the values.
cudaError_t argmin(Call& call) {
    return cub::DeviceReduce::ArgMin(call.scratch, call.scratch_bytes,
                                     static_cast<const uint32_t*>(call.input),
                                     static_cast<uint32_t*>(call.values_output),
                                     static_cast<int64_t*>(call.output), call.length, call.stream);
}

// The needles come as the values.
cudaError_t lower_bounds(Call& call) {
    return with_thrust(call, [&](auto policy, auto keys, auto needles, auto places) {
        thrust::lower_bound(policy, keys, keys + call.length, needles, needles + call.length,
                            places);
    });
}

} // namespace

PEER_API int cub_version() {
    return CUB_VERSION;
}

#define ROUTINE(name, ...)                                                                         \
    PEER_API cudaError_t name(Call& call) {                                                        \
        return __VA_ARGS__;                                                                        \
    }

ROUTINE(scan_u8, prefix_sum<uint8_t>(call))
// InclusiveSum accumulates bytes as ints; this form keeps them narrow.
ROUTINE(scan_u8_narrow, scan<uint8_t, uint8_t>(call, cuda::std::plus<uint8_t>{}))
ROUTINE(scan_u32, prefix_sum<uint32_t>(call))
ROUTINE(scan_u64, prefix_sum<uint64_t>(call))
ROUTINE(scan_f32, prefix_sum<float>(call))
ROUTINE(scan_f64, prefix_sum<double>(call))
ROUTINE(scan_f32_into_f64, scan<float, double>(call, cuda::std::plus<double>{}))
ROUTINE(scan_backward_u32, suffix_sum<uint32_t>(call))

ROUTINE(reduce_u32, sum<uint32_t>(call))

ROUTINE(select_u32, select_flagged<uint32_t>(call))
ROUTINE(select_u64, select_flagged<uint64_t>(call))

#define SORTS(name, Key)                                                                           \
    ROUTINE(sort_##name, sort_keys<Key>(call))                                                     \
    ROUTINE(sort_##name##_double_buffer, sort_keys_double_buffer<Key>(call))                       \
    ROUTINE(sort_##name##_u32, sort_pairs<Key, uint32_t>(call))                                    \
    ROUTINE(sort_##name##_u32_double_buffer, sort_pairs_double_buffer<Key, uint32_t>(call))        \
    ROUTINE(sort_##name##_u64, sort_pairs<Key, uint64_t>(call))                                    \
    ROUTINE(sort_##name##_u64_double_buffer, sort_pairs_double_buffer<Key, uint64_t>(call))

ROUTINE(sort_u16, sort_keys<uint16_t>(call))
ROUTINE(sort_u16_double_buffer, sort_keys_double_buffer<uint16_t>(call))
SORTS(u32, uint32_t)
SORTS(f32, float)
SORTS(u64, uint64_t)
SORTS(i64, int64_t)
SORTS(f64, double)

ROUTINE(scan_u32_by_u8, sum_by_key<uint32_t, uint8_t>(call))
ROUTINE(scan_u32_by_u32, sum_by_key<uint32_t, uint32_t>(call))
ROUTINE(scan_f32_by_u8, sum_by_key<float, uint8_t>(call))
ROUTINE(scan_f32_by_u32, sum_by_key<float, uint32_t>(call))
ROUTINE(segmented_reduce_u32, segment_sums(call))

ROUTINE(merge_sort_u32, merge_keys(call))
ROUTINE(merge_sort_u32_u32, merge_pairs(call))
ROUTINE(segmented_sort_u32, segmented_keys<false>(call))
ROUTINE(segmented_sort_u32_radix, segmented_keys<true>(call))
ROUTINE(segmented_sort_u32_u32, segmented_pairs<false>(call))
ROUTINE(segmented_sort_u32_u32_radix, segmented_pairs<true>(call))
ROUTINE(split_1_bits, split_keys(call, 1))
ROUTINE(split_5_bits, split_keys(call, 5))
ROUTINE(split_8_bits, split_keys(call, 8))
ROUTINE(split_16_bits, split_keys(call, 16))
ROUTINE(split_pairs_5_bits, split_pairs(call, 5))
ROUTINE(sort_strings, merge_sort_strings(call))

ROUTINE(reduce_by_key_u32, sum_runs(call))
ROUTINE(histogram_u8, count_bins<uint8_t>(call))
ROUTINE(histogram_u32, count_bins<uint32_t>(call))
ROUTINE(gather_u32, gather(call))
ROUTINE(scatter_u32, scatter(call))
ROUTINE(square_u32, squares(call))
ROUTINE(price_map, map_prices(call))
ROUTINE(price_sum, sum_prices(call))
ROUTINE(price_filter, filter_prices(call))
ROUTINE(expand_u32, expand(call))
ROUTINE(argmin_u32, argmin(call))
ROUTINE(lower_bound_u32, lower_bounds(call))
