/* The interface of CUDPP 2.1 to 2.3, served by Upsweep. Link with -lcudpp. Valid C99 and C++.
 *
 * Arrays named d_* may be anywhere. If one is in device, managed or pinned memory, the call runs on
 * that GPU, in the order of its default stream, and may return before it is done. Otherwise it runs
 * on the CPU. Of keys and values, the keys alone decide. With UPSWEEP_EXPLAIN=1 in the environment,
 * a refused call prints its reason.
 *
 * Define one of these before including this file, for a program of that release:
 *   CUDPP_2_1_BWT   The BWT and compression sort rotations, not suffixes.
 *   CUDPP_2_0_API   cudppSort is cudppRadixSort.
 *   CUDPP_1_1_API   There is no instance, and cudppSort takes a number of key bits. */
#ifndef UPSWEEP_CUDPP_H
#define UPSWEEP_CUDPP_H

#include <stdlib.h>

#ifndef CUDPP_DLL
#define CUDPP_DLL
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CUDPPResult {
    CUDPP_SUCCESS = 0,
    CUDPP_ERROR_INVALID_HANDLE = 1,         /* Stale, or of another kind. */
    CUDPP_ERROR_ILLEGAL_CONFIGURATION = 2,  /* Also any bad argument or data. */
    CUDPP_ERROR_INVALID_PLAN = 3,           /* Made for another algorithm. */
    CUDPP_ERROR_INSUFFICIENT_RESOURCES = 4, /* Out of memory. */
    CUDPP_ERROR_UNKNOWN = 9999              /* The GPU failed, or cannot be used. */
} CUDPPResult;

typedef enum CUDPPOption {
    CUDPP_OPTION_FORWARD = 0x1,
    CUDPP_OPTION_BACKWARD = 0x2,
    CUDPP_OPTION_EXCLUSIVE = 0x4,
    CUDPP_OPTION_INCLUSIVE = 0x8,
    CUDPP_OPTION_CTA_LOCAL = 0x10, /* No effect. */
    CUDPP_OPTION_KEYS_ONLY = 0x20,
    CUDPP_OPTION_KEY_VALUE_PAIRS = 0x40
} CUDPPOption;

typedef enum CUDPPDatatype {
    CUDPP_CHAR,
    CUDPP_UCHAR,
    CUDPP_SHORT,
    CUDPP_USHORT,
    CUDPP_INT,
    CUDPP_UINT,
    CUDPP_FLOAT,
    CUDPP_DOUBLE,
    CUDPP_LONGLONG,
    CUDPP_ULONGLONG,
    CUDPP_DATATYPE_INVALID
} CUDPPDatatype;

typedef enum CUDPPOperator {
    CUDPP_ADD,
    CUDPP_MULTIPLY,
    CUDPP_MIN,
    CUDPP_MAX,
    CUDPP_OPERATOR_INVALID
} CUDPPOperator;

typedef enum CUDPPAlgorithm {
    CUDPP_SCAN,
    CUDPP_SEGMENTED_SCAN,
    CUDPP_COMPACT,
    CUDPP_REDUCE,
    CUDPP_SORT_RADIX,
    CUDPP_SORT_MERGE,
    CUDPP_SORT_STRING,
    CUDPP_SPMVMULT,
    CUDPP_RAND_MD5,
    CUDPP_TRIDIAGONAL,
    CUDPP_COMPRESS,
    CUDPP_LISTRANK,
    CUDPP_BWT,
    CUDPP_MTF,
    CUDPP_SA,
    CUDPP_MULTISPLIT,
    CUDPP_ALGORITHM_INVALID
} CUDPPAlgorithm;

/* The bucket of key k among n, for B buckets whose numbers have L bits. */
typedef enum CUDPPBucketMapper {
    CUDPP_LSB_BUCKET_MAPPER,     /* k % 2^L % B */
    CUDPP_MSB_BUCKET_MAPPER,     /* (k >> (32 - L)) % B */
    CUDPP_DEFAULT_BUCKET_MAPPER, /* k % n / ceil(n / B) */
    CUDPP_CUSTOM_BUCKET_MAPPER   /* Refused: upsweep_split_by of upsweep.h does this. */
} CUDPPBucketMapper;

