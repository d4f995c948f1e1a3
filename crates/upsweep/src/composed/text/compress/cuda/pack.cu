// `Pack` of `compress/mod.rs`: a block of threads for each block of codes.
//
// The host defines BLOCK_SYMBOLS.
#include "../../bits.cuh"
#include "op.cuh"
#include "tree.cuh"

constexpr int OWN_SYMBOLS = BLOCK_SYMBOLS / THREADS;

struct alignas(16) Code {
    u64 value;
    u64 bits;
};

struct Arguments {
    const u8* symbols;
    const Code* codes;
    u32* offsets;
    u32* words;
    u64 count;
};

extern "C" __global__ void __launch_bounds__(THREADS) pack_codes(Arguments arguments) {
    u32 first = blockIdx.x * BLOCK_SYMBOLS + threadIdx.x * OWN_SYMBOLS;
    u32 end = min(first + OWN_SYMBOLS, u32(arguments.count)), own_bits = 0, block_bits = 0;
    for (u32 i = first; i < end; ++i)
        own_bits += arguments.codes[arguments.symbols[i]].bits;
    u32 first_bit = block_prefix<Add<u32>>(own_bits, block_bits),
        code_words = (block_bits + 31) / 32;
    if (!arguments.words) {
        if (threadIdx.x == 0) arguments.offsets[blockIdx.x] = 1 + code_words;
        return;
    }

    u32* block = arguments.words + arguments.offsets[blockIdx.x];
    if (threadIdx.x == 0) block[0] = code_words;
    BitWriter writer(block + 1, first_bit);
    for (u32 i = first; i < end; ++i) {
        Code code = arguments.codes[arguments.symbols[i]];
        if (code.bits > 32) writer.put(code.value >> 32, code.bits - 32);
        writer.put(code.value, min(u32(code.bits), 32));
    }
    writer.finish();
}
