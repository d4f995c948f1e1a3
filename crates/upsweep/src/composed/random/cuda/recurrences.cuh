// The twins of lanes/xorwow.rs and lanes/mrg32k3a.rs. The host defines RECURRENCE and LANE_COUNT.
#pragma once
#include "multiply.cuh"

constexpr int STATE_WORDS = 6;
constexpr u32 NO_SPARE = 0xffffffff;

struct Jump {
    u32 words[6];
};

struct Xorwow {
    // After so many steps each word is back in the register where it began.
    static constexpr int ORDER = 5;

    u32 words[STATE_WORDS];

    static __forceinline__ Xorwow seeded(u64 seed) {
        u32 a = (u32(seed) ^ 0xaad26b49) * 1099087573u;
        u32 b = (u32(seed >> 32) ^ 0xf7dcefdd) * 2591861531u;
        return {a + 123456789, a ^ 362436069, b + 521288629,
                b ^ 88675123,  a + 5783321,   a + b + 6615241};
    }

    __forceinline__ u32 step() {
        auto [v0, v1, v2, v3, v4, counter] = words;
        u32 t = v0 ^ v0 >> 2;
        *this = {v1, v2, v3, v4, v4 ^ v4 << 4 ^ t ^ t << 1, counter + 362437};
        return words[4] + words[5];
    }

    __forceinline__ void jump(const Jump& jump) {
        Xorwow sum = {0, 0, 0, 0, 0, words[5] + jump.words[5]};
#pragma unroll 1
        for (int part = 0; part < ORDER; ++part) {
            u32 terms = jump.words[part];
#pragma unroll
            for (int power = 0; power < 32; ++power) {
                if (terms & 1u << power) {
#pragma unroll
                    for (int i = 0; i < ORDER; ++i)
                        sum.words[i] ^= words[i];
                }
                step();
            }
        }
        *this = sum;
    }
};

struct Mrg32k3a {
    static constexpr int ORDER = 3;
    static constexpr u32 M1 = 4294967087, M2 = 4294944443;

    u32 words[STATE_WORDS];

    static __forceinline__ Mrg32k3a seeded(u64 seed) {
        if (seed == 0) return {12345, 12345, 12345, 12345, 12345, 12345};
        u64 a = u64(u32(seed) ^ 0x55555555) * 12345, b = (seed >> 32 ^ 0xaaaaaaaa) * 12345;
        return {u32(a % M1), u32(b % M1), u32(a % M1), u32(b % M2), u32(a % M2), u32(b % M2)};
    }

    // A smaller number with the same remainder.
    template <u32 M>
    static __forceinline__ u64 fold(u64 sum) {
        return multiply_wide(sum >> 32, -M) + u32(sum);
    }

    // The remainder of a sum whose fold is less than twice the modulus.
    template <u32 M>
    static __forceinline__ u32 reduce(u64 sum) {
        u32 low = sum, folded = u32(sum >> 32) * -M + low;
        return folded < low || folded >= M ? folded - M : folded;
    }

    __forceinline__ u32 step() {
        auto [s0, s1, s2, t0, t1, t2] = words;
        u32 p = reduce<M1>(multiply_wide(s1, 1403580) + multiply_wide(M1 - s0, 810728));
        u32 q = reduce<M2>(fold<M2>(multiply_wide(t2, 527612) + multiply_wide(M2 - t0, 1370589)));
        *this = {s1, s2, p, t1, t2, q};
        return p - q + (p <= q ? M1 : 0);
    }

    __forceinline__ void jump(const Jump& jump) {
        u64 sums[STATE_WORDS] = {};
#pragma unroll
        for (int power = 0; power < ORDER; ++power) {
#pragma unroll
            for (int i = 0; i < ORDER; ++i) {
                sums[i] += fold<M1>(u64(words[i]) * jump.words[power]);
                sums[ORDER + i] += fold<M2>(u64(words[ORDER + i]) * jump.words[ORDER + power]);
            }
            step();
        }
#pragma unroll
        for (int i = 0; i < ORDER; ++i) {
            words[i] = reduce<M1>(sums[i]);
            words[ORDER + i] = reduce<M2>(sums[ORDER + i]);
        }
    }
};

// A lane's state, and the normal that it may be keeping.
struct Lane {
    RECURRENCE state;
    u32 spare;

    static __forceinline__ Lane load(const u32* planes, u32 lane) {
        Lane loaded;
#pragma unroll
        for (int i = 0; i < STATE_WORDS; ++i)
            loaded.state.words[i] = planes[i * LANE_COUNT + lane];
        loaded.spare = planes[STATE_WORDS * LANE_COUNT + lane];
        return loaded;
    }

    __forceinline__ void store(u32* planes, u32 lane) const {
#pragma unroll
        for (int i = 0; i < STATE_WORDS; ++i)
            planes[i * LANE_COUNT + lane] = state.words[i];
        planes[STATE_WORDS * LANE_COUNT + lane] = spare;
    }
};
