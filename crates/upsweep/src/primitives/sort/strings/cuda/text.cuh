// Reading strings, eight bytes at a time. No offset leads outside the bytes.
#pragma once
#include "core.cuh"

// Up to eight bytes of a string, the first one highest and padded with zeros.
struct Piece {
    u64 word;
    u32 count;

    __forceinline__ u32 shared_with(Piece other) const {
        return min(u32(__clzll(word ^ other.word)) / 8, min(count, other.count));
    }

    __forceinline__ bool operator<(Piece other) const {
        return word != other.word ? word < other.word : count < other.count;
    }
};

// The rest of a string. A terminator may end it sooner.
struct Tail {
    u64 start, end;

    __forceinline__ Tail after(u64 bytes) const { return {min(start + bytes, end), end}; }
};

// `Text` of `mod.rs`.
struct Text {
    const u8* bytes;
    u64 byte_count;
    const void* offsets;
    u32 offset_bytes;
    u16 is_terminated, terminator;

    __forceinline__ u64 offset(u64 index) const {
        return offset_bytes == 4 ? __ldg((const u32*)offsets + index)
                                 : __ldg((const u64*)offsets + index);
    }

    __forceinline__ bool is_valid(u32 string) const {
        u64 end = is_terminated ? byte_count : offset(string + 1ull);
        return offset(string) <= end && end <= byte_count;
    }

    __forceinline__ Tail tail(u32 string, u64 depth) const {
        u64 end = is_terminated ? byte_count : min(offset(string + 1ull), byte_count);
        return {min(offset(string) + depth, end), end};
    }

    // The bytes from `start` on, the first one lowest. Those past the array's end are zero.
    __forceinline__ u64 load(u64 start) const {
        u32 skew = u64(bytes + start) % 8;
        if (start >= skew && start - skew + 16 <= byte_count) {
            const u64* words = reinterpret_cast<const u64*>(bytes + start - skew);
            return __ldg(words) >> 8 * skew | __ldg(words + 1) << 1 << (63 - 8 * skew);
        }
        u64 word = 0;
#pragma unroll 1
        for (u32 i = 0; i < 8 && start + i < byte_count; ++i)
            word |= u64(bytes[start + i]) << 8 * i;
        return word;
    }

    // Takes the next piece from `tail`. One of fewer than eight bytes is the string's last.
    __forceinline__ Piece take(Tail& tail) const {
        constexpr u64 ONES = 0x0101010101010101;
        u64 word = load(tail.start);
        u32 count = min(tail.end - tail.start, 8ull);
        if (is_terminated) {
            // The lowest byte that this marks is the first that equals the terminator.
            u64 differences = word ^ ONES * terminator;
            u64 marks = (differences - ONES) & ~differences & ONES << 7;
            count = min(count, u32(__clzll(__brevll(marks))) / 8);
        }
        tail.start += count;
        word = u64(__byte_perm(word, 0, 0x0123)) << 32 | __byte_perm(word >> 32, 0, 0x0123);
        return {count == 8 ? word : word & ~(~0ull >> 8 * count), count};
    }
};
