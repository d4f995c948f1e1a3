// Upsweep: parallel primitives and random numbers for NVIDIA GPUs and multi-core CPUs.
// SPDX-License-Identifier: MIT OR Apache-2.0
// Made by `cargo xtask header` from the library's source.
//
// These rules hold for every function.
//
// Errors   A function that can fail gives an `upsweep_status`, and `upsweep_last_error` says why.
//          None prints, exits or unwinds. Results go through the last arguments.
// Handles  Each kind has its own `_destroy`, which ignores NULL. Objects keep what they need alive,
//          so the order is free. A destroyed handle, or one of another kind, is an error.
// Threads  Any thread may call any function, and destroy a handle that another is using.
// Pointers A required one that is NULL is an error. Any other must be aligned, and point to as much
//          as its type or its length says. Strings are UTF-8, and end with a zero. Nothing is kept
//          after the call returns, unless the function says so.
// Structs  One whose first field is `size` can grow in later releases: zero it, then set `size` to
//          its `sizeof`.
// Callbacks must return: no `longjmp` or exception may leave one.

#ifndef UPSWEEP_H
#define UPSWEEP_H

#include <stddef.h>
#include <stdint.h>

// The `upsweep_type` of items that have `n` bytes, from 1 to 128, and no other meaning.
#define UPSWEEP_BYTES(n) ((upsweep_type)(0x100 + (n)))

// The version of the binary interface, which is also the library's soname number. Later releases
// add to the interface without changing it.
#define UPSWEEP_ABI_VERSION 1

// Bytes on a device. Each call that uses them waits, on the device, for the earlier calls that it
// conflicts with, on whichever stream.
typedef struct upsweep_buffer upsweep_buffer;

// Makes one `.bz2` stream, whose bytes depend on the input and the level alone.
typedef struct upsweep_bzip2 upsweep_bzip2;

// Reads what `.bz2` streams hold, decoding their blocks side by side on the CPU.
typedef struct upsweep_bzip2_reader upsweep_bzip2_reader;

// The CPU or one GPU. Handles to the same one share its memory.
typedef struct upsweep_device upsweep_device;

// A point in a stream.
typedef struct upsweep_event upsweep_event;

// A graph that is ready to replay. One call at a time may use it.
typedef struct upsweep_executable upsweep_executable;

// An *expression* in the making: a function of one item that is written once, and gives the same bits
// on every device. On a GPU it needs NVRTC.
//
// Each step checks its types, and one that fails adds nothing to the results. Nothing converts by
// itself. There may be 16 inputs, 8 outputs, 1024 values and 256 32-bit words of parameters.
typedef struct upsweep_expr upsweep_expr;

// An operator, predicate, comparison, bucket function or map: an expression, or else C for the CPU and
// CUDA C++ for a GPU.
typedef struct upsweep_function upsweep_function;

// A stream of random numbers, with its state on one device. One call at a time may use it.
typedef struct upsweep_generator upsweep_generator;

// Nodes on one device, numbered from 0 as they are added, and the dependencies between them. It
// keeps their buffers alive. One call at a time may use it.
typedef struct upsweep_graph upsweep_graph;

// A kernel of a module.
typedef struct upsweep_kernel upsweep_kernel;

// A sparse matrix on a device. Any number of streams may multiply by it at once.
typedef struct upsweep_matrix upsweep_matrix;

// Kernels and globals that are loaded on a GPU.
typedef struct upsweep_module upsweep_module;

// One step of a graph. Its arrays must be in buffers, which it keeps alive.
typedef struct upsweep_node upsweep_node;

// An ordered queue of work on one device, with scratch memory of its own. On a GPU, a call without
// host arrays only queues its work, unless it says that it waits. On the CPU every call finishes
// before it returns.
typedef struct upsweep_stream upsweep_stream;

// A hash table on a device, with keys that are integers of 32 or 64 bits. No key or value is
// reserved. It never changes, so any number of streams may use it at once.
typedef struct upsweep_table upsweep_table;

// `UPSWEEP_OK`, or why a call failed. After any error but `INVALID_DATA`, `DRIVER` and `INTERNAL`,
// the arrays are unchanged and the stream is still usable.
typedef int32_t upsweep_status;

// The type of an array's items: one of the numbers below, or `UPSWEEP_BYTES(n)`.
//
// *Indices* (also offsets and counts) are integers of 32 or 64 bits, of a type that can count what
// they number or point into. A negative index or offset is invalid data. *Flags* are integers of 8
// or 32 bits. *Items*, which are only moved or given to an `upsweep_function`, are of any type.
typedef uint32_t upsweep_type;

// Where an array lies.
typedef uint32_t upsweep_place;

// Typed items in memory. It owns nothing, and a call does not keep the struct.
//
// The first item must lie at a multiple of the greatest power of two, up to 16, that divides an
// item's size. An array that a call writes may not overlap another of that call.
typedef struct upsweep_array {
    // An address, or the `upsweep_buffer*` or `upsweep_fused*`.
    const void *base;
    // The number of items between `base` and the array.
    size_t first;
    // The number of items.
    size_t len;
    // Their type.
    upsweep_type type;
    // What `base` is.
    upsweep_place place;
} upsweep_array;

// How an array of up to 16 axes lies in a flat one, which starts at whichever item is first in memory.
typedef struct upsweep_layout {
    // The number of axes.
    size_t axes;
    // The length of each.
    const size_t *shape;
    // The items from one to the next along each. They may be negative, and an input's may be zero. NULL
    // stands for no gaps, with the last axis running fastest.
    const int64_t *strides;
} upsweep_layout;

// How scans and reductions combine items. They compute in the output's type, which is the input's
// or a wider one that holds all its values, and is never f16 or bf16. Integers wrap, and floats
// have the same bits on every device.
typedef uint32_t upsweep_op;

// Bytes that the library made. A zero byte follows them, so text is also a C string.
typedef struct upsweep_bytes {
    // The first byte.
    char *data;
    // Their number, without the zero.
    size_t len;
} upsweep_bytes;

// Puts up to `capacity` bytes into `buffer`, and their number into `len`: 0 only at the end of the
// input. To report a failure, it leaves `len` as it is.
typedef void (*upsweep_read_callback)(void *context, void *buffer, size_t capacity, size_t *len);

// Where a column's NaNs go, and which of its floats are equal.
typedef uint32_t upsweep_float_order;

// A key for each row of a table. Zeros stand for the defaults.
typedef struct upsweep_column {
    // Numbers, or the bytes of strings.
    const struct upsweep_array *keys;
    // For strings: number `i` runs from `offsets[i]` up to `offsets[i + 1]`. A call then waits, and cannot
    // be captured.
    const struct upsweep_array *offsets;
    // Not zero if the greatest keys come first.
    uint32_t descending;
    // That of floats.
    upsweep_float_order float_order;
} upsweep_column;

// Which end of the unit interval uniform numbers may reach.
typedef uint32_t upsweep_interval;

// How Poisson values are drawn.
typedef uint32_t upsweep_poisson_method;

// What to keep of a key that the left input has `l` times and the right `r` times.
typedef uint32_t upsweep_set_operation;

// A generator's algorithm. The numbers are cuRAND's, with the same bits on every device.
typedef uint32_t upsweep_engine;

// How a generator's subsequences take turns. It changes the numbers, not their quality.
typedef uint32_t upsweep_ordering;

// How to set up a generator. Zeros, or NULL, stand for the defaults.
typedef struct upsweep_generator_options {
    // `sizeof(upsweep_generator_options)`.
    size_t size;
    // The values, or quasi-random points, to skip: the first fill that is not empty gives the tail
    // of one that is so much longer. Its size costs nothing.
    uint64_t offset;
    // The dimensions of a quasi-random engine, up to 20000; 0 is 1. A fill holds all its points'
    // first coordinates, then all their second ones, and so on, unless it is ordered by point.
    size_t dimensions;
    // The dimensions to leave out, so that several generators can share out one sequence.
    size_t first_dimension;
    // A scrambled engine's own 64 direction vectors for each dimension.
    const uint64_t *directions;
    // With `directions`, a shift for each dimension.
    const uint64_t *shifts;
    // The ordering.
    upsweep_ordering ordering;
    // Must be zero.
    uint32_t reserved;
} upsweep_generator_options;

// What a quantile is when it falls between two keys: NumPy's methods of the same names.
typedef uint32_t upsweep_quantile_method;

// What a Burrows-Wheeler transform sorts.
typedef uint32_t upsweep_bwt_order;

// The small part of a compressed text, which is in CUDPP's layout. Every later release reads it.
typedef struct upsweep_compressed {
    // The BWT's index.
    uint32_t index;
    // How often each value comes out of move-to-front. The sum is the text's length.
    uint32_t histogram[256];
} upsweep_compressed;

// How a 2-D array lies in a flat one. All three count items.
typedef struct upsweep_rows {
    // The items in a row.
    size_t width;
    // The number of rows.
    size_t height;
    // From the start of one row to that of the next; at least `width`.
    size_t pitch;
} upsweep_rows;

// One of an expression's values.
typedef uint32_t upsweep_value;

// Where the item lies for which an expression runs.
typedef uint32_t upsweep_position;

// Computes `*result` of the item `*a`, and for two operands `*b`. An operator writes an item, a
// predicate or comparison one byte that is not zero for "true", and a bucket function a `uint32_t`.
// Many threads call it at once.
typedef void (*upsweep_item_callback)(void *context, const void *a, const void *b, void *result);

// Tells the caller that Upsweep is done with a `context`. It is called once, on any thread, even if
// the call that was given the context fails.
typedef void (*upsweep_release)(void *context);

// Which item of its array an expression's input gets.
typedef uint32_t upsweep_access;

// An expression with its arrays: items that are computed as a call needs them, and never stored.
typedef struct upsweep_fused {
    // `sizeof(upsweep_fused)`.
    size_t size;
    // From `upsweep_expr_function`.
    const struct upsweep_function *function;
    // An array for each of its inputs.
    const struct upsweep_array *inputs;
    // Their number.
    size_t input_count;
    // One for each input, or NULL if all are `UPSWEEP_PER_ITEM`.
    const upsweep_access *accesses;
    // The items in a row. With 0, the rows are those of the call's options, if it has any.
    size_t width;
} upsweep_fused;

// The shape of a launch. A grid without blocks launches nothing.
typedef struct upsweep_launch {
    // The blocks along x, y and z.
    uint32_t grid[3];
    // The threads of each.
    uint32_t block[3];
    // Each block's dynamic shared memory. Above 48 KiB, set "max-dynamic-shared-bytes" first.
    uint32_t shared_bytes;
    // Not zero to run all blocks at once, so that they may wait for each other.
    uint32_t cooperative;
} upsweep_launch;

