//! The weighted choice on the CPU, by one worker for each segment. `choose.cu` is the GPU's twin.

use std::sync::Mutex;

use bytemuck::cast_slice;

use super::job::{BAD_UNIFORM, BAD_WEIGHT, Choice, NO_WEIGHT};
use crate::backend::cpu::{Cpu, Simd};
use crate::base::element::{Word, write_index};
use crate::base::error::Fault;
use crate::base::{Result, lock};

const ITEMS_PER_WORKER: usize = 1 << 15;
const MOST_DIGIT_BITS: u32 = 11;
/// The weights that are summed or tested at once, in vectors.
const RUN: usize = 64;

pub(super) fn choose(
    cpu: &Cpu,
    job: &Choice,
    [weights, bounds]: [&[u8]; 2],
    uniforms: &[f64],
    choices: &mut [u8],
) -> Result<()> {
    let (segments, longest) = (job.segments.on_host(bounds)?, job.length.read(bounds));
    let (simd, first_fault) = (cpu.simd, Mutex::new(None));
    let team = cpu.team(cpu.workers(uniforms.len().min(job.segments.len / ITEMS_PER_WORKER)));
    team.fill_stripes(uniforms.len(), [(choices, job.index_bytes)], |stripe, [choices]| {
        let mut bins = [0; 1 << MOST_DIGIT_BITS];
        for (place, number) in stripe.enumerate() {
            let (range, bytes) = (segments.range(number), job.weight_bytes);
            let own = weights.get(range.start * bytes..).unwrap_or(&weights[..0]);
            let (own, uniform) = (&own[..range.len().min(longest) * bytes], uniforms[number]);
            let chosen = match bytes {
                2 => choose_one::<u16>(job, simd, cast_slice(own), uniform, &mut bins),
                4 => choose_one::<u32>(job, simd, cast_slice(own), uniform, &mut bins),
                _ => choose_one::<u64>(job, simd, cast_slice(own), uniform, &mut bins),
            };
            match chosen {
                Ok(index) => write_index(choices, job.index_bytes, place, index),
                Err(fault) => {
                    let mut first = lock(&first_fault);
                    *first = first.filter(|&(other, _)| other < number).or(Some((number, fault)));
                    return;
                }
            }
        }
    });
    lock(&first_fault).map_or(Ok(()), |(number, fault)| Err(fault.at(number)))
}

/// Turns the bits of a segment's weights into masses, whose sum is below 2^63.
#[derive(Clone, Copy)]
struct Scale {
    fraction_bits: u32,
    /// What brings the greatest significand to bit 62.
    left_shift: u32,
    /// What then leaves room for the sum, plus the greatest exponent.
    right_shift: u64,
}

impl Scale {
    fn new(fraction_bits: u32, greatest: u64, count: usize) -> Self {
        let (significand, exponent) = split(fraction_bits, greatest);
        let right_shift = exponent + u64::from(count.ilog2() + 1);
        Self { fraction_bits, left_shift: significand.leading_zeros() - 1, right_shift }
    }

    #[inline(always)]
    fn mass(self, bits: u64) -> u64 {
        let (significand, exponent) = split(self.fraction_bits, bits);
        significand << self.left_shift >> (self.right_shift - exponent).min(63)
    }
}

#[inline(always)]
fn split(fraction_bits: u32, bits: u64) -> (u64, u64) {
    let exponent = (bits >> fraction_bits).max(1);
    (bits - ((exponent - 1) << fraction_bits), exponent)
}

/// The bits of a valid weight, which may be -0.
#[inline(always)]
fn magnitude<W: Word>(weight: W) -> u64 {
    weight.into() & u64::MAX >> (65 - 8 * size_of::<W>())
}

/// What is kept: all heavier weights, and the first `ties` of those with these bits.
#[derive(Clone, Copy)]
struct Cut {
    bits: u64,
    ties: u64,
}

