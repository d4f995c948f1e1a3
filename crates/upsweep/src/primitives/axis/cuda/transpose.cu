// A strided copy whose arrays run fastest along different axes. A block reads a tile over those two
// in the input's order, and writes it from shared memory in the output's.
//
// The host defines WORD_BYTES and ROWS.
#include "walk.cuh"

using Word = If<WORD_BYTES == 16, uint4, Unsigned<WORD_BYTES>>;
constexpr int TILE_BITS = bits_of(THREADS * ROWS);

struct Arguments {
    const Word* input;
    Word* output;
    // The tiles: along `read`, along `written`, and then the other axes.
    Walk tiles;
    // The input's fastest axis, and the output's.
    Axis read, written;
    // A tile has 2^read_bits words along `read`.
    u64 read_bits;
};

// Calls `step(turn, fast, slow)` for this thread's words of a tile that has 2^fast_bits along its
// fast axis, unless they lie beyond these lengths.
template <class Step>
__forceinline__ void for_each_word(u32 fast_bits, u32 fast_length, u32 slow_length, Step step) {
    u32 mask = (1 << fast_bits) - 1;
#pragma unroll
    for (int turn = 0; turn < ROWS; ++turn) {
        u32 number = turn * THREADS + threadIdx.x, fast = number & mask, slow = number >> fast_bits;
        if (fast < fast_length && slow < slow_length) step(turn, fast, slow);
    }
}

extern "C" __global__ void __launch_bounds__(THREADS)
    transpose(const __grid_constant__ Arguments arguments) {
    // Each line along the tile's longer side is padded, so that a warp meets every bank either way.
    __shared__ Word stage[THREADS * ROWS + 2 * THREADS];
    Axis read = arguments.read, written = arguments.written;
    u32 read_bits = arguments.read_bits, written_bits = TILE_BITS - read_bits;
    u32 padding = max(LANES >> min(read_bits, written_bits), WORD_BYTES < 4 ? 4 / WORD_BYTES : 1);
    u32 read_pitch = read_bits < written_bits ? (1 << written_bits) + padding : 1;
    u32 written_pitch = read_bits < written_bits ? 1 : (1 << read_bits) + padding;

    u32 across = arguments.tiles.axes[0].length, down = arguments.tiles.axes[1].length;
    u64 first_read = u64(blockIdx.x % across) << read_bits;
    u64 first_written = u64(blockIdx.x / across % down) << written_bits;
    u32 reads = min(read.length - first_read, 1ull << read_bits);
    u32 writes = min(written.length - first_written, 1ull << written_bits);
    Places corner = arguments.tiles.places(blockIdx.x);
    const Word* input = arguments.input + corner.input;
    Word* output = arguments.output + corner.output;

    Word words[ROWS] = {};
    for_each_word(read_bits, reads, writes, [&](int turn, u32 fast, u32 slow) {
        words[turn] = input[fast * read.strides.input + slow * written.strides.input];
    });
    for_each_word(read_bits, ~0u, ~0u, [&](int turn, u32 fast, u32 slow) {
        stage[fast * read_pitch + slow * written_pitch] = words[turn];
    });
    __syncthreads();
    for_each_word(written_bits, writes, reads, [&](int, u32 fast, u32 slow) {
        output[fast * written.strides.output + slow * read.strides.output] =
            stage[fast * written_pitch + slow * read_pitch];
    });
}
