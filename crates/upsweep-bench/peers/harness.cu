// Makes inputs, compares answers and reads the clock on the device, so that no large array
// crosses the bus.

#include "peer.cuh"

// Mirrors `Pattern` in src/gpu/harness.rs.
enum class Pattern : int {
    Uniform,
    UnitFloats,
    NormalFloats,
    ZipfRanks,
    ZipfHashed,
    SixteenDistinct,
    Low16Bits,
    Sorted,
    AllEqual,
    Indices,
};

namespace {

constexpr int BLOCKS = 4096;
constexpr int THREADS = 256;

__device__ unsigned long long fault_count;

__device__ uint64_t first_index() {
    return blockIdx.x * THREADS + threadIdx.x;
}

// The output of SplitMix64 at a position.
__device__ uint64_t random_bits(uint64_t position) {
    uint64_t bits = (position + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

// Uniform in (0, 1].
__device__ double unit(uint64_t bits) {
    return static_cast<double>((bits >> 11) + 1) * 0x1p-53;
}

// Box-Muller. Adding zero turns -0 into +0, which CUB and Upsweep order differently.
__device__ float normal(uint64_t bits) {
    double value = sqrt(-2 * log(unit(bits))) * cospi(2 * unit(random_bits(bits)));
    return __fadd_rn(static_cast<float>(value), 0.0f);
}

// A rank in 1..=ranks with probability proportional to 1 / rank: draw from the density 1 / x,
// round, and reject the excess that rounding gives each rank.
__device__ uint64_t zipf(uint64_t bits, uint64_t ranks) {
    for (;; bits = random_bits(bits)) {
        double drawn = 0.5 * exp(unit(bits) * log(2.0 * ranks + 1));
        double rank = fmin(fmax(round(drawn), 1.0), static_cast<double>(ranks));
        bits = random_bits(bits);
        if (unit(bits) * log1p(1 / (rank - 0.5)) <= 1 / rank) return static_cast<uint64_t>(rank);
    }
}

template <class Word>
__device__ Word item(Pattern pattern, uint64_t index, uint64_t length) {
    const uint64_t bits = random_bits(index);
    switch (pattern) {
    case Pattern::UnitFloats:
        return __float_as_uint(static_cast<float>(unit(bits)));
    case Pattern::NormalFloats:
        return __float_as_uint(normal(bits));
    case Pattern::ZipfRanks:
        return zipf(bits, length);
    case Pattern::ZipfHashed:
        return random_bits(zipf(bits, length));
    case Pattern::SixteenDistinct:
        return random_bits(bits % 16);
    case Pattern::Low16Bits:
        return bits & 0xffff;
    case Pattern::Sorted: {
        // One key from each of `length` equal ranges, so that the keys span the type.
        const uint64_t step = static_cast<Word>(~Word{0}) / length + 1;
        return index * step + bits % step;
    }
    case Pattern::AllEqual:
        return random_bits(0);
    case Pattern::Indices:
        return index;
    default:
        return bits;
    }
}

template <class Word>
__global__ void fill(Word* items, uint64_t length, Pattern pattern) {
    for (uint64_t i = first_index(); i < length; i += BLOCKS * THREADS) {
        items[i] = item<Word>(pattern, i, length);
    }
}

template <class Word>
__global__ void count_unequal(const Word* actual, const Word* expected, uint64_t length) {
    unsigned long long faults = 0;
    for (uint64_t i = first_index(); i < length; i += BLOCKS * THREADS) {
        faults += actual[i] != expected[i];
    }
    if (faults != 0) atomicAdd(&fault_count, faults);
}

__global__ void count_inexact(const float* actual, const double* expected, uint64_t length,
                              double relative_error) {
    unsigned long long faults = 0;
    for (uint64_t i = first_index(); i < length; i += BLOCKS * THREADS) {
        // Negated so that a NaN counts.
        faults += !(fabs(actual[i] - expected[i]) <= relative_error * fabs(expected[i]));
    }
    if (faults != 0) atomicAdd(&fault_count, faults);
}

// Calls `launch` with a zero of the unsigned type that is `width` bytes wide.
template <class Launch>
cudaError_t with_word(size_t width, Launch launch) {
    switch (width) {
    case 1:
        launch(uint8_t{});
        break;
    case 2:
        launch(uint16_t{});
        break;
    case 4:
        launch(uint32_t{});
        break;
    case 8:
        launch(uint64_t{});
        break;
    default:
        return cudaErrorInvalidValue;
    }
    return cudaGetLastError();
}

// Reads the count of the last comparison, and clears it for the next.
cudaError_t take_faults(cudaStream_t stream, uint64_t* faults) {
    void* count;
    PEER_TRY(cudaGetSymbolAddress(&count, fault_count));
    PEER_TRY(cudaMemcpyAsync(faults, count, sizeof *faults, cudaMemcpyDeviceToHost, stream));
    PEER_TRY(cudaMemsetAsync(count, 0, sizeof *faults, stream));
    return cudaStreamSynchronize(stream);
}

cudaEvent_t started, stopped;

} // namespace

PEER_API cudaError_t harness_fill(cudaStream_t stream, void* items, size_t width, size_t length,
                                  Pattern pattern) {
    return with_word(width, [&](auto word) {
        using Word = decltype(word);
        fill<<<BLOCKS, THREADS, 0, stream>>>(static_cast<Word*>(items), length, pattern);
    });
}

PEER_API cudaError_t harness_copy(cudaStream_t stream, const void* source, void* destination,
                                  size_t bytes) {
    return cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDeviceToDevice, stream);
}

PEER_API cudaError_t harness_memset(cudaStream_t stream, void* items, size_t bytes) {
    return cudaMemsetAsync(items, 0x5a, bytes, stream);
}

PEER_API cudaError_t harness_count_unequal(cudaStream_t stream, const void* actual,
                                           const void* expected, size_t width, size_t length,
                                           uint64_t* faults) {
    PEER_TRY(with_word(width, [&](auto word) {
        using Word = decltype(word);
        count_unequal<<<BLOCKS, THREADS, 0, stream>>>(static_cast<const Word*>(actual),
                                                      static_cast<const Word*>(expected), length);
    }));
    return take_faults(stream, faults);
}

PEER_API cudaError_t harness_count_inexact(cudaStream_t stream, const float* actual,
                                           const double* expected, size_t length,
                                           double relative_error, uint64_t* faults) {
    count_inexact<<<BLOCKS, THREADS, 0, stream>>>(actual, expected, length, relative_error);
    PEER_TRY(cudaGetLastError());
    return take_faults(stream, faults);
}

// Starts from an idle stream, so that the cost of launching counts on both sides.
PEER_API cudaError_t harness_start_clock(cudaStream_t stream) {
    if (!started) PEER_TRY(cudaEventCreate(&started));
    if (!stopped) PEER_TRY(cudaEventCreate(&stopped));
    PEER_TRY(cudaStreamSynchronize(stream));
    return cudaEventRecord(started, stream);
}

PEER_API cudaError_t harness_stop_clock(cudaStream_t stream, float* milliseconds) {
    PEER_TRY(cudaEventRecord(stopped, stream));
    PEER_TRY(cudaEventSynchronize(stopped));
    return cudaEventElapsedTime(milliseconds, started, stopped);
}
