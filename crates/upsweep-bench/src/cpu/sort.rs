//! Sorts: on every thread against the parallel crates, and on one against NumPy.

use anyhow::{Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;
use upsweep::sort::{self, Order};
use upsweep::{Element, Stream};

use super::{Cpu, numpy, random_bits};
use crate::case::{Case, Outcome, Peer, Race, Target, length_name};
use crate::real_keys::{Keys, SHAPES, Series, with_keys};
use crate::timing::{Heat, median, wall_clock};

const LENGTH: usize = 1 << 24;

/// For the cases that have no target, and only show that no input is slow.
const SHORT_LENGTH: usize = 1 << 22;

/// Another crate's sort, and its name.
type Rival<K> = (&'static str, fn(&mut [K]));

macro_rules! rivals {
    ($key:ty) => {{
        let rivals: [Rival<$key>; 3] = [
            ("rdst", |keys| rdst::RadixSort::radix_sort_unstable(keys)),
            ("voracious", |keys| match rayon::current_num_threads() {
                1 => voracious_radix_sort::RadixSort::voracious_sort(keys),
                threads => voracious_radix_sort::RadixSort::voracious_mt_sort(keys, threads),
            }),
            ("rayon", |keys| keys.par_sort_unstable()),
        ];
        rivals
    }};
}

pub fn cases() -> Vec<Case<Cpu>> {
    const PARALLEL: Target = Target::ratio(1.3, 2.5);
    let (length, short) = (length_name(LENGTH), length_name(SHORT_LENGTH));
    let skewed = |name: &str, key: fn(&mut Rng) -> u32| {
        Case::race(format!("sort u32 {name} {short}"), Target::None, move |cpu| {
            let mut rng = Rng::with_seed(1);
            parallel(cpu, (0..SHORT_LENGTH).map(|_| key(&mut rng)).collect(), &rivals!(u32))
        })
    };
    let mut cases = vec![
        Case::race(format!("sort u32 {length}"), PARALLEL, |cpu| {
            parallel(cpu, random_bits(LENGTH), &rivals!(u32))
        }),
        Case::race(format!("sort u64 {length}"), PARALLEL, |cpu| {
            parallel(cpu, random_bits(LENGTH), &rivals!(u64))
        }),
        Case::new(format!("sort u32 one thread {length}"), against_numpy::<u32>),
        Case::new(format!("sort u64 one thread {length}"), against_numpy::<u64>),
        skewed("zipf ranks", zipf_rank),
        skewed("zipf hashed", |rng| spread(zipf_rank(rng))),
        skewed("16 distinct", |rng| spread(rng.u32(..16))),
        Case::race(format!("pairs u32+u32 {short}"), Target::None, pairs),
        Case::race(format!("argsort u32 {short}"), Target::None, indices),
    ];
    if numpy::is_installed() {
        let (series, group) = (Series::default(), format!("real keys one thread {length}"));
        let race = |cpu: &Cpu, keys: &Keys| with_keys!(keys, keys => race_numpy(cpu, keys));
        cases.extend(SHAPES.map(|shape| series.case(&group, shape, LENGTH, Target::None, race)));
        cases.extend(series.summary(&group, [Target::ratio(1.0, 1.5), Target::ratio(0.7, 1.0)]));
    }
    cases
}

/// A rank whose chance is inversely proportional to it.
fn zipf_rank(rng: &mut Rng) -> u32 {
    (SHORT_LENGTH as f64).powf(rng.f64()) as u32
}

/// Scatters small numbers over all 32 bits, one to one.
fn spread(number: u32) -> u32 {
    number.wrapping_mul(0x9E37_79B9)
}

fn parallel<K: Element + Ord>(cpu: &Cpu, unsorted: Vec<K>, rivals: &[Rival<K>]) -> Result<Race> {
    let our_seconds = check_and_time(&cpu.stream, &unsorted)?;
    let mut keys = unsorted.clone();
    let mut heat = Heat::default();
    for (name, sort) in rivals {
        heat.enter(name, || {
            keys.copy_from_slice(&unsorted);
            wall_clock(|| {
                sort(&mut keys);
                Ok(())
            })
        })?;
    }
    Ok(Race { our_seconds, peer: heat.winner()?, floor_seconds: None })
}

fn against_numpy<K: Element + Ord>(cpu: &Cpu) -> Result<Outcome> {
    if !numpy::is_installed() {
        return Ok(Outcome::Skipped { reason: "python3 with NumPy was not found".into() });
    }
    Ok(Target::ratio(1.0, 1.5).judge(race_numpy(cpu, &random_bits::<K>(LENGTH))?))
}

fn race_numpy<K: Element + PartialOrd>(cpu: &Cpu, unsorted: &[K]) -> Result<Race> {
    let our_seconds = check_and_time(&cpu.one_thread, unsorted)?;
    Ok(Race { our_seconds, peer: numpy::time_sort(unsorted)?, floor_seconds: None })
}

fn check_and_time<K: Element + PartialOrd>(stream: &Stream, unsorted: &[K]) -> Result<f64> {
    let (mut keys, mut expected) = (unsorted.to_vec(), unsorted.to_vec());
    sort::keys(stream, &mut keys, Order::Ascending)?;
    expected.par_sort_unstable_by(|a, b| a.partial_cmp(b).expect("no key is a NaN"));
    ensure!(keys == expected, "the keys differ from rayon's");
    median(|| {
        keys.copy_from_slice(unsorted);
        wall_clock(|| sort::keys(stream, &mut keys, Order::Ascending))
    })
}

/// Each value is its key's position, so equal values also show that the sort is stable.
fn pairs(cpu: &Cpu) -> Result<Race> {
    let unsorted = random_bits::<u32>(SHORT_LENGTH);
    let (peer, expected) = rayon_pairs(&unsorted)?;
    let (mut keys, mut values) = (unsorted.clone(), Vec::new());
    let our_seconds = median(|| {
        keys.copy_from_slice(&unsorted);
        values.splice(.., 0..SHORT_LENGTH as u32);
        wall_clock(|| sort::pairs(&cpu.stream, &mut keys, &mut values, Order::Ascending))
    })?;
    ensure!(keys.into_iter().zip(values).eq(expected), "the pairs differ from rayon's");
    Ok(Race { our_seconds, peer, floor_seconds: None })
}

fn indices(cpu: &Cpu) -> Result<Race> {
    let keys = random_bits::<u32>(SHORT_LENGTH);
    let (peer, expected) = rayon_pairs(&keys)?;
    let mut order = vec![0u32; SHORT_LENGTH];
    let our_seconds =
        median(|| wall_clock(|| sort::indices(&cpu.stream, &keys, &mut order, Order::Ascending)))?;
    ensure!(
        order.iter().eq(expected.iter().map(|pair| &pair.1)),
        "the indices differ from rayon's"
    );
    Ok(Race { our_seconds, peer, floor_seconds: None })
}

/// Times rayon's stable sort of keys that come paired with their positions, and gives its answer.
fn rayon_pairs(keys: &[u32]) -> Result<(Peer, Vec<(u32, u32)>)> {
    let mut pairs = Vec::new();
    let seconds = median(|| {
        pairs.splice(.., keys.iter().copied().zip(0..));
        wall_clock(|| {
            pairs.par_sort_by_key(|&(key, _)| key);
            Ok(())
        })
    })?;
    Ok((Peer { name: "rayon, stable".into(), seconds }, pairs))
}
