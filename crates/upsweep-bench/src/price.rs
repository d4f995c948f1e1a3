//! The expression that the benchmark races: ten operations on three columns. `cub.cu` has its twin.

use upsweep::expr::{Expr, func, select};
use upsweep::{Buffer, map};

use crate::case::Rig;

/// A filter keeps the prices above this, which are about half.
pub const LEAST_KEPT: f32 = 0.25;

pub fn symbolic(base: Expr<f32>, discount: Expr<f32>, tax: Expr<f32>) -> Expr<f32> {
    let gross = base * (1.0 - discount) * (1.0 + tax);
    select(gross.gt(0.5), gross * 0.75, gross) + (tax - discount) * tax
}

#[inline(always)]
pub fn plain(base: f32, discount: f32, tax: f32) -> f32 {
    let gross = base * (1.0 - discount) * (1.0 + tax);
    (if gross > 0.5 { gross * 0.75 } else { gross }) + (tax - discount) * tax
}

/// Random sixteenths. On those every step is exact, so a peer that fuses some gets the same bits.
pub fn columns(rig: &impl Rig, length: usize) -> anyhow::Result<[Buffer<f32>; 3]> {
    let (stream, words) = (rig.stream(), rig.uniform::<u32>(length)?);
    let column = |shift: u32| {
        let sixteenths = func(|word: Expr<u32>| (word >> shift & 15).cast::<f32>() / 16.0);
        map::evaluated(stream, sixteenths.of(&words))
    };
    Ok([column(0)?, column(4)?, column(8)?])
}

pub fn require_near(sum: f32, expected: f32) -> anyhow::Result<()> {
    anyhow::ensure!((sum / expected - 1.0).abs() < 1e-3, "the sum is {sum}, not {expected}");
    Ok(())
}
