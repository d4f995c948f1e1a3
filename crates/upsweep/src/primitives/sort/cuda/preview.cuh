// Counts of the first two digits together, taken while the first level reads a large array. They
// spare the second level its own counting. Its tiles then claim their output in any order, so this
// is only for bare keys.
//
// The host defines PREVIEWS.
#pragma once
#include "level.cuh"
#include "rows.cuh"

constexpr int FIRST_SHIFT = 8 * sizeof(Key) - DIGIT_BITS;
constexpr int SECOND_SHIFT = PREVIEWS ? FIRST_SHIFT - DIGIT_BITS : 0;

// The counters are narrow, and an overflow takes from its row's sum more than the carry gives. So a
// row is right exactly if it adds up to the count of its first digit.
struct Preview {
    alignas(16) u16 counts[DIGITS][DIGITS];
    // The keys that the second level's tiles have found places for.
    u32 claimed[DIGITS][DIGITS];

    // The whole grid calls this.
    __forceinline__ void clear() {
        for (u32 quad = blockIdx.x * THREADS + threadIdx.x; quad < sizeof(Preview) / sizeof(uint4);
             quad += gridDim.x * THREADS) {
            reinterpret_cast<uint4*>(this)[quad] = {};
        }
    }

    __forceinline__ u32 row_sum(u32 first_digit) const {
        const uint4* quads = reinterpret_cast<const uint4*>(counts[first_digit]);
        u32 sum = 0;
#pragma unroll 4
        for (u32 i = 0; i < sizeof counts[0] / sizeof(uint4); ++i) {
            uint4 quad = quads[i];
            auto both = [](u32 pair) { return (pair & 0xffff) + (pair >> 16); };
            sum += both(quad.x) + both(quad.y) + both(quad.z) + both(quad.w);
        }
        return sum;
    }

    // The keys with a digit of the second level, which is wider where the first was bundled.
    __forceinline__ u32 count(const Tile& tile, u32 digit) const {
        u32 width = 1 << tile.span_bits - FIRST_SHIFT, sum = 0;
        const u16* first = &counts[0][0] + (Word(tile.least) >> SECOND_SHIFT) + digit * width;
#pragma unroll 4
        for (u32 i = 0; i < width; ++i)
            sum += first[i];
        return sum;
    }
};

static_assert(sizeof(Preview) == 6 * DIGITS * DIGITS, "workspace.rs reserves this size");

// A block's share of the counts, a byte each. The whole block calls its functions.
class BlockPreview {
    static constexpr u32 ROW_WORDS = DIGITS / 4, WORDS = DIGITS * ROW_WORDS;

    u32 words[PREVIEWS ? WORDS : 1];

    // Mixing in the row keeps keys with one second digit out of one bank.
    static __forceinline__ u32 place(u32 word) { return word ^ word / ROW_WORDS % ROW_WORDS; }

  public:
    // More keys than this with one first digit would probably overflow a byte.
    static constexpr u32 MOST_IN_ROW = 192 * DIGITS;

    __forceinline__ void clear() {
        for (u32 word = threadIdx.x; word < WORDS; word += THREADS)
            words[word] = 0;
    }

    __forceinline__ void include(Word image) {
        u32 both = image >> SECOND_SHIFT;
        atomicAdd(&words[place(both / 4)], 1 << 8 * (both % 4));
    }

    __forceinline__ void add_to(Preview& preview) const {
        u64* totals = reinterpret_cast<u64*>(preview.counts);
#pragma unroll 4
        for (u32 i = threadIdx.x; i < WORDS; i += THREADS) {
            // Blocks start at different places, so as not to queue at one.
            u32 word = (i + blockIdx.x * ROW_WORDS) % WORDS, bytes = words[place(word)];
            atomicAdd(&totals[word],
                      u64(__byte_perm(bytes, 0, 0x4342)) << 32 | __byte_perm(bytes, 0, 0x4140));
        }
    }
};
