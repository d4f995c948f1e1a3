// The twin of the draws in sampler/poisson.rs. Tables are made on the host.
#pragma once
#include "floats.cuh"

constexpr bool HAS_FINE_UNIFORMS = FORMAT == Format::Modular || FORMAT == Format::Wide;

__forceinline__ f64 table_uniform(const u32* words) {
    return open_closed<f64, HAS_FINE_UNIFORMS ? FORMAT : Format::Single>(words);
}

__forceinline__ u32 by_alias(const u32* words, const f64* table, const Parameters& columns) {
    f64 u = table_uniform(words);
    u32 last = columns.span;
    u32 column = min(u32(u * (last + 1)), last);
    // See `packed_table`. A uniform of one word has zeros in the alias's bits. Any other needs the
    // whole cut-off if their leading bits tie.
    constexpr int ALIAS_BITS = 16;
    f64 packed = __ldg(table + column);
    bool stays = u <= packed;
    if (HAS_FINE_UNIFORMS && (bit_cast<u64>(u) ^ bit_cast<u64>(packed)) >> ALIAS_BITS == 0)
        stays = u < table[last + 1 + column];
    return u32(columns.least) + (stays ? column : u32(bit_cast<u64>(packed)) % (1 << ALIAS_BITS));
}

__forceinline__ u32 by_inversion(const u32* words, const f64* table, const Parameters& columns) {
    f64 u = table_uniform(words);
    u32 first = 0;
    for (u32 count = columns.span + 1; count > 1; count -= count / 2) {
        if (__ldg(table + first + count / 2 - 1) < u) first += count / 2;
    }
    return u32(columns.least) + first;
}

__forceinline__ u32 round_normal(f32 z, const Parameters& poisson) {
    if constexpr (FORMAT == Format::Centred) {
        f32 lambda = poisson.mean;
        return u32(lambda + sqrt(lambda) * z + 0.5f);
    }
    return u32(poisson.mean + poisson.stddev * f64(z) + 0.5);
}

__forceinline__ f64 log_probability(f64 k, f64 lambda) {
    if (k < 16) {
        f64 factorial = 1;
        for (f64 factor = 2; factor <= k; ++factor)
            factorial *= factor;
        return k * logarithm(lambda) - lambda - logarithm(factorial);
    }
    f64 excess = k - lambda, ratio = excess / (k + lambda), deviance;
    if (fabs(ratio) < 0.1) {
        constexpr f64 SERIES[] = {1. / 17, 1. / 15, 1. / 13, 1. / 11,
                                  1. / 9,  1. / 7,  1. / 5,  1. / 3};
        f64 square = ratio * ratio;
        deviance = ratio * (excess + 2 * k * square * polynomial(SERIES, square));
    } else {
        deviance = k * logarithm(k / lambda) - excess;
    }
    constexpr f64 STIRLING[] = {1. / 1188, -1. / 1680, 1. / 1260, -1. / 360, 1. / 12};
    return -deviance - 0.5 * logarithm(2 * PI * k) - polynomial(STIRLING, 1 / (k * k)) / k;
}

__forceinline__ void side_uniforms(SideStream side, u32 attempt, f64& u, f64& v) {
    PhiloxBlock block = side.block(attempt);
    u = fine_centre(fine_bits<Format::Wide>(block.words));
    v = fine_centre(fine_bits<Format::Wide>(block.words + 2));
}

__noinline__ u64 exact_poisson(u32 digit, f64 lambda, f64 stddev, SideStream side) {
    f64 u, v;
    side_uniforms(side, 0, u, v);
    u = (digit + u) / RADIX;
    if (lambda < 10) {
        u32 k = 0;
        for (f64 term = exponential(-lambda), sum = term; sum < u && sum + term > sum;) {
            term = term * lambda / ++k;
            sum += term;
        }
        return k;
    }
    f64 b = 0.931 + 2.53 * stddev;
    f64 a = 0.02483 * b - 0.059;
    f64 squeeze = 0.9277 - 3.6224 / (b - 2);
    f64 whole = floor(lambda);
    for (u32 attempt = 1;; ++attempt) {
        f64 centred = u - 0.5;
        f64 edge = 0.5 - fabs(centred);
        f64 k = floor((2 * a / edge + b) * centred + (lambda - whole + 0.43)) + whole;
        if (edge >= 0.07 && v <= squeeze) return k;
        if (k >= 0 && (edge >= 0.013 || v <= edge)) {
            f64 hat = (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
            if (logarithm(v * hat) <= log_probability(k, lambda)) return k;
        }
        side_uniforms(side, attempt, u, v);
    }
}
