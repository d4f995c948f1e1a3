/* CUDPP's hash tables, served by Upsweep. Link with -lcudpp_hash -lcudpp.
 *
 * Keys and values are unsigned ints. A table lives on the device of its last insert's keys. */
#ifndef UPSWEEP_CUDPP_HASH_H
#define UPSWEEP_CUDPP_HASH_H

#include "cudpp.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a retrieval writes for each key. */
typedef enum CUDPPHashTableType {
    CUDPP_BASIC_HASH_TABLE,      /* The first value that came with it. */
    CUDPP_COMPACTING_HASH_TABLE, /* Its rank among the distinct keys. */
    CUDPP_MULTIVALUE_HASH_TABLE, /* Its start in the values array and its count, or two zeros. */
    CUDPP_INVALID_HASH_TABLE
} CUDPPHashTableType;

typedef struct CUDPPHashTableConfig {
    CUDPPHashTableType type;
    unsigned int kInputSize; /* Ignored: each insert sizes the table. */
    float space_usage;       /* Slots for each key, brought within 1.05 to 2. */
} CUDPPHashTableConfig;

/* 0xFFFFFFFF, which a missing key gets from a basic or compacting table. */
extern const unsigned int CUDPP_HASH_KEY_NOT_FOUND;

CUDPPResult cudppHashTable(CUDPPHandle instance, CUDPPHandle* table,
                           const CUDPPHashTableConfig* config);

CUDPPResult cudppDestroyHashTable(CUDPPHandle instance, CUDPPHandle table);

/* Replaces the table's contents. A compacting table ignores `d_values`. */
CUDPPResult cudppHashInsert(CUDPPHandle table, const void* d_keys, const void* d_values, size_t n);

CUDPPResult cudppHashRetrieve(CUDPPHandle table, const void* d_keys, void* d_values, size_t n);

CUDPPResult cudppMultivalueHashGetValuesSize(CUDPPHandle table, unsigned int* size);

/* Gives the values array, ordered by key and then as inserted. It is on the table's device, and
 * lasts until the next insert or the table's end. */
CUDPPResult cudppMultivalueHashGetAllValues(CUDPPHandle table, unsigned int** d_values);

#ifdef __cplusplus
}
#endif

#endif
