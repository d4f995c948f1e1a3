// Shows, without Upsweep, that compute-sanitizer's initcheck loses track of memory that several
// threads take from one pool. Every word that is read here was written just before, on the same
// stream. One thread is clean, and eight get reports of uninitialised reads.
//
//     nvcc -arch=native -o threads initcheck_threads.cu
//     compute-sanitizer --tool initcheck ./threads 8
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <thread>
#include <vector>

static void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "%s\n", cudaGetErrorName(status));
    std::_Exit(1);
}

__global__ void write_all(unsigned* words, size_t count) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        words[i] = i;
}

__global__ void change_all(unsigned* words, size_t count) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        words[i] = 3 * words[i] + 1;
}

static void use_pool(cudaMemPool_t pool, cudaStream_t stream, std::mt19937& random) {
    size_t count = 1 + random() % (2u << random() % 21), bytes = count * sizeof(unsigned);
    unsigned *words, *copy;
    check(cudaMallocFromPoolAsync(&words, bytes, pool, stream));
    write_all<<<64, 256, 0, stream>>>(words, count);
    change_all<<<64, 256, 0, stream>>>(words, count);
    check(cudaMallocHost(&copy, bytes));
    check(cudaMemcpyAsync(copy, words, bytes, cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));
    check(cudaFreeHost(copy));
    check(cudaFreeAsync(words, stream));
}

// With one lasting stream for each thread, and 50 rounds, the fault does not show.
static void use_many_streams(cudaMemPool_t pool, int seed) {
    using Clock = std::chrono::steady_clock;
    std::mt19937 random(seed);
    for (auto end = Clock::now() + std::chrono::seconds(4); Clock::now() < end;) {
        cudaStream_t stream;
        check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        for (int round = 0; round < 4; ++round)
            use_pool(pool, stream, random);
        check(cudaStreamSynchronize(stream));
        check(cudaStreamDestroy(stream));
    }
}

int main(int argument_count, char** arguments) {
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, 0};
    cudaMemPool_t pool;
    unsigned long long keeps_all = ~0ull;
    check(cudaMemPoolCreate(&pool, &properties));
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keeps_all));

    std::vector<std::thread> threads;
    for (int seed = 0; seed < (argument_count > 1 ? std::atoi(arguments[1]) : 1); ++seed)
        threads.emplace_back(use_many_streams, pool, seed);
    for (std::thread& thread : threads)
        thread.join();
}
