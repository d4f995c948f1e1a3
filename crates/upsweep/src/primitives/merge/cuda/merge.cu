// A block merges one tile, and each thread a window of it.
//
// The host defines HAS_VALUES.
#include "tile.cuh"

// Where in the tile's values, the left ones first, each of the output's comes from.
__shared__ u16 origins[HAS_VALUES ? TILE_PLACES : 1];

__forceinline__ void write_keys(Key* output, u32 count) {
    u32 quads = (u64)output % 16 == 0 ? count / QUAD_KEYS : 0;
#pragma unroll 4
    for (u32 quad = threadIdx.x; quad < quads; quad += THREADS)
        reinterpret_cast<uint4*>(output)[quad] = reinterpret_cast<const uint4*>(tile_keys)[quad];
    for (u32 key = quads * QUAD_KEYS + threadIdx.x; key < count; key += THREADS)
        output[key] = tile_keys[key];
}

template <class Part>
__forceinline__ void move_values(const Arguments& arguments, const Tile& tile, u64 first) {
    constexpr int BATCH = 8;
    u32 words = arguments.words, count = tile.count();
    auto lefts = reinterpret_cast<const Part*>(arguments.left_values) + tile.start.left * words;
    auto rights = reinterpret_cast<const Part*>(arguments.right_values) + tile.start.right * words;
    Part* output = static_cast<Part*>(arguments.second_output) + first * words;
    for (u32 start = threadIdx.x; start < count; start += BATCH * THREADS) {
#pragma unroll 1
        for (u32 word = 0; word < words; ++word) {
            Part parts[BATCH];
#pragma unroll
            for (int i = 0; i < BATCH; ++i) {
                u32 origin = origins[min(start + i * THREADS, count - 1)];
                bool is_left = origin < tile.left.count;
                parts[i] =
                    (is_left ? lefts
                             : rights)[(origin - (is_left ? 0 : tile.left.count)) * words + word];
            }
#pragma unroll
            for (int i = 0; i < BATCH; ++i) {
                if (start + i * THREADS < count)
                    output[(start + i * THREADS) * words + word] = parts[i];
            }
        }
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    merge_sorted(const __grid_constant__ Arguments arguments) {
    __shared__ u32 window_starts[THREADS];
    Inputs<u64> whole = whole_inputs(arguments);
    u64 first = u64(blockIdx.x) * TILE_PLACES;
    if (first >= whole.left_count + whole.right_count) return;
    Tile tile = load_tile(arguments, whole, blockIdx.x);
    if (HAS_VALUES) {
        u32 bytes = arguments.words * arguments.word_bytes;
        prefetch(arguments.left_values + tile.start.left * bytes, tile.left.count * bytes);
        prefetch(arguments.right_values + tile.start.right * bytes, tile.right.count * bytes);
    }

    u32 own = threadIdx.x * WINDOW, count = tile.count();
    Cut<u32> start = tile.inputs().cut(arguments.map, min(own, count));
    window_starts[threadIdx.x] = start.left;
    u32 left = tile.left.place + start.left, right = tile.right.place + start.right;
    Word keys[WINDOW], left_key = tile_keys[left], right_key = tile_keys[right];
    u32 from_right = 0;
#pragma unroll
    for (int i = 0; i < WINDOW; ++i) {
        bool is_less = image_of(arguments.map, right_key) < image_of(arguments.map, left_key);
        bool takes_right = (left >= tile.left.end()) | (right < tile.right.end()) & is_less;
        keys[i] = takes_right ? right_key : left_key;
        if (HAS_VALUES) from_right |= u32(takes_right) << i;
        u32 next = (takes_right ? right : left) + 1;
        Word following = tile_keys[next];
        if (takes_right) {
            right = next;
            right_key = following;
        } else {
            left = next;
            left_key = following;
        }
    }
    __syncthreads();

    // Unsorted keys could lose some items and repeat others: then the runs are joined as they are.
    u32 stop = own + WINDOW < count ? window_starts[threadIdx.x + 1] : tile.left.count;
    if (__syncthreads_or(left - tile.left.place != stop)) {
        start = {min(own, tile.left.count), own - min(own, tile.left.count)};
        from_right = ~0u << min(tile.left.count - start.left, u32(WINDOW));
#pragma unroll
        for (int i = 0; i < WINDOW; ++i) {
            u32 item = min(own + i, count), gap = tile.right.place - tile.left.end();
            keys[i] = tile_keys[tile.left.place + item + (item < tile.left.count ? 0 : gap)];
        }
        __syncthreads();
    }
    Cut<u32> origin = {start.left, tile.left.count + start.right};
#pragma unroll
    for (int i = 0; i < WINDOW; ++i) {
        tile_keys[own + i] = keys[i];
        if (HAS_VALUES) origins[own + i] = from_right >> i & 1 ? origin.right++ : origin.left++;
    }
    __syncthreads();

    write_keys(arguments.output + first, count);
    if (!HAS_VALUES) return;
    if (arguments.word_bytes == 8) {
        move_values<u64>(arguments, tile, first);
    } else if (arguments.word_bytes == 4) {
        move_values<u32>(arguments, tile, first);
    } else {
        move_values<u8>(arguments, tile, first);
    }
}
