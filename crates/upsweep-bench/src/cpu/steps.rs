//! The small steps, against the loop that one would write with rayon.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use upsweep::sort::{self, Order};
use upsweep::{Custom, histogram, map, permute, search};

use super::{Cpu, random_bits};
use crate::case::{Case, Peer, Race, Target};
use crate::timing::{medians_in_turn, wall_clock};

const LENGTH: usize = 1 << 24;

pub fn cases() -> Vec<Case<Cpu>> {
    vec![
        Case::race("gather u32, at random 2^24", Target::None, gather),
        Case::race("scatter u32, a permutation 2^24", Target::None, scatter),
        Case::race("sorted search u32 2^24", Target::None, lower_bound),
        Case::race("histogram u32, 256 bins 2^24", Target::None, count_bins),
        Case::race("map u32 2^24", Target::None, square),
    ]
}

/// Both sides write so many results.
fn race(
    results: usize,
    ours: impl Fn(&mut [u32]) -> upsweep::Result<()>,
    (name, peer): (&str, impl Fn(&mut [u32])),
) -> Result<Race> {
    let (mut output, mut expected) = (vec![0; results], vec![0; results]);
    let [our_seconds, seconds] = medians_in_turn(
        || wall_clock(|| ours(&mut output)),
        || {
            wall_clock(|| {
                peer(&mut expected);
                Ok(())
            })
        },
    )?;
    ensure!(output == expected, "the results differ from the peer's");
    Ok(Race { our_seconds, peer: Peer { name: name.into(), seconds }, floor_seconds: None })
}

fn mapping(input: &[u32], function: impl Fn(u32) -> u32 + Sync) -> (&str, impl Fn(&mut [u32])) {
    let peer = move |output: &mut [u32]| {
        output.par_iter_mut().zip(input).for_each(|(result, &item)| *result = function(item));
    };
    ("rayon", peer)
}

fn uniform_below(bound: usize) -> Vec<u32> {
    random_bits::<u32>(LENGTH).par_iter().map(|word| word % bound as u32).collect()
}

fn gather(cpu: &Cpu) -> Result<Race> {
    let (input, indices) = (random_bits::<u32>(LENGTH), uniform_below(LENGTH));
    let ours = |output: &mut [u32]| {
        permute::gather(&cpu.stream, &input, &indices, output, Default::default())
    };
    race(LENGTH, ours, mapping(&indices, |index| input[index as usize]))
}

/// The peer is serial, since threads would leave the winner among equal indices to chance.
fn scatter(cpu: &Cpu) -> Result<Race> {
    let (input, mut indices) = (random_bits::<u32>(LENGTH), vec![0u32; LENGTH]);
    sort::indices(&cpu.stream, &input, &mut indices, Order::Ascending)?;
    let ours = |output: &mut [u32]| {
        permute::scatter(&cpu.one_thread, &input, &indices, output, Default::default())
    };
    let peer = |output: &mut [u32]| {
        indices.iter().zip(&input).for_each(|(&index, &item)| output[index as usize] = item);
    };
    race(LENGTH, ours, ("a loop, on one thread", peer))
}

fn lower_bound(cpu: &Cpu) -> Result<Race> {
    let (needles, mut keys) = (random_bits::<u32>(LENGTH), vec![0u32; LENGTH]);
    sort::keys_into(&cpu.stream, &needles, &mut keys, Order::Ascending)?;
    let ours = |places: &mut [u32]| {
        search::lower_bound(&cpu.stream, &keys, &needles, places, Order::Ascending)
    };
    race(LENGTH, ours, mapping(&needles, |needle| keys.partition_point(|&key| key < needle) as u32))
}

fn count_bins(cpu: &Cpu) -> Result<Race> {
    let bins = uniform_below(256);
    let count = |part: &[u32]| {
        let mut counts = [0u32; 256];
        part.iter().for_each(|&bin| counts[bin as usize] += 1);
        counts
    };
    let add = |one: [u32; 256], other: [u32; 256]| std::array::from_fn(|bin| one[bin] + other[bin]);
    let peer = |counts: &mut [u32]| {
        counts.copy_from_slice(&bins.par_chunks(1 << 16).map(count).reduce(|| [0; 256], add));
    };
    let ours =
        |counts: &mut [u32]| histogram::count(&cpu.stream, &bins, counts, Default::default());
    race(256, ours, ("rayon", peer))
}

fn square(cpu: &Cpu) -> Result<Race> {
    let (input, square) = (random_bits::<u32>(LENGTH), |item: u32| item.wrapping_mul(item));
    let function = Custom::new(square);
    let ours =
        |output: &mut [u32]| map::unary(&cpu.stream, &input, &function, output, Default::default());
    race(LENGTH, ours, mapping(&input, square))
}
