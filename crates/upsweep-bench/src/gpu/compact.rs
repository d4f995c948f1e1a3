//! Compaction by byte flags, against CUB's `DeviceSelect`.

use anyhow::{Result, ensure};
use upsweep::scan::Direction;
use upsweep::{Element, Op, compact, reduce};

use super::Gpu;
use super::cub::Operands;
use crate::case::{Case, Race, Rig, Target, length_name};
use crate::timing::median;

pub fn cases() -> Vec<Case<Gpu>> {
    let case = |name: &str, length, percent, target, race: fn(&Gpu, usize, u32) -> Result<Race>| {
        let name = format!("compact {name} {percent}% {}", length_name(length));
        Case::race(name, target, move |gpu| race(gpu, length, percent))
    };
    vec![
        case("u32", 1 << 28, 50, Target::ratio(1.1, 1.3), flagged::<u32>),
        case("u32", 1 << 28, 1, Target::None, flagged::<u32>),
        case("u32", 1 << 28, 99, Target::None, flagged::<u32>),
        case("u32", 1 << 20, 50, Target::None, flagged::<u32>),
        case("u64", 1 << 28, 50, Target::None, flagged::<u64>),
    ]
}

fn flagged<T: Element>(gpu: &Gpu, length: usize, percent: u32) -> Result<Race> {
    let stream = &gpu.stream;
    let (input, mut flags) = (gpu.uniform::<T>(length)?, stream.zeros::<u8>(length)?);
    let pattern: Vec<u8> = {
        let mut rng = fastrand::Rng::with_seed(1);
        (0..length.min(1 << 24)).map(|_| u8::from(rng.u32(..100) < percent)).collect()
    };
    for start in (0..length).step_by(pattern.len()) {
        stream.copy(&pattern, flags.slice_mut(start..start + pattern.len())?)?;
    }
    let (mut output, expected) = (stream.zeros::<T>(length)?, stream.zeros::<T>(length)?);
    let (mut count, peer_count) = (stream.zeros::<u32>(1)?, stream.zeros::<u8>(4)?);
    let operands = Operands::new(&input, &expected).with_values(&flags, &peer_count);
    let routine = format!("select_{}", T::TYPE);

    // SAFETY: the routine is named after `T`, and takes a byte flag an item and a 32-bit count.
    unsafe { gpu.run_cub(&routine, operands) }?;
    compact::by_flags_into(stream, &input, &flags, &mut output, &mut count, Direction::Forward)?;
    gpu.require_equal("items", &output, &expected)?;
    ensure!(
        count.to_vec()? == [reduce::all_widened::<u8, u32>(stream, &flags, Op::Add)?],
        "the count is wrong"
    );

    Ok(Race {
        // SAFETY: as above.
        peer: unsafe { gpu.time_cub(&[&routine], operands, || Ok(())) }?,
        our_seconds: median(|| {
            gpu.clock(|| {
                compact::by_flags_into(
                    stream,
                    &input,
                    &flags,
                    &mut output,
                    &mut count,
                    Direction::Forward,
                )
            })
        })?,
        floor_seconds: None,
    })
}