/* An algorithm ignores the fields that it has no use for. */
typedef struct CUDPPConfiguration {
    CUDPPAlgorithm algorithm;
    CUDPPOperator op;
    CUDPPDatatype datatype;
    unsigned int options;
    CUDPPBucketMapper bucket_mapper;
} CUDPPConfiguration;

typedef size_t CUDPPHandle;
#define CUDPP_INVALID_HANDLE 0xC0DABAD1

typedef unsigned int (*BucketMappingFunc)(unsigned int);

/* What a cudaStream_t points to. */
struct CUstream_st;

CUDPPResult cudppCreate(CUDPPHandle* instance);

/* The instance's plans, matrices and tables stay usable. */
CUDPPResult cudppDestroy(CUDPPHandle instance);

/* Not in CUDPP. Queues later GPU work on `stream`: that of one plan, matrix or table, or that of
 * all those of an instance which have no stream of their own. */
CUDPPResult cudppSetStream(CUDPPHandle handle, struct CUstream_st* stream);

/* A call may be larger than `n` and `rows`. `rowPitch` counts elements, for cudppMultiScan. */
CUDPPResult cudppPlan(CUDPPHandle instance, CUDPPHandle* plan, CUDPPConfiguration config, size_t n,
                      size_t rows, size_t rowPitch);

CUDPPResult cudppDestroyPlan(CUDPPHandle plan);

/* Forward and inclusive, unless the options say otherwise. An exclusive minimum or maximum of
 * floats starts from the type's finite limit. `d_out` may be `d_in`. */
CUDPPResult cudppScan(CUDPPHandle plan, void* d_out, const void* d_in, size_t n);

/* Scans `n` elements of each row by themselves. It takes a CUDPP_SCAN plan. */
CUDPPResult cudppMultiScan(CUDPPHandle plan, void* d_out, const void* d_in, size_t n,
                           size_t numRows);

/* A flag that is not zero marks the lowest index of a segment, in either direction. */
CUDPPResult cudppSegmentedScan(CUDPPHandle plan, void* d_out, const void* d_in,
                               const unsigned int* d_flags, size_t n);

/* Copies the elements whose flags are not zero to the front of `d_out`; backward, the last first.
 */
CUDPPResult cudppCompact(CUDPPHandle plan, void* d_out, size_t* d_count, const void* d_in,
                         const unsigned int* d_flags, size_t n);

CUDPPResult cudppReduce(CUDPPHandle plan, void* d_out, const void* d_in, size_t n);

/* A stable sort in place. Backward, it gives the reverse of that, ties too. The 32-bit values move
 * unless they are NULL or the plan has CUDPP_OPTION_KEYS_ONLY. */
CUDPPResult cudppRadixSort(CUDPPHandle plan, void* d_keys, void* d_values, size_t n);

/* The same, but the values move unless they are NULL. */
CUDPPResult cudppMergeSort(CUDPPHandle plan, void* d_keys, void* d_values, size_t n);

/* Sorts the byte offsets of `n` strings that end in `terminator`, which compares as its own value.
 * Strings may overlap only if it is zero. */
CUDPPResult cudppStringSort(CUDPPHandle plan, unsigned char* d_bytes, unsigned int* d_offsets,
                            unsigned char terminator, size_t n, size_t numBytes);

/* Sorts the word offsets and first words of `n` strings that do not overlap. Words compare as
 * numbers, and the first whose low byte is zero ends a string. */
CUDPPResult cudppStringSortAligned(CUDPPHandle plan, unsigned int* d_keys, unsigned int* d_offsets,
                                   unsigned int* d_words, size_t n, size_t numWords);

/* Copies a matrix in CSR form from host arrays: `nnz` values and columns, and `rows` starts. */
CUDPPResult cudppSparseMatrix(CUDPPHandle instance, CUDPPHandle* matrix, CUDPPConfiguration config,
                              size_t nnz, size_t rows, const void* values,
                              const unsigned int* rowStarts, const unsigned int* columns);

CUDPPResult cudppDestroySparseMatrix(CUDPPHandle matrix);

/* y += A x. The matrix stays on the device of its first product. */
CUDPPResult cudppSparseMatrixVectorMultiply(CUDPPHandle matrix, void* d_y, const void* d_x);

