//! Large scans and reductions, against a parallel `memcpy` of as many bytes as they move.

use std::cell::RefCell;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use upsweep::{Element, Number, Op, Pitched, reduce, scan};

use super::{Cpu, random_bits};
use crate::case::{Case, Peer, Race, Rig, Target, float_sum_bound, length_name};
use crate::lengths::{Lengths, head_flags};
use crate::timing::{medians_in_turn, wall_clock};

const LENGTH: usize = Cpu::LARGE;

pub fn cases() -> Vec<Case<Cpu>> {
    let case = |name: &str, race: fn(&Cpu) -> Result<Race>| {
        Case::race(format!("{name} {}", length_name(LENGTH)), Target::ratio(0.75, 1.0), race)
    };
    let mut cases = vec![
        case("scan u32", scan_sum::<u32>),
        case("scan f32", scan_sum::<f32>),
        case("scan u64", scan_sum::<u64>),
        case("scan f64", scan_sum::<f64>),
        case("segmented scan u32", |cpu| segmented_sum::<u32>(cpu, Lengths::About(100))),
        case("segmented scan f32", |cpu| segmented_sum::<f32>(cpu, Lengths::About(100))),
        case("segmented scan f64", |cpu| segmented_sum::<f64>(cpu, Lengths::About(100))),
        case("segmented scan f32 mixed lengths", |cpu| segmented_sum::<f32>(cpu, Lengths::Mixed)),
        case("reduce u32", reduce_sum::<u32>),
        case("reduce f32", reduce_sum::<f32>),
        case("reduce u64", reduce_sum::<u64>),
        case("reduce f64", reduce_sum::<f64>),
    ];
    for width in [8, 1024, 1 << 23] {
        let name = |form| format!("row {form} f32 rows of {width} {}", length_name(LENGTH));
        cases.push(Case::race(name("scan"), Target::None, move |cpu| row_scan(cpu, width)));
        cases.push(Case::race(name("reduce"), Target::None, move |cpu| row_reduce(cpu, width)));
    }
    cases
}

/// A type whose sums a plain loop can check.
trait Summand: Number {
    type Exact: Copy + Default;

    fn input() -> Vec<Self>;
    fn add_to(self, sum: Self::Exact) -> Self::Exact;
    fn agrees_with(self, sum: Self::Exact) -> bool;
}

macro_rules! integer_summand {
    ($($type:ty),*) => {$(
        impl Summand for $type {
            type Exact = Self;

            fn input() -> Vec<Self> {
                random_bits(LENGTH)
            }

            fn add_to(self, sum: Self) -> Self {
                sum.wrapping_add(self)
            }

            fn agrees_with(self, sum: Self) -> bool {
                self == sum
            }
        }
    )*};
}
integer_summand!(u32, u64);

/// Multiples of 2^-24 in (0, 1], whose sums are exact in f64.
fn unit_floats() -> impl ParallelIterator<Item = f32> {
    random_bits::<u32>(LENGTH)
        .into_par_iter()
        .map(|bits| ((bits >> 8) + 1) as f32 / (1 << 24) as f32)
}

impl Summand for f32 {
    type Exact = f64;

    fn input() -> Vec<Self> {
        unit_floats().collect()
    }

    fn add_to(self, sum: f64) -> f64 {
        sum + f64::from(self)
    }

    fn agrees_with(self, sum: f64) -> bool {
        (f64::from(self) - sum).abs() <= float_sum_bound(LENGTH) * sum
    }
}

impl Summand for f64 {
    type Exact = Self;

    fn input() -> Vec<Self> {
        unit_floats().map(f64::from).collect()
    }

    fn add_to(self, sum: Self) -> Self {
        sum + self
    }

    fn agrees_with(self, sum: Self) -> bool {
        self == sum
    }
}

fn check_sums<T: Summand>(
    input: &[T],
    output: &[T],
    is_head: impl Fn(usize) -> bool,
) -> Result<()> {
    let mut sum = T::Exact::default();
    for (index, (item, ours)) in input.iter().zip(output).enumerate() {
        sum = item.add_to(if is_head(index) { T::Exact::default() } else { sum });
        ensure!(ours.agrees_with(sum), "the sum at {index} is wrong");
    }
    Ok(())
}

