// What printed programs call. Each operation is defined for all operands, as `Operation` says.
//
// It is included in each program's own namespace, so it has no guard, and it needs no other header.

using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned int;
using i64 = long long;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;

// Halves are only converted, chosen between and moved.
struct f16 {
    u16 bits;
};
struct bf16 {
    u16 bits;
};

template <class T, int N>
struct Lanes {
    T lanes[N];
};

struct Place {
    u64 index, row, column;
};

// C++ promotes narrower integers to `int`, whose overflow is undefined.
template <class T, bool IS_WIDE = sizeof(T) == 8>
struct Computed {
    using Type = u32;
};
template <class T>
struct Computed<T, true> {
    using Type = u64;
};
template <>
struct Computed<f32> {
    using Type = f32;
};
template <>
struct Computed<f64> {
    using Type = f64;
};
template <class T>
using Wrapping = typename Computed<T>::Type;

template <class T>
constexpr bool IS_REAL = T(0.5) != 0;
template <class T>
constexpr bool HAS_SIGN = T(-1) < T(0);
template <class T>
constexpr int WIDTH = 8 * sizeof(T);

// Keeps narrow integers' arithmetic in 32 bits. The compiler would shrink it to a `neg.s16`, whose
// result the assembler then widens without wrapping, so that -(-32768) comes out as 32768.
__forceinline__ u32 opaque(u32 word) {
    asm("" : "+r"(word));
    return word;
}

template <class T>
__forceinline__ T wrapped(Wrapping<T> value) {
    return sizeof(T) < 4 ? T(opaque(value)) : T(value);
}

template <class T>
__forceinline__ T from_bits(u64 bits) {
    T value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

template <class T>
__forceinline__ u64 to_bits(T value) {
    u64 bits = 0;
    memcpy(&bits, &value, sizeof value);
    return bits;
}

template <class T>
__forceinline__ T parameter(const u32* words) {
    return from_bits<T>(sizeof(T) == 8 ? u64(words[1]) << 32 | words[0] : words[0]);
}

template <class T>
__forceinline__ T look_up(const void* table, u64 length, u64 index, T missing) {
    return index < length ? static_cast<const T*>(table)[index] : missing;
}

template <class T>
__forceinline__ T canonical(T value) {
    return value;
}
__forceinline__ f16 canonical(f16 value) {
    return {u16((value.bits & 0x7fff) > 0x7c00 ? 0x7e00 : value.bits)};
}
__forceinline__ bf16 canonical(bf16 value) {
    return {u16((value.bits & 0x7fff) > 0x7f80 ? 0x7fc0 : value.bits)};
}
// In PTX, because the compiler takes one NaN to be as good as another.
__forceinline__ f32 canonical(f32 value) {
    u32 bits;
    asm("{ .reg .pred p; setp.nan.f32 p, %1, %1; selp.b32 %0, 0x7fc00000, %2, p; }"
        : "=r"(bits)
        : "f"(value), "r"(__float_as_uint(value)));
    return __uint_as_float(bits);
}
__forceinline__ f64 canonical(f64 value) {
    i64 bits;
    asm("{ .reg .pred p; setp.nan.f64 p, %1, %1; selp.b64 %0, 0x7ff8000000000000, %2, p; }"
        : "=l"(bits)
        : "d"(value), "l"(__double_as_longlong(value)));
    return __longlong_as_double(bits);
}

template <class To, class From>
__forceinline__ To cast(From value) {
    if constexpr (IS_REAL<From> && !IS_REAL<To>) {
        constexpr To GREATEST = ~0ull >> 64 - WIDTH<To> + HAS_SIGN<To>, LEAST = ~GREATEST;
        // Rounding may lift this bound to the next power of two, which is past the greatest too.
        if (value >= From(GREATEST)) return GREATEST;
        return value > From(LEAST) ? To(value) : value == value ? LEAST : 0;
    } else if constexpr (sizeof(To) < 4 || sizeof(From) < 4) {
        return To(i32(opaque(value)));
    } else {
        return To(value);
    }
}
template <>
__forceinline__ f32 cast<f32>(f16 value) {
    f32 wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(value.bits));
    return wide;
}
template <>
__forceinline__ f32 cast<f32>(bf16 value) {
    return __uint_as_float(u32(value.bits) << 16);
}
template <>
__forceinline__ f16 cast<f16>(f32 value) {
    f16 narrow;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(narrow.bits) : "f"(value));
    return narrow;
}
// The oldest cards have no instruction for this one.
template <>
__forceinline__ bf16 cast<bf16>(f32 value) {
    u32 bits = __float_as_uint(value);
    return {u16(value == value ? bits + 0x7fff + (bits >> 16 & 1) >> 16 : 0x7fc0)};
}

