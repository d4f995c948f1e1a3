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

// A tile's words in the order of one array, in which 2^fast_bits lie along the fast axis. The bits
// of a thread's number and of its turn are apart, so each adds its own part to an index, and the
// turn's part is the same in all threads.
struct Turns {
    u32 fast_bits;

    __forceinline__ u32 fast(u32 number) const { return number & (1 << fast_bits) - 1; }
    __forceinline__ u32 slow(u32 number) const { return number >> fast_bits; }

    template <class Stride>
    __forceinline__ Stride place(int turn, Stride fast_stride, Stride slow_stride) const {
        auto part = [&](u32 number) {
            return fast(number) * fast_stride + slow(number) * slow_stride;
        };
        return part(threadIdx.x) + part(turn * THREADS);
    }

    // Calls `step(turn)` for this thread's words that lie within these lengths.
    template <class Step>
    __forceinline__ void for_each(u32 fast_length, u32 slow_length, Step step) const {
        int fast_left = fast_length - fast(threadIdx.x),
            slow_left = slow_length - slow(threadIdx.x);
#pragma unroll
        for (int turn = 0; turn < ROWS; ++turn) {
            if (int(fast(turn * THREADS)) < fast_left && int(slow(turn * THREADS)) < slow_left)
                step(turn);
        }
    }
};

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
    Turns in = {read_bits}, out = {written_bits};
    in.for_each(reads, writes, [&](int turn) {
        words[turn] = input[in.place(turn, read.strides.input, written.strides.input)];
    });
#pragma unroll
    for (int turn = 0; turn < ROWS; ++turn)
        stage[in.place(turn, read_pitch, written_pitch)] = words[turn];
    __syncthreads();
    out.for_each(writes, reads, [&](int turn) {
        output[out.place(turn, written.strides.output, read.strides.output)] =
            stage[out.place(turn, written_pitch, read_pitch)];
    });
}
