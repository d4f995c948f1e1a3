// A search among bounds takes about as long as counting. So the count keeps the digits that it
// finds for the move, a byte each, as far as there is scratch memory for them.
//
// The host defines KEEPS_DIGITS.
#pragma once
#include "level.cuh"
#include "rows.cuh"

// The keys that a thread counts at once. On an H100 fewer are slower, and more only longer code.
constexpr int COUNTED_ROWS = ROWS < 16 ? ROWS : 16;

// The digits of a thread's keys, four to a register, because the keys fill half the registers.
template <int COUNT>
struct PackedDigits {
    static constexpr int QUADS = (COUNT + 3) / 4;
    u32 quads[QUADS] = {};

    __forceinline__ void set(int row, u32 digit) {
        u32 byte = row % 4, selector = 0x3210 ^ (byte ^ 4) << 4 * byte;
        quads[row / 4] = __byte_perm(quads[row / 4], digit, selector);
    }

    __forceinline__ u32 operator()(int row) const {
        return __byte_perm(quads[row / 4], 0, 0x4440 + row % 4);
    }
};

// Those of one tile, in the order of its rows: a word for each lane of four rows.
class KeptDigits {
    static constexpr int COUNTED_QUADS = PackedDigits<COUNTED_ROWS>::QUADS;
    static_assert(!KEEPS_DIGITS || ROWS == COUNTED_ROWS || ROWS % COUNTED_ROWS == 0);

    u32* words;
    u32 count;

  public:
    __forceinline__ KeptDigits(const Arguments& arguments, u32 tile, bool has_bounds)
        : count(KEEPS_DIGITS && has_bounds && tile < arguments.kept_tiles ? arguments.kept_words
                                                                          : 0) {
        words = arguments.kept_digits + u64(tile) * arguments.kept_words;
    }

    __forceinline__ bool exist() const { return KEEPS_DIGITS && count != 0; }

    __forceinline__ void prefetch() const {
        if (exist()) ::prefetch(words, count);
    }

    // Takes a thread's digits from a batch of the count, which starts at the tile's item `first`.
    __forceinline__ void store(u32 first, PackedDigits<COUNTED_ROWS> digits) const {
        u32* own = words + first / 4 + warp_index() * COUNTED_QUADS * LANES + lane_index();
#pragma unroll
        for (int quad = 0; quad < COUNTED_QUADS; ++quad)
            own[quad * LANES] = digits.quads[quad];
    }

    __forceinline__ PackedDigits<ROWS> load(Rows<ROWS> rows) const {
        PackedDigits<ROWS> digits;
        const u32* own = words + warp_index() * digits.QUADS * LANES + lane_index();
#pragma unroll
        for (int quad = 0; quad < digits.QUADS; ++quad) {
            if (rows.has(quad / COUNTED_QUADS * COUNTED_ROWS))
                digits.quads[quad] = own[quad * LANES];
        }
        return digits;
    }
};
