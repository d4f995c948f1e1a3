//! Warm calls on a thousand items, where the fixed cost of a call shows, against plain Rust.

use std::hint::black_box;

use anyhow::{Result, ensure};
use upsweep::scan::Direction;
use upsweep::sort::Order;
use upsweep::{Op, compact, reduce, scan, sort};

use super::{Cpu, random_bits};
use crate::case::{Case, Peer, Race, Target};
use crate::timing::{median, wall_clock};

const LENGTH: usize = 1000;

/// One call is too short for the clock, so a sample makes this many.
const CALLS: usize = 256;

pub fn cases() -> Vec<Case<Cpu>> {
    let case = |name: &str, race: fn(&Cpu) -> Result<Race>| {
        Case::race(
            format!("{name} u32 {LENGTH}"),
            Target::Margin { seconds: 200e-9, aim: 1.5 },
            race,
        )
    };
    vec![
        case("scan", scan_sum),
        case("reduce", reduce_sum),
        case("compact", compact_flagged),
        case("sort", sort_keys),
    ]
}

fn scan_sum(cpu: &Cpu) -> Result<Race> {
    let input = random_bits::<u32>(LENGTH);
    let (mut output, mut expected) = (vec![0; LENGTH], vec![0; LENGTH]);
    let ours =
        |output: &mut [u32]| scan::inclusive(&cpu.stream, black_box(&input), output, Op::Add);
    let plain = |output: &mut [u32]| {
        let mut sum = 0u32;
        for (slot, &item) in output.iter_mut().zip(black_box(&input)) {
            sum = sum.wrapping_add(item);
            *slot = sum;
        }
        Ok(())
    };
    ours(&mut output)?;
    plain(&mut expected)?;
    ensure!(output == expected, "the sums differ from the plain loop's");
    let our_seconds = time_calls(|| ours(black_box(&mut output)))?;
    Ok(race(our_seconds, "plain loop", time_calls(|| plain(black_box(&mut output)))?))
}

fn reduce_sum(cpu: &Cpu) -> Result<Race> {
    let input = random_bits::<u32>(LENGTH);
    let ours = || reduce::all(&cpu.stream, black_box(&input), Op::Add);
    let plain = || Ok(black_box(&input).iter().fold(0u32, |sum, &item| sum.wrapping_add(item)));
    ensure!(ours()? == plain()?, "the sum differs from the plain loop's");
    Ok(race(time_calls(ours)?, "plain loop", time_calls(plain)?))
}

fn compact_flagged(cpu: &Cpu) -> Result<Race> {
    let input = random_bits::<u32>(LENGTH);
    let flags: Vec<u8> = input.iter().map(|&item| (item % 2) as u8).collect();
    let (mut output, mut expected) = (vec![0; LENGTH], vec![0; LENGTH]);
    let ours = |output: &mut [u32]| {
        compact::by_flags(&cpu.stream, black_box(&input), &flags, output, Direction::Forward)
    };
    let plain = |output: &mut [u32]| {
        let mut count = 0;
        for (&item, &flag) in black_box(&input).iter().zip(&flags) {
            output[count] = item;
            count += usize::from(flag != 0);
        }
        Ok(count)
    };
    let (count, plain_count) = (ours(&mut output)?, plain(&mut expected)?);
    ensure!(output[..count] == expected[..plain_count], "the items differ from the plain loop's");
    let our_seconds = time_calls(|| ours(black_box(&mut output)))?;
    Ok(race(our_seconds, "plain loop", time_calls(|| plain(black_box(&mut output)))?))
}

/// Each call sorts other keys: a branch predictor would learn one array by heart.
fn sort_keys(cpu: &Cpu) -> Result<Race> {
    let unsorted = random_bits::<u32>(CALLS * LENGTH);
    let sample = |keys: &mut [u32], sort: &dyn Fn(&mut [u32]) -> upsweep::Result<()>| {
        keys.copy_from_slice(&unsorted);
        Ok(wall_clock(|| keys.chunks_mut(LENGTH).try_for_each(sort))? / CALLS as f64)
    };
    let ours = |keys: &mut [u32]| sort::keys(&cpu.stream, keys, Order::Ascending);
    let standard = |keys: &mut [u32]| {
        keys.sort_unstable();
        Ok(())
    };
    let (mut keys, mut expected) = (unsorted.clone(), unsorted.clone());
    sample(&mut keys, &ours)?;
    sample(&mut expected, &standard)?;
    ensure!(keys == expected, "the keys differ from std's");
    let our_seconds = median(|| sample(&mut keys, &ours))?;
    Ok(race(our_seconds, "sort_unstable", median(|| sample(&mut keys, &standard))?))
}

/// The seconds of one call.
fn time_calls<T>(mut call: impl FnMut() -> upsweep::Result<T>) -> Result<f64> {
    let batch =
        median(|| wall_clock(|| (0..CALLS).try_for_each(|_| call().map(black_box).map(drop))));
    Ok(batch? / CALLS as f64)
}

fn race(our_seconds: f64, peer: &str, seconds: f64) -> Race {
    Race { our_seconds, peer: Peer { name: peer.into(), seconds }, floor_seconds: None }
}
