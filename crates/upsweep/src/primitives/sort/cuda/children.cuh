// What a segment leaves to the next level and to `finish.cu`.
#pragma once
#include "bundles.cuh"
#include "level.cuh"
#include "preview.cuh"

// Where each digit's items begin in a split segment, and last the segment's count. A bundle's
// first digit stands for all its items.
struct DigitStarts {
    u64 starts[DIGITS + 1];
    u8 bundle_bits[DIGITS];

    // The last digit, or DIGITS, that starts at or before `index`.
    __forceinline__ u32 digit_at(u64 index) const {
        if (starts[DIGITS] <= index) return DIGITS;
        u32 digit = 0;
#pragma unroll
        for (int step = DIGITS / 2; step > 0; step /= 2) {
            if (starts[digit + step] <= index) digit += step;
        }
        return digit;
    }
};

// Where a split puts its items: never back in the input, and for good if it can.
__forceinline__ Place destination(const Tile& tile) {
    return tile.place == SCRATCH || (tile.place == INPUT && tile.is_final) ? OUTPUT : SCRATCH;
}

__forceinline__ void add_narrowed(const Level& level, const Tile& first_tile) {
    if (threadIdx.x != 0) return;
    Segment segment = level.segment(first_tile.segment);
    level.add_to_next(Segment::of(segment.start, segment.count, segment.extent(), first_tile.place,
                                  Spread::UNKNOWN, segment.samples_left));
}

// Makes a segment of the items of some digits, unless they are equal and in their place.
__forceinline__ void add_child(const Level& level, const Tile& first_tile, u32 digit, Bundle bundle,
                               u64 start, u64 count, bool is_previewed) {
    Segment parent = level.segment(first_tile.segment);
    Place place = destination(first_tile);
    ImageRange range = parent.cuts().images(digit, digit + (1 << bundle.bits), parent.greatest);
    // The preview's counts are for the whole range.
    if (!is_previewed) range = range.within(parent.extent());
    if (range.span() == 0 && place == OUTPUT) return;
    u32 leaf_items = level.arguments.leaf_items;
    // Equal keys need only a copy, which is not worth a further level.
    if (range.span() == 0 && parent.count <= DIGITS * leaf_items) {
        level.arguments.leaves->add_pieces(start, count, leaf_items, place);
        return;
    }

    bool is_as_expected =
        parent.spread >= Spread::EVEN && count <= (parent.count >> DIGIT_BITS - 1 << bundle.bits);
    Spread spread = range.span() == 0 ? Spread::SETTLED
                    : is_previewed    ? Spread::PREVIEWED
                    : is_as_expected  ? Spread::EVEN
                                      : Spread::UNKNOWN;
    // Keys that have misled one sample would mislead the next.
    bool has_misled = parent.bound_bits != 0 && count > parent.count / 4;
    level.add_to_next(
        Segment::of(start, count, range, place, spread, has_misled ? 0 : parent.samples_left));
}

// Whether the path from digit 0 to each digit's `next` reaches this thread's. Each round doubles
// the steps that have been taken. The whole block calls this.
__forceinline__ bool is_on_path(u32 next) {
    __shared__ u16 nexts[DIGITS + 1];
    __shared__ bool reached[DIGITS];
    u32 digit = threadIdx.x;
    bool is_reached = digit == 0;
    if (digit < DIGITS) reached[digit] = is_reached;
#pragma unroll 1
    for (int round = 0; round < DIGIT_BITS; ++round) {
        if (digit <= DIGITS) nexts[digit] = next;
        __syncthreads();
        if (is_reached && next < DIGITS) reached[next] = true;
        next = nexts[next];
        __syncthreads();
        is_reached = digit < DIGITS && reached[digit];
    }
    return is_reached;
}

// Makes a segment of each digit with too many items, and leaves of the others. Neighbours share a
// leaf as far as they fit, because a leaf takes about the same time however full it is.
__forceinline__ void add_children(const Level& level, const Tile& first_tile,
                                  const DigitStarts& digits) {
    Place place = destination(first_tile);
    if (first_tile.is_final) {
        if (threadIdx.x == 0 && place != OUTPUT) {
            level.add_to_next(Segment::of(first_tile.start, digits.starts[DIGITS], {}, place,
                                          Spread::SETTLED, 0));
        }
        return;
    }

    u32 digit = threadIdx.x, leaf_items = level.arguments.leaf_items, group_end = DIGITS;
    if (digit < DIGITS)
        group_end =
            max(digits.digit_at(digits.starts[digit] + level.group_items(first_tile)), digit + 1);
    bool leads_group = is_on_path(group_end);
    if (uniform(digit) >= DIGITS) return;
    Bundle bundle = {digits.bundle_bits[digit]};
    u32 previewed = 0;
    if (PREVIEWS && uniform(level.segment(first_tile.segment).spread == Spread::PREVIEWING))
        previewed = bundle.sum(level.arguments.preview->row_sum(digit));
    if (!leads_group) return;

    u64 start = first_tile.start + digits.starts[digit];
    u64 count = digits.starts[group_end] - digits.starts[digit];
    if (count > leaf_items) {
        add_child(level, first_tile, digit, bundle, start, count, previewed == count);
    } else if (count > 0) {
        level.arguments.leaves->add({start, u32(count), place});
    }
}