// An argument of a kernel. Exactly one of the three pointers is not NULL.
typedef struct upsweep_argument {
    // An array that the kernel only reads; it gets the address.
    const struct upsweep_array *input;
    // An array that it writes, and may read.
    const struct upsweep_array *output;
    // A number or a struct, which is copied.
    const void *value;
    // The size of `value`.
    size_t value_bytes;
} upsweep_argument;

// How a GPU divides its on-chip memory: a hint. The numbers are the driver's.
typedef uint32_t upsweep_cache_preference;

// CUDA C++ with its headers and options. Compiling it needs NVRTC.
typedef struct upsweep_program {
    // `sizeof(upsweep_program)`.
    size_t size;
    // The file name that messages show.
    const char *name;
    // The source.
    const char *source;
    // The names that `#include` finds.
    const char *const *header_names;
    // Their texts.
    const char *const *header_texts;
    // The number of headers.
    size_t header_count;
    // NVRTC's options, such as "-DTILE=64".
    const char *const *options;
    // Their number.
    size_t option_count;
} upsweep_program;

// A kind of input to the linker. The numbers are the driver's.
typedef uint32_t upsweep_code_kind;

// An input to the linker. A binary must be whole: the driver trusts the sizes in its headers.
typedef struct upsweep_code {
    // The first byte.
    const void *data;
    // The number of bytes.
    size_t len;
    // What they are.
    upsweep_code_kind kind;
} upsweep_code;

// Options of the driver's compiler and linker. Zeros, or NULL, stand for the defaults.
typedef struct upsweep_jit_options {
    // `sizeof(upsweep_jit_options)`.
    size_t size;
    // The most registers for a thread.
    uint32_t max_registers;
    // A block size that the use of registers should allow.
    uint32_t threads_per_block;
    // How far below 4, the highest, the level of optimisation is.
    uint32_t less_optimization;
    // Such as 90 for `sm_90`; the device's by default.
    uint32_t architecture;
    // Above zero if global loads go through the first-level cache, and below zero if not.
    int32_t caches_loads;
    // Above zero to use a fat binary's PTX where no cubin matches, and below zero its nearest cubin.
    int32_t prefers_ptx;
    // Not zero to add what a debugger needs.
    uint16_t debug_info;
    // Not zero to add the line numbers that a profiler needs.
    uint16_t line_info;
    // Not zero to log each kernel's use of registers and memory.
    uint32_t verbose;
} upsweep_jit_options;

// A fill that the driver does itself. The element in row `r` and column `c` lies
// `r * pitch + c * element_size` bytes into the destination.
typedef struct upsweep_memset {
    // Only the low `element_size` bytes count.
    uint32_t value;
    // 1, 2 or 4 bytes. The destination must start at a multiple of it.
    uint32_t element_size;
    // The elements in a row; at least 1.
    size_t width;
    // The number of rows; at least 1.
    size_t height;
    // The bytes from row to row. Ignored if there is one row.
    size_t pitch;
} upsweep_memset;

// Host code that runs in a stream's order. `items` is the first of the array that came with it, or
// NULL. On a GPU it runs on a thread of the driver's, where it may not use or wait for a GPU.
typedef void (*upsweep_host_callback)(void *context, void *items);

// A device's memory, in bytes.
typedef struct upsweep_memory {
    // What the device has.
    size_t total;
    // What anyone could allocate now.
    size_t free;
    // What Upsweep holds in this process: buffers, tables and scratch memory.
    size_t live;
    // The most that it held at once.
    size_t peak;
    // The most that it may hold, or `SIZE_MAX`.
    size_t limit;
} upsweep_memory;

// The width of shared memory's banks. The numbers are the driver's.
typedef uint32_t upsweep_bank_size;

// The options of every algorithm. Zero the struct, set `size`, then set what is wanted; NULL stands
// for the defaults. Each function lists the options that it takes, and refuses the others.
typedef struct upsweep_options {
    // `sizeof(upsweep_options)`, so that later releases can add fields.
    size_t size;
    // Not zero to start from the last item.
    uint32_t backward;
    // Not zero if the greatest keys come first.
    uint32_t descending;
    // A *float order*: not zero for IEEE 754's total order, where keys are equal only if their bits
    // are. By default -0 equals +0, and all NaNs equal each other and are greatest.
    uint32_t total_order;
    // With `end_bit`, *bits*: the bits of a key that count, where 0 is the least significant.
    uint16_t first_bit;
    // The bit after the last that counts. If both are 0, all count.
    uint16_t end_bit;
    // One item of the output's type, which comes before the first, or before that of each segment.
    const void *initial;
    // An array of one index, read when the call runs, so that it can stay on the device. The call
    // takes only so many items, or all if there are fewer.
    const struct upsweep_array *length;
    // The same, for the keys of a search.
    const struct upsweep_array *key_length;
    // *Segments*, which are treated one by one: these rows. Padding is left as it is.
    const struct upsweep_rows *rows;
    // *Segments*: segment `i` runs from index `offsets[i]` up to `offsets[i + 1]`.
    const struct upsweep_array *offsets;
    // A flag for each item, which is not zero where a segment starts.
    const struct upsweep_array *heads;
    // The associative operator of `UPSWEEP_CUSTOM`, over items of 1, 2, 4, 8, 12, 16, 24 or 32
    // bytes. Operands stay in array order.
    const struct upsweep_function *combine;
    // The item that `combine` changes nothing with.
    const void *identity;
    // A *float order*: not zero if NaNs come last in both directions.
    uint32_t nan_last;
    // A *float order*: not zero if NaNs come first in both directions.
    uint32_t nan_first;
    // Like `length`, for the right input of a merge.
    const struct upsweep_array *right_length;
    // Not zero if a selection may have too few items. One that is missing gets zeros for its key and
    // its value, and an index with all bits set.
    uint32_t or_fewer;
    // Not zero if quantiles leave NaNs out.
    uint32_t skip_nans;
    // Like `rows`, for the right input of a merge, if its segments differ from the left's.
    const struct upsweep_rows *right_rows;
    // Like `offsets`, for the same.
    const struct upsweep_array *right_offsets;
    // Not zero if each group's result is combined with what the output holds.
    uint32_t onto_output;
    // What a variance takes from the number of items that it divides by: 1 for a sample.
    uint32_t correction;
} upsweep_options;

// The sum.
#define UPSWEEP_ADD 0

// The product.
#define UPSWEEP_MUL 1

// The least. A NaN loses to any number.
#define UPSWEEP_MIN 2

// The greatest. A NaN loses to any number.
#define UPSWEEP_MAX 3

// The options' `combine` and `identity`. The output has the input's type.
#define UPSWEEP_CUSTOM 4

// The least, or a NaN if there is one.
#define UPSWEEP_MIN_OR_NAN 5

// The greatest, or a NaN if there is one.
#define UPSWEEP_MAX_OR_NAN 6

// Only for groups and axes, as are the next three: the sum over the number of items, as a float.
#define UPSWEEP_MEAN 7

// The sum of squared distances from the mean, over the number of items less the options' `correction`.
#define UPSWEEP_VARIANCE 8

// The index of the first least item, with all bits set for no items. It takes a float order, and by
// default a NaN loses to any number.
#define UPSWEEP_ARGMIN 9

// The same, for the greatest.
#define UPSWEEP_ARGMAX 10

// -0 equals +0, and all NaNs equal each other and are greatest.
#define UPSWEEP_NAN_GREATEST 0

// IEEE 754's total order, where keys are equal only if their bits are.
#define UPSWEEP_TOTAL_ORDER 1

// NaNs come last in both directions.
#define UPSWEEP_NAN_LAST 2

// NaNs come first in both directions.
#define UPSWEEP_NAN_FIRST 3

// (0, 1], as in cuRAND.
#define UPSWEEP_OPEN_CLOSED 0

// [0, 1).
#define UPSWEEP_CLOSED_OPEN 1

// As cuRAND does: 32 bits only, for a lambda of up to 400,000. From 2000 or 8000 on, by engine,
// it rounds normals.
#define UPSWEEP_POISSON_CURAND 0

// By rejection, to the precision of a double, for a lambda of up to 4e9 in 32 bits and 1e15 in 64.
#define UPSWEEP_POISSON_EXACT 1

// The one to choose: Poisson for all those lambdas, from a table where that is faster.
#define UPSWEEP_POISSON_DEFAULT 2

// The greater of `l` and `r`.
#define UPSWEEP_UNION 0

// The lesser of `l` and `r`.
#define UPSWEEP_INTERSECTION 1

// `l - r`, or none.
#define UPSWEEP_DIFFERENCE 2

// `l - r` or `r - l`.
#define UPSWEEP_SYMMETRIC_DIFFERENCE 3

// Philox4x32-10: the one to choose unless old results must be matched.
#define UPSWEEP_PHILOX 0

// XORWOW, cuRAND's default.
#define UPSWEEP_XORWOW 1

// MRG32k3a.
#define UPSWEEP_MRG32K3A 2

// The Mersenne Twister for graphics processors. It has no offset.
#define UPSWEEP_MTGP32 3

// The Mersenne Twister. It has no offset, and is slow to seed.
#define UPSWEEP_MT19937 4

// Sobol's quasi-random points in 32 bits.
#define UPSWEEP_SOBOL32 5

// Sobol's points in 64 bits.
#define UPSWEEP_SOBOL64 6

// `UPSWEEP_SOBOL32` under a scramble that the seed chooses.
#define UPSWEEP_SCRAMBLED_SOBOL32 7

// `UPSWEEP_SOBOL64`, likewise.
#define UPSWEEP_SCRAMBLED_SOBOL64 8

// cuRAND's default, which is also its best.
#define UPSWEEP_ORDERING_DEFAULT 0

// That of older cuRAND releases.
#define UPSWEEP_ORDERING_LEGACY 1

// For XORWOW only: each subsequence has a seed of its own.
#define UPSWEEP_ORDERING_SEEDED 2

// For the quasi-random engines only: each point's coordinates lie together.
#define UPSWEEP_ORDERING_BY_POINT 3

// The point that far between them.
#define UPSWEEP_QUANTILE_LINEAR 0

// The lesser.
#define UPSWEEP_QUANTILE_LOWER 1

// The greater.
#define UPSWEEP_QUANTILE_HIGHER 2

// The nearer, or half-way the one of even rank.
#define UPSWEEP_QUANTILE_NEAREST 3

// The point half-way.
#define UPSWEEP_QUANTILE_MIDPOINT 4

// The suffixes.
#define UPSWEEP_SUFFIXES 0

// The rotations, as in bzip2.
#define UPSWEEP_ROTATIONS 1

