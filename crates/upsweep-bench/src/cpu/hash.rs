//! Hash tables, against hashbrown with its default hasher. Both builds include their allocation.

use anyhow::{Result, ensure};
use hashbrown::HashMap;
use rayon::prelude::*;
use upsweep::Stream;
use upsweep::hash::{Options, Table};

use super::Cpu;
use crate::case::{Case, Peer, Race, Target};
use crate::key_sets::{self, PATTERNS};
use crate::timing::{median, wall_clock};

const LENGTH: usize = 1 << 24;
const MISSING: u32 = u32::MAX;

pub fn cases() -> Vec<Case<Cpu>> {
    let lookups = Target::ratio(1.5, 3.0);
    let mut cases = vec![
        Case::race("hash build u32 one thread 2^24", Target::ratio(3.0, 6.0), build),
        Case::race("hash hit u32 2^24", lookups, |cpu| lookup(cpu, 0)),
        Case::race("hash miss u32 2^24", lookups, |cpu| lookup(cpu, LENGTH)),
    ];
    cases.extend(PATTERNS.map(|(name, key)| {
        Case::race(format!("hash build u32, {name} 2^24"), Target::None, move |cpu: &Cpu| {
            let (keys, distinct) = key_sets::patterned(key, LENGTH);
            let seconds = time_build(&cpu.stream, &key_sets::distinct(0..LENGTH), LENGTH)?;
            let peer = Peer { name: "our table of random keys".into(), seconds };
            Ok(Race {
                our_seconds: time_build(&cpu.stream, &keys, distinct)?,
                peer,
                floor_seconds: None,
            })
        })
    }));
    cases
}

/// Each key is its own value.
fn peer_table(keys: &[u32]) -> HashMap<u32, u32> {
    let mut table = HashMap::with_capacity(keys.len());
    for &key in keys {
        table.entry(key).or_insert(key);
    }
    table
}

/// The seconds that `make` takes, without those of dropping what it gives.
fn time_making<T>(make: impl Fn() -> upsweep::Result<T>) -> Result<f64> {
    median(|| {
        let mut kept = None;
        wall_clock(|| make().map(|made| kept = Some(made)))
    })
}

fn time_build(stream: &Stream, keys: &[u32], distinct: usize) -> Result<f64> {
    let build = || Table::new(stream, keys, keys, Options::default());
    let (table, mut values) = (build()?, vec![0; keys.len()]);
    table.lookup(stream, keys, &mut values, MISSING)?;
    ensure!(table.len() == distinct && values == keys, "the table is wrong");
    drop(table);
    time_making(build)
}

fn build(cpu: &Cpu) -> Result<Race> {
    let keys = key_sets::distinct(0..LENGTH);
    let peer = Peer { name: "hashbrown".into(), seconds: time_making(|| Ok(peer_table(&keys)))? };
    Ok(Race { our_seconds: time_build(&cpu.one_thread, &keys, LENGTH)?, peer, floor_seconds: None })
}

/// Looks up the keys from number `first` on, with every thread.
fn lookup(cpu: &Cpu, first: usize) -> Result<Race> {
    let (keys, queries) =
        (key_sets::distinct(0..LENGTH), key_sets::distinct(first..first + LENGTH));
    let (mut ours, mut expected) = (vec![1; LENGTH], vec![1; LENGTH]);
    let table = Table::new(&cpu.stream, &keys, &keys, Options::default())?;
    let our_seconds =
        median(|| wall_clock(|| table.lookup(&cpu.stream, &queries, &mut ours, MISSING)))?;
    let table = peer_table(&keys);
    let seconds = median(|| {
        wall_clock(|| {
            let pairs = expected.par_iter_mut().zip(&queries);
            pairs.for_each(|(value, key)| *value = table.get(key).copied().unwrap_or(MISSING));
            Ok(())
        })
    })?;
    ensure!(ours == expected, "the values differ from hashbrown's");
    Ok(Race { our_seconds, peer: Peer { name: "hashbrown".into(), seconds }, floor_seconds: None })
}
