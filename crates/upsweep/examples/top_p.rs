//! Top-p sampling, as language models do it: each row draws a token from its likeliest ones, as many
//! as make up nine tenths of its weight. Every device prints the same.

use upsweep::random::{ChoiceOptions, Engine, Generator, LogNormal};
use upsweep::{Device, Pitched, Result, bf16, map, select, sort::Order};

const ROWS: usize = 128;
const TOKENS: usize = 131_072;
const SHOWN: usize = 3;

fn main() -> Result<()> {
    let (stream, rows) = (Device::best().stream()?, Pitched::dense(TOKENS, ROWS)?);
    let mut generator = Generator::new(&stream, Engine::Philox, 42)?;

    // What a model's softmax would give, not yet divided by its sum.
    let mut floats = stream.zeros::<f32>(ROWS * TOKENS)?;
    let mut weights = stream.zeros::<bf16>(ROWS * TOKENS)?;
    generator.fill(&stream, &mut floats, LogNormal::new(0.0, 3.0))?;
    map::cast(&stream, &floats, &mut weights, Default::default())?;

    let (mut chosen, mut likeliest) = ([0u32; ROWS], [0u32; ROWS * SHOWN]);
    let nucleus = ChoiceOptions::default().segments(rows).top_p(0.9);
    generator.choose(&stream, &weights, &mut chosen, nucleus)?;
    let heaviest = select::Options::new(Order::Descending).segments(rows);
    select::top_k_indices(&stream, &weights, SHOWN, &mut likeliest, heaviest)?;

    for (row, likeliest) in likeliest.chunks(SHOWN).enumerate().step_by(16) {
        println!("row {row}: token {}; the likeliest are {likeliest:?}", chosen[row]);
    }
    Ok(())
}
