// Writes a block's codes, with a thread for each group.
#include "../../bits.cuh"
#include "batch.cuh"
#include "op.cuh"
#include "tree.cuh"

// A code stands above its number of bits.
constexpr int LENGTH_BITS = 5;

// The codes ascend by length and then by symbol, so a code, read as a fraction, is the sum of
// 2^-length over those before it.
__forceinline__ u32 code_of(const u8* lengths, u32 kinds, u32 symbol) {
    u32 bits = lengths[symbol], fraction = 0;
    for (u32 other = 0; other < kinds; ++other) {
        u32 other_bits = lengths[other];
        if (other_bits < bits + (other < symbol)) fraction += 1 << MOST_CODE_BITS - other_bits;
    }
    return fraction >> MOST_CODE_BITS - bits << LENGTH_BITS | bits;
}

extern "C" __global__ void __launch_bounds__(THREADS)
    bzip2_codes(const __grid_constant__ Batch batch) {
    __shared__ u32 codes[MOST_TABLES][PADDING + 1];
    const Block& block = batch.block();
    u32 kinds = block.symbol_kinds(), group_count = block.group_count();
    for (u32 i = threadIdx.x; i < block.table_count * (PADDING + 1); i += THREADS) {
        u32 table = i / (PADDING + 1), symbol = i % (PADDING + 1);
        codes[table][symbol] = symbol < kinds ? code_of(block.lengths[table], kinds, symbol) : 0;
    }
    u32* words = batch.words + block.first_word;
    for (u32 i = threadIdx.x, count = (block.code_bits + 31) / 32; i < count; i += THREADS)
        words[i] = 0;
    __syncthreads();

    for (u32 first = 0, written = 0; first < group_count; first += THREADS) {
        u32 number = min(first + threadIdx.x, group_count - 1), own_bits = 0;
        bool exists = number == first + threadIdx.x;
        Group group = batch.groups()[number];
        const u32* table = codes[batch.selectors()[number]];
        group.for_each_symbol([&](u32 symbol) { own_bits += table[symbol] % (1 << LENGTH_BITS); });
        BitWriter writer(words, block_prefix<Add<u32>>(exists ? own_bits : 0, written));
        if (!exists) continue;
        group.for_each_symbol([&](u32 symbol) {
            writer.put(table[symbol] >> LENGTH_BITS, table[symbol] % (1 << LENGTH_BITS));
        });
        writer.finish();
    }
}
