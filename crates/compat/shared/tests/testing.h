/* Checks, and the memory that the tests pass: malloc's, or with -DON_GPU cudaMalloc's. */
#ifndef TESTING_H
#define TESTING_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef ON_GPU
#include <cuda_runtime_api.h>
#endif

#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)
/* For a call whose status is 0 on success. */
#define OK(call) CHECK((call) == 0)

static inline void check(int holds, const char* condition, const char* file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    exit(1);
}

static inline void* allocate(size_t bytes) {
    void* memory = NULL;
#ifdef ON_GPU
    OK(cudaMalloc(&memory, bytes ? bytes : 1));
#else
    memory = malloc(bytes ? bytes : 1);
#endif
    CHECK(memory != NULL);
    return memory;
}

static inline void release(void* memory) {
#ifdef ON_GPU
    OK(cudaFree(memory));
#else
    free(memory);
#endif
}

/* In either direction. On a GPU it follows the work of the default stream, and no other. */
static inline void transfer(void* to, const void* from, size_t bytes) {
    if (bytes == 0) return;
#ifdef ON_GPU
    OK(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
#else
    memcpy(to, from, bytes);
#endif
}

static inline void* uploaded(const void* from, size_t bytes) {
    void* memory = allocate(bytes);
    transfer(memory, from, bytes);
    return memory;
}

/* SplitMix64, which gives the same numbers with any C library. */
static inline uint64_t next_random(uint64_t* state) {
    uint64_t word = *state += 0x9E3779B97F4A7C15u;
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9u;
    word = (word ^ word >> 27) * 0x94D049BB133111EBu;
    return word ^ word >> 31;
}

#endif
