// Chooses from a sample of a segment's keys how to cut it: evenly if that will do, since it is
// cheapest, and otherwise at the sample's quantiles. A sample decides only how long a sort takes.
// The whole block calls each function.
#pragma once
#include "block.cuh"
#include "hash.cuh"
#include "level.cuh"
#include "network.cuh"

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

// Where the keys of a sample with this extent most likely all lie: a little beyond it, but not past
// the leading bits that its ends share.
__forceinline__ ImageRange likely_range(ImageRange sampled) {
    Word varying = sampled.least ^ sampled.greatest, margin = sampled.span() / 32 + 1;
    Word low_bits = varying == 0 ? 0 : ~Word(0) >> 8 * sizeof(Word) - bit_length(varying);
    return {sampled.least - min(margin, sampled.least & low_bits),
            sampled.greatest + min(margin, ~sampled.greatest & low_bits)};
}

// The aligned range of 2^bits images around one.
__forceinline__ ImageRange aligned_range(Word image, u32 bits) {
    Word low_bits = (Word(1) << bits) - 1;
    return {image & ~low_bits, image | low_bits};
}

// How a sample of one key a thread falls into even cuts.
struct Crowding {
    // The ordered pairs of keys that share a digit, and the most keys in one.
    u32 pairs, fullest;

    static constexpr float EVEN_PAIRS = float(THREADS) * (THREADS - 1) / DIGITS;
    // More than chance puts in a digit once in a few thousand samples.
    static constexpr u32 TOO_FULL = 6 + 3 * THREADS / DIGITS;

    static __forceinline__ Crowding of(Word image, EvenCuts cuts) {
        __shared__ u32 counts[DIGITS];
        __shared__ Crowding total;
        if (threadIdx.x < DIGITS) counts[threadIdx.x] = 0;
        if (threadIdx.x == 0) total = {};
        __syncthreads();
        u32 earlier = atomicAdd(&counts[cuts.digit(image)], 1);
        u32 pairs = warp_sum(2 * earlier), fullest = warp_max(earlier + 1);
        if (lane_index() == 0) {
            atomicAdd(&total.pairs, pairs);
            atomicMax(&total.fullest, fullest);
        }
        __syncthreads();
        return total;
    }

    // Chance moves `pairs` by a twentieth.
    __forceinline__ bool is_even() const {
        return pairs <= 1.3f * EVEN_PAIRS && fullest < TOO_FULL;
    }

    // Whether, of so many items, the fullest digit will probably fit `room`, and a typical item's
    // will do so easily.
    __forceinline__ bool fits(float items, float room) const {
        return max(fullest, TOO_FULL) * (items / THREADS) <= 0.7f * room &&
               pairs / EVEN_PAIRS * (items / DIGITS) <= 0.25f * room;
    }
};

// A bitonic sort of the items of the first `threads`, a power of two of whole warps. `exchanged` has
// a place for each.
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

// Writes the 2^bits least images of a segment's digits.
__forceinline__ void draw_bounds(const Arrays& arrays, const Segment& segment, u32 bits,
                                 Word* bounds) {
    // Two threads sort the keys of each digit, whose size then varies by a quarter.
    constexpr int PER_THREAD = 8, PER_DIGIT = 2 * PER_THREAD;
    auto& sample = dynamic_shared<Word[DIGITS * PER_DIGIT]>();
    u32 threads = 2 << bits, digit = threadIdx.x;
    Sampler sampler(arrays, segment, Sampler::part_of<PER_THREAD>(segment, bits + 1));
    Word own[PER_THREAD] = {};
    if (threadIdx.x < threads) {
#pragma unroll
        for (int i = 0; i < PER_THREAD; ++i)
            own[i] = sampler.key(i * threads + threadIdx.x);
    }
    // Keeps the loads together, so that all are under way at once.
    __syncthreads();
#pragma unroll
    for (Word& word : own)
        word = arrays.image(word);
    sort_sample(own, threads, sample);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < PER_THREAD; ++i) {
        if (threadIdx.x < threads) sample[threadIdx.x * PER_THREAD + i] = own[i];
    }
    __syncthreads();
    if (digit >= 1 << bits) return;

    Word bound = segment.least;
    if (digit > 0) {
        const Word* quantile = sample + digit * PER_DIGIT;
        bound = *quantile;
        // A cut goes before or after a run of equal keys. The run that holds two quantiles gets
        // both, and so a digit to itself. Any other gets the nearer.
        bool follows = digit > 1 && quantile[-PER_DIGIT] == bound;
        bool is_followed = digit + 1 < 1 << bits && quantile[PER_DIGIT] == bound;
        int step = 1;
        while (step < PER_DIGIT - 1 && quantile[-step] == bound && quantile[step] == bound)
            ++step;
        bool cuts_after = follows || (!is_followed && quantile[-step] == bound);
        bound += cuts_after && bound < Word(segment.greatest);
    }
    bounds[digit] = bound;
}

// Whether one split can cut so many leaves' worth of items into leaves, with a margin for chance.
__forceinline__ bool takes_one_split(float leaves) {
    return leaves <= DIGITS * 3 / 4;
}

// Fewer digits are quicker to find and leave in longer runs. But leaves are filled best by digits
// that are a fraction of one, and a next split must have digits enough to make those.
__forceinline__ u32 bound_bits_for(float leaves) {
    constexpr u32 LEAST_DIGITS_A_LEAF = 3, MOST_LEAVES_A_DIGIT = 32;
    int bits = takes_one_split(leaves) ? bit_length(u32(leaves * LEAST_DIGITS_A_LEAF))
                                       : bit_length(u32(leaves / MOST_LEAVES_A_DIGIT));
    return min(max(bits, Bounds::LEAST_BITS), DIGIT_BITS);
}

// Settles a segment's spread, its range and its bounds.
__forceinline__ void survey(const Arguments& arguments, Segment& segment, Word* bounds) {
    const Arrays& arrays = arguments.arrays;
    u64 part = Sampler::part_of<1>(segment, bits_of(THREADS));
    Word image = arrays.image(Sampler(arrays, segment, part).key(threadIdx.x));
    ImageRange range = segment.range();
    bool guesses = segment.spread == Spread::UNSEEN;
    Extent<Word> sampled = Extent<Word>{image, image}.over_block();
    if (guesses) range = likely_range({sampled.least, sampled.greatest}).within(range);
    Crowding crowding = Crowding::of(image, EvenCuts::over(range));

    float leaves = float(segment.count) / arguments.leaf_items;
    bool needs_two_splits = !takes_one_split(leaves);
    // So few bits take no more levels than the keys need anyway, and then no leaves.
    u32 few_bits = needs_two_splits ? 2 * DIGIT_BITS : DIGIT_BITS;
    Word varying = guesses ? sampled.least ^ sampled.greatest : range.span();
    segment.spread = Spread::UNEVEN;
    if (crowding.is_even()) {
        bool previews = PREVIEWS && arguments.preview && guesses && range.span() == ~Word(0);
        segment.spread = previews ? Spread::PREVIEWING : Spread::EVEN;
        segment.cut_evenly(range);
    } else if (bit_length(varying) <= few_bits) {
        u32 bits = varying < DIGITS ? DIGIT_BITS : few_bits;
        if (guesses) segment.cut_evenly(aligned_range(sampled.least, bits).within(segment.range()));
    } else if (guesses || !crowding.fits(leaves, needs_two_splits ? DIGITS / 2 : 1)) {
        segment.bound_bits = bound_bits_for(leaves);
        --segment.samples_left;
        draw_bounds(arrays, segment, segment.bound_bits, bounds);
    }
}
