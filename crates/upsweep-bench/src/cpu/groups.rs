//! Weighted counts and distinct keys on one thread, against NumPy.

use anyhow::{Result, ensure};
use upsweep::columns::Column;
use upsweep::unique::{self, Outputs};
use upsweep::{Op, group};

use super::{Cpu, numpy};
use crate::case::{Case, Outcome, Race, Target};
use crate::index_sets::IndexSet;
use crate::timing::{median, wall_clock};

const LENGTH: usize = 1 << 24;

/// Checks our answer for some indices into so many groups, and times it.
type Timer = fn(&Cpu, &[i64], usize) -> Result<f64>;

pub fn cases() -> Vec<Case<Cpu>> {
    let (million, distinct) = (IndexSet::Even(1_000_000), Target::ratio(2.0, 5.0));
    let cases: [(_, Timer, _, _); 7] = [
        ("bincount", weighted_counts, IndexSet::Even(6), Target::ratio(0.7, 2.0)),
        ("bincount", weighted_counts, million, Target::ratio(0.3, 1.0)),
        ("bincount", weighted_counts, IndexSet::Even(1000), Target::None),
        ("bincount", weighted_counts, IndexSet::Words, Target::None),
        ("unique", distinct_keys, million, distinct),
        ("unique", distinct_keys, IndexSet::Words, distinct),
        ("unique", distinct_keys, IndexSet::Distinct, distinct),
    ];
    let case = |(function, time, set, target): (&'static str, Timer, IndexSet, Target)| {
        Case::new(format!("group {function} one thread 2^24, {}", set.name()), move |cpu| {
            if !numpy::is_installed() {
                return Ok(Outcome::Skipped { reason: "python3 has no NumPy".into() });
            }
            let (indices, groups) = set.make(LENGTH)?;
            let peer = numpy::time_grouping(&indices, function)?;
            Ok(target.judge(Race {
                our_seconds: time(cpu, &indices, groups)?,
                peer,
                floor_seconds: None,
            }))
        })
    };
    cases.map(case).into()
}

fn weighted_counts(cpu: &Cpu, indices: &[i64], groups: usize) -> Result<f64> {
    // Small whole numbers have the same sum in any order.
    let weights = Vec::from_iter((0..LENGTH).map(|row| (row % 1000) as f64));
    let (mut sums, mut expected) = (vec![0.0; groups], vec![0.0; groups]);
    indices.iter().zip(&weights).for_each(|(&index, weight)| expected[index as usize] += weight);
    let seconds = median(|| {
        wall_clock(|| group::reduce(&cpu.one_thread, indices, &weights, &mut sums, Op::Add))
    })?;
    ensure!(sums == expected, "the sums differ from a plain loop's");
    Ok(seconds)
}

fn distinct_keys(cpu: &Cpu, items: &[i64], groups: usize) -> Result<f64> {
    let (mut keys, mut counts, mut inverse) =
        (vec![0i64; groups], vec![0i64; groups], vec![0i64; LENGTH]);
    let mut count = 0;
    let seconds = median(|| {
        let outputs = Outputs::default().keys(&mut keys).counts(&mut counts).inverse(&mut inverse);
        wall_clock(|| {
            unique::find(&cpu.one_thread, &[Column::new(items)], outputs, Default::default())
                .map(|it| count = it)
        })
    })?;
    ensure!(keys[..count].is_sorted_by(|a, b| a < b), "the keys do not rise");
    ensure!(
        inverse.iter().zip(items).all(|(&it, &item)| keys[it as usize] == item),
        "wrong inverse"
    );
    inverse.iter().for_each(|&number| counts[number as usize] -= 1);
    ensure!(counts.iter().all(|&left| left == 0), "wrong counts");
    Ok(seconds)
}
