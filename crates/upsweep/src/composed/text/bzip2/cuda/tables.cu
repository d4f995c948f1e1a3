// Chooses a block's tables as `cpu/tables.rs` does, with a thread for each group, and claims the
// words for its codes.
#include "huffman.cuh"
#include "op.cuh"
#include "tree.cuh"

constexpr int ROUNDS = 4;
constexpr u8 FOREIGN_BITS = 15;
constexpr int PRICE_BITS = 10;

struct Tables {
    u8 lengths[MOST_TABLES][MOST_SYMBOLS];
    // These two have a place for the padding.
    u32 counts[MOST_TABLES][MOST_SYMBOLS + 1];
    u64 prices[MOST_SYMBOLS + 1];
    HuffmanTree trees[MOST_TABLES];
};

// A thread for each symbol calls it, and sets that symbol's first lengths.
__forceinline__ void divide_symbols(const u32* counts, u32 kinds, u32 left, u32 table_count,
                                    Tables& tables) {
    u32 symbol = threadIdx.x, start = 0;
    for (u32 made = 0; made < table_count; ++made) {
        u32 end = start, taken = 0;
        for (u32 share = left / (table_count - made); taken < share && end < kinds;)
            taken += counts[end++];
        if (made % 2 == 1 && made + 1 < table_count && end > start + 1) taken -= counts[--end];
        tables.lengths[table_count - 1 - made][symbol] =
            symbol >= start && symbol < end ? 0 : FOREIGN_BITS;
        start = end;
        left -= taken;
    }
}

__forceinline__ void select_table(const Group& group, u8& selector, bool is_first, u32 table_count,
                                  Tables& tables) {
    u64 price = 0;
    group.for_each_symbol([&](u32 symbol) { price += tables.prices[symbol]; });
    u32 offer = ~0u;
    for (u32 table = 0; table < table_count; ++table)
        offer = min(offer, u32(price >> PRICE_BITS * table) % (1 << PRICE_BITS) * 8 + table);
    u32 best = offer % 8, old = is_first ? MOST_TABLES : selector;
    if (best == old) return;
    selector = best;
    group.for_each_symbol([&](u32 symbol) {
        atomicAdd(&tables.counts[best][symbol], 1);
        if (!is_first) atomicSub(&tables.counts[old][symbol], 1);
    });
}

extern "C" __global__ void __launch_bounds__(THREADS)
    bzip2_tables(const __grid_constant__ Batch batch) {
    __shared__ Tables tables;
    Block& block = batch.block();
    u32 symbol = threadIdx.x, kinds = block.symbol_kinds(), count = block.symbol_count;
    u32 table_count = 2 + (count >= 200) + (count >= 600) + (count >= 1200) + (count >= 2400);
    u32 group_count = block.group_count(), warp = uniform(warp_index());
    for (int table = 0; table < MOST_TABLES; ++table) {
        if (symbol < MOST_SYMBOLS) tables.lengths[table][symbol] = 0;
        if (symbol <= PADDING) tables.counts[table][symbol] = 0;
    }
    if (symbol < kinds)
        divide_symbols(batch.symbol_counts[blockIdx.x], kinds, count, table_count, tables);

#pragma unroll 1
    for (int round = 0; round < ROUNDS; ++round) {
        u64 price = 0;
        for (int table = 0; table < MOST_TABLES && symbol < kinds; ++table)
            price |= u64(tables.lengths[table][symbol]) << PRICE_BITS * table;
        if (symbol <= PADDING) tables.prices[symbol] = price;
        __syncthreads();
        for (u32 group = threadIdx.x; group < group_count; group += THREADS)
            select_table(Group(batch.groups()[group]), batch.selectors()[group], round == 0,
                         table_count, tables);
        __syncthreads();
        if (warp < table_count)
            tables.trees[warp].find_lengths(tables.counts[warp], kinds, tables.lengths[warp]);
        __syncthreads();
    }

    u32 own_bits = 0, code_bits = 0;
    for (int table = 0; table < MOST_TABLES && symbol < MOST_SYMBOLS; ++table) {
        block.lengths[table][symbol] = tables.lengths[table][symbol];
        own_bits += tables.lengths[table][symbol] * tables.counts[table][symbol];
    }
    block_prefix<Add<u32>>(own_bits, code_bits);
    if (threadIdx.x != 0) return;
    block.table_count = table_count;
    block.code_bits = code_bits;
    block.first_word = atomicAdd(batch.claimed_words, (code_bits + 31) / 32);
}