// In ordinary host memory. A GPU works on a copy, and the call waits until that is written back.
#define UPSWEEP_HOST 0

// In the caller's memory that the stream's GPU reaches: device, managed or pinned. Its use is
// ordered by the stream alone, and it must stay valid until the work, or the graph, is done.
#define UPSWEEP_DEVICE 1

// In an `upsweep_buffer`. The range is checked, and calls on any streams wait for each other.
#define UPSWEEP_BUFFER 2

// Nowhere: see `upsweep_fused_array`.
#define UPSWEEP_FUSED 3

// The type of a comparison's result, which only expressions have. An array holds one as a `uint8_t`.
#define UPSWEEP_BOOL 13

// Its index.
#define UPSWEEP_INDEX 0

// Its index divided by the width of a row.
#define UPSWEEP_ROW 1

// The remainder of that.
#define UPSWEEP_COLUMN 2

// That at the index. A table has this too.
#define UPSWEEP_PER_ITEM 0

// The only one, read when the call runs, so that it can stay on the device.
#define UPSWEEP_SCALAR 1

// That at the row.
#define UPSWEEP_PER_ROW 2

// Machine code.
#define UPSWEEP_CUBIN 0

// PTX text.
#define UPSWEEP_PTX 1

// A fat binary.
#define UPSWEEP_FATBINARY 2

// A host object with device code in it.
#define UPSWEEP_OBJECT 3

// An archive of such objects.
#define UPSWEEP_LIBRARY 4

// No preference.
#define UPSWEEP_PREFER_NONE 0

// More shared memory.
#define UPSWEEP_PREFER_SHARED 1

// More first-level cache.
#define UPSWEEP_PREFER_L1 2

// As much of each.
#define UPSWEEP_PREFER_EQUAL 3

// The card's own.
#define UPSWEEP_BANK_DEFAULT 0

// Four bytes, which is what every supported card has.
#define UPSWEEP_BANK_FOUR_BYTES 1

// Eight bytes.
#define UPSWEEP_BANK_EIGHT_BYTES 2

// The call succeeded.
#define UPSWEEP_OK 0

// A handle is null, destroyed, or of another kind.
#define UPSWEEP_ERROR_INVALID_HANDLE 1

// An argument has a value, type or length that the call does not take.
#define UPSWEEP_ERROR_INVALID_ARGUMENT 2

// A range does not lie within its buffer.
#define UPSWEEP_ERROR_OUT_OF_RANGE 3

// An array's items break the call's rules. A GPU reports this at the stream's next wait.
#define UPSWEEP_ERROR_INVALID_DATA 4

// The device, the driver or NVRTC cannot be used.
#define UPSWEEP_ERROR_UNAVAILABLE 5

// Memory belongs to another device than the stream.
#define UPSWEEP_ERROR_WRONG_DEVICE 6

// A call on another thread is using the memory or the object.
#define UPSWEEP_ERROR_IN_USE 7

// An allocation failed, or would pass the device's limit.
#define UPSWEEP_ERROR_OUT_OF_MEMORY 8

// The call has no meaning here, as a kernel has none on the CPU.
#define UPSWEEP_ERROR_UNSUPPORTED 9

// The call needs the host, so a graph cannot hold it. The capture can go on.
#define UPSWEEP_ERROR_NOT_CAPTURABLE 10

// A dependency would close a cycle in a graph.
#define UPSWEEP_ERROR_CYCLE 11

// Two nodes could run at once, though one writes what the other uses.
#define UPSWEEP_ERROR_RACE 12

// Code did not compile, load or link. The message has the log.
#define UPSWEEP_ERROR_COMPILE 13

// The CUDA driver reported a failure, perhaps of work queued earlier.
#define UPSWEEP_ERROR_DRIVER 14

// A fault in Upsweep itself.
#define UPSWEEP_ERROR_INTERNAL 15

// `int8_t`
#define UPSWEEP_I8 1

// `uint8_t`
#define UPSWEEP_U8 2

// `int16_t`
#define UPSWEEP_I16 3

// `uint16_t`
#define UPSWEEP_U16 4

// `int32_t`
#define UPSWEEP_I32 5

// `uint32_t`
#define UPSWEEP_U32 6

// `int64_t`
#define UPSWEEP_I64 7

// `uint64_t`
#define UPSWEEP_U64 8

// IEEE half precision
#define UPSWEEP_F16 9

// bfloat16
#define UPSWEEP_BF16 10

// `float`
#define UPSWEEP_F32 11

// `double`
#define UPSWEEP_F64 12

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The `UPSWEEP_ABI_VERSION` of the library that is loaded.
uint32_t upsweep_abi_version(void);

// The release of the library that is loaded, such as "0.1.0".
const char *upsweep_version(void);

// Reduces each line along `axis` to an item of `output`, which is dense and has the other axes in their
// order. A line gives the bits that it would give as a row.
//
// `op` is any but `UPSWEEP_CUSTOM`. The output's type is the items' own, a wider one, or for integers any
// float. An output of f16 or bf16 is computed in f32, and rounded once.
//
// Options: a float order, `correction`.
upsweep_status upsweep_axis_reduce(const struct upsweep_stream *stream,
                                   const struct upsweep_array *input,
                                   const struct upsweep_layout *input_layout,
                                   size_t axis,
                                   const struct upsweep_array *output,
                                   upsweep_op op,
                                   const struct upsweep_options *options);

// An inclusive scan of each line along `axis`, by a built-in operator and with the types of
// `upsweep_axis_reduce`. The layouts have one shape. With the very same array and layout, it works in place.
//
// Options: `backward`, `initial`.
upsweep_status upsweep_axis_scan_inclusive(const struct upsweep_stream *stream,
                                           const struct upsweep_array *input,
                                           const struct upsweep_layout *input_layout,
                                           size_t axis,
                                           const struct upsweep_array *output,
                                           const struct upsweep_layout *output_layout,
                                           upsweep_op op,
                                           const struct upsweep_options *options);

// `upsweep_axis_scan_inclusive`, of the items before each.
upsweep_status upsweep_axis_scan_exclusive(const struct upsweep_stream *stream,
                                           const struct upsweep_array *input,
                                           const struct upsweep_layout *input_layout,
                                           size_t axis,
                                           const struct upsweep_array *output,
                                           const struct upsweep_layout *output_layout,
                                           upsweep_op op,
                                           const struct upsweep_options *options);

// Copies each item to the same indices of `output`. The layouts have one shape, so a transpose gives one of
// them its strides in the opposite order.
upsweep_status upsweep_copy_strided(const struct upsweep_stream *stream,
                                    const struct upsweep_array *input,
                                    const struct upsweep_layout *input_layout,
                                    const struct upsweep_array *output,
                                    const struct upsweep_layout *output_layout);

// Starts a stream whose blocks have `level` times 100,000 bytes, for a level from 1 to 9.
upsweep_status upsweep_bzip2_create(const struct upsweep_device *device,
                                    uint32_t level,
                                    struct upsweep_bzip2 **bzip2);

// Takes `len` more bytes of host memory. `output` gets the next part of the stream, often empty.
upsweep_status upsweep_bzip2_write(const struct upsweep_bzip2 *bzip2,
                                   const void *input,
                                   size_t len,
                                   struct upsweep_bytes *output);

// Ends the stream. `output` gets the rest of it.
upsweep_status upsweep_bzip2_finish(const struct upsweep_bzip2 *bzip2,
                                    struct upsweep_bytes *output);

// Destroys the encoder, finished or not.
upsweep_status upsweep_bzip2_destroy(struct upsweep_bzip2 *bzip2);

// Makes a reader. A CPU device gives its threads.
upsweep_status upsweep_bzip2_reader_create(const struct upsweep_device *device,
                                           struct upsweep_bzip2_reader **reader);

// Puts up to `capacity` decoded bytes into the host memory at `output`, and their number into
// `len`: 0 at the end. It gets compressed bytes from `source`, on this thread and during this call.
// Damaged data gives `UPSWEEP_ERROR_INVALID_DATA`. After that or the source's failure, every read
// fails.
upsweep_status upsweep_bzip2_reader_read(const struct upsweep_bzip2_reader *reader,
                                         upsweep_read_callback source,
                                         void *context,
                                         void *output,
                                         size_t capacity,
                                         size_t *len);

// Once a read has given 0: how many bytes followed the last stream, or 0 if all were zeros.
upsweep_status upsweep_bzip2_reader_ignored_bytes(const struct upsweep_bzip2_reader *reader,
                                                  uint64_t *bytes);

// Destroys the reader.
upsweep_status upsweep_bzip2_reader_destroy(struct upsweep_bzip2_reader *reader);

// Writes to `choices` the index of one item of each segment, each as likely as its weight, a float.
// Only the `top_k` heaviest are kept, and of those only as many as make up the share `top_p` of their
// weight; `SIZE_MAX` and 1 keep all. Each segment takes the next uniform `f64` of the generator.
// A weight that is negative, infinite or NaN is invalid data, and so is a segment without weight.
//
// Options: `length`, segments.
upsweep_status upsweep_random_choose(const struct upsweep_stream *stream,
                                     const struct upsweep_generator *generator,
                                     const struct upsweep_array *weights,
                                     size_t top_k,
                                     double top_p,
                                     const struct upsweep_array *choices,
                                     const struct upsweep_options *options);

// `upsweep_random_choose`, with an `f64` from 0 to 1 for each segment in place of a generator.
upsweep_status upsweep_choose_with(const struct upsweep_stream *stream,
                                   const struct upsweep_array *weights,
                                   const struct upsweep_array *uniforms,
                                   size_t top_k,
                                   double top_p,
                                   const struct upsweep_array *choices,
                                   const struct upsweep_options *options);

// Writes the numbers of a table's rows in sorted order, by up to 16 columns. The first decides, the next
// breaks its ties, and rows that tie in all keep their order. With fewer `indices` than rows, those are the top ones.
//
// Options: `length`.
upsweep_status upsweep_sort_by_columns(const struct upsweep_stream *stream,
                                       const struct upsweep_column *columns,
                                       size_t column_count,
                                       const struct upsweep_array *indices,
                                       const struct upsweep_options *options);

// Finds the distinct rows of a table in sorted order, and writes their number to `count`, an array of one
// index. The other outputs may be NULL.
//
// `keys`, `firsts` and `counts` get each one's key, first row and number of rows, as far as they have room.
// `keys` needs one column of numbers. `inverse` gets each row's number among the distinct ones.
//
// Options: `length`.
upsweep_status upsweep_unique(const struct upsweep_stream *stream,
                              const struct upsweep_column *columns,
                              size_t column_count,
                              const struct upsweep_array *keys,
                              const struct upsweep_array *firsts,
                              const struct upsweep_array *counts,
                              const struct upsweep_array *inverse,
                              const struct upsweep_array *count,
                              const struct upsweep_options *options);

