// Counts the rows of each code, and finds the first, if the codes are few enough for that.
#include "arguments.cuh"
#include "hot_bins.cuh"

struct Stage {
    HotBins hot;
    u32 inverted_firsts[HotBins::SLOTS];
};

extern "C" __global__ void __launch_bounds__(THREADS)
    tally_codes(const __grid_constant__ TallyArguments arguments) {
    const Table& table = arguments.table;
    if (!table.findings->is_tallied) return;
    Stage& stage = dynamic_shared<Stage>();
    Tally tally = arguments.tally;
    for (u32 slot = threadIdx.x; slot < HotBins::SLOTS; slot += THREADS)
        stage.inverted_firsts[slot] = 0;
    u64 length = table.length.get();
    stage.hot.choose(length, table.findings->places, [&](u64 row) { return table.words[row]; });

    for_each_tile(length, [&](const u64(&rows)[ROWS], u32 count) {
        u32 codes[ROWS], known[ROWS];
#pragma unroll
        for (int i = 0; i < ROWS; ++i)
            codes[i] = table.words[rows[i]];
        u32 cold = 0;
#pragma unroll
        for (int i = 0; i < ROWS; ++i) {
            if (i >= count || stage.hot.count(codes[i])) continue;
            atomicAdd(&tally.counts[codes[i]], 1);
            cold |= 1 << i;
        }
        if (!tally.inverted_firsts) return;
        // Few rows come before the first that is known, and reading one is cheaper than changing
        // it. A stale one only costs a needless change.
#pragma unroll
        for (int i = 0; i < ROWS; ++i)
            known[i] = cold >> i & 1 ? tally.inverted_firsts[codes[i]] : ~0u;
#pragma unroll
        for (int i = 0; i < ROWS; ++i) {
            u32 inverted = ~u32(rows[i]);
            if (known[i] < inverted) atomicMax(&tally.inverted_firsts[codes[i]], inverted);
            if (i < count && !(cold >> i & 1))
                atomicMax(&stage.inverted_firsts[HotBins::slot_of(codes[i])], inverted);
        }
    });
    __syncthreads();
    stage.hot.for_each([&](u32 slot, u32 code, u32 count) {
        atomicAdd(&tally.counts[code], count);
        if (tally.inverted_firsts)
            atomicMax(&tally.inverted_firsts[code], stage.inverted_firsts[slot]);
    });
}
