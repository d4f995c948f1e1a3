// From the positions that move-to-front gives to symbols, as in `cpu/symbols.rs`. A position that
// is not zero writes the run of zeros before it, and so does the end.
#include "batch.cuh"
#include "op.cuh"
#include "pack.cuh"
#include "tree.cuh"

constexpr int OWN_BYTES = 16;
using Positions = Pack<u8, OWN_BYTES>;

extern "C" __global__ void __launch_bounds__(THREADS)
    bzip2_symbols(const __grid_constant__ Batch batch) {
    __shared__ u32 counts[MOST_SYMBOLS];
    Block& block = batch.block();
    bool occurs = threadIdx.x < BYTE_VALUES && batch.occurrences[blockIdx.x][threadIdx.x] != 0;
    u32 alphabet_word = __ballot_sync(ALL_LANES, occurs);
    if (threadIdx.x < BYTE_VALUES && lane_index() == 0)
        block.alphabet[warp_index()] = alphabet_word;
    if (threadIdx.x < MOST_SYMBOLS) counts[threadIdx.x] = 0;
    if (blockIdx.x == 0 && threadIdx.x == 0) *batch.claimed_words = 0;
    u32 end_symbol = __syncthreads_count(occurs) + 1, length = batch.texts.length(blockIdx.x);

    const u8* positions = batch.positions + blockIdx.x * batch.texts.pitch;
    u16* symbols = reinterpret_cast<u16*>(batch.groups());
    u32 last_run_start = 0, symbol_count = 0, run_digits[2] = {};
    for (u32 tile = 0; tile <= length; tile += THREADS * OWN_BYTES) {
        u32 first = tile + threadIdx.x * OWN_BYTES, writers = 0;
        Positions own = first + OWN_BYTES <= length
                            ? *reinterpret_cast<const Positions*>(positions + first)
                            : Positions::of([&](int i) {
                                  return first + i < length ? positions[first + i] : u8(0);
                              });
#pragma unroll
        for (int i = 0; i < OWN_BYTES; ++i)
            writers |= u32(first + i < length ? own[i] != 0 : first + i == length) << i;
        u32 run_start =
            block_prefix<Max<u32>>(writers ? first + bit_length(writers) : 0, last_run_start);

        // Calls `work(index, the zeros before it + 1)` for each of this thread's writers.
        auto for_each_writer = [&](auto work) {
            for (u32 left = writers, start = run_start; left != 0; left &= left - 1) {
                u32 index = first + __ffs(left) - 1;
                work(index, index - start + 1);
                start = index + 1;
            }
        };
        u32 own_count = 0;
        for_each_writer([&](u32, u32 number) { own_count += bit_length(number); });
        u16* next = symbols + block_prefix<Add<u32>>(own_count, symbol_count);
        for_each_writer([&](u32 index, u32 number) {
            run_digits[0] += bit_length(number) - __popc(number);
            run_digits[1] += __popc(number) - 1;
            for (; number > 1; number /= 2)
                *next++ = number % 2;
            u32 symbol = index < length ? positions[index] + 1 : end_symbol;
            *next++ = symbol;
            atomicAdd(&counts[symbol], 1);
        });
    }
    atomicAdd(&counts[0], run_digits[0]);
    atomicAdd(&counts[1], run_digits[1]);
    __syncthreads();

    if (threadIdx.x < MOST_SYMBOLS)
        batch.symbol_counts[blockIdx.x][threadIdx.x] = counts[threadIdx.x];
    if (threadIdx.x < GROUP_SYMBOLS - 1 - (symbol_count - 1) % GROUP_SYMBOLS)
        symbols[symbol_count + threadIdx.x] = PADDING;
    if (threadIdx.x == 0) {
        block.index = batch.indices[blockIdx.x];
        block.symbol_count = symbol_count;
    }
}
