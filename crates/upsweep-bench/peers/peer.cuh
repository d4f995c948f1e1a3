// What the benchmark's CUDA libraries share. Every entry point returns a cudaError_t.
#pragma once

#include <cstdint>
#include <cuda_runtime.h>

#define PEER_API extern "C" __attribute__((visibility("default")))

#define PEER_TRY(call)                                                                             \
    do {                                                                                           \
        if (cudaError_t status = (call); status != cudaSuccess) return status;                     \
    } while (false)

// Makes the device's primary context, which Upsweep uses too, current for this copy of the runtime.
PEER_API cudaError_t peer_open(int device) {
    return cudaSetDevice(device);
}

PEER_API const char* peer_describe(cudaError_t status) {
    return cudaGetErrorString(status);
}
