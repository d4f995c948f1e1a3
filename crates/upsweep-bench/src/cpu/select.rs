//! Selection on one thread against NumPy's partitions, and on hard inputs against its own time on
//! normal keys. Merging against the standard library's sort, which finds the two runs.

use anyhow::{Result, ensure};
use upsweep::merge::{self, SetOperation};
use upsweep::random::{Engine, Generator, Normal};
use upsweep::select::{self, Method};
use upsweep::sort::Order;
use upsweep::{Element, Pitched};

use super::{Cpu, numpy, random_bits};
use crate::case::{Case, Outcome, Peer, Race, Target};
use crate::timing::{median, wall_clock};

const LENGTH: usize = 1 << 24;
const ROWS: usize = 128;
const WIDTH: usize = LENGTH / ROWS;
const K: usize = 50;

/// Checks our answer on some keys, and times it.
type Timer<K> = fn(&Cpu, &[K]) -> Result<f64>;

pub fn cases() -> Vec<Case<Cpu>> {
    let top = ("argpartition", ROWS, WIDTH - K);
    let middle = ("partition", 1, LENGTH / 2);
    let mut cases =
        family("top 50 f32 128 x 2^17", Target::ratio(2.0, 5.0), top, |key| key as f32, top_k);
    cases.extend(family("median f64 2^24", Target::ratio(1.0, 2.0), middle, |key| key, middle_key));
    cases.push(Case::race("merge keys u32 one thread 2 x 2^23", Target::None, merged));
    cases.push(Case::race("merge intersection u32 one thread 2 x 2^23", Target::None, intersected));
    cases
}

fn family<T: Element>(
    name: &str,
    target: Target,
    (function, rows, rank): (&'static str, usize, usize),
    narrow: fn(f64) -> T,
    time: Timer<T>,
) -> Vec<Case<Cpu>> {
    type Change = fn(usize, f64) -> f64;
    let keys = move |cpu: &Cpu, change: Change| -> Result<Vec<T>> {
        let mut keys = vec![0f64; LENGTH];
        Generator::new(&cpu.stream, Engine::Philox, 1)?.fill(
            &cpu.stream,
            &mut keys,
            Normal::new(0.0, 1.0),
        )?;
        Ok(keys.into_iter().enumerate().map(|(index, key)| narrow(change(index, key))).collect())
    };
    let mut cases = vec![Case::new(format!("select {name} one thread"), move |cpu| {
        if !numpy::is_installed() {
            return Ok(Outcome::Skipped { reason: "python3 has no NumPy".into() });
        }
        let keys = keys(cpu, |_, key| key)?;
        let peer = numpy::time_selection(&keys, function, rows, rank)?;
        Ok(target.judge(Race { our_seconds: time(cpu, &keys)?, peer, floor_seconds: None }))
    })];
    let hard: [(_, Change); 3] = [
        ("ties", |_, key| key.trunc()),
        ("sorted", |index, _| index as f64),
        ("masked", |index, key| if index % 1001 == 0 { key } else { f64::NEG_INFINITY }),
    ];
    cases.extend(hard.map(|(label, change)| {
        Case::race(
            format!("select {name} one thread {label}"),
            Target::ratio(0.5, 0.8),
            move |cpu| {
                let seconds = time(cpu, &keys(cpu, |_, key| key)?)?;
                let peer = Peer { name: "on normal keys".into(), seconds };
                Ok(Race { our_seconds: time(cpu, &keys(cpu, change)?)?, peer, floor_seconds: None })
            },
        )
    }));
    cases
}

fn top_k(cpu: &Cpu, keys: &[f32]) -> Result<f64> {
    let options = select::Options::new(Order::Descending).segments(Pitched::dense(WIDTH, ROWS)?);
    let (stream, mut indices) = (&cpu.one_thread, vec![0u32; ROWS * K]);
    let seconds =
        median(|| wall_clock(|| select::top_k_indices(stream, keys, K, &mut indices, options)))?;
    let ranking =
        upsweep::sort::Options::new(Order::Descending).segments(Pitched::dense(WIDTH, ROWS)?);
    let ranking = upsweep::sort::sorted_indices::<u32, _>(&cpu.stream, keys, ranking)?.to_vec()?;
    let expected = ranking.chunks(WIDTH).map(|row| &row[..K]);
    ensure!(indices.chunks(K).eq(expected), "the indices differ from the sort's");
    Ok(seconds)
}

fn middle_key(cpu: &Cpu, keys: &[f64]) -> Result<f64> {
    let find = |method| select::median(&cpu.one_thread, keys, method);
    let expected = *keys.to_vec().select_nth_unstable_by(LENGTH / 2, f64::total_cmp).1;
    ensure!(find(Method::Higher)? == expected, "the median differs from the standard library's");
    median(|| wall_clock(|| find(Method::Linear).map(drop)))
}

fn sorted_halves() -> Vec<u32> {
    let mut keys: Vec<u32> = random_bits::<u32>(LENGTH).iter().map(|key| key >> 8).collect();
    keys.chunks_mut(LENGTH / 2).for_each(<[u32]>::sort_unstable);
    keys
}

fn merged(cpu: &Cpu) -> Result<Race> {
    let (keys, mut output, mut expected) = (sorted_halves(), vec![0; LENGTH], vec![0; LENGTH]);
    let (lefts, rights) = keys.split_at(LENGTH / 2);
    let our_seconds = median(|| {
        wall_clock(|| merge::keys(&cpu.one_thread, lefts, rights, &mut output, Order::Ascending))
    })?;
    let seconds = median(|| {
        expected.copy_from_slice(&keys);
        wall_clock(|| {
            expected.sort();
            Ok(())
        })
    })?;
    ensure!(output == expected, "the keys differ from the peer's");
    Ok(Race {
        our_seconds,
        peer: Peer { name: "slice::sort".into(), seconds },
        floor_seconds: None,
    })
}

fn intersected(cpu: &Cpu) -> Result<Race> {
    let (keys, mut output, mut count, mut expected) =
        (sorted_halves(), vec![0; LENGTH], [0u32], Vec::<u32>::new());
    let ((lefts, rights), common) = (keys.split_at(LENGTH / 2), SetOperation::Intersection);
    let our_seconds = median(|| {
        wall_clock(|| {
            merge::sets_into(
                &cpu.one_thread,
                lefts,
                rights,
                common,
                &mut output,
                &mut count,
                Order::Ascending,
            )
        })
    })?;
    let seconds = median(|| {
        wall_clock(|| {
            let mut rights = rights.iter().peekable();
            expected.clear();
            expected.extend(lefts.iter().filter(|&left| {
                while rights.next_if(|&right| right < left).is_some() {}
                rights.next_if_eq(&left).is_some()
            }));
            Ok(())
        })
    })?;
    ensure!(output[..count[0] as usize] == expected, "the keys differ from the peer's");
    Ok(Race {
        our_seconds,
        peer: Peer { name: "a plain loop".into(), seconds },
        floor_seconds: None,
    })
}
