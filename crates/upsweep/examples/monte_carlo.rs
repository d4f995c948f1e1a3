//! Prices a European call by Monte Carlo, on the CPU and on a GPU if there is one. Both give the
//! same digits. The Black-Scholes formula gives 10.450584.

use upsweep::random::{Engine, Generator, LogNormal};
use upsweep::{Device, Op, Result, reduce};

const SPOT: f64 = 100.0;
const STRIKE: f64 = 100.0;
const RATE: f64 = 0.05;
const VOLATILITY: f64 = 0.2;
const YEARS: f64 = 1.0;

const PATHS: usize = 1 << 22;
const SEED: u64 = 42;

fn price(device: &Device, engine: Engine) -> Result<f64> {
    let stream = device.stream()?;
    let drift = (RATE - VOLATILITY * VOLATILITY / 2.0) * YEARS;
    let growth = LogNormal::new(drift, VOLATILITY * YEARS.sqrt());

    let mut paths = vec![0f64; PATHS];
    Generator::new(&stream, engine, SEED)?.fill(&stream, &mut paths, growth)?;
    let payoffs: Vec<f64> = paths.iter().map(|growth| (SPOT * growth - STRIKE).max(0.0)).collect();
    // The sum has the same brackets on every device, so it rounds alike too.
    let total = reduce::all(&stream, &payoffs, Op::Add)?;
    Ok((-RATE * YEARS).exp() * total / PATHS as f64)
}

fn main() -> Result<()> {
    let mut devices = vec![Device::cpu(), Device::best()];
    devices.dedup_by_key(|device| device.cuda_ordinal());
    for engine in [Engine::Philox, Engine::ScrambledSobol64] {
        for device in &devices {
            println!("{engine:17}  {:.15}  {}", price(device, engine)?, device.name());
        }
    }
    Ok(())
}
