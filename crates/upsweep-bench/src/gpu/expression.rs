//! A map, a sum and a filter of an expression, against CUB with a functor.

use anyhow::{Result, ensure};
use upsweep::expr::func;
use upsweep::scan::Direction::Forward;
use upsweep::{Buffer, Op, compact, map, reduce};

use super::Gpu;
use super::cub::Operands;
use crate::case::{Case, Race, Target};
use crate::price::{self, LEAST_KEPT};
use crate::timing::median;

const LENGTH: usize = 1 << 27;
const TARGET: Target = Target::ratio(0.97, 1.1);

pub fn cases() -> Vec<Case<Gpu>> {
    vec![
        Case::race("expression map 2^27", TARGET, mapped),
        Case::race("expression sum 2^27", TARGET, summed),
        Case::race("expression filter 2^27", TARGET, filtered),
    ]
}

fn operands([bases, discounts, taxes]: &[Buffer<f32>; 3], output: &Buffer<f32>) -> Operands {
    Operands::new(bases, output).with_values(discounts, taxes)
}

/// # Safety
/// The operands must suit the routine.
unsafe fn race(
    gpu: &Gpu,
    routine: &str,
    operands: Operands,
    mut ours: impl FnMut() -> upsweep::Result<()>,
) -> Result<Race> {
    // SAFETY: the caller's contract.
    let peer = unsafe { gpu.time_cub(&[routine], operands, || Ok(())) }?;
    Ok(Race { peer, our_seconds: median(|| gpu.clock(&mut ours))?, floor_seconds: None })
}

fn mapped(gpu: &Gpu) -> Result<Race> {
    let (columns @ [a, b, c], function) = (&price::columns(gpu, LENGTH)?, func(price::symbolic));
    let (mut output, expected) = (gpu.stream.zeros(LENGTH)?, gpu.stream.zeros(LENGTH)?);
    let ours =
        || map::evaluate(&gpu.stream, function.of((a, b, c)), &mut output, Default::default());
    // SAFETY: the routine takes four equally long arrays of f32.
    let race = unsafe { race(gpu, "price_map", operands(columns, &expected), ours) }?;
    gpu.require_equal("prices", &output, &expected).map(|()| race)
}

fn summed(gpu: &Gpu) -> Result<Race> {
    let (columns @ [a, b, c], function) = (&price::columns(gpu, LENGTH)?, func(price::symbolic));
    let (mut sum, expected) = (gpu.stream.zeros::<f32>(1)?, gpu.stream.zeros(1)?);
    let ours = || reduce::all_into(&gpu.stream, function.of((a, b, c)), &mut sum, Op::Add);
    // SAFETY: the routine reads three equally long arrays of f32, and writes one.
    let race = unsafe { race(gpu, "price_sum", operands(columns, &expected), ours) }?;
    price::require_near(sum.to_vec()?[0], expected.to_vec()?[0]).map(|()| race)
}

fn filtered(gpu: &Gpu) -> Result<Race> {
    let (stream, columns @ [a, b, c]) = (&gpu.stream, &price::columns(gpu, LENGTH)?);
    let function = func(|a, b, c| {
        let price = price::symbolic(a, b, c);
        (price, price.gt(LEAST_KEPT))
    });
    let (mut output, expected) = (stream.zeros(LENGTH)?, stream.zeros(LENGTH)?);
    let (mut count, peer_count) = (stream.zeros::<u32>(1)?, stream.zeros::<u32>(1)?);
    let ours =
        || compact::filter_into(stream, function.of((a, b, c)), &mut output, &mut count, Forward);
    let operands = operands(columns, &expected).with_segments(&peer_count);
    // SAFETY: the routine takes four equally long arrays of f32, and a count.
    let race = unsafe { race(gpu, "price_filter", operands, ours) }?;
    ensure!(count.to_vec()? == peer_count.to_vec()?, "the count differs from the peer's");
    gpu.require_equal("prices", &output, &expected).map(|()| race)
}
