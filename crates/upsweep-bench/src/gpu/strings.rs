//! String sorts, against CUB's merge sort of the strings' numbers with a bytewise comparison.

use anyhow::{Result, ensure};
use upsweep::sort::{self, Order};

use super::Gpu;
use super::cub::Operands;
use super::harness::Pattern;
use crate::case::{Case, Limit, Outcome, Race, Target, length_name};
use crate::corpus::{self, Corpus, Shape};
use crate::timing::median;

pub fn cases() -> Vec<Case<Gpu>> {
    let case = |name: &str, shape: Shape, count: usize| {
        let name = format!("strings {name} {}", length_name(count));
        Case::race(name, Target::ratio(8.0, 16.0), move |gpu| race(gpu, shape, count))
    };
    vec![
        case("words", corpus::word, 1 << 24),
        case("urls", corpus::url, 1 << 22),
        Case::new("strings, two equal of 50 MB", long_equal_strings),
    ]
}

/// They must not take longer than the CPU does.
fn long_equal_strings(gpu: &Gpu) -> Result<Outcome> {
    const BYTES: u32 = 50_000_000;
    let stream = &gpu.stream;
    let bytes = stream.upload(&vec![b'a'; 2 * BYTES as usize])?;
    let (offsets, mut order) = (stream.upload(&[0, BYTES, 2 * BYTES])?, stream.zeros::<u32>(2)?);
    let seconds = median(|| {
        gpu.clock(|| sort::strings(stream, &bytes, &offsets, &mut order, Order::Ascending))
    })?;
    ensure!(order.to_vec()? == [0, 1], "equal strings changed places");
    Ok(Outcome::Quantity { value: seconds * 1e3, unit: "ms", limit: Limit::AtMost(20.0) })
}

fn race(gpu: &Gpu, shape: Shape, count: usize) -> Result<Race> {
    let (stream, corpus) = (&gpu.stream, Corpus::new(shape, count));
    let (bytes, offsets) = (stream.upload(&corpus.bytes)?, stream.upload(&corpus.offsets)?);
    let numbers = gpu.generate::<u32>(Pattern::Indices, count)?;
    let (mut order, expected) = (stream.zeros::<u32>(count)?, stream.zeros::<u32>(count)?);
    let operands = Operands::new(&numbers, &expected).with_values(&bytes, &offsets);

    // SAFETY: the routine takes the strings' numbers, room for as many, the bytes and the offsets.
    unsafe { gpu.run_cub("sort_strings", operands) }?;
    sort::strings(stream, &bytes, &offsets, &mut order, Order::Ascending)?;
    gpu.require_equal("indices", &order, &expected)?;

    Ok(Race {
        // SAFETY: as above.
        peer: unsafe { gpu.time_cub(&["sort_strings"], operands, || Ok(())) }?,
        our_seconds: median(|| {
            gpu.clock(|| sort::strings(stream, &bytes, &offsets, &mut order, Order::Ascending))
        })?,
        floor_seconds: None,
    })
}
