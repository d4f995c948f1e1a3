// Bounds at the quantiles of a sample of a segment's keys. One block finds them by sorting the
// sample. For the whole array no block has other work, so all share that.
#pragma once
#include "hash.cuh"
#include "level.cuh"
#include "network.cuh"
#include "warp.cuh"

// One key from each of some equal parts of a segment, at a place that no period in it can follow.
class Sampler {
    static constexpr int FRACTION_BITS = 16;

    const Key* keys;
    u64 part;
    u32 seed;

  public:
    __forceinline__ Sampler(const Arrays& arrays, const Segment& segment, u64 items_in_part)
        : keys(arrays.keys[segment.place] + segment.start), part(items_in_part),
          seed(hash_of(u32(segment.start + segment.count), 0)) {}

    // The `items_in_part` for `per_thread` keys on each of 2^thread_bits threads.
    template <int PER_THREAD>
    static __forceinline__ u64 part_of(const Segment& segment, u32 thread_bits) {
        return (segment.count << FRACTION_BITS >> thread_bits) / PER_THREAD;
    }

    __forceinline__ Key key(u32 number) const {
        u64 within = __umul64hi(u64(hash_of(number, seed)) << 32, part);
        return keys[number * part + within >> FRACTION_BITS];
    }
};

// A bitonic sort of the items of the first `threads`, a power of two of whole warps. `exchanged`
// has a place for each.
template <int COUNT>
__forceinline__ void sort_sample(Word (&own)[COUNT], u32 threads, Word* exchanged) {
    bool takes_part = uniform(threadIdx.x < threads);
    thread_sort(own);
#pragma unroll 1
    for (u32 run = 1; run < threads; run *= 2) {
#pragma unroll 1
        for (u32 distance = run; distance > 0; distance /= 2) {
            // A merge's first step meets the other run from its far end.
            bool mirrors = distance == run, keeps_less = !(threadIdx.x & distance);
            u32 partner = threadIdx.x ^ (mirrors ? 2 * run - 1 : distance);
            Word others[COUNT] = {};
            if (distance >= LANES) {
                __syncthreads();
#pragma unroll
                for (int i = 0; i < COUNT; ++i) {
                    if (takes_part) exchanged[i * threads + threadIdx.x] = own[i];
                }
                __syncthreads();
#pragma unroll
                for (int i = 0; i < COUNT; ++i) {
                    if (takes_part) others[i] = exchanged[i * threads + partner];
                }
            } else if (takes_part) {
#pragma unroll
                for (int i = 0; i < COUNT; ++i)
                    others[i] = shuffle(own[i], partner % LANES);
            }
            if (!takes_part) continue;
#pragma unroll
            for (int i = 0; i < COUNT; ++i) {
                Word other = mirrors ? others[COUNT - 1 - i] : others[i];
                if (other < own[i] == keeps_less) own[i] = other;
            }
        }
        if (takes_part) thread_sort_bitonic(own);
    }
}

// Two threads draw the keys of each digit, whose size then varies by a quarter.
constexpr int SAMPLED_A_THREAD = 8, SAMPLED_A_DIGIT = 2 * SAMPLED_A_THREAD;

// A thread's keys of the sample for 2^bits digits.
__forceinline__ void load_sample(const Arrays& arrays, const Segment& segment, u32 bits, u32 thread,
                                 Word (&own)[SAMPLED_A_THREAD]) {
    Sampler sampler(arrays, segment, Sampler::part_of<SAMPLED_A_THREAD>(segment, bits + 1));
#pragma unroll
    for (int i = 0; i < SAMPLED_A_THREAD; ++i)
        own[i] = sampler.key((i << bits + 1) + thread);
}

// The least image of a digit whose quantile lies in a run of `image`, from `first` to before `end`
// in the sorted sample. A cut goes before or after a run. One that holds two quantiles gets both,
// and so a digit to itself. Any other gets the nearer.
__forceinline__ Word bound_at(const Segment& segment, u32 digit, Word image, u32 first, u32 end) {
    if (digit == 0) return segment.least;
    u32 before = digit * SAMPLED_A_DIGIT - first, after = end - 1 - digit * SAMPLED_A_DIGIT;
    bool follows = digit > 1 && before >= SAMPLED_A_DIGIT, is_followed = after >= SAMPLED_A_DIGIT;
    bool cuts_after = follows || (!is_followed && before > after);
    return image + (cuts_after && image < Word(segment.greatest));
}