// Writes to `flags`, of 8 bits, 1 for each of `items` that equals one of `keys`, and 0 for the others. The
// keys may come in any order.
//
// Options: `length`, which counts the items.
upsweep_status upsweep_contains(const struct upsweep_stream *stream,
                                const struct upsweep_array *keys,
                                const struct upsweep_array *items,
                                const struct upsweep_array *flags,
                                const struct upsweep_options *options);

// Copies the items whose flags are not zero to `output`, in order, and writes their number to
// `count`, an array of one index. `output` may have any length: it gets the first that fit.
//
// Options: `backward`, `length`.
upsweep_status upsweep_compact(const struct upsweep_stream *stream,
                               const struct upsweep_array *input,
                               const struct upsweep_array *flags,
                               const struct upsweep_array *output,
                               const struct upsweep_array *count,
                               const struct upsweep_options *options);

// `upsweep_compact` of the items for which `predicate` holds.
upsweep_status upsweep_compact_if(const struct upsweep_stream *stream,
                                  const struct upsweep_array *input,
                                  const struct upsweep_function *predicate,
                                  const struct upsweep_array *output,
                                  const struct upsweep_array *count,
                                  const struct upsweep_options *options);

// `upsweep_compact` of an `upsweep_fused_array`, whose expression has two outputs: an item, and the
// `UPSWEEP_BOOL` that keeps it.
upsweep_status upsweep_filter(const struct upsweep_stream *stream,
                              const struct upsweep_array *input,
                              const struct upsweep_array *output,
                              const struct upsweep_array *count,
                              const struct upsweep_options *options);

// Fills integers of 32 or 64 bits with the engine's own words.
upsweep_status upsweep_random_bits(const struct upsweep_stream *stream,
                                   const struct upsweep_generator *generator,
                                   const struct upsweep_array *output);

// Fills integers of 32 or 64 bits with ones from `*least` to `*greatest`, each exactly as likely.
// Both have the output's type.
upsweep_status upsweep_random_integers(const struct upsweep_stream *stream,
                                       const struct upsweep_generator *generator,
                                       const struct upsweep_array *output,
                                       const void *least,
                                       const void *greatest);

// Fills f32 or f64 with numbers spread evenly between 0 and 1.
upsweep_status upsweep_random_uniform(const struct upsweep_stream *stream,
                                      const struct upsweep_generator *generator,
                                      const struct upsweep_array *output,
                                      upsweep_interval interval);

// Fills f32 or f64 with normal numbers.
upsweep_status upsweep_random_normal(const struct upsweep_stream *stream,
                                     const struct upsweep_generator *generator,
                                     const struct upsweep_array *output,
                                     double mean,
                                     double stddev);

// Fills f32 or f64 with numbers whose logarithms are normal, with this mean and deviation.
upsweep_status upsweep_random_log_normal(const struct upsweep_stream *stream,
                                         const struct upsweep_generator *generator,
                                         const struct upsweep_array *output,
                                         double mean,
                                         double stddev);

// Fills integers of 32 or 64 bits, taken as unsigned, with Poisson values of mean `lambda`.
upsweep_status upsweep_random_poisson(const struct upsweep_stream *stream,
                                      const struct upsweep_generator *generator,
                                      const struct upsweep_array *output,
                                      double lambda,
                                      upsweep_poisson_method method);

// Fills 32-bit words with those that CUDPP's `cudppRand` gives for this seed and length.
upsweep_status upsweep_random_cudpp_md5(const struct upsweep_stream *stream,
                                        const struct upsweep_array *output,
                                        uint32_t seed);

// Writes to the indices `counts` how many of the floats `items` lie in each of as many even bins
// from `first` to `last`, as `numpy.histogram` does. NaNs and items outside the bins are left out.
//
// Options: `length`, or segments, whose counts then follow one another.
upsweep_status upsweep_histogram_even(const struct upsweep_stream *stream,
                                      const struct upsweep_array *items,
                                      double first,
                                      double last,
                                      const struct upsweep_array *counts,
                                      const struct upsweep_options *options);

// `upsweep_histogram_even`, for the bins between `edges`, which number one more than the counts.
// They are `f64` or of the items' type. Edges that fall are invalid data.
upsweep_status upsweep_histogram_edges(const struct upsweep_stream *stream,
                                       const struct upsweep_array *items,
                                       const struct upsweep_array *edges,
                                       const struct upsweep_array *counts,
                                       const struct upsweep_options *options);

// Reduces row `i` of `values` into row `indices[i]` of `output`, where a row has `width` items. A group's
// result is that of its own rows in their order, with the same bits in every run. An index that names no row
// of the output is invalid data. `op` and the types are as for `upsweep_axis_reduce`.
//
// With `offsets`, `indices` is the order that `upsweep_group_arrange` wrote with them.
//
// Options: `length`, `offsets`, `onto_output`, a float order, `correction`.
upsweep_status upsweep_group_reduce(const struct upsweep_stream *stream,
                                    const struct upsweep_array *indices,
                                    const struct upsweep_array *values,
                                    size_t width,
                                    const struct upsweep_array *output,
                                    upsweep_op op,
                                    const struct upsweep_options *options);

// Writes the number of items of each group.
//
// Options: `length`, `offsets`.
upsweep_status upsweep_group_count(const struct upsweep_stream *stream,
                                   const struct upsweep_array *indices,
                                   const struct upsweep_array *counts,
                                   const struct upsweep_options *options);

// Lists the items of each group, for several reductions to share: those of group `g` are `order[offsets[g]]`
// up to `order[offsets[g + 1]]`. Both are of 32 bits, and there is one offset more than groups.
//
// Options: `length`.
upsweep_status upsweep_group_arrange(const struct upsweep_stream *stream,
                                     const struct upsweep_array *indices,
                                     const struct upsweep_array *order,
                                     const struct upsweep_array *offsets,
                                     const struct upsweep_options *options);

// Builds a table that gives each key the value, of 4 or 8 bytes, at its index, and waits. Of equal
// keys the first wins. `space` is the slots for each distinct key, from 1.05 to 2, or 0 for 1.5.
upsweep_status upsweep_table_create(const struct upsweep_stream *stream,
                                    const struct upsweep_array *keys,
                                    const struct upsweep_array *values,
                                    double space,
                                    struct upsweep_table **table);

// Builds a table that gives each distinct key its rank in ascending order, in 32 bits.
upsweep_status upsweep_table_create_compacting(const struct upsweep_stream *stream,
                                               const struct upsweep_array *keys,
                                               double space,
                                               struct upsweep_table **table);

// Builds a table that keeps every one of `values`, of up to 16 bytes, among its contents. It gives
// each key 64 bits: where its values start in the low half, and their number in the high half.
upsweep_status upsweep_table_create_multi(const struct upsweep_stream *stream,
                                          const struct upsweep_array *keys,
                                          const struct upsweep_array *values,
                                          double space,
                                          struct upsweep_table **table);

// Writes what the table gives each of `keys` to `values`. A key that it lacks gets `*missing`, or
// zero if that is NULL. `found` is NULL, or gets a byte for each key: 1 if the table has it, else 0.
//
// Options: `length`.
upsweep_status upsweep_table_lookup(const struct upsweep_stream *stream,
                                    const struct upsweep_table *table,
                                    const struct upsweep_array *keys,
                                    const struct upsweep_array *values,
                                    const void *missing,
                                    const struct upsweep_array *found,
                                    const struct upsweep_options *options);

// The number of distinct keys.
upsweep_status upsweep_table_len(const struct upsweep_table *table, size_t *len);

// A new handle to a compacting table's distinct keys in ascending order, or to a multi-value
// table's values, grouped by ascending key and then in input order. It may outlive the table.
upsweep_status upsweep_table_contents(const struct upsweep_table *table,
                                      struct upsweep_buffer **buffer);

// Destroys the table, once the work that uses it has run.
upsweep_status upsweep_table_destroy(struct upsweep_table *table);

// Writes to `ranks` the number of steps from `head` to each node. Both arrays are indices of one
// type, with fewer than 2^31 items, and the tail's successor has all its bits set. A successor out
// of range, a cycle, or a node that the head does not reach is invalid data.
upsweep_status upsweep_list_ranks(const struct upsweep_stream *stream,
                                  const struct upsweep_array *successors,
                                  size_t head,
                                  const struct upsweep_array *ranks);

// Writes the nodes' `values`, which are items, to `ordered` in the order of such a list.
upsweep_status upsweep_list_values(const struct upsweep_stream *stream,
                                   const struct upsweep_array *successors,
                                   size_t head,
                                   const struct upsweep_array *values,
                                   const struct upsweep_array *ordered);

// Stores the items of `input`, an `upsweep_fused_array`, in `outputs`: one for each of the expression's.
// An output may be the very same as one of its `UPSWEEP_PER_ITEM` inputs.
//
// Options: `length`.
upsweep_status upsweep_evaluate(const struct upsweep_stream *stream,
                                const struct upsweep_array *input,
                                const struct upsweep_array *outputs,
                                size_t output_count,
                                const struct upsweep_options *options);

// Writes `function(input[i], other[i])` to `output[i]`. `other` may be NULL. The arrays may have any
// types of up to 128 bytes.
//
// Options: `length`.
upsweep_status upsweep_map(const struct upsweep_stream *stream,
                           const struct upsweep_array *input,
                           const struct upsweep_array *other,
                           const struct upsweep_function *function,
                           const struct upsweep_array *output,
                           const struct upsweep_options *options);

// Converts each number to the output's type. Integers wrap, floats round to nearest, and a float
// becomes the nearest integer toward zero that the type has, or 0 for a NaN.
//
// Options: `length`.
upsweep_status upsweep_cast(const struct upsweep_stream *stream,
                            const struct upsweep_array *input,
                            const struct upsweep_array *output,
                            const struct upsweep_options *options);

// Writes the index `first + i` to `output[i]`. The last must fit.
upsweep_status upsweep_iota(const struct upsweep_stream *stream,
                            const struct upsweep_array *output,
                            uint64_t first);

// Merges two sorted arrays into `merged_keys`, which is as long as both. Of equal keys the left ones
// come first. The three arrays of values are all NULL, or have items of up to 16 bytes. If the keys
// are not sorted, each item is still written once.
//
// Options: `descending` and a float order, as the keys were sorted; `length`, of the left input;
// `right_length`. Or in place of lengths, segments without padding, which are merged pair by pair
// and lie end to end in the output; `right_rows` or `right_offsets` if the right ones differ.
upsweep_status upsweep_merge(const struct upsweep_stream *stream,
                             const struct upsweep_array *left_keys,
                             const struct upsweep_array *left_values,
                             const struct upsweep_array *right_keys,
                             const struct upsweep_array *right_values,
                             const struct upsweep_array *merged_keys,
                             const struct upsweep_array *merged_values,
                             const struct upsweep_options *options);

