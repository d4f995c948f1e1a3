//! The exponential, the logarithm and their kin.
//!
//! Each is written once, without a branch, over [`Real`]. On `f32` and `f64` that is the CPU's code,
//! and on the printer's symbols it leaves the GPU's, so the two round alike at every step. The
//! polynomials are Taylor's, cut where the next term no longer shows.

mod far_angle;
mod real;
#[cfg(test)]
mod tests;

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, LN_2, LOG2_E};

pub(crate) use self::far_angle::TWO_OVER_PI;
pub(crate) use self::real::{Native, Real};

/// Constants as sums of ever smaller terms.
const LN_2_TERMS: [f64; 3] = [LN_2, 2.319_046_813_846_299_6e-17, 0.0];
const HALF_PI_TERMS: [f64; 3] =
    [FRAC_PI_2, 6.123_233_995_736_766e-17, -1.497_384_904_859_169_8e-33];
const TWO_THIRDS_TERMS: [f64; 3] = [2.0 / 3.0, 3.700_743_415_417_188e-17, 0.0];

const INVERSE_FACTORIALS: [f64; 18] = {
    let (mut table, mut factorial, mut n) = ([1.0; 18], 1.0, 1);
    while n < table.len() {
        factorial *= n as f64;
        table[n] = 1.0 / factorial;
        n += 1;
    }
    table
};

/// The same sum, as terms of the precision of `like`.
#[inline(always)]
fn terms<R: Real>(like: R, [first, second, third]: [f64; 3]) -> [R; 3] {
    if like.is_double() {
        return [like.number(first), like.number(second), like.number(third)];
    }
    let high = f64::from(first as f32);
    let middle = f64::from((first - high) as f32);
    [like.number(high), like.number(middle), like.number(first - high - middle + second)]
}

/// The sum of `coefficient(k) x^k`, for `k` below the count of `f32` or of `f64`.
#[inline(always)]
fn polynomial<R: Real>(x: R, counts: [usize; 2], coefficient: impl Fn(usize) -> f64) -> R {
    let count = counts[usize::from(x.is_double())];
    let mut sum = x.number(coefficient(count - 1));
    // Written out, since a loop around these would keep the caller's from vectorising.
    macro_rules! steps {
        ($($k:literal)*) => {$(
            if $k + 1 < count {
                sum = sum.fma(x, x.number(coefficient($k)));
            }
        )*};
    }
    steps!(10 9 8 7 6 5 4 3 2 1 0);
    sum
}

/// The whole number nearest to `x * scale`, which is far below the precision's greatest odd one.
#[inline(always)]
fn nearest<R: Real>(x: R, scale: f64) -> R {
    let shifter = x.either(1.5 * (1u64 << 23) as f64, 1.5 * (1u64 << 52) as f64);
    x.fma(x.number(scale), shifter) - shifter
}

/// The rounded sum and what it lacks. `greater` is zero, or no less in magnitude.
#[inline(always)]
fn exact_sum<R: Real>(greater: R, lesser: R) -> (R, R) {
    let sum = greater + lesser;
    (sum, (greater - sum) + lesser)
}

/// The rounded product and what it lacks.
#[inline(always)]
fn exact_product<R: Real>(a: R, b: R) -> (R, R) {
    let product = a * b;
    (product, a.fma(b, -product))
}

/// `n` and `p` such that `e^(x + low) = 2^n (1 + p)`.
#[inline(always)]
fn reduced_exp<R: Real>(x: R, low: R) -> (R, R) {
    let (n, [ln_2, ln_2_low, _]) = (nearest(x, LOG2_E), terms(x, LN_2_TERMS));
    let (exact, correction) = (n.fma(-ln_2, x), n.fma(-ln_2_low, low));
    let r = exact + correction;
    let series = polynomial(r, [6, 12], |k| INVERSE_FACTORIALS[k + 2]);
    (n, exact + (r * r).fma(series, correction))
}

/// Beyond this, `e^x` is zero or infinite.
#[inline(always)]
fn exp_limit<R: Real>(like: R) -> R {
    like.either(110.0, 760.0)
}

#[inline(always)]
fn exp_of_sum<R: Real>(x: R, low: R) -> R {
    let limit = exp_limit(x);
    let (n, p) = reduced_exp(R::select(limit.lt(x.abs()), limit.with_sign_of(x), x), low);
    // In two steps, which reach the subnormals and infinity.
    let half = nearest(n, 0.5);
    (p + x.number(1.0)) * half.power_of_two() * (n - half).power_of_two()
}

#[inline(always)]
pub(crate) fn exp<R: Real>(x: R) -> R {
    exp_of_sum(x, x.number(0.0))
}

#[inline(always)]
pub(crate) fn tanh<R: Real>(x: R) -> R {
    let (twice, limit) = (x.abs() + x.abs(), x.number(40.0));
    let (n, p) = reduced_exp(R::select(limit.lt(twice), limit, twice), x.number(0.0));
    let scale = n.power_of_two();
    let exp_minus_one = scale.fma(p, scale - x.number(1.0));
    (exp_minus_one / scale.fma(p, scale + x.number(1.0))).with_sign_of(x)
}

/// `e` and `m` such that a positive, finite `x` is `2^e m`, with `m` between the roots of 1/2 and 2.
#[inline(always)]
fn reduced_log<R: Real>(x: R) -> (R, R) {
    let is_subnormal = x.lt(x.either(f32::MIN_POSITIVE.into(), f64::MIN_POSITIVE));
    let normal = R::select(is_subnormal, x * x.number((1u64 << 54) as f64), x);
    (
        normal.exponent() - R::select(is_subnormal, x.number(54.0), x.number(0.0)),
        normal.significand(),
    )
}

