// Fills rows with an item that the driver's memset cannot: a wide or a misaligned one.
//
// The host defines WORD_BYTES, which divides the item's size and address, and MOST_ITEM_BYTES.
#include "core.cuh"

using Word = If<WORD_BYTES == 16, uint4, Unsigned<WORD_BYTES>>;

// Lengths count words.
struct Arguments {
    u8 item[MOST_ITEM_BYTES];
    Word* first;
    u64 item_length;
    u64 width;
    u64 height;
    u64 pitch;
};

// The grid has a multiple of `item_length` threads, so each always stores the same word.
extern "C" __global__ void __launch_bounds__(THREADS)
    fill(const __grid_constant__ Arguments arguments) {
    u64 index = u64(blockIdx.x) * THREADS + threadIdx.x, stride = u64(gridDim.x) * THREADS;
    Word word;
    memcpy(&word, &arguments.item[u32(index) % u32(arguments.item_length) * sizeof word],
           sizeof word);

    u64 width = arguments.width, row_step = stride / width, column_step = stride % width;
    for (u64 row = index / width, column = index % width; row < arguments.height;) {
        arguments.first[row * arguments.pitch + column] = word;
        row += row_step;
        column += column_step;
        if (column >= width) column -= width, ++row;
    }
}