// Writes a segment's bounds. The whole block calls this.
__forceinline__ void draw_bounds(const Arrays& arrays, const Segment& segment, Word* bounds) {
    auto& sample = dynamic_shared<Word[DIGITS * SAMPLED_A_DIGIT]>();
    u32 bits = uniform(segment.bound_bits), threads = 2 << bits, digit = threadIdx.x;
    Word own[SAMPLED_A_THREAD] = {};
    if (threadIdx.x < threads) load_sample(arrays, segment, bits, threadIdx.x, own);
    // Keeps the loads together, so that all are under way at once.
    __syncthreads();
#pragma unroll
    for (Word& word : own)
        word = arrays.image(word);
    sort_sample(own, threads, sample);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < SAMPLED_A_THREAD; ++i) {
        if (threadIdx.x < threads) sample[threadIdx.x * SAMPLED_A_THREAD + i] = own[i];
    }
    __syncthreads();
    if (digit >= 1 << bits) return;

    // The run matters only as far as the neighbouring quantiles.
    u32 quantile = digit * SAMPLED_A_DIGIT, first = quantile, end = quantile + 1;
    u32 last = min(quantile + SAMPLED_A_DIGIT, (SAMPLED_A_DIGIT << bits) - 1);
    Word image = sample[quantile];
#pragma unroll 1
    while (first > 0 && quantile - first < SAMPLED_A_DIGIT && sample[first - 1] == image)
        --first;
#pragma unroll 1
    while (end <= last && sample[end] == image)
        ++end;
    bounds[digit] = bound_at(segment, digit, image, first, end);
}

// The part of the whole array's sample that one warp sorts.
constexpr int CHUNK = LANES * SAMPLED_A_THREAD, MOST_CHUNKS = DIGITS * SAMPLED_A_DIGIT / CHUNK;

// Writes the sample for 2^bits digits, in sorted chunks. The whole grid calls this, and the last
// blocks do it, since the first is surveying.
__forceinline__ void draw_chunks(const Arguments& arguments, const Segment& root, u32 bits) {
    if (uniform(warp_index()) != 0) return;
    u32 chunks = (SAMPLED_A_DIGIT << uniform(bits)) / CHUNK;
#pragma unroll 1
    for (u32 chunk = gridDim.x - 1 - blockIdx.x; chunk < chunks; chunk += gridDim.x) {
        u32 thread = chunk * LANES + lane_index();
        Word own[SAMPLED_A_THREAD];
        load_sample(arguments.arrays, root, bits, thread, own);
#pragma unroll
        for (Word& word : own)
            word = arguments.arrays.image(word);
        sort_sample(own, LANES, nullptr);
#pragma unroll
        for (int i = 0; i < SAMPLED_A_THREAD; ++i)
            arguments.sample[thread * SAMPLED_A_THREAD + i] = own[i];
    }
}

// Writes the whole array's bounds, from those chunks. The whole grid calls this. A warp takes a key
// of the sample, and each lane seeks one end of its run in one chunk.
__forceinline__ void rank_chunks(const Arguments& arguments, const Segment& root) {
    static_assert(2 * MOST_CHUNKS == LANES);
    // A gap after each chunk starts them in different banks.
    auto& sample = dynamic_shared<Word[MOST_CHUNKS][CHUNK + 1]>();
    u32 count = SAMPLED_A_DIGIT << uniform(root.bound_bits);
#pragma unroll
    for (int row = 0; row < MOST_CHUNKS * CHUNK / THREADS; ++row) {
        u32 i = row * THREADS + threadIdx.x;
        if (i < count) sample[i / CHUNK][i % CHUNK] = arguments.sample[i];
    }
    __syncthreads();

    u32 chunk = lane_index() % MOST_CHUNKS;
    bool seeks_end = lane_index() >= MOST_CHUNKS;
#pragma unroll 1
    for (u32 i = uniform(warp_index()) * gridDim.x + blockIdx.x; i < count;
         i += WARPS * gridDim.x) {
        Word image = sample[i / CHUNK][i % CHUNK];
        auto is_before = [&](u32 place) {
            return sample[chunk][place] < image || (seeks_end && sample[chunk][place] == image);
        };
        u32 rank = 0;
        if (chunk * CHUNK < count) {
#pragma unroll
            for (int step = CHUNK / 2; step > 0; step /= 2)
                rank += is_before(rank + step - 1) ? step : 0;
            rank += is_before(rank);
        }
        u32 ends = warp_sum(seeks_end ? rank << 16 : rank), first = ends & 0xffff, end = ends >> 16;
#pragma unroll 1
        for (u32 digit = (first + SAMPLED_A_DIGIT - 1) / SAMPLED_A_DIGIT + lane_index();
             digit * SAMPLED_A_DIGIT < end; digit += LANES)
            arguments.bounds[0][digit] = bound_at(root, digit, image, first, end);
    }
}