fn scan_sum<T: Summand>(cpu: &Cpu) -> Result<Race> {
    let input = T::input();
    let mut output = vec![T::zeroed(); LENGTH];
    scan::inclusive(&cpu.stream, &input, &mut output, Op::Add)?;
    check_sums(&input, &output, |_| false)?;

    let ours = |output: &mut [T]| scan::inclusive(&cpu.stream, &input, output, Op::Add);
    race_memcpy(&input, &mut output, 2 * size_of_val(&input[..]), ours)
}

fn segmented_sum<T: Summand>(cpu: &Cpu, lengths: Lengths) -> Result<Race> {
    let (input, flags) = (T::input(), head_flags(&lengths.offsets(LENGTH)));
    let (mut output, options) =
        (vec![T::zeroed(); LENGTH], scan::Options::new(Op::Add).heads(&flags));
    let ours = |output: &mut [T]| scan::inclusive(&cpu.stream, &input, output, options);
    ours(&mut output)?;
    check_sums(&input, &output, |index| flags[index] != 0)?;
    race_memcpy(&input, &mut output, LENGTH * (2 * size_of::<T>() + 1), ours)
}

fn row_scan(cpu: &Cpu, width: usize) -> Result<Race> {
    let (input, mut output) = (f32::input(), vec![0.0; LENGTH]);
    let options = scan::Options::new(Op::Add).segments(Pitched::new(width, LENGTH / width, width)?);
    let ours = |output: &mut [f32]| scan::inclusive(&cpu.stream, &input, output, options);
    ours(&mut output)?;
    check_sums(&input, &output, |index| index % width == 0)?;
    race_memcpy(&input, &mut output, 2 * size_of_val(&input[..]), ours)
}

fn row_reduce(cpu: &Cpu, width: usize) -> Result<Race> {
    let (input, mut output, height) = (f32::input(), vec![0.0; LENGTH], LENGTH / width);
    let rows = Pitched::new(width, height, width)?;
    let ours = |output: &mut [f32]| {
        reduce::each(&cpu.stream, &input, rows, &mut output[..height], Op::Add)
    };
    ours(&mut output)?;
    let is_right = |(row, ours): (&[f32], &f32)| {
        ours.agrees_with(row.iter().fold(0.0, |sum, item| item.add_to(sum)))
    };
    ensure!(input.chunks(width).zip(&output).all(is_right), "a sum is wrong");
    race_memcpy(&input, &mut output, (LENGTH + height) * size_of::<f32>(), ours)
}

fn reduce_sum<T: Summand>(cpu: &Cpu) -> Result<Race> {
    let input = T::input();
    let sum = input.iter().fold(T::Exact::default(), |sum, item| item.add_to(sum));
    let ours = || reduce::all(&cpu.stream, &input, Op::Add);
    ensure!(ours()?.agrees_with(sum), "the sum is wrong");

    let mut copy = vec![T::zeroed(); input.len()];
    race_memcpy(&input, &mut copy, size_of_val(&input[..]), |_| ours().map(drop))
}

/// Races `ours`, which moves `bytes` in all, against a copy from `input` to `output`, scaled to that.
pub fn race_memcpy<T: Element>(
    input: &[T],
    output: &mut [T],
    bytes: usize,
    ours: impl Fn(&mut [T]) -> upsweep::Result<()>,
) -> Result<Race> {
    // Large pieces let the C library bypass the cache, and small ones balance the load.
    let pieces = [input.len().div_ceil(rayon::current_num_threads()), (1 << 20) / size_of::<T>()];
    let copy = |output: &mut [T], piece| {
        wall_clock(|| {
            let pieces = output.par_chunks_mut(piece).zip(input.par_chunks(piece));
            pieces.for_each(|(to, from)| to.copy_from_slice(from));
            Ok(())
        })
    };
    let output = RefCell::new(output);
    let [large, small] = pieces.map(|piece| {
        let output = &output;
        move || copy(&mut output.borrow_mut(), piece)
    });
    let [of_large, of_small] = medians_in_turn(large, small)?;
    let faster = if of_large <= of_small { large } else { small };
    let [our_seconds, seconds] =
        medians_in_turn(|| wall_clock(|| ours(&mut output.borrow_mut())), faster)?;
    let seconds = seconds * bytes as f64 / (2 * size_of_val(input)) as f64;
    let peer = Peer { name: "memcpy of as many bytes".into(), seconds };
    Ok(Race { our_seconds, peer, floor_seconds: None })
}