// Writes the sorted result of a set operation to the start of `output`, as far as it fits, and its
// whole length to `count`, an array of one index. The options are those of `upsweep_merge`. With
// segments, `count` gets the offsets of their results.
upsweep_status upsweep_combine_sets(const struct upsweep_stream *stream,
                                    const struct upsweep_array *left_keys,
                                    const struct upsweep_array *right_keys,
                                    upsweep_set_operation operation,
                                    const struct upsweep_array *output,
                                    const struct upsweep_array *count,
                                    const struct upsweep_options *options);

// Writes `input[indices[i]]` to `output[i]`. An index out of range is invalid data.
//
// Options: `length`, of the indices; segments, of the array that is indexed. Each segment takes
// equally many of the indices, which count from its start.
upsweep_status upsweep_gather(const struct upsweep_stream *stream,
                              const struct upsweep_array *input,
                              const struct upsweep_array *indices,
                              const struct upsweep_array *output,
                              const struct upsweep_options *options);

// Writes `input[i]` to `output[indices[i]]`. Of equal indices the last wins. The options are those
// of `upsweep_gather`.
upsweep_status upsweep_scatter(const struct upsweep_stream *stream,
                               const struct upsweep_array *input,
                               const struct upsweep_array *indices,
                               const struct upsweep_array *output,
                               const struct upsweep_options *options);

// Sets up a generator on the stream's device.
upsweep_status upsweep_generator_create(const struct upsweep_stream *stream,
                                        upsweep_engine engine,
                                        uint64_t seed,
                                        const struct upsweep_generator_options *options,
                                        struct upsweep_generator **generator);

// A second generator that goes on from where `original` is, on the stream's device.
upsweep_status upsweep_generator_clone(const struct upsweep_stream *stream,
                                       const struct upsweep_generator *original,
                                       struct upsweep_generator **generator);

// Waits, and gives the state as bytes that every device and every later release can restore.
upsweep_status upsweep_generator_save(const struct upsweep_generator *generator,
                                      struct upsweep_bytes *saved);

// A generator that goes on from where `upsweep_generator_save` was called.
upsweep_status upsweep_generator_restore(const struct upsweep_stream *stream,
                                         const void *saved,
                                         size_t len,
                                         struct upsweep_generator **generator);

// Starts the numbers of `seed`, at the generator's offset.
upsweep_status upsweep_generator_set_seed(const struct upsweep_stream *stream,
                                          const struct upsweep_generator *generator,
                                          uint64_t seed);

// Starts the numbers again, at another offset.
upsweep_status upsweep_generator_set_offset(const struct upsweep_stream *stream,
                                            const struct upsweep_generator *generator,
                                            uint64_t offset);

// Destroys the generator, once its work has run.
upsweep_status upsweep_generator_destroy(struct upsweep_generator *generator);

// Combines the items of `input` into the one item of `output`, or those of each segment into an
// item of `output`. The result has the bits of the last item of an inclusive scan.
//
// Options: `initial`, `length`, segments, `combine`, `identity`.
upsweep_status upsweep_reduce(const struct upsweep_stream *stream,
                              const struct upsweep_array *input,
                              const struct upsweep_array *output,
                              upsweep_op op,
                              const struct upsweep_options *options);

// Writes where the least key first occurs to `index`, an array of one index for each segment;
// without keys, all its bits are set. A NaN loses to any number; with `nan_first` the first NaN wins.
//
// Options: a float order, `length`, segments.
upsweep_status upsweep_argmin(const struct upsweep_stream *stream,
                              const struct upsweep_array *keys,
                              const struct upsweep_array *index,
                              const struct upsweep_options *options);

// `upsweep_argmin`, for the greatest.
upsweep_status upsweep_argmax(const struct upsweep_stream *stream,
                              const struct upsweep_array *keys,
                              const struct upsweep_array *index,
                              const struct upsweep_options *options);

// Writes the first key and the length of each run of equal keys, and the number of runs to
// `count`, an array of one index. The two outputs have any one length: they get the first that fit.
//
// Options: a float order, `length`.
upsweep_status upsweep_encode_runs(const struct upsweep_stream *stream,
                                   const struct upsweep_array *keys,
                                   const struct upsweep_array *run_keys,
                                   const struct upsweep_array *lengths,
                                   const struct upsweep_array *count,
                                   const struct upsweep_options *options);

// `upsweep_encode_runs`, with the combination of each run's `values` in place of its length.
//
// Options: a float order, `initial`, `length`, `combine`, `identity`.
upsweep_status upsweep_reduce_by_key(const struct upsweep_stream *stream,
                                     const struct upsweep_array *keys,
                                     const struct upsweep_array *values,
                                     const struct upsweep_array *run_keys,
                                     const struct upsweep_array *totals,
                                     const struct upsweep_array *count,
                                     upsweep_op op,
                                     const struct upsweep_options *options);

// Writes `lengths[i]` pairs for each `i`: `i` to `items`, and 0, 1, 2 and so on to `ranks`, as many
// as fit. `count` gets the number of pairs. All four are indices of one type.
//
// Options: `length`.
upsweep_status upsweep_expand_runs(const struct upsweep_stream *stream,
                                   const struct upsweep_array *lengths,
                                   const struct upsweep_array *items,
                                   const struct upsweep_array *ranks,
                                   const struct upsweep_array *count,
                                   const struct upsweep_options *options);

// Writes to `output[i]` the combination of the items up to and including `input[i]`. The two arrays
// have one length, and may be the very same.
//
// Options: `backward`, `initial`, `length`, segments, `heads`, `combine`, `identity`.
upsweep_status upsweep_scan_inclusive(const struct upsweep_stream *stream,
                                      const struct upsweep_array *input,
                                      const struct upsweep_array *output,
                                      upsweep_op op,
                                      const struct upsweep_options *options);

// `upsweep_scan_inclusive`, of the items before `input[i]`. Without `initial`, it starts from 0, 1,
// or the type's greatest or least value.
upsweep_status upsweep_scan_exclusive(const struct upsweep_stream *stream,
                                      const struct upsweep_array *input,
                                      const struct upsweep_array *output,
                                      upsweep_op op,
                                      const struct upsweep_options *options);

// Writes to the index `places[i]` how many of the sorted `keys` come before `needles[i]`.
//
// Options: `descending` and a float order, as the keys were sorted; `length`, of the needles;
// `key_length`; segments, of the keys. Each segment takes equally many of the needles.
upsweep_status upsweep_lower_bound(const struct upsweep_stream *stream,
                                   const struct upsweep_array *keys,
                                   const struct upsweep_array *needles,
                                   const struct upsweep_array *places,
                                   const struct upsweep_options *options);

// `upsweep_lower_bound`, which also counts the keys that equal the needle.
upsweep_status upsweep_upper_bound(const struct upsweep_stream *stream,
                                   const struct upsweep_array *keys,
                                   const struct upsweep_array *needles,
                                   const struct upsweep_array *places,
                                   const struct upsweep_options *options);

// Writes to the index `counts[b]` how many of the integers `bins` are `b`. A bin that has no count
// is invalid data.
//
// Options: `length`.
upsweep_status upsweep_histogram(const struct upsweep_stream *stream,
                                 const struct upsweep_array *bins,
                                 const struct upsweep_array *counts,
                                 const struct upsweep_options *options);

// Writes the first `k` items that `upsweep_sort` would give for each segment: their keys, their
// indices within the segment, and their values. Any output may be NULL, and `values` is NULL if
// `selected_values` is. Fewer than `k` items are an error, unless `or_fewer` is set.
//
// Options: `descending`, a float order, `length`, segments, `or_fewer`.
upsweep_status upsweep_top_k(const struct upsweep_stream *stream,
                             const struct upsweep_array *keys,
                             const struct upsweep_array *values,
                             size_t k,
                             const struct upsweep_array *selected_keys,
                             const struct upsweep_array *indices,
                             const struct upsweep_array *selected_values,
                             const struct upsweep_options *options);

// `upsweep_top_k`, for the items at `rank_count` ranks, which count from 0 and lie in host memory.
upsweep_status upsweep_select_ranks(const struct upsweep_stream *stream,
                                    const struct upsweep_array *keys,
                                    const struct upsweep_array *values,
                                    const size_t *ranks,
                                    size_t rank_count,
                                    const struct upsweep_array *selected_keys,
                                    const struct upsweep_array *indices,
                                    const struct upsweep_array *selected_values,
                                    const struct upsweep_options *options);

// Writes for each segment `quantile_count` results, of type `f32` or `f64`, as NumPy's `quantile`
// gives them. The quantiles lie from 0 to 1, and in host memory. A result is NaN without keys, and
// if a key is NaN unless `skip_nans` is set.
//
// Options: `length`, segments, `skip_nans`.
upsweep_status upsweep_quantiles(const struct upsweep_stream *stream,
                                 const struct upsweep_array *keys,
                                 const double *quantiles,
                                 size_t quantile_count,
                                 upsweep_quantile_method method,
                                 const struct upsweep_array *results,
                                 const struct upsweep_options *options);

// `upsweep_quantiles` for one half. That of an even number of keys is the mean of the middle two.
upsweep_status upsweep_median(const struct upsweep_stream *stream,
                              const struct upsweep_array *keys,
                              const struct upsweep_array *results,
                              const struct upsweep_options *options);

// Sorts `keys` in place, and moves `values` with them, which is NULL or has items of up to 16 bytes.
// Equal keys keep their order, in this and every other sort; but bare zeros and NaNs go by their bits.
//
// Options: `descending`, a float order, bits, `length`, segments. Floats need `total_order` for bits.
upsweep_status upsweep_sort(const struct upsweep_stream *stream,
                            const struct upsweep_array *keys,
                            const struct upsweep_array *values,
                            const struct upsweep_options *options);

// `upsweep_sort`, into other arrays. `values` and `sorted_values` may both be NULL.
upsweep_status upsweep_sort_into(const struct upsweep_stream *stream,
                                 const struct upsweep_array *keys,
                                 const struct upsweep_array *values,
                                 const struct upsweep_array *sorted_keys,
                                 const struct upsweep_array *sorted_values,
                                 const struct upsweep_options *options);

