// The two ways to cut a segment's images into digits: in equal ranges, or at sampled bounds.
//
// The host defines SAMPLES.
#pragma once
#include "arrays.cuh"

constexpr int DIGIT_BITS = 8;
constexpr int DIGITS = 1 << DIGIT_BITS;

// The images from `least` to `greatest`.
struct ImageRange {
    Word least, greatest;

    __forceinline__ Word span() const { return greatest - least; }
    __forceinline__ ImageRange within(ImageRange other) const {
        return {max(least, other.least), min(greatest, other.greatest)};
    }
};

// Cuts a range into DIGITS equal parts, or into single images if it has no more.
struct EvenCuts {
    Word least;
    // A distance from `least` is shifted down to 32 bits, and then multiplied by scale / 2^32.
    u32 shift, scale;

    static __forceinline__ u32 shift_for(u32 span_bits) {
        return sizeof(Word) == 8 ? max(int(span_bits) - 32, 0) : 0;
    }

    static __forceinline__ EvenCuts over(ImageRange range) {
        u32 shift = shift_for(bit_length(range.span()));
        u64 scale = (u64(DIGITS) << 32) / (u64(range.span() >> shift) + 1);
        return {range.least, shift, u32(min(scale, 0xffffffffull))};
    }

    // Any digit for an image outside the range. Rounding up makes a scale of 2^32 - 1 act as one.
    __forceinline__ u32 digit(Word image) const {
        u32 distance = sizeof(Word) == 8 ? (image - least) >> shift : image - least;
        return u32(u64(distance) * scale + (scale - 1) >> 32) % DIGITS;
    }

    // Calls `take(row, digit)` for each of `image_at(row)`.
    template <int COUNT, class ImageAt, class Take>
    __forceinline__ void for_each_digit(ImageAt image_at, Take take) const {
#pragma unroll
        for (int row = 0; row < COUNT; ++row)
            take(row, digit(image_at(row)));
    }

    // The images of the digits from `first` to before `end`, of a range that ends at `greatest`.
    __forceinline__ ImageRange images(u32 first, u32 end, Word greatest) const {
        u64 from = (u64(first) << 32) / scale, to = (u64(end) << 32) / scale;
        bool is_last = to > (greatest - least) >> shift;
        return {Word(least + (from << shift)),
                is_last ? greatest : Word(least + (to << shift) - 1)};
    }
};

// Each digit's least image, in a block's shared memory. A key that is common has a digit to itself:
// the next bound is its successor.
class Bounds {
    // A gap after each row of banks spreads the probes of a search's step over the banks.
    static constexpr u32 ROW = 128 / sizeof(Word);
    static constexpr u32 place(u32 digit) { return digit + digit / ROW; }

    static __forceinline__ Word* words() {
        __shared__ Word held[DIGITS + DIGITS / ROW];
        return held;
    }

  public:
    static constexpr int LEAST_BITS = 5;

    // There are 2^bits digits.
    u32 bits;

    // The whole block calls this, and then a barrier.
    __forceinline__ void load(const Word* stored) const {
        if (threadIdx.x < 1 << bits) words()[place(threadIdx.x)] = stored[threadIdx.x];
    }

    __forceinline__ Word least(u32 digit) const { return words()[place(digit)]; }

    // Searches for several images at once, so that their waits overlap.
    template <int COUNT>
    __forceinline__ void find(const Word (&images)[COUNT], u32 (&digits)[COUNT]) const {
        const u8* bytes = reinterpret_cast<const u8*>(words());
        u32 offsets[COUNT] = {};
#pragma unroll
        for (int bit = DIGIT_BITS - 1; bit >= 0; --bit) {
            if (bit >= LEAST_BITS && bit >= bits) continue;
            const u32 step = place(1 << bit) * sizeof(Word);
#pragma unroll
            for (int i = 0; i < COUNT; ++i) {
                if (*reinterpret_cast<const Word*>(bytes + offsets[i] + step) <= images[i])
                    offsets[i] += step;
            }
        }
        // Undoes `place`, in sixteen bits of fraction.
        constexpr u32 FACTOR = (ROW << 16) / ((ROW + 1) * sizeof(Word));
#pragma unroll
        for (int i = 0; i < COUNT; ++i)
            digits[i] = offsets[i] * FACTOR + 0xffff >> 16;
    }

    // Calls `take(row, digit)` for each of `image_at(row)`.
    template <int COUNT, class ImageAt, class Take>
    __forceinline__ void for_each_digit(ImageAt image_at, Take take) const {
        constexpr int BATCH = 4;
#pragma unroll
        for (int first = 0; first < COUNT; first += BATCH) {
            Word images[BATCH];
            u32 digits[BATCH];
#pragma unroll
            for (int i = 0; i < BATCH; ++i)
                images[i] = image_at(min(first + i, COUNT - 1));
            find(images, digits);
#pragma unroll
            for (int i = 0; i < BATCH; ++i) {
                if (first + i < COUNT) take(first + i, digits[i]);
            }
        }
    }

    // The images of the digits from `first` to before `end`, of a range that ends at `greatest`.
    __forceinline__ ImageRange images(u32 first, u32 end, Word greatest) const {
        return {least(first), end < 1 << bits ? least(end) - 1 : greatest};
    }
};

// A segment's way to cut: at its bounds if it has any.
struct Cuts {
    EvenCuts even;
    Bounds bounds;

    __forceinline__ bool has_bounds() const { return SAMPLES && bounds.bits != 0; }

    __forceinline__ ImageRange images(u32 first, u32 end, Word greatest) const {
        return has_bounds() ? bounds.images(first, end, greatest)
                            : even.images(first, end, greatest);
    }
};
