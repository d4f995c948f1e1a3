/* libcudpp_hash: the public names of the hash tables, which hash.rs implements in libcudpp. */
#include "cudpp_hash.h"

const unsigned int CUDPP_HASH_KEY_NOT_FOUND = 0xFFFFFFFF;

/* The original's functions have C++ linkage, so objects built with its header ask for `mangled`. */
#define FORWARD(name, mangled, parameters, arguments)                                              \
    CUDPPResult upsweep_##name parameters;                                                         \
    CUDPPResult name parameters {                                                                  \
        return upsweep_##name arguments;                                                           \
    }                                                                                              \
    CUDPPResult mangled parameters __attribute__((alias(#name)));

FORWARD(cudppHashTable, _Z14cudppHashTablemPmPK20CUDPPHashTableConfig,
        (CUDPPHandle instance, CUDPPHandle* table, const CUDPPHashTableConfig* config),
        (instance, table, config))

FORWARD(cudppDestroyHashTable, _Z21cudppDestroyHashTablemm,
        (CUDPPHandle instance, CUDPPHandle table), (instance, table))

FORWARD(cudppHashInsert, _Z15cudppHashInsertmPKvS0_m,
        (CUDPPHandle table, const void* keys, const void* values, size_t n),
        (table, keys, values, n))

FORWARD(cudppHashRetrieve, _Z17cudppHashRetrievemPKvPvm,
        (CUDPPHandle table, const void* keys, void* values, size_t n), (table, keys, values, n))

FORWARD(cudppMultivalueHashGetValuesSize, _Z32cudppMultivalueHashGetValuesSizemPj,
        (CUDPPHandle table, unsigned int* size), (table, size))

FORWARD(cudppMultivalueHashGetAllValues, _Z31cudppMultivalueHashGetAllValuesmPPj,
        (CUDPPHandle table, unsigned int** values), (table, values))