// Writes to `indices` the positions of `keys` in sorted order, counted from their segment's start.
// The options are those of `upsweep_sort`.
upsweep_status upsweep_sort_indices(const struct upsweep_stream *stream,
                                    const struct upsweep_array *keys,
                                    const struct upsweep_array *indices,
                                    const struct upsweep_options *options);

// Sorts the items of `keys` in place by a comparison that says whether `a` is less than `b`.
// `values` is as for `upsweep_sort`.
//
// Options: `descending`, `length`.
upsweep_status upsweep_sort_by(const struct upsweep_stream *stream,
                               const struct upsweep_array *keys,
                               const struct upsweep_array *values,
                               const struct upsweep_function *less,
                               const struct upsweep_options *options);

// Writes to `indices` the positions of some strings in the order of their bytes, and waits. String
// `i` runs from `bytes[offsets[i]]` up to `bytes[offsets[i + 1]]`.
//
// Options: `descending`.
upsweep_status upsweep_sort_strings(const struct upsweep_stream *stream,
                                    const struct upsweep_array *bytes,
                                    const struct upsweep_array *offsets,
                                    const struct upsweep_array *indices,
                                    const struct upsweep_options *options);

// `upsweep_sort_strings`, where string `i` runs from `bytes[starts[i]]` up to the first
// `terminator`, or else to the end.
upsweep_status upsweep_sort_terminated_strings(const struct upsweep_stream *stream,
                                               const struct upsweep_array *bytes,
                                               uint8_t terminator,
                                               const struct upsweep_array *starts,
                                               const struct upsweep_array *indices,
                                               const struct upsweep_options *options);

// Copies a matrix of `width` columns in compressed sparse row form, and waits. Row `i` has the
// entries from `offsets[i]` up to `offsets[i + 1]` of `columns` and `values`, which are integers or
// floats of 32 or 64 bits. Columns may come in any order, and those that repeat add up.
upsweep_status upsweep_matrix_create(const struct upsweep_stream *stream,
                                     size_t width,
                                     const struct upsweep_array *offsets,
                                     const struct upsweep_array *columns,
                                     const struct upsweep_array *values,
                                     struct upsweep_matrix **matrix);

// Copies a matrix whose entry `i` lies at `rows[i]` and `columns[i]`, and waits. There are fewer than
// 2^32 entries, in any order, and those at one place add up.
upsweep_status upsweep_matrix_from_coordinates(const struct upsweep_stream *stream,
                                               size_t height,
                                               size_t width,
                                               const struct upsweep_array *rows,
                                               const struct upsweep_array *columns,
                                               const struct upsweep_array *values,
                                               struct upsweep_matrix **matrix);

// Makes the transpose, and waits. It takes new values in the same order as `matrix`. On a GPU it
// needs NVRTC.
upsweep_status upsweep_matrix_transpose(const struct upsweep_stream *stream,
                                        const struct upsweep_matrix *matrix,
                                        struct upsweep_matrix **transpose);

// Replaces the entries' values, which come in the order that the matrix was given them. No other
// thread may be in a call with the matrix. If it has an empty row, a GPU needs NVRTC.
upsweep_status upsweep_matrix_set_values(const struct upsweep_stream *stream,
                                         struct upsweep_matrix *matrix,
                                         const struct upsweep_array *values);

// `y = alpha matrix x + beta y`, all of the matrix's type. A NULL `alpha` is 1, and a NULL `beta` 0.
// If `beta` is zero, `y` is not read.
upsweep_status upsweep_matrix_multiply(const struct upsweep_stream *stream,
                                       const void *alpha,
                                       const struct upsweep_matrix *matrix,
                                       const struct upsweep_array *x,
                                       const void *beta,
                                       const struct upsweep_array *y);

// Destroys the matrix, once the work that uses it has run.
upsweep_status upsweep_matrix_destroy(struct upsweep_matrix *matrix);

// Writes `keys` to `split_keys` bucket by bucket, each bucket in input order, and likewise the items
// of `values`, which with `split_values` may be NULL. A key's bucket is its bits from `first_bit` up
// to `end_bit`, at most 32. `offsets` has one index more than there are buckets, and gets their starts.
// Keys have 1, 2, 4 or 8 bytes, and values up to 16.
upsweep_status upsweep_split(const struct upsweep_stream *stream,
                             const struct upsweep_array *keys,
                             const struct upsweep_array *values,
                             const struct upsweep_array *split_keys,
                             const struct upsweep_array *split_values,
                             const struct upsweep_array *offsets,
                             uint32_t first_bit,
                             uint32_t end_bit);

// `upsweep_split` of keys of up to 16 bytes, whose buckets a function gives. It is asked several
// times for each.
upsweep_status upsweep_split_by(const struct upsweep_stream *stream,
                                const struct upsweep_array *keys,
                                const struct upsweep_array *values,
                                const struct upsweep_array *split_keys,
                                const struct upsweep_array *split_values,
                                const struct upsweep_array *offsets,
                                const struct upsweep_function *bucket);

// Writes to the indices `suffixes` where each suffix of `text` starts, in their ascending order, and
// waits. A text is fewer than 2^31 bytes.
upsweep_status upsweep_suffix_array(const struct upsweep_stream *stream,
                                    const struct upsweep_array *text,
                                    const struct upsweep_array *suffixes);

// Writes the byte before each suffix or rotation, in their ascending order, and waits. `index` gets
// the whole text's place in that order. There is no end marker.
upsweep_status upsweep_bwt(const struct upsweep_stream *stream,
                           const struct upsweep_array *text,
                           const struct upsweep_array *transformed,
                           upsweep_bwt_order order,
                           size_t *index);

// Undoes `upsweep_bwt`, and waits.
upsweep_status upsweep_inverse_bwt(const struct upsweep_stream *stream,
                                   const struct upsweep_array *transformed,
                                   size_t index,
                                   const struct upsweep_array *text,
                                   upsweep_bwt_order order);

// Replaces each byte by its place in a list that starts as 0 to 255, and moves it to the front.
upsweep_status upsweep_move_to_front(const struct upsweep_stream *stream,
                                     const struct upsweep_array *input,
                                     const struct upsweep_array *output);

// Undoes `upsweep_move_to_front`.
upsweep_status upsweep_inverse_move_to_front(const struct upsweep_stream *stream,
                                             const struct upsweep_array *input,
                                             const struct upsweep_array *output);

// Compresses `text` by a BWT, move-to-front and a Huffman code, and waits. `words` gets a new buffer
// of 32-bit words, which hold the text's checksum too, and `offsets` one of where each block of 4096
// bytes starts among them.
upsweep_status upsweep_compress(const struct upsweep_stream *stream,
                                const struct upsweep_array *text,
                                struct upsweep_compressed *compressed,
                                struct upsweep_buffer **offsets,
                                struct upsweep_buffer **words);

// Undoes `upsweep_compress` into a `text` of the right length, and waits. Damage is invalid data.
upsweep_status upsweep_decompress(const struct upsweep_stream *stream,
                                  const struct upsweep_compressed *compressed,
                                  const struct upsweep_array *offsets,
                                  const struct upsweep_array *words,
                                  const struct upsweep_array *text);

// Solves `lower[i] x[i - 1] + diagonal[i] x[i] + upper[i] x[i + 1] = right[i]` within each row of
// `systems`. All five arrays are f32, or all f64, and have one length. It pivots where it must. A
// system that is singular, or whose solution is not finite, is invalid data: the message gives its
// number, and the others are solved all the same.
upsweep_status upsweep_solve_tridiagonal(const struct upsweep_stream *stream,
                                         const struct upsweep_array *lower,
                                         const struct upsweep_array *diagonal,
                                         const struct upsweep_array *upper,
                                         const struct upsweep_array *right,
                                         const struct upsweep_array *x,
                                         const struct upsweep_rows *systems);

// An array in host memory.
struct upsweep_array upsweep_host_array(const void *items, upsweep_type type, size_t len);

// An array in the caller's GPU memory, such as that of `cudaMalloc`.
struct upsweep_array upsweep_device_array(const void *items, upsweep_type type, size_t len);

// `len` items of a buffer, from item number `first` on.
struct upsweep_array upsweep_buffer_array(const struct upsweep_buffer *buffer,
                                          upsweep_type type,
                                          size_t first,
                                          size_t len);

// Makes an expression without inputs or outputs.
upsweep_status upsweep_expr_create(struct upsweep_expr **expr);

// Declares the next input, whose items are `lanes` values side by side, from 1 to 16, and writes so
// many to `values`. The array of more than one lane has the type `UPSWEEP_BYTES`.
upsweep_status upsweep_expr_input(const struct upsweep_expr *expr,
                                  upsweep_type type,
                                  size_t lanes,
                                  upsweep_value *values);

// Declares the next input as a table of numbers, of any length, and gives its place among the inputs.
upsweep_status upsweep_expr_table(const struct upsweep_expr *expr,
                                  upsweep_type type,
                                  size_t *table);

// A value that reaches a kernel as an argument, so that an expression which differs only in it
// compiles nothing new. `number` is one item of the type, which is copied.
upsweep_status upsweep_expr_parameter(const struct upsweep_expr *expr,
                                      upsweep_type type,
                                      const void *number,
                                      upsweep_value *value);

// `upsweep_expr_parameter` for a value that is compiled into a kernel.
upsweep_status upsweep_expr_constant(const struct upsweep_expr *expr,
                                     upsweep_type type,
                                     const void *number,
                                     upsweep_value *value);

// Where the item lies, as an integer of 32 or 64 bits, which wraps.
upsweep_status upsweep_expr_position(const struct upsweep_expr *expr,
                                     upsweep_position position,
                                     upsweep_type type,
                                     upsweep_value *value);

// The item of a table at the integer `index`, or `missing` if it has none there.
upsweep_status upsweep_expr_lookup(const struct upsweep_expr *expr,
                                   size_t table,
                                   upsweep_value index,
                                   upsweep_value missing,
                                   upsweep_value *value);

// The result of an operation on `count` operands of one type.
//
// - Of numbers: neg, abs, add, sub, mul, div, min, max, lt, le, gt, ge.
// - Of floats: sqrt, floor, ceil, trunc, round, exp, log, sin, cos, tanh, pow, fma.
// - Of integers: rem, shl, shr, count_ones, leading_zeros, trailing_zeros.
// - Of integers or bools: not, and, or, xor.
// - Of any type: eq, ne, and select, whose first operand is a bool.
//
// Integers wrap, x / 0 is 0, x % 0 is x, and a shift's count is taken modulo the type's bits. `round`
// takes the even one of two, and a NaN loses to any number in `min` and `max`.
upsweep_status upsweep_expr_apply(const struct upsweep_expr *expr,
                                  const char *operation,
                                  const upsweep_value *operands,
                                  size_t count,
                                  upsweep_value *value);

