//! The stated bounds, held against arithmetic of 192 bits, and the special values against C's.

use astro_float_num::{BigFloat, Consts, RoundingMode};
use fastrand::Rng;

use super::{Native, exp, log, pow, sine, tanh};
use crate::Operation::{self, Cos, Exp, Log, Pow, Sin, Tanh};

const BOUNDS: [(Operation, f64); 6] =
    [(Exp, 1.0), (Log, 2.0), (Pow, 2.0), (Sin, 3.0), (Cos, 3.0), (Tanh, 4.0)];

fn ours<R: Native>(function: Operation, x: R, y: R) -> f64 {
    match function {
        Exp => exp(x),
        Log => log(x),
        Pow => pow(x, y),
        Sin => sine(x, 0),
        Cos => sine(x, 1),
        _ => tanh(x),
    }
    .into()
}

fn of_c(function: Operation, x: f64, y: f64) -> f64 {
    match function {
        Exp => x.exp(),
        Log => x.ln(),
        Pow => x.powf(y),
        Sin => x.sin(),
        Cos => x.cos(),
        _ => x.tanh(),
    }
}

/// Operands where the function is hard, for a precision whose logarithms reach `most_log`.
fn operands(function: Operation, most_log: f64, rng: &mut Rng) -> (f64, f64) {
    let [a, b] = [(); 2].map(|()| 2.0 * rng.f64() - 1.0);
    let x = match (function, rng.u8(..4)) {
        (Exp, 0 | 1) => 1.05 * most_log * a,
        (Log | Pow | Sin | Cos, 0) => (most_log * a).exp(),
        (Log | Pow, 1) => 1.0 + a * (-15.0 * rng.f64()).exp(),
        (Log | Pow, _) => 1.25 + 0.75 * a,
        (Sin | Cos, 1) => std::f64::consts::FRAC_PI_2 * (a * (25.0 * b.abs()).exp()).round(),
        (_, 2) => a,
        _ => a * (12.0 * b - 8.0).exp(),
    };
    (x, most_log * b / x.ln())
}

fn ulp_of_f32(exact: f64) -> f64 {
    let below = f64::from_bits(exact.abs().to_bits() & 0x7ff << 52);
    below.max(f32::MIN_POSITIVE.into()) * f64::from(f32::EPSILON)
}

/// C's `f64` is precise enough to judge an `f32`.
#[test]
fn f32_keeps_its_bounds() {
    for (function, bound) in BOUNDS {
        let mut rng = Rng::with_seed(1);
        let mut worst = 0f64;
        for _ in 0..400_000 {
            let (x, y) = operands(function, 88.0, &mut rng);
            let (x, y) = (x as f32, y as f32);
            let (actual, exact) = (ours(function, x, y), of_c(function, x.into(), y.into()));
            if actual != f64::from(exact as f32) || actual.is_finite() {
                let error = (actual - exact).abs() / ulp_of_f32(exact);
                assert!(error <= bound, "{function}({x:e}, {y:e}) is off by {error} ulp");
                worst = worst.max(error);
            }
        }
        println!("{function}: {worst:.2} ulp");
    }
}

#[test]
fn f64_keeps_its_bounds() {
    const BITS: usize = 192;
    const NEAREST: RoundingMode = RoundingMode::ToEven;
    let big = |value: f64| BigFloat::from_f64(value, BITS);
    let constants = &mut Consts::new().unwrap();
    for (function, bound) in BOUNDS {
        let mut rng = Rng::with_seed(2);
        // The double that is nearest to a multiple of pi / 2.
        let hardest =
            matches!(function, Sin | Cos).then(|| (6381956970095103.0 * 2f64.powi(797), 0.0));
        for (x, y) in (0..1500).map(|_| operands(function, 709.0, &mut rng)).chain(hardest) {
            let (actual, near) = (ours(function, x, y), of_c(function, x, y));
            let ulp = near.abs().next_up() - near.abs();
            if !ulp.is_normal() || !y.is_finite() && function == Pow {
                assert!(
                    actual == near || (actual - near).abs() <= bound * ulp,
                    "{function}({x:e})"
                );
                continue;
            }
            let exact = match function {
                Exp => big(x).exp(BITS, NEAREST, constants),
                Log => big(x).ln(BITS, NEAREST, constants),
                Pow => big(x).pow(&big(y), BITS, NEAREST, constants),
                Sin => big(x).sin(BITS, NEAREST, constants),
                Cos => big(x).cos(BITS, NEAREST, constants),
                _ => big(x).tanh(BITS, NEAREST, constants),
            };
            let error = big(actual).sub(&exact, BITS, NEAREST).abs();
            assert!(
                error <= big(bound * ulp),
                "{function}({x:e}, {y:e}) is {actual:e}, not {near:e}"
            );
        }
    }
}

#[test]
fn special_values_are_those_of_c() {
    let magnitudes = [0.0, 1e-45, 0.5, 1.0, 2.0, 3.0, 1e3, 3e38, f32::INFINITY, f32::NAN];
    let values = || magnitudes.into_iter().flat_map(|it| [it, -it]);
    let is_special = |it: f64| it == 0.0 || it.abs() == 1.0 || !it.is_finite();
    for (function, _) in BOUNDS {
        for (x, y) in values().flat_map(|x| values().map(move |y| (x, y))) {
            let expected = of_c(function, x.into(), y.into());
            let single = (ours(function, x, y), f64::from(expected as f32));
            for (actual, expected) in
                [single, (ours::<f64>(function, x.into(), y.into()), expected)]
            {
                let agrees = match is_special(expected) {
                    true => {
                        actual.to_bits() == expected.to_bits()
                            || actual.is_nan() && expected.is_nan()
                    }
                    false => (actual / expected - 1.0).abs() < 1e-6,
                };
                assert!(agrees, "{function}({x:e}, {y:e}) is {actual:e}, not {expected:e}");
            }
        }
    }
}
