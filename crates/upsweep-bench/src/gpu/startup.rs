//! What the host pays: the first call, enqueueing, and staging its own memory.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use rayon::prelude::*;
use upsweep::sort::Order;
use upsweep::{Device, Op, reduce, scan, sort};

use super::Gpu;
use crate::case::{Case, Limit, Outcome, Rig};
use crate::timing::{median, wall_clock};

#[derive(Clone, Copy, ValueEnum)]
pub enum Algorithm {
    Scan,
    Reduce,
    Sort,
    Argsort,
}

impl Algorithm {
    fn name(self) -> String {
        self.to_possible_value().expect("no variant is hidden").get_name().into()
    }
}

pub fn cases() -> Vec<Case<Gpu>> {
    let mut cases = vec![
        Case::new("enqueue scan", enqueue_scan),
        Case::new("staging to device", |gpu| staging(gpu, Direction::ToDevice)),
        Case::new("staging to host", |gpu| staging(gpu, Direction::ToHost)),
    ];
    for &algorithm in Algorithm::value_variants() {
        let name = |cache| format!("first call {}, {cache} cache", algorithm.name());
        cases.push(Case::new(name("empty"), move |gpu: &Gpu| {
            first_call(gpu, algorithm, &gpu.caches.path().join(algorithm.name()), 3000.0)
        }));
        cases.push(Case::new(name("warm"), move |gpu: &Gpu| {
            // The case before this one fills the cache, unless it was filtered out.
            let cache = gpu.caches.path().join(algorithm.name());
            if !cache.exists() {
                first_call(gpu, algorithm, &cache, f64::INFINITY)?;
            }
            first_call(gpu, algorithm, &cache, 30.0)
        }));
    }
    cases
}

fn enqueue_scan(gpu: &Gpu) -> Result<Outcome> {
    // Few enough that the driver's queue never fills and blocks the host.
    const CALLS: u32 = 100;
    let mut items = gpu.uniform::<u32>(1 << 20)?;
    let seconds = median(|| {
        gpu.stream.synchronize()?;
        wall_clock(|| {
            (0..CALLS).try_for_each(|_| scan::inclusive_in_place(&gpu.stream, &mut items, Op::Add))
        })
    })?;
    let value = seconds * 1e6 / f64::from(CALLS);
    Ok(Outcome::Quantity { value, unit: "us", limit: Limit::AtMost(10.0) })
}

enum Direction {
    ToDevice,
    ToHost,
}

fn staging(gpu: &Gpu, direction: Direction) -> Result<Outcome> {
    const LENGTH: u32 = 1 << 27;
    let stream = &gpu.stream;
    let mut host: Vec<u32> = (0..LENGTH).into_par_iter().collect();
    let mut buffer = stream.upload(&host)?;
    host.par_iter_mut().for_each(|item| *item = 0);
    stream.copy(&buffer, &mut host)?;
    ensure!(host.par_iter().zip(0..LENGTH).all(|(&item, i)| item == i), "the round trip differs");

    let seconds = median(|| {
        wall_clock(|| {
            match direction {
                Direction::ToDevice => stream.copy(&host, &mut buffer)?,
                Direction::ToHost => stream.copy(&buffer, &mut host)?,
            }
            stream.synchronize()
        })
    })?;
    let value = size_of_val(host.as_slice()) as f64 / seconds / 1e9;
    Ok(Outcome::Quantity { value, unit: "GB/s", limit: Limit::AtLeast(15.0) })
}

/// Runs [`time_first_call`] in a new process, which has loaded no kernel.
fn first_call(gpu: &Gpu, algorithm: Algorithm, cache: &Path, limit_ms: f64) -> Result<Outcome> {
    let child = Command::new(env::current_exe()?)
        .args(["--device", &format!("cuda:{}", gpu.ordinal), "--first-call", &algorithm.name()])
        .env("UPSWEEP_CACHE_DIR", cache)
        // NVRTC keeps a cache of its own, which would hide the compilation.
        .env("CUDA_CACHE_DISABLE", "1")
        .output()?;
    ensure!(child.status.success(), "{}", String::from_utf8_lossy(&child.stderr).trim());
    let seconds: f64 = String::from_utf8(child.stdout)?.trim().parse()?;
    Ok(Outcome::Quantity { value: seconds * 1e3, unit: "ms", limit: Limit::AtMost(limit_ms) })
}

/// The seconds until this process's first call has finished, with its input on the device.
pub fn time_first_call(device: &Device, algorithm: Algorithm) -> Result<f64> {
    let stream = device.stream()?;
    let host: Vec<u32> =
        (0..1u32 << 24).into_par_iter().map(|i| i.wrapping_mul(0x9e37_79b9)).collect();
    let mut items = stream.upload(&host)?;
    let mut total = stream.zeros::<u32>(1)?;
    let keys = stream.upload(&host)?;
    stream.synchronize()?;

    let seconds = wall_clock(|| {
        match algorithm {
            Algorithm::Scan => scan::inclusive_in_place(&stream, &mut items, Op::Add)?,
            Algorithm::Reduce => reduce::all_into(&stream, &items, &mut total, Op::Add)?,
            Algorithm::Sort => sort::keys(&stream, &mut items, Order::Ascending)?,
            Algorithm::Argsort => sort::indices(&stream, &keys, &mut items, Order::Ascending)?,
        }
        stream.synchronize()
    })?;

    let sum = |items: &[u32]| items.iter().fold(0u32, |sum, &item| sum.wrapping_add(item));
    let items = items.to_vec()?;
    let plausible = match algorithm {
        Algorithm::Scan => items.last() == Some(&sum(&host)),
        Algorithm::Reduce => total.to_vec()? == [sum(&host)],
        Algorithm::Sort => items.is_sorted() && sum(&items) == sum(&host),
        Algorithm::Argsort => {
            items.windows(2).all(|pair| host[pair[0] as usize] < host[pair[1] as usize])
        }
    };
    ensure!(plausible, "the first call gave a wrong answer");
    Ok(seconds)
}
