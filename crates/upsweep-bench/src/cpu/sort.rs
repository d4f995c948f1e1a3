//! Sorts of uniform keys: on every thread against the parallel crates, and on one against NumPy.

use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use upsweep::sort::{self, Order};
use upsweep::{Element, Stream};

use super::{Cpu, random_bits};
use crate::case::{Case, Outcome, Peer, Race, Target, length_name};
use crate::timing::{Heat, REPETITIONS, median, wall_clock};

const LENGTH: usize = 1 << 24;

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
    let length = length_name(LENGTH);
    vec![
        Case::race(format!("sort u32 {length}"), PARALLEL, |cpu| parallel(cpu, &rivals!(u32))),
        Case::race(format!("sort u64 {length}"), PARALLEL, |cpu| parallel(cpu, &rivals!(u64))),
        Case::new(format!("sort u32 one thread {length}"), against_numpy::<u32>),
        Case::new(format!("sort u64 one thread {length}"), against_numpy::<u64>),
    ]
}

fn parallel<K: Element + Ord>(cpu: &Cpu, rivals: &[Rival<K>]) -> Result<Race> {
    let unsorted = random_bits::<K>(LENGTH);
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
    let import = Command::new("python3").args(["-c", "import numpy"]).output();
    if !import.is_ok_and(|import| import.status.success()) {
        return Ok(Outcome::Skipped { reason: "python3 with NumPy was not found".into() });
    }
    let unsorted = random_bits::<K>(LENGTH);
    let our_seconds = check_and_time(&cpu.one_thread, &unsorted)?;
    let race = Race { our_seconds, peer: time_numpy(&unsorted)?, floor_seconds: None };
    Ok(Target::ratio(1.0, 1.5).judge(race))
}

fn check_and_time<K: Element + Ord>(stream: &Stream, unsorted: &[K]) -> Result<f64> {
    let (mut keys, mut expected) = (unsorted.to_vec(), unsorted.to_vec());
    sort::keys(stream, &mut keys, Order::Ascending)?;
    expected.par_sort_unstable();
    ensure!(keys == expected, "the keys differ from rayon's");
    median(|| {
        keys.copy_from_slice(unsorted);
        wall_clock(|| sort::keys(stream, &mut keys, Order::Ascending))
    })
}

fn time_numpy<K: Element>(unsorted: &[K]) -> Result<Peer> {
    let mut python = Command::new("python3")
        .args(["-c", include_str!("../../peers/numpy_sort.py")])
        .args([format!("u{}", size_of::<K>()), REPETITIONS.to_string()])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    python
        .stdin
        .take()
        .context("python3 has no input")?
        .write_all(bytemuck::cast_slice(unsorted))?;
    let output = String::from_utf8(python.wait_with_output()?.stdout)?;
    let (version, seconds) = output.trim().split_once(' ').context("NumPy's sort failed")?;
    Ok(Peer { name: format!("NumPy {version}"), seconds: seconds.parse()? })
}