/// `log` if `x` is positive and finite, and otherwise the logarithm's special value.
#[inline(always)]
fn or_special_log<R: Real>(x: R, log: R) -> R {
    let (zero, infinity) = (x.number(0.0), x.number(f64::INFINITY));
    let of_rest = R::select(x.eq(zero), -infinity, x.number(f64::NAN));
    R::select(zero.lt(x), R::select(x.lt(infinity), log, infinity), of_rest)
}

/// By `log m = 2 (s + s^3/3 + s^5/5 + ...)`, where `s = (m - 1) / (m + 1)`.
#[inline(always)]
pub(crate) fn log<R: Real>(x: R) -> R {
    let ((e, m), one, [ln_2, ln_2_low, _]) = (reduced_log(x), x.number(1.0), terms(x, LN_2_TERMS));
    let f = m - one;
    let s = f / (m + one);
    let square = s * s;
    let series = polynomial(square, [4, 10], |k| 2.0 / (2 * k + 3) as f64);
    // `2 s` is `f - s f`, so the rounding of `s` reaches only a small part of the result.
    let shortfall = s.fma((-square).fma(series, f), -(e * ln_2_low));
    or_special_log(x, e.fma(ln_2, f - shortfall))
}

/// [`log`] with some twelve more bits in a second term, since `pow` magnifies its error.
#[inline(always)]
fn precise_log<R: Real>(x: R) -> (R, R) {
    let ((e, m), one, [ln_2, ln_2_low, _]) = (reduced_log(x), x.number(1.0), terms(x, LN_2_TERMS));
    let (f, (divisor, divisor_low)) = (m - one, exact_sum(one, m));
    let s = f / divisor;
    let s_low = (-s).fma(divisor_low, (-s).fma(divisor, f)) / divisor;

    let (square, square_low) = exact_product(s, s);
    let square_low = (s + s).fma(s_low, square_low);
    let (cube, cube_low) = exact_product(square, s);
    let cube_low = square_low.fma(s, square.fma(s_low, cube_low));
    let [two_thirds, two_thirds_low, _] = terms(x, TWO_THIRDS_TERMS);
    let later = square * polynomial(square, [5, 11], |k| 2.0 / (2 * k + 5) as f64);
    let (series, series_low) = exact_sum(two_thirds, later);
    let (tail, tail_low) = exact_product(cube, series);
    let tail_low = cube_low.fma(series, cube.fma(series_low + two_thirds_low, tail_low));

    let (whole, whole_low) = exact_product(e, ln_2);
    let (head, head_low) = exact_sum(whole, s + s);
    let (sum, sum_low) = exact_sum(head, tail);
    let low = (e.fma(ln_2_low, whole_low) + head_low) + (sum_low + ((s_low + s_low) + tail_low));
    let (sum, low) = exact_sum(sum, low);
    (or_special_log(x, sum), low)
}

#[inline(always)]
fn is_whole<R: Real>(x: R) -> R::Mask {
    x.floor().eq(x)
}

#[inline(always)]
pub(crate) fn pow<R: Real>(x: R, y: R) -> R {
    let (zero, one, infinity) = (x.number(0.0), x.number(1.0), x.number(f64::INFINITY));
    let (log, log_low) = precise_log(x.abs());
    let (power, low) = exact_product(y, log);
    let low = R::select(power.abs().lt(exp_limit(x)), y.fma(log_low, low), zero);
    let magnitude = exp_of_sum(power, low);

    let is_odd = is_whole(y) & !is_whole(y * x.number(0.5));
    let signed = R::select(is_odd, magnitude.with_sign_of(x), magnitude);
    let is_complex = x.lt(zero) & (-infinity).lt(x) & !is_whole(y);
    let is_one = y.eq(zero) | x.eq(one) | (x.eq(-one) & y.abs().eq(infinity));
    R::select(is_one, one, R::select(is_complex, x.number(f64::NAN), signed))
}

/// Whether [`near_sine`] lacks the bits of pi for `x`, which is then finite.
#[inline(always)]
pub(crate) fn is_far<R: Real>(x: R) -> R::Mask {
    x.either(65536.0, (1u64 << 30) as f64).lt(x.abs()) & x.abs().lt(x.number(f64::INFINITY))
}

/// The sine of `x` and so many quarter turns, unless `x` [is far](is_far).
#[inline(always)]
pub(crate) fn near_sine<R: Real>(x: R, quarters: R) -> R {
    let (n, [high, middle, low]) = (nearest(x, FRAC_2_PI), terms(x, HALF_PI_TERMS));
    let r = n.fma(-low, n.fma(-middle, n.fma(-high, x)));
    let square = r * r;
    let term =
        |k: usize, order| INVERSE_FACTORIALS[order] * if k.is_multiple_of(2) { -1.0 } else { 1.0 };
    let sine = (r * square).fma(polynomial(square, [4, 8], |k| term(k, 2 * k + 3)), r);
    let sine = R::select(x.eq(x.number(0.0)), x, sine);
    let cosine = square.fma(polynomial(square, [5, 8], |k| term(k, 2 * k + 2)), x.number(1.0));

    let halves = (n + quarters) * x.number(0.5);
    let value = R::select(is_whole(halves), sine, cosine);
    R::select(is_whole(halves.floor() * x.number(0.5)), value, -value)
}

/// The sine of any `x` and so many quarter turns. `sine` of `operations.cuh` is its twin.
pub(crate) fn sine<R: Native>(x: R, quarters: u32) -> R {
    let (angle, more) = if is_far(x) { far_angle::reduce(x.into()) } else { (x.into(), 0) };
    near_sine(x.number(angle), x.number((quarters + more).into()))
}
