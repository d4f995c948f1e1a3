//! Hash tables, against times that cuCollections' `static_map` of October 2024 took on an H100.
//! It is not part of the toolkit, so it does not run here.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use upsweep::Buffer;
use upsweep::hash::{CompactingTable, Key, MultiTable, Options, Table};

use super::{Gpu, Pattern, stated};
use crate::case::{Case, Peer, Race, Target};
use crate::key_sets::{self, PATTERNS};
use crate::timing::median;

const LENGTH: usize = 1 << 26;

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Build,
    Hit,
    Miss,
}

/// The step, the bytes a pair, the peer's milliseconds, and the target.
const ROWS: [(Step, u32, f64, Target); 6] = [
    (Step::Build, 16, 6.38, Target::ratio(2.0, 4.0)),
    (Step::Hit, 16, 3.09, Target::ratio(1.0, 1.3)),
    (Step::Miss, 16, 3.59, Target::ratio(1.1, 1.5)),
    (Step::Build, 10, 7.10, Target::ratio(2.0, 4.0)),
    (Step::Hit, 10, 4.04, Target::ratio(1.0, 1.5)),
    (Step::Miss, 10, 11.3, Target::ratio(2.0, 4.0)),
];

pub fn cases() -> Vec<Case<Gpu>> {
    let stated = ROWS.map(|(step, bytes, peer_ms, target)| {
        let name = ["build", "hit", "miss"][step as usize];
        let name = format!("hash {name} u32, {bytes} bytes a pair 2^26");
        stated::race(name, ("cuCollections", peer_ms), target, move |gpu| {
            time(gpu, step, Options::default().space(f64::from(bytes) / 8.0))
        })
    });
    let patterned = PATTERNS.map(|(name, key)| {
        beside_random_keys(format!("hash build u32, {name} 2^26"), move |gpu| {
            let (keys, distinct) = key_sets::patterned(key, LENGTH);
            let keys = gpu.stream.upload(&keys)?;
            time_build(gpu, distinct, || {
                Ok(Table::new(&gpu.stream, &keys, &keys, Options::default())?.len())
            })
        })
    });
    let other_tables = [
        beside_random_keys("hash build u32, compacting 2^26".into(), |gpu| {
            let (keys, stream) = (distinct_keys(gpu, 0)?, &gpu.stream);
            time_build(gpu, LENGTH, || {
                Ok(CompactingTable::new(stream, &keys, Options::default())?.len())
            })
        }),
        beside_random_keys("hash build u32, multi-value 2^26".into(), |gpu| {
            let (keys, stream) = (distinct_keys(gpu, 0)?, &gpu.stream);
            time_build(gpu, LENGTH, || {
                Ok(MultiTable::new(stream, &keys, &keys, Options::default())?.len())
            })
        }),
    ];
    let lookups = [
        beside_every_key("hash hit u64 2^26", |gpu| time_hits(gpu, wide, |number| number)),
        beside_every_key("hash hit u32, zipf 2^26", |gpu| time_hits(gpu, |key| key, zipf_rank)),
        beside_every_key("hash hit u64, zipf 2^26", |gpu| time_hits(gpu, wide, zipf_rank)),
        beside_every_key("hash hit u32, 2^16 of the keys 2^26", |gpu| {
            time_hits(gpu, |key| key, |number| drawn(number).usize(..1 << 16) << 10)
        }),
        beside_every_key("hash hit u32, a table of 2^20 keys 2^26", |gpu| {
            time_hits(gpu, |key| key, |number| drawn(number).usize(..1 << 20))
        }),
        beside_every_key("hash hit u32, a table of 2^24 keys 2^26", |gpu| {
            time_hits(gpu, |key| key, |number| drawn(number).usize(..1 << 24))
        }),
    ];
    stated.into_iter().chain(patterned).chain(other_tables).chain(lookups).collect()
}

fn wide(key: u32) -> u64 {
    u64::from(key) * 1_000_003
}

