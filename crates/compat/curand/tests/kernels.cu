// Prints what a program's own kernels see of the library: the values that cuRAND's device header
// draws from a distribution handle, and fills in the order of a stream and of a graph. Like
// sequences.c, it must print the same with either library.
#include <curand.h>
#include <curand_kernel.h>

#include "../../shared/tests/testing.h"

const int N = 1 << 16;

__global__ void draw(curandDiscreteDistribution_t distribution, unsigned* values) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    curandStatePhilox4_32_10_t state;
    curand_init(7, index, 0, &state);
    values[index] = curand_discrete(&state, distribution);
}

// Slow, so that a fill which does not wait for it is overwritten.
__global__ void clear_late(unsigned* values) {
    for (long long start = clock64(); clock64() - start < 50000000;) {
    }
    values[0] = 0;
}

void show(const char* what, const unsigned* d_values) {
    static unsigned values[N];
    unsigned long long hash = 0;
    OK(cudaDeviceSynchronize());
    transfer(values, d_values, sizeof values);
    for (unsigned value : values)
        hash = hash * 1000003 + value;
    printf("%s: %u %u ... %llx\n", what, values[0], values[1], hash);
}

int main() {
    unsigned* values = (unsigned*)allocate(N * sizeof(unsigned));
    for (double lambda : {0.5, 3.0, 100.0, 1999.0, 2000.0, 2001.0, 9000.0, 4e5}) {
        curandDiscreteDistribution_t distribution;
        OK(curandCreatePoissonDistribution(lambda, &distribution));
        draw<<<N / 256, 256>>>(distribution, values);
        OK(curandDestroyDistribution(distribution));
        printf("%g, ", lambda);
        show("Poisson", values);
    }

    curandGenerator_t generator;
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    OK(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_XORWOW));
    for (cudaStream_t queue : {cudaStream_t(), cudaStream_t(), stream}) {
        OK(curandSetStream(generator, queue));
        clear_late<<<1, 1, 0, queue>>>(values);
        OK(curandGenerate(generator, values, N));
        show("behind a kernel", values);
    }

    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(curandGenerate(generator, values, N));
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&executable, graph, 0));
    for (int replay = 0; replay < 2; replay++) {
        OK(cudaGraphLaunch(executable, stream));
        show("replayed", values);
    }
    OK(cudaGraphExecDestroy(executable) || cudaGraphDestroy(graph) || cudaStreamDestroy(stream));
    OK(curandDestroyGenerator(generator));
    release(values);
}
