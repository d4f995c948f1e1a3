//! Sorts of each segment, against the faster of CUB's `DeviceSegmentedSort` and
//! `DeviceSegmentedRadixSort`. Both sides get offsets, so neither knows that rows are equally long.

use anyhow::Result;
use upsweep::Segments;
use upsweep::sort::{self, Options};

use super::Gpu;
use super::cub::Operands;
use super::harness::Pattern::Uniform;
use crate::case::{Case, Race, Target, length_name};
use crate::lengths::Lengths;
use crate::timing::median;

pub fn cases() -> Vec<Case<Gpu>> {
    use Lengths::*;
    let case = |form, lengths: Lengths, length, target, race: fn(&Gpu, &[u32]) -> Result<Race>| {
        let name = format!("segmented {form} u32 {lengths} {}", length_name(length));
        Case::race(name, target, move |gpu| race(gpu, &lengths.offsets(length)))
    };
    vec![
        case("sort", Rows(32), 1 << 28, Target::ratio(3.5, 5.0), keys),
        case("sort", Rows(1024), 1 << 28, Target::ratio(13.0, 20.0), keys),
        case("sort", Rows(131_072), 1 << 28, Target::ratio(3.5, 5.0), keys),
        case("sort", Rows(3), 30_000_000, Target::None, keys),
        case("sort", Rows(1500), 1 << 26, Target::None, keys),
        case("sort", Mixed, 1 << 26, Target::None, keys),
        case("argsort", Rows(1024), 1 << 24, Target::None, indices),
        case("argsort", Rows(131_072), 1 << 24, Target::None, indices),
    ]
}

/// The radix sort spends a block on each segment, so on millions of short ones it would only
/// lengthen the run.
fn contenders<'a>(routines: &'a [&'a str; 2], segments: usize) -> &'a [&'a str] {
    if segments > 1 << 20 { &routines[..1] } else { routines }
}

fn keys(gpu: &Gpu, offsets: &[u32]) -> Result<Race> {
    const ROUTINES: [&str; 2] = ["segmented_sort_u32", "segmented_sort_u32_radix"];
    let (stream, length) = (&gpu.stream, offsets[offsets.len() - 1] as usize);
    let (keys, offsets) = (gpu.generate::<u32>(Uniform, length)?, stream.upload(offsets)?);
    let (mut sorted, expected) = (stream.zeros::<u32>(length)?, stream.zeros::<u32>(length)?);
    let operands = Operands::new(&keys, &expected).with_segments(&offsets);
    let options = Options::default().segments(Segments::offsets(&offsets));

    // SAFETY: the routines take two equally long arrays of u32, and offsets within them.
    unsafe { gpu.run_cub(ROUTINES[0], operands) }?;
    sort::keys_into(stream, &keys, &mut sorted, options)?;
    gpu.require_equal("keys", &sorted, &expected)?;

    Ok(Race {
        // SAFETY: as above.
        peer: unsafe { gpu.time_cub(contenders(&ROUTINES, offsets.len()), operands, || Ok(())) }?,
        our_seconds: median(|| gpu.clock(|| sort::keys_into(stream, &keys, &mut sorted, options)))?,
        floor_seconds: Some(gpu.time_copy(&keys)?),
    })
}

/// CUB has no argsort: it sorts pairs, and is given the positions for free.
fn indices(gpu: &Gpu, offsets: &[u32]) -> Result<Race> {
    const ROUTINES: [&str; 2] = ["segmented_sort_u32_u32", "segmented_sort_u32_u32_radix"];
    let positions: Vec<u32> = offsets.windows(2).flat_map(|ends| 0..ends[1] - ends[0]).collect();
    let (stream, length) = (&gpu.stream, positions.len());
    let (positions, offsets) = (stream.upload(&positions)?, stream.upload(offsets)?);
    let keys = gpu.generate::<u32>(Uniform, length)?;
    let (sorted_keys, expected) = (stream.zeros::<u32>(length)?, stream.zeros::<u32>(length)?);
    let operands = Operands::new(&keys, &sorted_keys)
        .with_values(&positions, &expected)
        .with_segments(&offsets);
    let options = Options::default().segments(Segments::offsets(&offsets));
    let mut order = stream.zeros::<u32>(length)?;

    // SAFETY: the routines take four equally long arrays of u32, and offsets within them.
    unsafe { gpu.run_cub(ROUTINES[0], operands) }?;
    sort::indices(stream, &keys, &mut order, options)?;
    gpu.require_equal("indices", &order, &expected)?;

    Ok(Race {
        // SAFETY: as above.
        peer: unsafe { gpu.time_cub(contenders(&ROUTINES, offsets.len()), operands, || Ok(())) }?,
        our_seconds: median(|| gpu.clock(|| sort::indices(stream, &keys, &mut order, options)))?,
        floor_seconds: None,
    })
}
