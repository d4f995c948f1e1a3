//! Compaction of half the items, against a parallel `memcpy` of as many bytes as it moves.

use anyhow::{Result, ensure};
use upsweep::scan::Direction;
use upsweep::{Custom, compact};

use super::sums::race_memcpy;
use super::{Cpu, random_bits};
use crate::case::{Case, Race, Rig, Target, length_name};

const LENGTH: usize = Cpu::LARGE;

pub fn cases() -> Vec<Case<Cpu>> {
    let case = |name: &str, race: fn(&Cpu) -> Result<Race>| {
        Case::race(
            format!("compact u32 {name} {}", length_name(LENGTH)),
            Target::ratio(0.75, 1.0),
            race,
        )
    };
    vec![case("flags", by_flags), case("predicate", by_predicate)]
}

fn is_odd(item: u32) -> bool {
    item % 2 == 1
}

fn by_flags(cpu: &Cpu) -> Result<Race> {
    let input = random_bits::<u32>(LENGTH);
    let flags: Vec<u8> = input.iter().map(|&item| is_odd(item).into()).collect();
    race(&input, flags.len(), |output| {
        compact::by_flags(&cpu.stream, &input, &flags, output, Direction::Forward)
    })
}

fn by_predicate(cpu: &Cpu) -> Result<Race> {
    let (input, predicate) = (random_bits::<u32>(LENGTH), Custom::new(is_odd));
    race(&input, 0, |output| {
        compact::by_predicate(&cpu.stream, &input, &predicate, output, Direction::Forward)
    })
}

fn race(
    input: &[u32],
    flag_bytes: usize,
    ours: impl Fn(&mut [u32]) -> upsweep::Result<usize>,
) -> Result<Race> {
    let mut output = vec![0; input.len()];
    let count = ours(&mut output)?;
    ensure!(
        output[..count].iter().eq(input.iter().filter(|&&item| is_odd(item))),
        "the items are wrong"
    );

    let moved = size_of_val(input) + flag_bytes + size_of_val(&output[..count]);
    race_memcpy(input, &mut output, moved, |output| ours(output).map(drop))
}