// Converts as `upsweep_cast` does. A bool is 0 or 1, and a number is the bool that says whether it
// differs from zero.
upsweep_status upsweep_expr_cast(const struct upsweep_expr *expr,
                                 upsweep_value operand,
                                 upsweep_type type,
                                 upsweep_value *value);

// The same bits as another number of that size. Those of a NaN are the same on every device.
upsweep_status upsweep_expr_bit_cast(const struct upsweep_expr *expr,
                                     upsweep_value operand,
                                     upsweep_type type,
                                     upsweep_value *value);

// Declares the next output, whose items are `lanes` values of one type side by side.
upsweep_status upsweep_expr_output(const struct upsweep_expr *expr,
                                   const upsweep_value *values,
                                   size_t lanes);

// Makes the function of the expression's inputs and outputs so far, for an `upsweep_fused`. Without
// tables and positions, and with up to 128 bytes of parameters, it also serves as an operator over items
// of up to 64 bytes, a predicate, a bucket function or a map. It cannot be a sort's comparison.
upsweep_status upsweep_expr_function(const struct upsweep_expr *expr,
                                     struct upsweep_function **function);

// Destroys the expression. Its functions live on.
upsweep_status upsweep_expr_destroy(struct upsweep_expr *expr);

// Makes a function of a `callback`, a `snippet`, or both. What runs it needs the one for its device.
//
// The snippet is CUDA C++ without `__device__` marks or includes, and needs NVRTC. It defines a
// type `Item`, and a struct `Function` with a `const` call operator; for a map also the type
// `Output`, and `Other` if there is a second array. The struct's fields are `parameters`, of up to
// 128 bytes, which are copied; other values compile nothing new. The snippet must return for every
// item, and touch no memory but its arguments and fields.
upsweep_status upsweep_function_create(upsweep_item_callback callback,
                                       void *context,
                                       upsweep_release release,
                                       const char *snippet,
                                       const void *parameters,
                                       size_t parameter_bytes,
                                       struct upsweep_function **function);

// Destroys the handle. Graphs that use the function keep it.
upsweep_status upsweep_function_destroy(struct upsweep_function *function);

// `len` items of an expression. It can be the input of `upsweep_evaluate`, `upsweep_filter`,
// `upsweep_reduce`, the scans, `upsweep_histogram` and `upsweep_sort_indices`. `fused` must last
// until that call returns.
struct upsweep_array upsweep_fused_array(const struct upsweep_fused *fused, size_t len);

// Frees the bytes and clears the struct. A cleared struct, or NULL, is ignored.
void upsweep_bytes_free(struct upsweep_bytes *bytes);

// Allocates zeros on the stream's device, at a multiple of 256 bytes.
upsweep_status upsweep_buffer_create(const struct upsweep_stream *stream,
                                     size_t bytes,
                                     struct upsweep_buffer **buffer);

// Allocates zeros in host memory that the device reaches directly. Copies to and from it are only
// queued, and graphs may hold it.
upsweep_status upsweep_buffer_create_pinned(const struct upsweep_stream *stream,
                                            size_t bytes,
                                            struct upsweep_buffer **buffer);

// A buffer over the caller's memory on the stream's device, which it never frees. The memory must
// stay valid until the buffer and the graphs that hold it are destroyed, and their work has run.
upsweep_status upsweep_buffer_wrap(const struct upsweep_stream *stream,
                                   void *address,
                                   size_t bytes,
                                   struct upsweep_buffer **buffer);

// Destroys the handle. The memory is freed after the queued work and the graphs that use it.
upsweep_status upsweep_buffer_destroy(struct upsweep_buffer *buffer);

// The buffer's size.
upsweep_status upsweep_buffer_bytes(const struct upsweep_buffer *buffer, size_t *bytes);

// The address of the first byte, on its device. Upsweep does not know of work done through it:
// wait for the stream first, or use `upsweep_stream_lend`.
upsweep_status upsweep_buffer_address(const struct upsweep_buffer *buffer, void **address);

// Opens "cpu", "cuda", "cuda:N" or "auto". The last is the device that `UPSWEEP_DEVICE` names, or
// else the first usable GPU, or else the CPU. NULL is "auto" that never fails.
upsweep_status upsweep_device_open(const char *name, struct upsweep_device **device);

// Opens the CPU with a pool of so many threads of its own.
upsweep_status upsweep_device_open_cpu(size_t threads, struct upsweep_device **device);

// Opens the GPU of a `CUcontext`, which must outlive all that is made on it. No call changes which
// context is current.
upsweep_status upsweep_device_from_context(void *context, struct upsweep_device **device);

// Destroys the handle. What was made on the device lives on.
upsweep_status upsweep_device_destroy(struct upsweep_device *device);

// The number of GPUs that the driver sees, usable or not; an error if there is no driver.
upsweep_status upsweep_cuda_count(size_t *count);

// The GPU's number, or -1 for the CPU.
upsweep_status upsweep_device_ordinal(const struct upsweep_device *device, int32_t *ordinal);

// A name for people: the card's, or the CPU's thread count and instruction set.
upsweep_status upsweep_device_name(const struct upsweep_device *device, struct upsweep_bytes *name);

// The `CUcontext`, or NULL for the CPU.
upsweep_status upsweep_device_context(const struct upsweep_device *device, void **context);

// Waits for the work of every stream, other libraries' too.
upsweep_status upsweep_device_synchronize(const struct upsweep_device *device);

// An event that happens when the work queued so far has run.
upsweep_status upsweep_event_create(const struct upsweep_stream *stream,
                                    struct upsweep_event **event);

// Holds the stream's later work back until `event`, of any device, has happened.
upsweep_status upsweep_stream_wait_for(const struct upsweep_stream *stream,
                                       const struct upsweep_event *event);

// Whether it has happened.
upsweep_status upsweep_event_is_done(const struct upsweep_event *event, uint32_t *is_done);

// Waits until it has happened.
upsweep_status upsweep_event_synchronize(const struct upsweep_event *event);

// Waits for two events of one device, and gives the time between them, or 0 if `later` came first.
upsweep_status upsweep_event_elapsed(const struct upsweep_event *earlier,
                                     const struct upsweep_event *later,
                                     uint64_t *nanoseconds);

// Destroys the event.
upsweep_status upsweep_event_destroy(struct upsweep_event *event);

// Makes a stream that runs nothing, and makes each call the next node of a graph. Host arrays, waits
// and events give `UPSWEEP_ERROR_NOT_CAPTURABLE`. Destroying the stream gives the capture up.
upsweep_status upsweep_capture_begin(const struct upsweep_device *device,
                                     struct upsweep_stream **capture);

// Destroys the capturing stream, and gives the graph of its calls.
upsweep_status upsweep_capture_finish(struct upsweep_stream *capture, struct upsweep_graph **graph);

// An empty graph.
upsweep_status upsweep_graph_create(const struct upsweep_device *device,
                                    struct upsweep_graph **graph);

// A copy of `original`.
upsweep_status upsweep_graph_clone(const struct upsweep_graph *original,
                                   struct upsweep_graph **graph);

// Destroys the graph. Its executables live on.
upsweep_status upsweep_graph_destroy(struct upsweep_graph *graph);

// Adds a copy of `node` that runs after the `after_count` nodes in `after`, and gives its number.
upsweep_status upsweep_graph_add(const struct upsweep_graph *graph,
                                 const struct upsweep_node *node,
                                 const size_t *after,
                                 size_t after_count,
                                 size_t *number);

// Makes node `after` wait for node `before`.
upsweep_status upsweep_graph_add_dependency(const struct upsweep_graph *graph,
                                            size_t before,
                                            size_t after);

// The number of nodes.
upsweep_status upsweep_graph_len(const struct upsweep_graph *graph, size_t *len);

// A new handle to the node with this number.
upsweep_status upsweep_graph_node(const struct upsweep_graph *graph,
                                  size_t number,
                                  struct upsweep_node **node);

// Writes the numbers of the nodes that one waits for directly, as many as `room` allows, to
// `numbers`. `count` gets how many there are.
upsweep_status upsweep_graph_dependencies(const struct upsweep_graph *graph,
                                          size_t number,
                                          size_t *numbers,
                                          size_t room,
                                          size_t *count);

// Replaces a node by one of the same kind. Executables that exist already do not change.
upsweep_status upsweep_graph_update(const struct upsweep_graph *graph,
                                    size_t number,
                                    const struct upsweep_node *node);

// The graph in Graphviz's DOT language.
upsweep_status upsweep_graph_to_dot(const struct upsweep_graph *graph, struct upsweep_bytes *dot);

// Makes the graph, as it is now, ready to replay. Nodes that could run at once, though one writes
// what the other uses, give `UPSWEEP_ERROR_RACE`.
upsweep_status upsweep_graph_instantiate(const struct upsweep_graph *graph,
                                         struct upsweep_executable **executable);

// Runs the graph as one call on `stream`, on what its arrays hold then.
upsweep_status upsweep_executable_replay(const struct upsweep_stream *stream,
                                         const struct upsweep_executable *executable);

// Replaces a node by one of the same kind, for later replays.
upsweep_status upsweep_executable_update(const struct upsweep_executable *executable,
                                         size_t number,
                                         const struct upsweep_node *node);

// The `CUgraphExec`, until the next update; NULL on the CPU. Upsweep does not see launches of it.
upsweep_status upsweep_executable_cuda(const struct upsweep_executable *executable,
                                       void **cuda_graph);

// Destroys the executable. A queued replay still runs.
upsweep_status upsweep_executable_destroy(struct upsweep_executable *executable);

// Queues a kernel, in order with all other use of its arrays. From driver 550 on, the number and
// sizes of the arguments are checked.
upsweep_status upsweep_kernel_launch(const struct upsweep_stream *stream,
                                     const struct upsweep_kernel *kernel,
                                     const struct upsweep_launch *launch,
                                     const struct upsweep_argument *arguments,
                                     size_t argument_count);

// Reads an attribute, such as "registers" or "max-threads-per-block". The error for an unknown name
// lists them all.
upsweep_status upsweep_kernel_attribute(const struct upsweep_kernel *kernel,
                                        const char *name,
                                        int32_t *value);

// Sets "max-dynamic-shared-bytes" or "shared-carveout".
upsweep_status upsweep_kernel_set_attribute(const struct upsweep_kernel *kernel,
                                            const char *name,
                                            int32_t value);

// Overrides the device's preference.
upsweep_status upsweep_kernel_set_cache_preference(const struct upsweep_kernel *kernel,
                                                   upsweep_cache_preference preference);