/// Neighbouring seeds give related values, so they are mixed first.
fn drawn(number: usize) -> fastrand::Rng {
    fastrand::Rng::with_seed(number as u64).fork()
}

/// A key's number, whose chance is inversely proportional to it.
fn zipf_rank(number: usize) -> usize {
    (LENGTH as f64).powf(drawn(number).f64()) as usize - 1
}

fn beside_every_key(name: &str, ours: impl Fn(&Gpu) -> Result<f64> + 'static) -> Case<Gpu> {
    Case::race(name, Target::None, move |gpu| {
        let seconds = time(gpu, Step::Hit, Options::default())?;
        let peer = Peer { name: "our hits of each u32 key once".into(), seconds };
        Ok(Race { our_seconds: ours(gpu)?, peer, floor_seconds: None })
    })
}

/// The values are the keys' numbers, and `wanted` gives the number that each query asks for. The table
/// ends with the last of those.
fn time_hits<K: Key>(gpu: &Gpu, key: fn(u32) -> K, wanted: fn(usize) -> usize) -> Result<f64> {
    let stream = &gpu.stream;
    let keys: Vec<K> = key_sets::distinct(0..LENGTH).into_par_iter().map(key).collect();
    let numbers: Vec<u32> = (0..LENGTH).into_par_iter().map(|it| wanted(it) as u32).collect();
    let queries: Vec<K> = numbers.par_iter().map(|&number| keys[number as usize]).collect();
    let held = numbers.par_iter().max().map_or(0, |&most| most as usize + 1);
    let values = gpu.generate::<u32>(Pattern::Indices, held)?;
    let table = Table::new(stream, &keys[..held], &values, Options::default())?;
    let (queries, mut found) = (stream.upload(&queries)?, stream.zeros(LENGTH)?);
    let seconds = median(|| gpu.clock(|| table.lookup(stream, &queries, &mut found, u32::MAX)))?;
    gpu.require_equal("values", &found, &stream.upload(&numbers)?)?;
    Ok(seconds)
}

fn beside_random_keys(name: String, ours: impl Fn(&Gpu) -> Result<f64> + 'static) -> Case<Gpu> {
    Case::race(name, Target::None, move |gpu| {
        let seconds = time(gpu, Step::Build, Options::default())?;
        let peer = Peer { name: "our basic table of random keys".into(), seconds };
        Ok(Race { our_seconds: ours(gpu)?, peer, floor_seconds: None })
    })
}

fn distinct_keys(gpu: &Gpu, first: usize) -> Result<Buffer<u32>> {
    Ok(gpu.stream.upload(&key_sets::distinct(first..first + LENGTH))?)
}

/// `build` gives its table's length. Its time includes allocating and the waits for the host.
fn time_build(gpu: &Gpu, distinct: usize, build: impl Fn() -> Result<usize>) -> Result<f64> {
    ensure!(build()? == distinct, "the table has the wrong number of keys");
    median(|| gpu.clock(|| build().map(drop)))
}

fn time(gpu: &Gpu, step: Step, options: Options) -> Result<f64> {
    let stream = &gpu.stream;
    let (keys, values) = (distinct_keys(gpu, 0)?, gpu.generate::<u32>(Pattern::Indices, LENGTH)?);
    let table = Table::new(stream, &keys, &values, options)?;
    let mut found = stream.zeros(LENGTH)?;
    table.lookup(stream, &keys, &mut found, u32::MAX)?;
    gpu.require_equal("values", &found, &values)?;
    let queries = match step {
        Step::Build => {
            drop((table, found));
            return time_build(gpu, LENGTH, || {
                Ok(Table::new(stream, &keys, &values, options)?.len())
            });
        }
        Step::Hit => keys,
        Step::Miss => {
            let others = distinct_keys(gpu, LENGTH)?;
            table.lookup(stream, &others, &mut found, 0)?;
            gpu.require_equal("values", &found, &stream.zeros(LENGTH)?)?;
            others
        }
    };
    median(|| gpu.clock(|| table.lookup(stream, &queries, &mut found, u32::MAX)))
}