/* Writes `n` words, which depend only on `n` and the seed. */
CUDPPResult cudppRand(CUDPPHandle plan, void* d_out, size_t n);

CUDPPResult cudppRandSeed(CUDPPHandle plan, unsigned int seed);

/* Solves a[i] x[i-1] + b[i] x[i] + c[i] x[i+1] = d[i] within each system, without pivoting. A
 * system that breaks down gets NaNs. */
CUDPPResult cudppTridiagonal(CUDPPHandle plan, void* d_a, void* d_b, void* d_c, void* d_d,
                             void* d_x, int systemSize, int numSystems);

/* The BWT, move-to-front and a Huffman code, in blocks of 4096 bytes. `d_hist` has 256 words,
 * `d_offsets` one for each block, and `d_compressed` needs 1537 for each. `d_histSize` is unused.
 */
CUDPPResult cudppCompress(CUDPPHandle plan, unsigned char* d_in, int* d_bwtIndex,
                          unsigned int* d_histSize, unsigned int* d_hist, unsigned int* d_offsets,
                          unsigned int* d_compressedSize, unsigned int* d_compressed, size_t n);

CUDPPResult cudppBurrowsWheelerTransform(CUDPPHandle plan, unsigned char* d_in,
                                         unsigned char* d_out, int* d_index, size_t n);

CUDPPResult cudppMoveToFrontTransform(CUDPPHandle plan, unsigned char* d_in, unsigned char* d_out,
                                      size_t n);

/* Writes the values in the order of the list. `d_next` holds an int for each node, -1 at the tail.
 */
CUDPPResult cudppListRank(CUDPPHandle plan, void* d_ordered, void* d_values, void* d_next,
                          size_t head, size_t n);

/* `d_suffixes` has n + 1 words, and the suffix array starts at word 1. */
CUDPPResult cudppSuffixArray(CUDPPHandle plan, unsigned char* d_text, unsigned int* d_suffixes,
                             size_t n);

/* Groups the keys by bucket, stably. Values move only with CUDPP_OPTION_KEY_VALUE_PAIRS. */
CUDPPResult cudppMultiSplit(CUDPPHandle plan, unsigned int* d_keys, unsigned int* d_values,
                            size_t n, size_t numBuckets);

/* cudppMultiSplit: `mapper` is never called. */
CUDPPResult cudppMultiSplitCustomBucketMapper(CUDPPHandle plan, unsigned int* d_keys,
                                              unsigned int* d_values, size_t n, size_t numBuckets,
                                              BucketMappingFunc mapper);

/* What the switches select. */

CUDPPResult cudppBurrowsWheelerTransform_2_1(CUDPPHandle plan, unsigned char* d_in,
                                             unsigned char* d_out, int* d_index, size_t n);

CUDPPResult cudppCompress_2_1(CUDPPHandle plan, unsigned char* d_in, int* d_bwtIndex,
                              unsigned int* d_histSize, unsigned int* d_hist,
                              unsigned int* d_offsets, unsigned int* d_compressedSize,
                              unsigned int* d_compressed, size_t n);

CUDPPResult cudppPlan_1_1(CUDPPHandle* plan, CUDPPConfiguration config, size_t n, size_t rows,
                          size_t rowPitch);

CUDPPResult cudppSparseMatrix_1_1(CUDPPHandle* matrix, CUDPPConfiguration config, size_t nnz,
                                  size_t rows, const void* values, const unsigned int* rowStarts,
                                  const unsigned int* columns);

/* cudppRadixSort by the low `keybits` bits. */
CUDPPResult cudppSort_1_1(CUDPPHandle plan, void* d_keys, void* d_values, int keybits, size_t n);

#ifdef CUDPP_2_1_BWT
#define cudppBurrowsWheelerTransform cudppBurrowsWheelerTransform_2_1
#define cudppCompress cudppCompress_2_1
#endif

#if defined(CUDPP_1_1_API)
#define cudppPlan cudppPlan_1_1
#define cudppSparseMatrix cudppSparseMatrix_1_1
#define cudppSort cudppSort_1_1
#elif defined(CUDPP_2_0_API)
#define cudppSort cudppRadixSort
#endif

#ifdef __cplusplus
}
#endif

#endif
