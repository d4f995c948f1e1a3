//! Top-p sampling from raw logits, as language models do it: each row draws a token from its likeliest
//! ones, as many as make up nine tenths of its weight. Every device prints the same.

use upsweep::expr::{Expr, func, per_row};
use upsweep::random::{ChoiceOptions, Engine, Generator, Normal};
use upsweep::{Device, Op, Pitched, Result, bf16, map, reduce, select, sort::Order};

const ROWS: usize = 128;
const TOKENS: usize = 131_072;
const TEMPERATURE: f32 = 0.8;
const SHOWN: usize = 3;

fn main() -> Result<()> {
    let (stream, rows) = (Device::best().stream()?, Pitched::dense(TOKENS, ROWS)?);
    let mut generator = Generator::new(&stream, Engine::Philox, 42)?;

    // What a model would give.
    let mut floats = stream.zeros::<f32>(ROWS * TOKENS)?;
    let mut logits = stream.zeros::<bf16>(ROWS * TOKENS)?;
    generator.fill(&stream, &mut floats, Normal::new(0.0, 3.0))?;
    map::cast(&stream, &floats, &mut logits, Default::default())?;

    // A softmax, but for the division by its sum, which a choice by weight does not need.
    let mut peaks = stream.zeros::<f32>(ROWS)?;
    reduce::each(&stream, &logits, rows, &mut peaks, Op::Max)?;
    let weight = func(|logit: Expr<bf16>, peak: Expr<f32>| {
        ((logit.cast::<f32>() - peak) / TEMPERATURE).exp()
    });
    let weights =
        map::evaluated(&stream, weight.of((&logits, per_row(&peaks))).in_rows_of(TOKENS))?;

    let (mut chosen, mut likeliest) = ([0u32; ROWS], [0u32; ROWS * SHOWN]);
    let nucleus = ChoiceOptions::default().segments(rows).top_p(0.9);
    generator.choose(&stream, &weights, &mut chosen, nucleus)?;
    let heaviest = select::Options::new(Order::Descending).segments(rows);
    select::top_k_indices(&stream, &logits, SHOWN, &mut likeliest, heaviest)?;

    for (row, likeliest) in likeliest.chunks(SHOWN).enumerate().step_by(16) {
        println!("row {row}: token {}; the likeliest are {likeliest:?}", chosen[row]);
    }
    Ok(())
}
