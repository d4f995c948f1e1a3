//! Sums left on the device, against CUB's `DeviceReduce`.

use anyhow::Result;
use upsweep::{Op, reduce};

use super::Gpu;
use super::cub::Operands;
use crate::case::{Case, Race, Rig, Target, length_name};
use crate::timing::median;

pub fn cases() -> Vec<Case<Gpu>> {
    let case = |length, target| {
        Case::race(format!("reduce u32 {}", length_name(length)), target, move |gpu| {
            sum(gpu, length)
        })
    };
    vec![
        case(1 << 28, Target::ratio(0.98, 1.0)),
        case(1 << 20, Target::ratio(1.0, 2.0)),
        case(1 << 16, Target::ratio(1.0, 2.0)),
    ]
}

fn sum(gpu: &Gpu, length: usize) -> Result<Race> {
    let stream = &gpu.stream;
    let input = gpu.uniform::<u32>(length)?;
    let mut total = stream.zeros::<u32>(1)?;
    let expected = stream.zeros::<u32>(1)?;
    let operands = Operands::new(&input, &expected);

    // SAFETY: the routine reads u32s and writes one.
    unsafe { gpu.run_cub("reduce_u32", operands) }?;
    reduce::all_into(stream, &input, &mut total, Op::Add)?;
    gpu.require_equal("totals", &total, &expected)?;

    Ok(Race {
        // SAFETY: as above.
        peer: unsafe { gpu.time_cub(&["reduce_u32"], operands, || Ok(())) }?,
        our_seconds: median(|| {
            gpu.clock(|| reduce::all_into(stream, &input, &mut total, Op::Add))
        })?,
        // A reduction reads what a copy reads, and writes nothing.
        floor_seconds: Some(gpu.time_copy(&input)? / 2.0),
    })
}
