//! Multisplits on one thread, against a plain counting sort.

use anyhow::{Result, ensure};
use upsweep::split;

use super::{Cpu, random_bits};
use crate::case::{Case, Peer, Race, Target, length_name};
use crate::timing::{medians_in_turn, wall_clock};

const LENGTH: usize = 1 << 24;

pub fn cases() -> Vec<Case<Cpu>> {
    let case = |bits: u32| {
        let name = format!("split u32 {} buckets one thread {}", 1 << bits, length_name(LENGTH));
        Case::race(name, Target::None, move |cpu| race(cpu, bits))
    };
    [5, 10, 16].map(case).into()
}

fn race(cpu: &Cpu, bits: u32) -> Result<Race> {
    let keys = random_bits::<u32>(LENGTH);
    let (mut ours, mut expected) = (vec![0; LENGTH], vec![0; LENGTH]);
    let mut offsets = vec![0u32; (1 << bits) + 1];
    let [our_seconds, seconds] = medians_in_turn(
        || wall_clock(|| split::keys(&cpu.one_thread, &keys, &mut ours, &mut offsets, 0..bits)),
        || {
            wall_clock(|| {
                counting_sort(&keys, &mut expected, bits);
                Ok(())
            })
        },
    )?;
    ensure!(ours == expected, "the keys differ from the counting sort's");
    Ok(Race {
        our_seconds,
        peer: Peer { name: "counting sort".into(), seconds },
        floor_seconds: None,
    })
}

fn counting_sort(keys: &[u32], output: &mut [u32], bits: u32) {
    let bucket_of = |key: u32| key as usize % (1 << bits);
    let mut cursors = vec![0; (1 << bits) + 1];
    keys.iter().for_each(|&key| cursors[bucket_of(key) + 1] += 1);
    (1..cursors.len()).for_each(|bucket| cursors[bucket] += cursors[bucket - 1]);
    for &key in keys {
        output[cursors[bucket_of(key)]] = key;
        cursors[bucket_of(key)] += 1;
    }
}