// clang-format off
#define OPERATION template <class T> __forceinline__
OPERATION T neg_(T a) { return wrapped<T>(-Wrapping<T>(a)); }
OPERATION T not_(T a) { return ~a; }
__forceinline__ bool not_(bool a) { return !a; }
OPERATION T abs_(T a) { return HAS_SIGN<T> && a <= 0 ? neg_(a) : a; }
__forceinline__ f32 abs_(f32 a) { return fabsf(a); }
__forceinline__ f64 abs_(f64 a) { return fabs(a); }
OPERATION T sqrt_(T a) { return sqrt(a); }
OPERATION T floor_(T a) { return floor(a); }
OPERATION T ceil_(T a) { return ceil(a); }
OPERATION T trunc_(T a) { return trunc(a); }
OPERATION T round_(T a) { return rint(a); }
OPERATION T count_ones_(T a) { return __popcll(to_bits(a)); }
OPERATION T leading_zeros_(T a) { return sizeof(T) == 8 ? __clzll(a) : __clz(to_bits(a)) - (32 - WIDTH<T>); }
OPERATION T trailing_zeros_(T a) { return count_ones_(T(~a & Wrapping<T>(a) - 1)); }
OPERATION T add_(T a, T b) { return wrapped<T>(Wrapping<T>(a) + Wrapping<T>(b)); }
OPERATION T sub_(T a, T b) { return wrapped<T>(Wrapping<T>(a) - Wrapping<T>(b)); }
OPERATION T mul_(T a, T b) { return wrapped<T>(Wrapping<T>(a) * Wrapping<T>(b)); }
OPERATION T div_(T a, T b) { return IS_REAL<T> ? a / b : b == 0 ? 0 : HAS_SIGN<T> && b == T(-1) ? neg_(a) : a / b; }
OPERATION T rem_(T a, T b) { return sub_(a, mul_(div_(a, b), b)); }
// For floats, PTX's min and max ignore a NaN and put -0 below +0.
OPERATION T min_(T a, T b) { return min(+a, +b); }
OPERATION T max_(T a, T b) { return max(+a, +b); }
OPERATION T and_(T a, T b) { return a & b; }
OPERATION T or_(T a, T b) { return a | b; }
OPERATION T xor_(T a, T b) { return a ^ b; }
OPERATION T shl_(T a, T b) { return Wrapping<T>(a) << (b & WIDTH<T> - 1); }
OPERATION T shr_(T a, T b) { return a >> (b & WIDTH<T> - 1); }
OPERATION bool eq_(T a, T b) { return a == b; }
OPERATION bool ne_(T a, T b) { return a != b; }
OPERATION bool lt_(T a, T b) { return a < b; }
OPERATION bool le_(T a, T b) { return a <= b; }
OPERATION T fma_(T a, T b, T c) { return fma(a, b, c); }
OPERATION T select_(bool a, T b, T c) { return a ? b : c; }
#undef OPERATION
// clang-format on

// The steps of `Real` that work on a float's bits.
template <class T>
struct Fields {
    static constexpr bool IS_DOUBLE = sizeof(T) == 8;
    using Word = Wrapping<Lanes<T, 1>>;
    static constexpr int FRACTION_BITS = IS_DOUBLE ? 52 : 23, BIAS = IS_DOUBLE ? 1023 : 127;
    static constexpr Word UNIT = Word(1) << FRACTION_BITS;
    static constexpr Word ROOT_OF_HALF = IS_DOUBLE ? 0x3fe6a09e667f3bcd : 0x3f3504f3;
    static constexpr Word CARRY = BIAS * UNIT - ROOT_OF_HALF;

    static __forceinline__ T power_of_two(T n) {
        return from_bits<T>(Word(to_bits(n + T(UNIT + BIAS))) << FRACTION_BITS);
    }

    static __forceinline__ T exponent(T x) {
        return int(Word(to_bits(x)) + CARRY >> FRACTION_BITS) - BIAS;
    }

    static __forceinline__ T significand(T x) {
        return from_bits<T>((Word(to_bits(x)) + CARRY) % UNIT + ROOT_OF_HALF);
    }
};

struct ReducedAngle {
    f64 angle;
    u32 quarters;
};

// `reduce` of `far_angle.rs`, with each number of 128 bits in two words.
__noinline__ inline ReducedAngle reduce_far_angle(f64 x, const u64* two_over_pi) {
    constexpr u64 HALF_PI = 0xc90fdaa22168c234;
    u64 significand = to_bits(x) % (1ull << 52) | 1ull << 52;
    u32 first = (to_bits(x) >> 52 & 0x7ff) - 1013;
    auto shifted = [](u64 high, u64 low, u32 by) { return high << by | low >> 1 >> 63 - by; };
    auto word = [&](u32 number) {
        const u64* pair = two_over_pi + first / 64 + number;
        return shifted(pair[0], pair[1], first % 64);
    };
    u64 carried = __umul64hi(significand, word(2)), low = significand * word(1) + carried;
    u64 high = significand * word(0) + __umul64hi(significand, word(1)) + (low < carried);
    u32 quarters = high + (1ull << 61) >> 62;

    high = shifted(high, low, 2);
    low <<= 2;
    bool is_negative = i64(high) < 0;
    if (is_negative) {
        high = ~high + (low == 0);
        low = 0 - low;
    }
    u32 zeros = __clzll(high);
    f64 angle = f64(__umul64hi(shifted(high, low, zeros), HALF_PI)) *
                from_bits<f64>(u64(1023 - 63 - zeros) << 52);
    return {is_negative != (x < 0) ? -angle : angle, x < 0 ? (0 - quarters) % 4 : quarters};
}

// `sine` of `math/mod.rs`, from which `Angles` is printed.
template <class Angles, class T>
__forceinline__ T sine(T x, u32 quarters) {
    if (Angles::is_far(x)) {
        ReducedAngle reduced = reduce_far_angle(x, Angles::two_over_pi());
        x = reduced.angle;
        quarters += reduced.quarters;
    }
    return Angles::near_sine(x, quarters);
}