// How many blocks of this size one multiprocessor runs at once.
upsweep_status upsweep_kernel_blocks_per_multiprocessor(const struct upsweep_kernel *kernel,
                                                        uint32_t threads,
                                                        uint32_t shared_bytes,
                                                        uint32_t *blocks);

// The block size that keeps the most threads resident.
upsweep_status upsweep_kernel_best_block_size(const struct upsweep_kernel *kernel,
                                              uint32_t shared_bytes,
                                              uint32_t *threads);

// The `CUfunction`, which is valid while the kernel lives.
upsweep_status upsweep_kernel_cuda(const struct upsweep_kernel *kernel, void **function);

// Destroys the handle.
upsweep_status upsweep_kernel_destroy(struct upsweep_kernel *kernel);

// The machine code for `architecture`, such as 90 for `sm_90`. It needs no GPU.
upsweep_status upsweep_program_cubin(const struct upsweep_program *source,
                                     uint32_t architecture,
                                     struct upsweep_bytes *cubin);

// The PTX for `architecture` and later ones. It needs no GPU.
upsweep_status upsweep_program_ptx(const struct upsweep_program *source,
                                   uint32_t architecture,
                                   struct upsweep_bytes *ptx);

// Links `input_count` inputs into a cubin for a GPU. `log`, unless NULL, gets what the linker said.
upsweep_status upsweep_link(const struct upsweep_device *device,
                            const struct upsweep_code *inputs,
                            size_t input_count,
                            const struct upsweep_jit_options *options,
                            struct upsweep_bytes *cubin,
                            struct upsweep_bytes *log);

// Compiles a program for the device, or takes it from the kernel cache, and loads it.
upsweep_status upsweep_module_compile(const struct upsweep_device *device,
                                      const struct upsweep_program *source,
                                      struct upsweep_module **module);

// Loads `len` bytes of PTX, or a whole cubin or fat binary. It needs no NVRTC.
upsweep_status upsweep_module_load(const struct upsweep_device *device,
                                   const void *code,
                                   size_t len,
                                   const struct upsweep_jit_options *options,
                                   struct upsweep_module **module);

// What the driver's compiler said while loading it.
upsweep_status upsweep_module_log(const struct upsweep_module *module, struct upsweep_bytes *log);

// A kernel, by its linker name: its plain name if it is `extern "C"`.
upsweep_status upsweep_module_kernel(const struct upsweep_module *module,
                                     const char *name,
                                     struct upsweep_kernel **kernel);

// A `__device__` or `__constant__` variable, whose use is ordered with the module's launches.
upsweep_status upsweep_module_global(const struct upsweep_module *module,
                                     const char *name,
                                     struct upsweep_buffer **buffer);

// Destroys the handle. Its kernels, globals and graphs keep the module loaded.
upsweep_status upsweep_module_destroy(struct upsweep_module *module);

// A node that fills rows of `destination`.
upsweep_status upsweep_node_create_memset(const struct upsweep_array *destination,
                                          const struct upsweep_memset *fill,
                                          struct upsweep_node **node);

// A node that does `upsweep_copy_2d` within a device, or with NULL for both rows `upsweep_copy`.
upsweep_status upsweep_node_create_copy(const struct upsweep_array *source,
                                        const struct upsweep_rows *source_rows,
                                        const struct upsweep_array *destination,
                                        const struct upsweep_rows *destination_rows,
                                        struct upsweep_node **node);

// A node that does `upsweep_kernel_launch`.
upsweep_status upsweep_node_create_kernel(const struct upsweep_kernel *kernel,
                                          const struct upsweep_launch *launch,
                                          const struct upsweep_argument *arguments,
                                          size_t argument_count,
                                          struct upsweep_node **node);

// A node that does `upsweep_stream_on_host`.
upsweep_status upsweep_node_create_host(const struct upsweep_array *items,
                                        upsweep_host_callback callback,
                                        void *context,
                                        upsweep_release release,
                                        struct upsweep_node **node);

// A node that runs all of `graph`, as it is now.
upsweep_status upsweep_node_create_child(const struct upsweep_graph *graph,
                                         struct upsweep_node **node);

// A node that does nothing, but lets many nodes wait for many others through one.
upsweep_status upsweep_node_create_empty(struct upsweep_node **node);

// What it does: "kernel", "copy", "memset", "host", "child", "empty", or "call" for a captured
// algorithm.
upsweep_status upsweep_node_kind(const struct upsweep_node *node, struct upsweep_bytes *kind);

// A memset node's parameters.
upsweep_status upsweep_node_memset(const struct upsweep_node *node, struct upsweep_memset *fill);

// Destroys the handle. Graphs keep their copies.
upsweep_status upsweep_node_destroy(struct upsweep_node *node);

// Reads the device's memory and counters.
upsweep_status upsweep_device_memory(const struct upsweep_device *device,
                                     struct upsweep_memory *memory);

// Lowers the peak to what is held now.
upsweep_status upsweep_device_reset_peak_memory(const struct upsweep_device *device);

// Makes an allocation that would pass `bytes` fail. `SIZE_MAX` lifts the limit.
upsweep_status upsweep_device_set_memory_limit(const struct upsweep_device *device, size_t bytes);

// The priorities that streams can have. Lower numbers are more urgent.
upsweep_status upsweep_device_stream_priorities(const struct upsweep_device *device,
                                                int32_t *most_urgent,
                                                int32_t *least_urgent);

// Reads an attribute of a GPU, such as "multiprocessors" or "capability-major". The error for an
// unknown name lists them all.
upsweep_status upsweep_device_attribute(const struct upsweep_device *device,
                                        const char *name,
                                        int32_t *value);

// Reads a limit: "stack-bytes", "printf-bytes", "heap-bytes", "sync-depth", "pending-launches",
// "l2-fetch-bytes" or "persisting-l2-bytes".
upsweep_status upsweep_device_limit(const struct upsweep_device *device,
                                    const char *name,
                                    size_t *value);

// Sets a limit, which the driver may round or clamp.
upsweep_status upsweep_device_set_limit(const struct upsweep_device *device,
                                        const char *name,
                                        size_t value);

// The preference for kernels that state none of their own.
upsweep_status upsweep_device_cache_preference(const struct upsweep_device *device,
                                               upsweep_cache_preference *preference);

// Sets that preference.
upsweep_status upsweep_device_set_cache_preference(const struct upsweep_device *device,
                                                   upsweep_cache_preference preference);

// The width in effect.
upsweep_status upsweep_device_bank_size(const struct upsweep_device *device,
                                        upsweep_bank_size *size);

// Asks for a width, which no supported card can change.
upsweep_status upsweep_device_set_bank_size(const struct upsweep_device *device,
                                            upsweep_bank_size size);

// Whether this GPU could reach the memory of `peer` without the host.
upsweep_status upsweep_device_can_access_peer(const struct upsweep_device *device,
                                              const struct upsweep_device *peer,
                                              uint32_t *can);

// Lets this GPU reach the memory of `peer`, or with 0 stops that. Copies work either way.
upsweep_status upsweep_device_set_peer_access(const struct upsweep_device *device,
                                              const struct upsweep_device *peer,
                                              uint32_t enabled);

// Creates a stream. Lower priorities are more urgent, and 0 is the usual one.
upsweep_status upsweep_stream_create(const struct upsweep_device *device,
                                     int32_t priority,
                                     struct upsweep_stream **stream);

// A stream that queues its work on the caller's `CUstream` or `cudaStream_t`, the default streams
// included. That must outlive every call on the result. While the caller captures it, calls join
// the capture.
upsweep_status upsweep_stream_wrap(const struct upsweep_device *device,
                                   void *cuda_stream,
                                   struct upsweep_stream **stream);

// Destroys the stream. Its queued work still runs.
upsweep_status upsweep_stream_destroy(struct upsweep_stream *stream);

// The `CUstream`, which is valid while the stream lives; NULL on the CPU and for a capture.
upsweep_status upsweep_stream_cuda(const struct upsweep_stream *stream, void **cuda_stream);

// The priority in effect.
upsweep_status upsweep_stream_priority(const struct upsweep_stream *stream, int32_t *priority);

// Waits for all work queued so far, and reports, once, any invalid data that it found.
upsweep_status upsweep_stream_synchronize(const struct upsweep_stream *stream);

// Whether all work queued so far has run. It reports errors as a wait does.
upsweep_status upsweep_stream_is_done(const struct upsweep_stream *stream, uint32_t *is_done);

// The scratch memory that the stream holds. It grows to what the hungriest call so far needed.
upsweep_status upsweep_stream_scratch_bytes(const struct upsweep_stream *stream, size_t *bytes);

// Grows the scratch memory ahead of the calls that will need it.
upsweep_status upsweep_stream_reserve_scratch(const struct upsweep_stream *stream, size_t bytes);

// Waits, and gives the scratch memory back to the system.
upsweep_status upsweep_stream_trim_scratch(const struct upsweep_stream *stream);

// Runs `callback` when the work queued so far has run, and holds later work back until it returns.
// `items` is NULL, or the part of a pinned buffer that it reads or writes.
upsweep_status upsweep_stream_on_host(const struct upsweep_stream *stream,
                                      const struct upsweep_array *items,
                                      upsweep_host_callback callback,
                                      void *context,
                                      upsweep_release release);

// Calls `callback` at once with the address of `items`, which are in a buffer. Work on them that it
// queues on this stream's `CUstream` is ordered with all other use of them, as Upsweep's own is.
// `writes` is 0 if that work only reads.
upsweep_status upsweep_stream_lend(const struct upsweep_stream *stream,
                                   const struct upsweep_array *items,
                                   uint32_t writes,
                                   upsweep_host_callback callback,
                                   void *context);

// Copies between arrays of one type and length, in host memory or on any devices.
upsweep_status upsweep_copy(const struct upsweep_stream *stream,
                            const struct upsweep_array *source,
                            const struct upsweep_array *destination);

// Copies between 2-D arrays of one width and height, and leaves the padding as it is.
upsweep_status upsweep_copy_2d(const struct upsweep_stream *stream,
                               const struct upsweep_array *source,
                               const struct upsweep_rows *source_rows,
                               const struct upsweep_array *destination,
                               const struct upsweep_rows *destination_rows);

// Sets every one of `items` to `*value`, or with `rows` every one that is not padding.
upsweep_status upsweep_fill(const struct upsweep_stream *stream,
                            const struct upsweep_array *items,
                            const struct upsweep_rows *rows,
                            const void *value);

// Why this thread's last failing call failed, or "". It is valid until the thread's next failure.
const char *upsweep_last_error(void);

// The `CUresult` of this thread's last failure if that was `UPSWEEP_ERROR_DRIVER`, or else 0.
int32_t upsweep_last_driver_code(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* UPSWEEP_H */