fn choose_one<W: Word>(
    job: &Choice,
    simd: Simd,
    weights: &[W],
    uniform: f64,
    bins: &mut [u64],
) -> std::result::Result<usize, Fault> {
    let sign = W::from_low_bits(1 << (8 * size_of::<W>() - 1));
    let greatest: u64 = simd.vectorize(
        #[inline(always)]
        move || {
            let unsigned = |&weight: &W| if weight == sign { W::zeroed() } else { weight };
            weights.iter().map(unsigned).fold(W::zeroed(), W::max).into()
        },
    );
    match greatest {
        0 => return Err(NO_WEIGHT),
        _ if greatest >= sign.into() - (1 << job.fraction_bits) => return Err(BAD_WEIGHT),
        _ if !(0.0..=1.0).contains(&uniform) => return Err(BAD_UNIFORM),
        _ => {}
    }
    let scale = Scale::new(job.fraction_bits, greatest, weights.len());
    let mut cut = Cut { bits: 0, ties: 0 };
    if job.top_k < weights.len() {
        cut = tighten(simd, weights, cut, bins, |_| 1, |total| total.min(job.top_k as u64));
    }
    if job.top_p < 1.0 {
        let share = |total: u64| ((job.top_p * total as f64).ceil() as u64).clamp(1, total);
        cut = tighten(simd, weights, cut, bins, |bits| scale.mass(bits), share);
    }

    let heavy_mass = move |bits: u64| if bits > cut.bits { scale.mass(bits) } else { 0 };
    let heavy = sum(simd, weights, heavy_mass);
    let total = heavy + cut.ties * scale.mass(cut.bits);
    let drawn = ((uniform * total as f64) as u64).min(total - 1);
    Ok(match drawn.checked_sub(heavy) {
        None => locate(simd, weights, drawn, heavy_mass),
        Some(rest) => {
            locate(simd, weights, rest / scale.mass(cut.bits), |bits| (bits == cut.bits).into())
        }
    })
}

/// The cut that keeps the heaviest of what `outer` does, as few as measure `wanted(their total)`.
fn tighten<W: Word>(
    simd: Simd,
    weights: &[W],
    outer: Cut,
    bins: &mut [u64],
    measure: impl Fn(u64) -> u64,
    wanted: impl Fn(u64) -> u64,
) -> Cut {
    // Few weights would not pay for many bins.
    let most_digit_bits = weights.len().ilog2().clamp(4, MOST_DIGIT_BITS);
    let (mut shift, mut prefix, mut missing) = (8 * size_of::<W>() as u32 - 1, 0, None);
    while shift > 0 {
        let digit_bits = shift.min(most_digit_bits);
        let (first, last) = (prefix << shift, ((prefix + 1) << shift) - 1);
        shift -= digit_bits;
        let bins = &mut bins[..1 << digit_bits];
        bins.fill(0);
        if (first..=last).contains(&outer.bits) {
            bins[((outer.bits - first) >> shift) as usize] = outer.ties * measure(outer.bits);
        }
        let [least, last] = [first.max(outer.bits + 1), last].map(W::from_low_bits);
        let is_in = |&weight: &W| (least..=last).contains(&W::from_low_bits(magnitude(weight)));
        simd.vectorize(
            #[inline(always)]
            || {
                for run in weights.chunks(RUN / 2) {
                    let mut mask = 0u32;
                    run.iter()
                        .enumerate()
                        .for_each(|(bit, it)| mask |= u32::from(is_in(it)) << bit);
                    while mask != 0 {
                        let bits = magnitude(run[mask.trailing_zeros() as usize]);
                        bins[((bits - first) >> shift) as usize] += measure(bits);
                        mask &= mask - 1;
                    }
                }
            },
        );
        let missing = missing.get_or_insert_with(|| wanted(bins.iter().sum()));
        let mut digit = bins.len() - 1;
        while bins[digit] < *missing {
            *missing -= bins[digit];
            digit -= 1;
        }
        prefix = prefix << digit_bits | digit as u64;
    }
    Cut { bits: prefix, ties: missing.unwrap_or(0).div_ceil(measure(prefix)) }
}

#[inline(always)]
fn sum<W: Word>(simd: Simd, weights: &[W], measure: impl Fn(u64) -> u64) -> u64 {
    simd.vectorize(
        #[inline(always)]
        move || weights.iter().map(|&weight| measure(magnitude(weight))).sum(),
    )
}

/// The first item at which the running measure passes `point`, which is below the total.
fn locate<W: Word>(
    simd: Simd,
    weights: &[W],
    mut point: u64,
    measure: impl Fn(u64) -> u64 + Copy,
) -> usize {
    let mut index = 0;
    for step in [16 * RUN, RUN, 1] {
        for part in weights[index..].chunks(step) {
            let Some(rest) = point.checked_sub(sum(simd, part, measure)) else { break };
            (point, index) = (rest, index + step);
        }
    }
    index
}
