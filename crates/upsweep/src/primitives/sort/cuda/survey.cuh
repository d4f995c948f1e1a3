// Chooses from a sample of a segment's keys how to cut it: evenly if that will do, since it is
// cheapest, and otherwise at the sample's quantiles. A sample decides only how long a sort takes.
// The whole block calls each function.
#pragma once
#include "block.cuh"
#include "quantiles.cuh"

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

    // Whether, of so many items, the fullest digit will probably fit `capacity`, and a typical
    // item's will do so easily.
    __forceinline__ bool fits(float items, float capacity) const {
        return max(fullest, TOO_FULL) * (items / THREADS) <= 0.7f * capacity &&
               pairs / EVEN_PAIRS * (items / DIGITS) <= 0.25f * capacity;
    }
};

// Whether one split can cut so many leaves' worth of items into leaves, with a margin for chance.
__forceinline__ bool takes_one_split(float leaves) {
    return leaves <= DIGITS * 3 / 4;
}

// Fewer digits are quicker to find and leave in longer runs. But leaves are filled best by digits
// that are a fraction of one, and a next split must have digits enough to make those.
__forceinline__ u32 bound_bits_for(float leaves) {
    constexpr u32 LEAST_DIGITS_A_LEAF = 3, MOST_LEAVES_A_DIGIT = 16;
    int bits = takes_one_split(leaves) ? bit_length(u32(leaves * LEAST_DIGITS_A_LEAF))
                                       : bit_length(u32(leaves / MOST_LEAVES_A_DIGIT));
    return min(max(bits, Bounds::LEAST_BITS), DIGIT_BITS);
}

__forceinline__ float leaves_in(const Arguments& arguments, const Segment& segment) {
    return float(segment.count) / arguments.leaf_items;
}

// Settles a segment's spread, its range and the number of its bounds.
__forceinline__ void survey(const Arguments& arguments, Segment& segment) {
    const Arrays& arrays = arguments.arrays;
    u64 part = Sampler::part_of<1>(segment, bits_of(THREADS));
    Word image = arrays.image(Sampler(arrays, segment, part).key(threadIdx.x));
    ImageRange range = segment.range();
    bool guesses = segment.spread == Spread::UNSEEN;
    Extent<Word> sampled = Extent<Word>{image, image}.over_block();
    if (guesses) range = likely_range({sampled.least, sampled.greatest}).within(range);
    Crowding crowding = Crowding::of(image, EvenCuts::over(range));

    float leaves = leaves_in(arguments, segment);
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
    }
}
