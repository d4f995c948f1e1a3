// What only a GPU shows: kinds of memory, the order of streams, and the caller's contexts.
#include <cuda.h>
#include <cudpp_hash.h>

#include "support.hpp"

const size_t N = 1 << 16;

// Slow, so that work which does not wait for it sees the old items.
__global__ void write_ones_late(unsigned* items) {
    for (long long start = clock64(); clock64() - start < 50000000;) {
    }
    for (size_t index = threadIdx.x; index < N; index += blockDim.x)
        items[index] = 1;
}

// Only a GPU can keep this order, so it also shows where the scan ran.
void scan_behind_a_kernel(CUDPPHandle plan, unsigned* items, cudaStream_t stream) {
    unsigned last = 0;
    OK(cudaMemsetAsync(items, 0, N * sizeof(unsigned), stream));
    write_ones_late<<<1, 256, 0, stream>>>(items);
    OK(cudppScan(plan, items, items, N));
    OK(cudaMemcpyAsync(&last, items + N - 1, sizeof last, cudaMemcpyDefault, stream));
    OK(cudaStreamSynchronize(stream));
    CHECK(last == N);
}

void test_kinds_of_memory(const Plan& plan) {
    unsigned *device, *managed, *pinned, *pooled;
    OK(cudaMalloc(&device, N * sizeof(unsigned)));
    OK(cudaMallocManaged(&managed, N * sizeof(unsigned)));
    OK(cudaMallocHost(&pinned, N * sizeof(unsigned)));
    OK(cudaMallocAsync(&pooled, N * sizeof(unsigned), 0));
    for (unsigned* items : {device, managed, pinned, pooled})
        for (int round = 0; round < 2; round++)
            scan_behind_a_kernel(plan, items, 0);

    // Ordinary memory is staged beside device memory, and by itself runs on the CPU.
    Words host(N);
    OK(cudppScan(plan, host.data(), device, 3));
    OK(cudppScan(plan, host.data(), host.data(), 3));
    CHECK(host[2] == 10 && host[3] == 0);
    OK(cudaFree(device) || cudaFree(managed) || cudaFreeHost(pinned) || cudaFreeAsync(pooled, 0));
}

void test_streams() {
    Plan plan(CUDPP_SCAN, CUDPP_UINT, 0, CUDPP_ADD);
    Array<unsigned> items(N);
    for (CUDPPHandle handle : {plan.instance, plan.handle}) {
        cudaStream_t stream;
        OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        OK(cudppSetStream(handle, stream));
        scan_behind_a_kernel(plan, items.data, stream);

        cudaGraph_t graph;
        cudaGraphExec_t executable;
        OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        OK(cudppScan(plan, items.data, items.data, 3));
        OK(cudaStreamEndCapture(stream, &graph));
        OK(cudaGraphInstantiate(&executable, graph, 0));
        OK(cudaGraphLaunch(executable, stream) || cudaGraphLaunch(executable, stream));
        OK(cudaStreamSynchronize(stream));
        CHECK(items.read()[2] == 10);
        OK(cudaGraphExecDestroy(executable) || cudaGraphDestroy(graph));
        OK(cudaStreamDestroy(stream));
    }
    OK(cudppSetStream(plan, cudaStreamPerThread));
    scan_behind_a_kernel(plan, items.data, cudaStreamPerThread);
}

void test_binding(CUDPPHandle instance) {
    const CUDPPConfiguration config = {CUDPP_SPMVMULT, CUDPP_ADD, CUDPP_UINT, 0, {}};
    const unsigned zero = 0, two = 2;
    unsigned on_host = 1;
    Array<unsigned> on_gpu(Words({1}));
    CUDPPHandle cpu, gpu;
    OK(cudppSparseMatrix(instance, &cpu, config, 1, 1, &two, &zero, &zero));
    OK(cudppSparseMatrix(instance, &gpu, config, 1, 1, &two, &zero, &zero));
    OK(cudppSparseMatrixVectorMultiply(cpu, &on_host, &two));
    OK(cudppSparseMatrixVectorMultiply(gpu, on_gpu.data, &two));
    CHECK(cudppSparseMatrixVectorMultiply(cpu, on_gpu.data, &two) ==
          CUDPP_ERROR_ILLEGAL_CONFIGURATION);
    OK(cudppSparseMatrixVectorMultiply(gpu, &on_host, &two));
    CHECK(on_host == 9 && on_gpu.read()[0] == 5);
    OK(cudppDestroySparseMatrix(cpu) || cudppDestroySparseMatrix(gpu));
}

// A plan outlives the context that `end` destroys, and a table's contents do not.
template <class End>
void test_context_end(const Plan& plan, End end) {
    const CUDPPHashTableConfig config = {CUDPP_MULTIVALUE_HASH_TABLE, 3, 1.5f};
    CUDPPHandle table;
    CUcontext before, after;
    unsigned* items = (unsigned*)allocate(N * sizeof(unsigned));
    OK(cuCtxGetCurrent(&before));
    scan_behind_a_kernel(plan, items, 0);
    OK(cudppHashTable(plan.instance, &table, &config));
    OK(cudppHashInsert(table, items, items, 3));
    OK(cuCtxGetCurrent(&after));
    CHECK(before == after);
    end();
    unsigned size;
    CHECK(cudppMultivalueHashGetValuesSize(table, &size) == CUDPP_ERROR_INVALID_HANDLE);
    OK(cudppDestroyHashTable(plan.instance, table));
}

int main() {
    Plan plan(CUDPP_SCAN, CUDPP_UINT, 0, CUDPP_ADD);
    test_kinds_of_memory(plan);
    test_streams();
    test_binding(plan.instance);
    for (int round = 0; round < 2; round++) {
        CUcontext own;
        OK(cuCtxCreate(&own, nullptr, 0, 0));
        test_context_end(plan, [&] { OK(cuCtxDestroy(own)); });
    }
    for (int round = 0; round < 2; round++)
        test_context_end(plan, [] { OK(cudaDeviceReset()); });
}
