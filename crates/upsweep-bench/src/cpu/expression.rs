//! A map, a sum and a filter of an expression, against rayon with a closure.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use upsweep::expr::{Expr, func};
use upsweep::scan::Direction::Forward;
use upsweep::{Op, compact, map, reduce};

use super::Cpu;
use crate::case::{Case, Peer, Race, Target};
use crate::price::{self, LEAST_KEPT};
use crate::timing::{median, wall_clock};

const LENGTH: usize = 1 << 24;
/// The items of one of rayon's tasks, whose loop then vectorises.
const CHUNK: usize = 1 << 14;

pub fn cases() -> Vec<Case<Cpu>> {
    let (plain, with_exp) = (Target::ratio(0.6, 1.0), Target::ratio(1.0, 3.0));
    vec![
        Case::race("expression map 2^24", plain, mapped::<false>),
        Case::race("expression sum 2^24", plain, summed::<false>),
        Case::race("expression filter 2^24", plain, filtered::<false>),
        Case::race("expression map, with exp 2^24", with_exp, mapped::<true>),
        Case::race("expression sum, with exp 2^24", with_exp, summed::<true>),
        Case::race("expression filter, with exp 2^24", with_exp, filtered::<true>),
    ]
}

fn symbolic<const EXP: bool>(base: Expr<f32>, discount: Expr<f32>, tax: Expr<f32>) -> Expr<f32> {
    let price = price::symbolic(base, discount, tax);
    if EXP { price.exp() } else { price }
}

/// The peer's values, from the item `start` on.
#[inline(always)]
fn plain<const EXP: bool>(columns: &[Vec<f32>; 3], start: usize) -> impl Iterator<Item = f32> {
    let [bases, discounts, taxes] = columns.each_ref().map(|column| &column[start..start + CHUNK]);
    let prices = bases.iter().zip(discounts).zip(taxes).map(|((&a, &b), &c)| price::plain(a, b, c));
    prices.map(|price| if EXP { price.exp() } else { price })
}

fn columns(cpu: &Cpu) -> Result<[Vec<f32>; 3]> {
    let [bases, discounts, taxes] = price::columns(cpu, LENGTH)?;
    Ok([bases.to_vec()?, discounts.to_vec()?, taxes.to_vec()?])
}

fn starts() -> impl IndexedParallelIterator<Item = usize> {
    (0..LENGTH).into_par_iter().step_by(CHUNK)
}

fn race(mut ours: impl FnMut() -> upsweep::Result<()>, mut peer: impl FnMut()) -> Result<Race> {
    let mut peer = || {
        peer();
        Ok(())
    };
    let peer = Peer { name: "rayon".into(), seconds: median(|| wall_clock(&mut peer))? };
    Ok(Race { our_seconds: median(|| wall_clock(&mut ours))?, peer, floor_seconds: None })
}

/// The two `exp` may differ in their last bits.
fn require_close(items: &[f32], expected: &[f32]) -> Result<()> {
    let is_close = |(a, b): (&f32, &f32)| (a - b).abs() <= 2.0 * f32::EPSILON * b.abs();
    ensure!(
        items.len() == expected.len() && items.iter().zip(expected).all(is_close),
        "the items are wrong"
    );
    Ok(())
}

fn mapped<const EXP: bool>(cpu: &Cpu) -> Result<Race> {
    let (columns @ [a, b, c], function) = (&columns(cpu)?, func(symbolic::<EXP>));
    let (mut output, mut expected) = (vec![0.0; LENGTH], vec![0.0; LENGTH]);
    let race = race(
        || map::evaluate(&cpu.stream, function.of((a, b, c)), &mut output, Default::default()),
        || {
            expected.par_chunks_mut(CHUNK).zip(starts()).for_each(|(chunk, start)| {
                chunk.iter_mut().zip(plain::<EXP>(columns, start)).for_each(|(to, it)| *to = it);
            })
        },
    )?;
    require_close(&output, &expected).map(|()| race)
}

fn summed<const EXP: bool>(cpu: &Cpu) -> Result<Race> {
    let (columns @ [a, b, c], function) = (&columns(cpu)?, func(symbolic::<EXP>));
    let (mut sum, mut expected) = ([0.0], 0.0);
    let race = race(
        || reduce::all_into(&cpu.stream, function.of((a, b, c)), &mut sum, Op::Add),
        || expected = starts().map(|start| plain::<EXP>(columns, start).sum::<f32>()).sum(),
    )?;
    price::require_near(sum[0], expected).map(|()| race)
}

/// The peer keeps each chunk's items in a place of their own, and is spared joining them.
fn filtered<const EXP: bool>(cpu: &Cpu) -> Result<Race> {
    // With `exp`, a bound that lies between two prices' powers.
    let least = if EXP { (LEAST_KEPT + 1e-5).exp() } else { LEAST_KEPT };
    let columns @ [a, b, c] = &columns(cpu)?;
    let function = func(|a, b, c| {
        let price = symbolic::<EXP>(a, b, c);
        (price, price.gt(least))
    });
    let (mut output, mut count) = (vec![0.0; LENGTH], [0u32]);
    let (mut chunks, mut counts) = (vec![0.0; LENGTH], Vec::new());
    let keep = |(chunk, start): (&mut [f32], usize)| {
        plain::<EXP>(columns, start).fold(0, |kept, price| {
            chunk[kept] = price;
            kept + usize::from(price > least)
        })
    };
    let race = race(
        || {
            compact::filter_into(
                &cpu.stream,
                function.of((a, b, c)),
                &mut output,
                &mut count,
                Forward,
            )
        },
        || chunks.par_chunks_mut(CHUNK).zip(starts()).map(keep).collect_into_vec(&mut counts),
    )?;
    let expected = chunks.chunks(CHUNK).zip(counts).flat_map(|(chunk, kept)| &chunk[..kept]);
    require_close(&output[..count[0] as usize], &Vec::from_iter(expected.copied())).map(|()| race)
}
