//! Prices an Asian call, which pays on the average of a path, by Monte Carlo. Only the price and its
//! standard error leave the device. The CPU, and a GPU if there is one, give the same digits.

use upsweep::expr::{Expr, func, scalar};
use upsweep::random::{Engine, Generator, Normal};
use upsweep::{Device, Op, Pitched, Result, reduce, scan};

const SPOT: f64 = 100.0;
const STRIKE: f64 = 100.0;
const RATE: f64 = 0.05;
const VOLATILITY: f64 = 0.2;
const YEARS: f64 = 1.0;

/// The dates whose prices are averaged.
const DATES: usize = 64;
const PATHS: usize = 1 << 17;
const SEED: u64 = 42;

/// The price, and its standard error.
fn price(device: &Device) -> Result<(f64, f64)> {
    let stream = device.stream()?;
    let (paths, step) = (Pitched::dense(DATES, PATHS)?, YEARS / DATES as f64);
    let drift = (RATE - VOLATILITY * VOLATILITY / 2.0) * step;

    // Each row becomes the logarithms of one path's growth.
    let mut logs = stream.zeros::<f64>(paths.span())?;
    let returns = Normal::new(drift, VOLATILITY * step.sqrt());
    Generator::new(&stream, Engine::Philox, SEED)?.fill(&stream, &mut logs, returns)?;
    scan::inclusive_in_place(&stream, &mut logs, scan::Options::new(Op::Add).segments(paths))?;

    let mut averages = stream.zeros::<f64>(PATHS)?;
    let share = func(|log: Expr<f64>| log.exp() * (SPOT / DATES as f64));
    reduce::each(&stream, share.of(&logs), paths, &mut averages, Op::Add)?;

    // The platform's `exp` may differ between machines, so even the discount is an expression.
    let payoff = |average: Expr<f64>| (average - STRIKE).max(0.0) * Expr::from(-RATE * YEARS).exp();
    let of_mean = func(|average| payoff(average) / PATHS as f64);
    let of_variance = func(|average, mean: Expr<f64>| {
        let deviation = payoff(average) - mean;
        deviation * deviation / (PATHS - 1) as f64
    });
    let mut mean = stream.zeros::<f64>(1)?;
    reduce::all_into(&stream, of_mean.of(&averages), &mut mean, Op::Add)?;
    let variance = reduce::all(&stream, of_variance.of((&averages, scalar(&mean))), Op::Add)?;
    Ok((mean.to_vec()?[0], (variance / PATHS as f64).sqrt()))
}

fn main() -> Result<()> {
    let mut devices = vec![Device::cpu(), Device::best()];
    devices.dedup_by_key(|device| device.cuda_ordinal());
    for device in &devices {
        let (price, error) = price(device)?;
        println!("{price:.15} ± {error:.15}  {}", device.name());
    }
    Ok(())
}
